// One case, with the baseline and this run side by side. gate/report/html.py describes the data.

const table = data.table;
const text = (position) => table.texts[position];
const LONG_PASSAGE = 420;

const FLAGS = { rule: "breaks a hard rule", worse: "▼ worse", better: "▲ better", added: "new case", edited: "new question" };
const TOPICS = {
  verdicts: "The judge's verdicts",
  claims: "Claims of the answer: do the contexts support them?",
  citations: "Cited sentences: do their own sources say that?",
  statements: "Statements of the reference: do the contexts hold them?",
  facts: "Required facts: does the answer state them?",
  missing: "In the reference, not in the answer",
  extra: "In the answer, not in the reference",
  questions: "Questions that the answer would fit",
};

const FAULTS = { claims: "The contexts do not support this", citations: "The cited source does not say this" };

const badge = (kind, label = kind) => html("span", { class: `badge ${kind}` }, label);
const flagBadges = (flags) => flags.map((flag) => badge(flag, FLAGS[flag]));
const aside = (words) => html("p", { class: "muted" }, words);
const tellingOf = (side) => [...side.trials, ...side.reruns][side.telling];
const title = (one) => text(table.hidden[1] ? one.id : one.question);

function scoreOf(side, column) {
  const [value, written, grade, why] = table.scores[side.scores[column]];
  return { value, written, grade, why };
}

/** How much better the case scores now; null if either side has no score. */
function gainOf(one, column) {
  const [was, now] = [one.was && scoreOf(one.was, column).value, scoreOf(one.now, column).value];
  if (was == null || now == null) return null;
  return table.metrics[column].direction === "lower" ? was - now : now - was;
}

function scoreNode(side, column) {
  const { written, grade, why } = scoreOf(side, column);
  return html("span", { class: `score ${grade ?? ""}`, title: why?.replaceAll("`", "") }, written);
}

function changeNode(one, column) {
  if (one.changes?.[column] == null) return null;
  const [tone, arrow] = gainOf(one, column) > 0 ? ["better", "▲"] : ["worse", "▼"];
  return html("small", { class: tone }, `${arrow} ${text(one.changes[column])}`);
}

function scoreTable(one) {
  const row = (name, cell) =>
    html("tr", {}, html("th", { scope: "row", class: "text" }, name), table.metrics.map((_, i) => html("td", {}, cell(i))));
  const names = table.metrics.map(({ name }) => html("th", { scope: "col" }, breakable(name)));
  const rows = [
    one.was && row(data.sides[0], (column) => scoreNode(one.was, column)),
    row(one.was ? data.sides[1] : "Score", (column) => [scoreNode(one.now, column), changeNode(one, column)]),
  ];
  const grid = html("table", { class: "scores" }, html("thead", {}, html("tr", {}, html("td"), names)), html("tbody", {}, rows));
  return html("div", { class: "panel scroller" }, grid);
}

/** The reasons for which scores are missing or count as the worst, each with its metrics. */
function unscored(one) {
  const names = new Map();
  table.metrics.forEach(({ name }, column) => {
    const { value, why } = scoreOf(one.now, column);
    if (!why) return;
    const reason = JSON.stringify([value == null ? "No score for" : "† Counted as the worst score for", why]);
    names.set(reason, [...(names.get(reason) ?? []), name]);
  });
  return [...names].map(([reason, metrics]) => {
    const [effect, why] = JSON.parse(reason);
    return html("p", { class: "fine" }, `${effect} ${metrics.join(", ")}: `, prose(why));
  });
}

function remarksOn(trial, wanted) {
  return trial.findings
    .flatMap((finding) => table.findings[finding])
    .filter(([topic]) => topic === wanted)
    .map(([, holds, said, reason, quote]) => ({ topic: wanted, holds, said: text(said), reason: text(reason), quote: text(quote) }));
}

/** The claims that the contexts do not support, and the sentences that their own sources do not. */
function faultyClaims(trial) {
  // Of two faults in one sentence the later stays, and to be in no context at all is the graver.
  const faulty = ["citations", "claims"].flatMap((topic) => remarksOn(trial, topic)).filter((claim) => !claim.holds);
  return [...new Map(faulty.map((claim) => [claim.quote || claim.said, claim])).values()];
}

