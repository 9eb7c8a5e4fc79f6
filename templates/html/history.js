// The history, which shows a run as soon as it has finished, and the choice of two runs to compare.
// The ticks last while the tab is open, so the two may be on different pages.

const ticked = () => JSON.parse(sessionStorage.ragateTicks ?? "[]");

function showTicks() {
  const runs = ticked();
  for (const box of byId("runs").querySelectorAll("input")) box.checked = runs.some(({ id }) => id === box.value);
  const chip = ({ id, name }) =>
    html("button", { class: "chip", type: "button", "aria-label": `Untick ${name}`, onclick: () => tick({ id }, false) }, name);
  const hint = ["Tick two runs, on any pages", "Tick one more"][runs.length];
  byId("ticks").replaceChildren(...runs.map(chip), hint ?? "");
  byId("compare").disabled = runs.length !== 2;
}

/** A third tick takes the place of the second, so that one run can be held against several in turn. */
function tick(run, isOn) {
  const others = ticked().filter(({ id }) => id !== run.id);
  sessionStorage.ragateTicks = JSON.stringify(isOn ? [...others.slice(0, 1), run] : others);
  showTicks();
}

function setUpCompare() {
  byId("runs").addEventListener("change", ({ target }) => tick({ id: target.value, ...target.dataset }, target.checked));
  byId("compare").addEventListener("click", () => {
    const [older, newer] = ticked().sort((a, b) => a.time - b.time);
    location.assign(`/compare?${new URLSearchParams({ old: older.id, new: newer.id })}`);
  });
  addEventListener("pageshow", showTicks);
  showTicks();
}

if (byId("runs")) setUpCompare();

running.onFinished = ({ id }) => {
  remember({ finished: id });
  location.reload();
};
