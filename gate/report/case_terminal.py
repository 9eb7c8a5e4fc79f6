"""Lays one case out for a terminal, beside main's: the answers, the passages, the scores and the judge's reasons."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import count

from rich.console import Group, RenderableType
from rich.text import Text

from gate.metrics import definition_of
from gate.metrics.citations import miscitations
from gate.metrics.overriding import holds_for, written_for
from gate.metrics.requests.conversation import history_of
from gate.metrics.requests.facts import FactsFinding
from gate.records.outcomes import Outcome
from gate.report import wording
from gate.report.case_view import CaseView, Side, worst_ids
from gate.report.differences import PassageChange, passage_changes, word_changes
from gate.report.layout import Line, in_lines, labelled, plain, safe, with_changes_marked, word_diff
from gate.report.remarks import Remark, remarks
from gate.report.sentences import explanation
from gate.report.sentences.overrides import applied_override
from gate.report.sentences.phrases import closed, listed, words

MOST_IN_FULL = 10

_FEW = 3
_BRIEF = 240
_AGREEING = 80  # a reason for agreeing mostly quotes what stands above
_NOT_STORED = "(not stored: store_text is false)"
_FATES = {"lost": "red", "gained": "green", "edited": "yellow", "kept": "dim"}
_COLOURS = {True: "green", False: "red", None: ""}
_TOPICS = {
    ("claims", True): "Supported",
    ("claims", False): "Not supported",
    ("statements", True): "Retrieved",
    ("statements", False): "Not retrieved",
    ("citations", True): "Cited rightly",
    ("citations", False): "Not in the sources that it cites",
    ("missing", None): "Only in the reference",
    ("extra", None): "Only in the answer",
}


def case_beside_main(view: CaseView, *, brief: bool = False, own_label: str = "now") -> RenderableType:
    """Shows the whole case. `brief` shortens the passages, and leaves out what the judge had nothing against."""
    case, (status, colour) = view.now.entry.case, view.status
    labels = ", ".join([*["critical"] * case.critical, *["unanswerable"] * case.unanswerable, *case.tags])
    title = [plain(case.id, "bold cyan"), Text(status, f"bold {colour}"), plain(labels, "dim")]
    parts = [
        [*_asked(view.now), *_answers(view, own_label), *_why(view)],
        [*_passages(view, brief)],
        [*_scores(view), *_overrides(view), *_further_answers(view)],
        [*_judged(view.now, "judge", everything=not brief)],
        [*_judged(view.main, "on main", everything=False)]
        if view.main and not brief and not view.has_same_answer
        else [],
    ]
    gap = [] if brief else [(Text(), Text())]
    lines = [line for part in parts if part for line in (*gap, *part)]
    return Group(Text("  ").join(filter(None, title)), labelled(lines, indent=2))


def chosen_cases(outcome: Outcome) -> list[list[RenderableType]]:
    """Shows the cases of a partial run: a few all in full, and of more only the worst, with a tally of the rest."""
    assert outcome.run is not None
    worst = worst_ids(outcome)
    views = CaseView.of(outcome, [*dict.fromkeys([*worst, *(entry.case.id for entry in outcome.run.cases)])])
    shown = len(views) if len(views) <= _FEW else min(len(worst), MOST_IN_FULL)
    others: dict[tuple[str, str], list[str]] = defaultdict(list)
    for view in views[shown:]:
        others[view.status].append(view.now.entry.case.id)
    tally = [(Text(status or "also run", colour), plain(listed(ids))) for (status, colour), ids in others.items()]
    return [*([case_beside_main(view, brief=True)] for view in views[:shown]), [labelled(tally)] * bool(tally)]


def _line(label: str, text: str | Text, style: str = "dim") -> Line:
    return Text(label.ljust(len("reference")), style), plain(text, length=None) if isinstance(text, str) else text


def _asked(side: Side) -> Iterator[Line]:
    case = side.entry.case
    if not side.run.store_text:
        yield _line("question", Text(_NOT_STORED, "dim"))
        return
    for turn in history_of(case, side.trial.answer):
        yield _line(turn.role, in_lines(turn.content, "dim"))
    yield _line("question", in_lines(case.question, "bold"))
    yield from (_line("reference", text) for text in case.reference)
    yield from (_line("evidence", quote.text) for quote in case.evidence)
    for kind, texts in case.checks or ():
        yield from (_line("check", f"{kind}: {text}") for text in texts)


def _said(side: Side) -> str:
    answer = side.trial.answer
    if answer.error is not None:
        return f"(no answer: {answer.error})"
    return (answer.text.strip() or "(an empty answer)") if side.run.store_text else _NOT_STORED


def _answers(view: CaseView, own_label: str) -> Iterator[Line]:
    new = in_lines(_said(view.now))
    if view.main is None:
        yield _line(own_label, new)
    elif view.has_same_answer:
        yield _line("both", new if view.now.run.store_text else "the same answer")
    elif not view.now.run.store_text:
        yield _line(own_label, new if view.now.trial.answer.error else "another answer than main's")
    elif view.readable and (stretches := word_changes((old := in_lines(_said(view.main))).plain, new.plain)):
        yield _line("main", with_changes_marked(old, stretches, 0, "bold red"))
        yield _line(own_label, with_changes_marked(new, stretches, 1, "bold green"))
        yield _line("differs", word_diff(stretches))
    else:
        yield _line("main", in_lines(_said(view.main)))
        yield _line(own_label, new)


def _why(view: CaseView) -> Iterator[Line]:
    if view.broken_rule:
        yield _line("rule", view.broken_rule, "red")
    if view.change and (text := explanation(view.change)):
        yield _line("why", text)
    found = miscitations(view.now.run, view.now.entry.case, view.now.trial)
    faults = found._replace(unsupported=()).faults()  # those stand among the judge's findings
    yield from (_line("citation", closed(words(fault))) for fault in faults)


def _passages(view: CaseView, brief: bool) -> Iterator[Line]:
    new = view.now.trial.answer.contexts
    old = view.main.trial.answer.contexts if view.main else None
    if not (old or new):
        yield from [_line("passages", Text("none was retrieved", "dim"))] * (new is not None)
        return
    passages = passage_changes(old or (), new or (), readable=view.readable)
    if brief and view.main and all(one.fate == "kept" and one.rank == one.old_rank for one in passages):
        yield _line("passages", Text(f"the same {len(passages)}, in the same order", "dim"))
        return
    for one in passages:
        label, style = (one.fate, _FATES[one.fate]) if view.main else ("passage", "dim")
        yield _line(label, _passage(view, one, brief), style)


def _passage(view: CaseView, passage: PassageChange, brief: bool) -> Text:
    side, context = (view.now, passage.new) if passage.new else (view.main, passage.old)
    assert side is not None and context is not None
    moved = f"was #{passage.old_rank}" * (passage.old_rank not in (None, passage.rank))
    is_relevant = context.id is not None and context.id in side.entry.case.relevant_ids
    facts = ", ".join(filter(None, [moved, "relevant" * is_relevant]))
    name = plain(context.id or "", "cyan") if side.run.store_text else Text()
    parts = [Text(f"#{passage.rank}" if passage.rank else ""), name, Text(f"({facts})" if facts else "", "dim")]
    title = Text(" ").join(filter(None, parts))
    if not side.run.store_text or (brief and passage.fate == "kept" and context.id):
        return title
    was = passage.old.text if passage.edited and view.readable and passage.old else ""
    if stretches := word_changes(safe(was, None), safe(context.text, None)):
        return Text("\n").join([title, word_diff(stretches)])
    body = plain(context.text, "dim" if passage.fate == "kept" else "", _BRIEF if brief else None)
    return Text("\n").join(filter(None, [title, body]))


def _scores(view: CaseView) -> Iterator[Line]:
    """Gives a line to each score that moved or is missing through an error, and one to all the others."""
    now, main, metrics = view.now.entry, view.main.entry if view.main else None, view.now.run.metrics
    trials = min(len(now.trials), len(main.trials)) if main else None
    width, label, steady = max(map(len, metrics), default=0), "scores", []
    for name, metric in metrics.items():
        after = now.score(name, trials)
        before = main.score(name, trials) if main else after
        was, is_ = (wording.score(score.value, metric) for score in (before, after))
        lacking = after.error or (after.skipped if before.value is not None else None)
        if (was == is_ and not lacking) or (after.value is not None and definition_of(metric).unit):
            steady += [f"{name} {is_}"] * (after.value is not None)
            continue
        broke = view.change is not None and name in view.change.broke
        told = "" if view.now.trial.answer.error or view.now.trial.answer.breaches else lacking or ""
        figures = f"{safe(name).ljust(width)}  {f'{was} → ' * (main is not None)}{is_}"
        parts = [Text(figures, "red" if broke else ""), plain(told, "dim")]
        yield _line(label, Text("  ").join(filter(None, parts)))
        label = ""
    if steady:
        yield _line("held" if main else label, plain(", ".join(steady), "dim" if main else "", None))


def _overrides(view: CaseView) -> Iterator[Line]:
    run, sides = view.now.run, {"this answer": view.now, "main's answer": view.main}
    for one in written_for(view.now.entry.case, run.overrides):
        metric = run.metrics.get(one.metric)
        held = {
            whose: side.trial
            for whose, side in sides.items()
            if side and holds_for(one, metric, side.entry.case, side.trial.answer)
        }
        if held:
            judged = next(iter(held.values())).scores[one.metric].judged
            told = applied_override(one, " and ".join(held), judged, with_reason=run.store_text)
        else:
            told = f"{one.metric} {wording.score(one.value)} does not apply, since it was written for another answer"
            told += f": {one.why}" if run.store_text else "."
        yield _line("override", told, "yellow")


def _further_answers(view: CaseView) -> Iterator[Line]:
    entry, shown = view.now.entry, view.now.trial
    others = [trial for trial in (*entry.trials, *entry.reruns) if trial is not shown]
    different = {trial.answer.text: trial for trial in others if trial.answer.text != shown.answer.text}
    if others:
        told = wording.count(len(different), "other answer") if different else "the same answer"
        yield _line("repeated", Text(f"asked {wording.count(len(others), 'more time')}, and got {told}", "dim"))
    for trial in different.values() if view.now.run.store_text else ():
        yield _line("", plain(_said(Side(view.now.run, entry, trial)), "dim", _BRIEF))


def _judged(side: Side, label: str, *, everything: bool) -> Iterator[Line]:
    for remark in _remarks(side):
        is_against = remark.topic not in ("extra", "useful") and not remark.holds
        if (everything or is_against) and (text := _remark(remark)):
            yield _line(label, text)
            label = ""


def _remarks(side: Side) -> Iterator[Remark]:
    """Yields the judge's remarks, each of which says in words whether it holds, since a pipe has no colour."""
    ranks = count(1)
    for slot in side.trial.findings:
        found = side.run.finding(side.trial, slot)
        if isinstance(found, FactsFinding):
            for fact, judged in zip(side.entry.case.facts, found.facts, strict=False):
                told = f'{"States" if judged.holds else "Does not state"} the fact "{fact}"'
                yield Remark("verdicts", judged.holds, told, judged.reason)
            continue
        for remark in remarks(slot, found) if found else ():
            if remark.topic == "useful":
                yield remark._replace(text=f"Passage #{next(ranks)} is {'useful' if remark.holds else 'not useful'}")
            else:
                yield remark


def _remark(remark: Remark) -> Text | None:
    if remark.topic == "questions" or not remark.text:
        return None
    topic, colour = _TOPICS.get((remark.topic, remark.holds)), _COLOURS[remark.holds]
    parts = [Text(f"{topic}:", colour), plain(f'"{remark.text}"')] if topic else [plain(remark.text, colour)]
    return Text(" ").join(
        [*parts, *[Text(f"({safe(remark.reason, _AGREEING if remark.holds else None)})", "dim")] * bool(remark.reason)]
    )
