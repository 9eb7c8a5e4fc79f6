// The table of cases. Only one page of rows is ever in the document, so its size does not matter.

const PAGE_ROWS = 25;
const SHOWS = { "": "All", rule: "Hard rule", worse: "Worse", better: "Better", failing: "Failing", errored: "Errored" };
const NO_FILTERS = { show: "", tag: "", group: "", search: "", moved: "", metric: "" };
const BY_QUESTION = -1;

// `moved` is "worse" or "better", on `metric`. `open` is the open case's place among the matches.
// `order` is "ascending", "descending" or "change". With no column the gravest case comes first.
const view = { ...NO_FILTERS, column: null, order: "ascending", page: 0, matches: [], open: null };

function searchable(one) {
  if (one.searchable != null) return one.searchable;
  const trials = [one.was, one.now].flatMap((side) => side?.trials ?? []);
  const said = trials.map(({ answer, history, contexts }) => [answer, history?.map(([, turn]) => turn), contexts?.map(([id]) => id)]);
  const parts = [one.id, one.question, one.about.map(([, value]) => value), one.tags, said].flat(Infinity);
  return (one.searchable = parts.filter((part) => part != null).map(text).join("\n").toLowerCase());
}

/** The cases that pass the tag, the group, the move and the search: those that the buttons count. */
function narrowed() {
  const words = view.search.toLowerCase().split(/\s+/).filter(Boolean);
  const has = (positions, wanted) => !wanted || positions.some((position) => text(position) === wanted);
  const column = columnOf(view.metric);
  const hasMoved = (one) => one.changes?.[column] != null && gainOf(one, column) > 0 === (view.moved === "better");
  return table.cases
    .filter((one) => has(one.tags, view.tag) && has(one.groups, view.group) && (!view.moved || hasMoved(one)))
    .filter((one) => words.every((word) => searchable(one).includes(word)));
}

/** Cases with no score come last in either order. */
function sorted(cases) {
  if (view.column == null) return cases;
  const sign = view.order === "descending" ? -1 : 1;
  if (view.column === BY_QUESTION) {
    const { compare } = new Intl.Collator(undefined, { numeric: true });
    return cases.toSorted((a, b) => sign * compare(title(a), title(b)));
  }
  const key = (one) => (view.order === "change" ? gainOf(one, view.column) : scoreOf(one.now, view.column).value);
  const keyed = cases.map((one) => [key(one), one]);
  return keyed.sort(([a], [b]) => (a == null) - (b == null) || sign * (a - b)).map(([, one]) => one);
}

/** Each press of a heading takes the next of its orders, and the last press goes back to the gravest first. */
function sortBy(column) {
  const isCompared = column !== BY_QUESTION && table.cases.some((one) => one.was);
  const orders = ["ascending", "descending", ...(isCompared ? ["change"] : [])];
  const order = orders[view.column === column ? orders.indexOf(view.order) + 1 : 0];
  update(order ? { column, order } : { column: null });
}

function update(changes) {
  Object.assign(view, { page: 0 }, changes);
  const cases = narrowed();
  const shown = (show) => cases.filter((one) => !show || one.flags.includes(show));
  view.matches = sorted(shown(view.show));
  for (const button of byId("show").children) {
    button.setAttribute("aria-pressed", button.value === view.show);
    button.lastChild.textContent = shown(button.value).length.toLocaleString("en");
  }
  for (const name of ["tag", "group", "search"]) if (byId(name).value !== view[name]) byId(name).value = view[name];
  [...byId("case-table").tHead.rows[0].cells].forEach((heading, index) => {
    const order = index - 1 === view.column ? view.order : "none";
    heading.setAttribute("aria-sort", order === "change" ? "other" : order);
  });
  Object.assign(byId("moved"), { hidden: !view.moved, textContent: `${view.moved} on ${view.metric}` });
  byId("no-such-case").hidden = true;
  showPage(Math.max(0, Math.min(view.page, Math.ceil(view.matches.length / PAGE_ROWS) - 1)));
}

function caseRow(one) {
  const flags = one.flags.filter((flag) => flag !== "failing" || !(one.flags.includes("worse") || one.flags.includes("rule")));
  const labels = [flagBadges(flags), html("span", {}, text(one.id)), one.tags.map((tag) => badge("tag", text(tag)))];
  const opener = html("button", { class: "question", type: "button", dir: "auto" }, title(one).slice(0, 400));
  const scores = table.metrics.map((_, column) => html("td", {}, scoreNode(one.now, column), changeNode(one, column)));
  const heading = html("th", { scope: "row", class: "text" }, opener, html("p", { class: "labels" }, labels));
  return html("tr", { onclick: () => openCase(one) }, heading, scores);
}

function showPage(page) {
  view.page = page;
  rememberView();
  const [first, total] = [page * PAGE_ROWS, view.matches.length];
  const cases = view.matches.slice(first, first + PAGE_ROWS);
  byId("case-table").tBodies[0].replaceChildren(...cases.map(caseRow));
  const range = [first + 1, first + cases.length].map((number) => number.toLocaleString("en")).join("–");
  const order = view.column != null && view.order === "change" ? ", the largest drop first" : "";
  byId("count").textContent = total ? `${range} of ${total.toLocaleString("en")}${order}` : "0 cases";
  byId("no-cases").hidden = total > 0;
  byId("previous-page").disabled = page === 0;
  byId("next-page").disabled = first + PAGE_ROWS >= total;
}