function answerNode(trial, which, changed) {
  if (trial.error != null) return html("p", { class: "callout error" }, "No answer: ", prose(text(trial.error)));
  if (table.hidden[which]) return aside("The answer is not stored.");
  const answer = text(trial.answer);
  if (!answer.trim()) return aside("The answer is empty.");
  const unsupported = faultyClaims(trial);
  const ranges = unsupported.map((claim) => claimRange(answer, claim.quote) ?? claimRange(answer, claim.said));
  const reworded = unsupported.filter((_, index) => !ranges[index]);
  const faults = unsupported.flatMap((claim, index) => (ranges[index] ? [[...ranges[index], FAULTS[claim.topic]]] : []));
  return [
    html("p", { class: "answer", dir: "auto" }, markedAnswer(answer, which ? "ins" : "del", changed, faults)),
    reworded.map((claim) => html("p", { class: "fine" }, `${FAULTS[claim.topic]}: `, html("mark", {}, claim.said))),
    (trial.unknown ?? []).map((name) => html("p", { class: "fine" }, "Cited, but not retrieved: ", html("mark", {}, text(name)))),
  ];
}

function turnsNode({ history }) {
  const turn = ([role, said]) => html("p", { class: "reference", dir: "auto" }, html("b", {}, role), " ", text(said));
  return history && html("div", { class: "turns" }, history.map(turn));
}

/** The app's tool calls. `other` is the other side's trial, if the two can be compared. */
function stepsNode({ steps }, other, which) {
  if (!steps?.length) return steps && aside("No tool was called.");
  const item = ([step, isForbidden], index) => {
    const isOwn = other?.steps && !other.steps.some(([theirs]) => theirs === step);
    const mark = isForbidden ? badge("rule", "forbidden") : isOwn && badge("idle", which ? "new" : "no longer made");
    return html("li", { class: isForbidden && "rule" }, html("header", {}, html("b", {}, `${index + 1}`), html("code", {}, text(step)), mark));
  };
  return html("ol", { class: "contexts calls" }, steps.map(item));
}

function passageNode(passage) {
  if (passage.length <= LONG_PASSAGE) return html("p", { dir: "auto" }, passage);
  const node = html("p", { dir: "auto", tabindex: -1 }, `${passage.slice(0, LONG_PASSAGE - 60)}… `);
  const unfold = () => {
    node.replaceChildren(passage);
    node.focus();
  };
  return filled(node, {}, [html("button", { class: "link", type: "button", onclick: unfold }, "Show all")]);
}

/** `other` is the other side's trial, if the two can be compared. */
function contextsNode(one, trial, other, which) {
  if (!trial.contexts?.length) return aside(trial.contexts ? "Nothing was retrieved." : "The app gave no contexts.");
  const useful = remarksOn(trial, "useful");
  const items = trial.contexts.map(([id, passage], rank) => {
    const isTelling = text(passage) && passage !== table.withheld;
    const otherRank = other?.contexts?.findIndex((context) => context[1] === passage && (isTelling || context[0] === id));
    const fate = otherRank < 0 && (which ? "gained" : "lost");
    // Only a passage that helps is news; the others come and go with every change of the ranking.
    const helps = one.relevant.includes(id) || (useful[rank]?.holds ?? (!which && !one.relevant.length));
    const forbidden = trial.forbidden?.includes(rank + 1);
    const kind = forbidden ? "rule" : fate && (helps ? fate : `${fate} idle`);
    const heading = [
      html("b", {}, `${rank + 1}`),
      !table.hidden[which] && text(id) !== "" && html("code", {}, text(id)),
      forbidden ? badge(kind, "forbidden") : fate && badge(kind, which ? "+ gained" : "− lost"),
      which === 1 && otherRank >= 0 && otherRank !== rank && badge("moved", `was ${otherRank + 1}`),
      one.relevant.includes(id) && badge("relevant"),
      useful[rank] && badge("judged", useful[rank].holds ? "✓ useful" : "not useful"),
    ];
    const reason = useful[rank]?.reason ? html("p", { class: "fine" }, useful[rank].reason) : null;
    return html("li", { class: kind }, html("header", {}, heading), passageNode(text(passage)), reason);
  });
  return html("ol", { class: "contexts" }, items);
}

function remarksNode(trial, topic) {
  const items = remarksOn(trial, topic).map(({ holds, said, reason }) => {
    const mark = holds == null ? icon("note", "note") : holds ? icon("pass", "yes") : icon("fail", "no");
    return html("li", {}, mark, html("span", {}, said || "(not stored)", reason ? html("small", {}, reason) : null));
  });
  return items.length ? html("ul", { class: "reasons" }, items) : null;
}

