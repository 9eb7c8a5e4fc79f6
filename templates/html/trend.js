// The trend chart: one metric over the runs, broken where the judge, the dataset or the metrics changed.

const CHART = { height: 190, left: 38, right: 14, top: 20, bottom: 24, smallestSpan: 0.1 };

/** Round values for the grid, from under the lowest value to over the highest. */
function gridValues(values) {
  const [least, most] = [Math.min(...values), Math.max(...values)];
  const margin = Math.max(0, CHART.smallestSpan - (most - least)) / 2;
  const low = Math.max(least - margin, least >= 0 ? 0 : -Infinity);
  const high = Math.min(most + margin, most <= 1 ? 1 : Infinity);
  const rough = (high - low || Math.abs(high)) / 4;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
  const first = Math.floor(low / step + 1e-9);
  const count = Math.max(2, Math.ceil(high / step - 1e-9) - first + 1);
  return Array.from({ length: count }, (_, index) => Number(((first + index) * step).toPrecision(6)));
}

function drawTrend(points, series, chosen, width) {
  const grid = gridValues(series.values.filter((value) => value != null));
  const floor = CHART.height - CHART.bottom;
  const gap = (width - CHART.left - CHART.right - 12) / (points.length - 1);
  const x = (index) => CHART.left + 8 + index * gap;
  const y = (value) => floor - ((value - grid[0]) / (grid.at(-1) - grid[0])) * (floor - CHART.top);
  const label = (text, attributes) => svg("text", attributes, text.length > 24 ? `${text.slice(0, 23)}…` : text);

  const rules = grid.map((value) => [
    svg("line", { class: "gridline", x1: CHART.left, x2: width, y1: y(value), y2: y(value) }),
    label(Math.abs(value) < 10 ? value.toFixed(2) : `${value}`, { x: CHART.left - 7, y: y(value) + 4, "text-anchor": "end" }),
  ]);
  let labelledUpTo = 0;
  const breaks = points.map((point, index) => {
    if (!point.changed) return null;
    const [middle, half] = [x(index - 0.5), point.changed.length * 3];
    const fits = middle - half > labelledUpTo && middle + half < width;
    if (fits) labelledUpTo = middle + half + 8;
    const line = svg("line", { class: "break", x1: middle, x2: middle, y1: CHART.top - 5, y2: floor });
    return [line, fits && label(point.changed, { x: middle, y: 10, "text-anchor": "middle" })];
  });
  const path = series.values.map((value, index) => {
    const joined = series.values[index - 1] != null && !points[index].changed;
    return value == null ? "" : `${joined ? "L" : "M"}${x(index)} ${y(value)}`;
  });
  const dots = series.values.map((value, index) => {
    const radius = index === chosen ? 5 : Math.max(1.5, Math.min(3, gap / 4));
    const kind = `${index === chosen ? "chosen" : ""} ${points[index].failed ? "fail" : ""}`;
    return value != null && svg("circle", { class: kind, cx: x(index), cy: y(value), r: radius });
  });
  const ends = [
    label(points[0].name, { x: CHART.left, y: CHART.height - 4 }),
    label(points.at(-1).name, { x: width, y: CHART.height - 4, "text-anchor": "end" }),
  ];
  const line = svg("path", { d: path.join("") });
  return svg("svg", { width, height: CHART.height, "aria-hidden": "true" }, rules, breaks, line, dots, ends);
}

function setUpTrend({ points, series, unanswered }) {
  const [chart, picker] = [byId("trend-chart"), byId("trend-metric")];
  const last = points.length - 1;
  let chosen = last;

  function show(index = chosen) {
    chosen = Math.max(0, Math.min(last, index));
    const [line, point] = [series[picker.selectedIndex], points[chosen]];
    const about = [point.name, point.failed && "failed", point.time, point.changed && `the ${point.changed} changed`];
    byId("trend-reading").replaceChildren(html("b", {}, line.texts[chosen]), " ", about.filter(Boolean).join(" · "));
    chart.replaceChildren(drawTrend(points, line, chosen, chart.clientWidth));
  }

  picker.append(...series.map(({ name }) => html("option", {}, name)));
  picker.selectedIndex = Math.max(0, series.findIndex(({ name }) => name === remembered("trend")));
  picker.addEventListener("change", () => {
    remember({ trend: picker.selectedIndex ? series[picker.selectedIndex].name : null });
    show();
  });
  function pointAt({ clientX }) {
    const { left, width } = chart.getBoundingClientRect();
    const nearest = Math.round(((clientX - left - CHART.left) / (width - CHART.left - CHART.right)) * last);
    if (nearest !== chosen) show(nearest);
  }
  chart.addEventListener("pointerdown", pointAt);
  chart.addEventListener("pointermove", pointAt);
  // A finger leaves as soon as it is lifted, which is when its owner wants to read.
  chart.addEventListener("pointerleave", ({ pointerType }) => pointerType === "mouse" && show(last));
  chart.addEventListener("keydown", (event) => {
    const index = { ArrowLeft: chosen - 1, ArrowRight: chosen + 1, Home: 0, End: last }[event.key];
    if (index === undefined) return;
    event.preventDefault();
    show(index);
  });
  byId("trend-failures").hidden = !points.some((point) => point.failed);
  byId("trend-breaks").hidden = !points.some((point) => point.changed);
  byId("trend-unanswered").hidden = !unanswered;
  new ResizeObserver(() => show()).observe(chart);
}

if (data.trend) setUpTrend(data.trend);