function openCase(one) {
  if (!view.matches.includes(one)) update(NO_FILTERS);
  view.open = view.matches.indexOf(one);
  byId("case-body").replaceChildren(caseNode(one));
  byId("case-place").textContent = `Case ${(view.open + 1).toLocaleString("en")} of ${view.matches.length.toLocaleString("en")}`;
  byId("previous-case").setAttribute("aria-disabled", view.open === 0);
  byId("next-case").setAttribute("aria-disabled", view.open === view.matches.length - 1);
  if (!byId("case").open) byId("case").showModal();
  byId("case-body").scrollTop = 0;
  rememberCase(text(one.id));
}

function openById(id) {
  const bare = (name) => name.replace(/\p{Cf}/gu, "").trim(); // an id copied from the comment may hold a zero-width space
  const one = table.cases.find((each) => text(each.id) === id) ?? table.cases.find((each) => bare(text(each.id)) === bare(id));
  if (one) return openCase(one);
  byId("case").close();
  byId("no-such-case").replaceChildren("This run has no case ", html("code", {}, id), ". It may have been renamed or removed; try the search.");
  byId("no-such-case").hidden = false;
  remember({ case: null });
  byId("cases").scrollIntoView();
}

/** Shows the page of the case that was open last, with the focus on its row. */
function returnToTable() {
  const place = view.open;
  view.open = null;
  if (place == null || document.activeElement.matches("[data-case]")) return rememberView();
  showPage(Math.floor(place / PAGE_ROWS));
  byId("case-table").querySelectorAll(".question")[place % PAGE_ROWS]?.focus();
}

function setUpDialog() {
  const dialog = byId("case");
  const step = (by) => view.matches[view.open + by] && openCase(view.matches[view.open + by]);
  byId("previous-case").addEventListener("click", () => step(-1));
  byId("next-case").addEventListener("click", () => step(1));
  byId("close-case").addEventListener("click", () => dialog.close());
  dialog.addEventListener("pointerdown", ({ target }) => target === dialog && dialog.close());
  dialog.addEventListener("keydown", ({ key, target, altKey, metaKey, shiftKey }) => {
    const by = { ArrowLeft: -1, ArrowRight: 1 }[key];
    if (!by || altKey || metaKey || shiftKey || target.matches("select, .scroller")) return;
    byId("case-body").focus(); // what has the focus may be about to go
    step(by);
  });
  dialog.addEventListener("close", () => {
    if (dialog.open) return; // the event comes late, and another case was opened since
    forgetCase();
  });
}

function setUpFilters() {
  const isCompared = table.cases.some((one) => one.was);
  for (const [show, name] of Object.entries(SHOWS)) {
    if (!isCompared && (show === "worse" || show === "better")) continue;
    if (show === "rule" && !table.cases.some((one) => one.flags.includes(show))) continue;
    byId("show").append(html("button", { type: "button", value: show, onclick: () => update({ show }) }, `${name} `, html("span")));
  }
  for (const [name, field] of [["tag", "tags"], ["group", "groups"]]) {
    const values = [...new Set(table.cases.flatMap((one) => one[field]))].map(text).sort();
    filled(byId(name), { hidden: !values.length }, values.map((value) => html("option", { value }, value)));
  }
  for (const name of ["tag", "group", "search"]) {
    byId(name).addEventListener("input", ({ target }) => update({ [name]: target.value }));
  }
  byId("moved").addEventListener("click", () => update({ moved: "", metric: "" }));
  addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target.matches("input, select") || byId("case").open) return;
    event.preventDefault();
    byId("search").focus();
  });
}

function setUpTable() {
  const heading = (name, column) => {
    const button = html("button", { type: "button", onclick: () => sortBy(column) }, breakable(name));
    return html("th", { scope: "col", class: column === BY_QUESTION && "text" }, button);
  };
  const headings = [heading("Case", BY_QUESTION), table.metrics.map(({ name }, column) => heading(name, column))];
  byId("case-table").tHead.append(html("tr", {}, headings));
  byId("case-table").tBodies[0].addEventListener("keydown", (event) => {
    const row = event.target.closest("tr");
    const next = { ArrowUp: row.previousSibling, ArrowDown: row.nextSibling }[event.key];
    if (!next) return;
    event.preventDefault();
    next.querySelector(".question").focus();
  });
  for (const [id, by] of [["previous-page", -1], ["next-page", 1]]) {
    byId(id).addEventListener("click", () => {
      showPage(view.page + by);
      byId("case-table").querySelector(".question").focus();
    });
  }
}

/** The summary's names of metrics, tags, groups and cases lead to the table. */
function followLink({ target }) {
  const link = target.closest("[data-case], [data-sort], [data-moved], [data-show], [data-tag], [data-group]")?.dataset;
  if (!link) return;
  if ("case" in link) return openById(link.case);
  const column = columnOf(link.sort ?? link.metric);
  const worstFirst = table.metrics[column]?.direction === "lower" ? "descending" : "ascending";
  const order = table.cases.some((one) => one.changes?.[column] != null) ? "change" : worstFirst;
  const { sort, ...filters } = link;
  update({ ...NO_FILTERS, ...filters, ...(column >= 0 && { column, order }) });
  byId("cases-title").focus({ preventScroll: true });
  byId("cases").scrollIntoView();
  if (column >= 0) revealColumn(column);
}

/** Scrolls sideways, as little as it takes, where the screen is too narrow for every score. */
function revealColumn(column) {
  const [scroller, heading] = [byId("case-table").parentNode, byId("case-table").tHead.rows[0].cells[column + 1]];
  scroller.scrollLeft = heading.offsetLeft + heading.offsetWidth + 8 - scroller.clientWidth;
}

if (table) {
  setUpFilters();
  setUpTable();
  setUpDialog();
  setUpAddress();
  document.addEventListener("click", followLink);
}