/** `trials` has the baseline's trial, or null, and this run's. Each topic is a row, so that the sides stay level. */
function comparison(one, trials) {
  const sides = trials[0] ? [0, 1] : [1];
  const comparable = trials[0] && table.hidden[0] === table.hidden[1];
  const row = (name, note, make) => {
    const cells = sides.map((which) => make(trials[which], which));
    if (!cells.some(Boolean)) return null;
    const label = (which) => sides.length > 1 && html("h4", {}, data.sides[which]);
    const boxes = cells.map((cell, index) => html("div", {}, label(sides[index]), cell ?? aside("None.")));
    return html("section", {}, html("header", {}, html("h3", {}, name), note), html("div", { class: "sides" }, boxes));
  };
  const same = comparable && trials[0].answer === trials[1].answer;
  const diffable = comparable && !same && !table.hidden[1] && trials.every((trial) => text(trial.answer));
  const changed = diffable ? differingRanges(...trials.map((trial) => text(trial.answer))) : null;
  const faults = new Set(sides.flatMap((which) => (table.hidden[which] ? [] : faultyClaims(trials[which]))).map(({ topic }) => FAULTS[topic]));
  const legend = html("p", { class: "fine facts" }, [
    comparable && !changed && trials[1].answer !== table.withheld && html("span", {}, same ? "the same on both sides" : diffable ? "rewritten" : "changed"),
    changed && [html("span", {}, html("del", {}, "removed")), html("span", {}, html("ins", {}, "added"))],
    [...faults].map((fault) => html("span", {}, html("mark", {}, fault))),
  ]);
  return [
    row("Earlier turns", null, turnsNode),
    row("Answer", legend, (trial, which) => answerNode(trial, which, changed?.[which] ?? [])),
    row("Steps", null, (trial, which) => stepsNode(trial, comparable ? trials[1 - which] : null, which)),
    row("Contexts", null, (trial, which) => contextsNode(one, trial, comparable ? trials[1 - which] : null, which)),
    Object.entries(TOPICS).map(([topic, name]) => row(name, null, (trial) => remarksNode(trial, topic))),
  ];
}

/** The comparison, with a choice of answer for each side that gave several. */
function trialsNode(one) {
  const sides = [one.was, one.now];
  const chosen = sides.map((side) => side && tellingOf(side));
  const holder = html("div", { class: "comparison" });
  const draw = () => {
    holder.replaceChildren();
    filled(holder, {}, comparison(one, chosen));
  };
  const pickers = sides.map((side, which) => {
    const answers = side ? [...side.trials, ...side.reruns] : [];
    if (answers.length < 2) return null;
    const options = answers.map((_, index) => {
      const name = index < side.trials.length ? `trial ${index + 1}` : `rerun ${index - side.trials.length + 1}`;
      return html("option", { selected: index === side.telling }, name);
    });
    const onchange = ({ target }) => {
      chosen[which] = answers[target.selectedIndex];
      draw();
    };
    return html("label", {}, `${data.sides[which]} `, html("select", { onchange }, options));
  });
  draw();
  return [pickers.some(Boolean) && html("p", { class: "trials" }, pickers), holder];
}

/** Texts to copy: the commands for this case, and its address. */
function nextSteps(one) {
  const link = `${location.href.split("#")[0]}#${new URLSearchParams({ case: text(one.id) })}`;
  const steps = [
    ["Run it again", one.rerun != null && text(one.rerun)],
    ["Overrule the judge", one.override != null && text(one.override)],
    ["Link to this case", link],
  ];
  const step = ([name, value]) => {
    const code = html("code", {}, value);
    // Where the clipboard is closed to the page, the text is left selected for the keyboard.
    const onclick = ({ target }) => {
      getSelection().selectAllChildren(code);
      navigator.clipboard?.writeText(value).then(() => (target.textContent = "Copied"), () => {});
    };
    return [html("dt", {}, name), html("dd", {}, code, html("button", { type: "button", "aria-label": `Copy: ${name}`, onclick }, "Copy"))];
  };
  const elsewhere = one.override != null && !data.served && prose("On another machine, give `--run` the run.json beside this report.");
  return [html("dl", { class: "steps" }, steps.filter(([, value]) => value).map(step)), elsewhere && html("p", { class: "fine" }, elsewhere)];
}

function caseNode(one) {
  const about = ([label, value]) => html("p", { class: "reference" }, html("b", {}, text(label)), " ", text(value));
  return html("article", {}, [
    html("p", { class: "labels" }, flagBadges(one.flags), html("code", {}, text(one.id)), one.tags.map((tag) => badge("tag", text(tag)))),
    html("h2", { id: "case-question", dir: "auto" }, title(one)),
    one.about.map(about),
    one.explanation != null && html("p", { class: "callout fail" }, prose(text(one.explanation))),
    scoreTable(one),
    unscored(one),
    (one.overrides ?? []).map((said) => html("p", { class: "fine" }, html("b", {}, "✎ Override"), " ", text(said))),
    nextSteps(one),
    trialsNode(one),
  ]);
}
