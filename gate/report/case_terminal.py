"""Lays one case out for a terminal, beside main's: the answers, the passages, the scores and the judge's reasons."""

from collections.abc import Iterator

from rich.console import Group, RenderableType
from rich.text import Text

from gate.metrics import definition_of
from gate.report import wording
from gate.report.cases import Cases, CaseView, Side, Status, is_forbidden
from gate.report.differences import PassageChange, passage_changes, with_changes_marked, word_changes, word_diff
from gate.report.layout import Line, in_lines, labelled, plain, safe
from gate.report.remarks import Remark
from gate.report.sentences import explanation

STATUS_COLOURS: dict[Status, str] = {
    "breaks a hard rule": "red",
    "broke": "red",
    "no answer": "red",
    "got worse": "yellow",
    "flaky": "yellow",
    "got better": "green",
    "held": "green",
    "": "dim",
}

_EDITS = {"added": "new, so not compared", "edited": "reworded, so not compared", "": ""}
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
    ("facts", True): "States the fact",
    ("facts", False): "Does not state the fact",
    ("missing", None): "Only in the reference",
    ("extra", None): "Only in the answer",
}


def case_beside_main(cases: Cases, view: CaseView, *, brief: bool = False, own_label: str = "now") -> RenderableType:
    """Shows the whole case. `brief` shortens the passages, and leaves out what the judge had nothing against."""
    case, status, colour = view.case, view.status or _EDITS[view.edit], STATUS_COLOURS[view.status]
    labels = ", ".join([*["critical"] * case.critical, *["unanswerable"] * case.unanswerable, *case.tags])
    title = [plain(case.id, "bold cyan"), Text(status, f"bold {colour}"), plain(labels, "dim")]
    parts = [
        [*_asked(view), *_answers(view, own_label), *_why(view)],
        [*_steps(view), *_passages(view, brief)],
        [
            *_scores(cases, view),
            *(_line("override", text, "yellow") for text in view.overrides),
            *_further_answers(view),
        ],
        [*_judged(view.now, "judge", everything=not brief)],
        [*_judged(view.main, "on main", everything=False)]
        if view.main and not brief and not view.has_same_answer
        else [],
    ]
    gap = [] if brief else [(Text(), Text())]
    lines = [line for part in parts if part for line in (*gap, *part)]
    return Group(Text("  ").join(filter(None, title)), labelled(lines, indent=2))


def _line(label: str, text: str | Text, style: str = "dim") -> Line:
    return Text(label.ljust(len("reference")), style), plain(text, length=None) if isinstance(text, str) else text


def _asked(view: CaseView) -> Iterator[Line]:
    if view.question is None:
        yield _line("question", Text(_NOT_STORED, "dim"))
        return
    earlier = view.main.turns if view.main else ()
    for position, turn in enumerate(view.now.turns):
        if position < len(earlier) and earlier[position] != turn:
            yield _line("on main", in_lines(earlier[position].content, "dim"))
        yield _line(turn.role, in_lines(turn.content, "dim"))
    yield _line("question", in_lines(view.question, "bold"))
    yield from (_line(label, text) for label, text in view.expectations)


def _said(side: Side) -> str:
    error = side.trial.answer.error
    return side.said or (f"(no answer: {error})" if error else _NOT_STORED)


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
    yield from (_line("citation", fault) for fault in view.now.citation_faults)


def _steps(view: CaseView) -> Iterator[Line]:
    now, main = view.now.steps, view.main.steps if view.main else None
    for label, steps in {"steps": now}.items() if main in (None, now) else {"main did": main, "now does": now}.items():
        if steps is not None:
            yield _line(label, in_lines("\n".join(safe(step, _BRIEF) for step in steps) or "no tool was called"))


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
        if one.new and is_forbidden(one.new):
            label, style = "forbidden", "red"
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


def _scores(cases: Cases, view: CaseView) -> Iterator[Line]:
    """Gives a line to each score that moved or is missing through an error, and one to all the others."""
    (was, now), metrics, answer = cases.scores(view), view.now.run.metrics, view.now.trial.answer
    width, label, steady = max(map(len, metrics), default=0), "scores", []
    for name, after in now.items():
        before = was[name] if was else after
        lacking = after.why if after.mark == "error" or before.value is not None else ""
        if (before.text == after.text and not lacking) or (
            after.value is not None and definition_of(metrics[name]).unit
        ):
            steady += [f"{name} {after.text}"] * (after.value is not None)
            continue
        broke = view.change is not None and name in view.change.broke
        figures = f"{safe(name).ljust(width)}  {f'{before.text} → ' * bool(was)}{after.text}"
        parts = [
            Text(figures, "red" if broke else ""),
            plain("" if answer.error or answer.breaches else lacking, "dim"),
        ]
        yield _line(label, Text("  ").join(filter(None, parts)))
        label = ""
    if steady:
        yield _line("held" if was else label, plain(", ".join(steady), "dim" if was else "", None))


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
    for remark in side.remarks:
        is_against = remark.topic not in ("extra", "useful") and not remark.holds
        if (everything or is_against) and (text := _remark(remark)):
            yield _line(label, text)
            label = ""


def _remark(remark: Remark) -> Text | None:
    if remark.topic == "questions" or not remark.text:
        return None
    topic, colour = _TOPICS.get((remark.topic, remark.holds)), _COLOURS[remark.holds]
    parts = [Text(f"{topic}:", colour), plain(f'"{remark.text}"')] if topic else [plain(remark.text, colour)]
    return Text(" ").join(
        [*parts, *[Text(f"({safe(remark.reason, _AGREEING if remark.holds else None)})", "dim")] * bool(remark.reason)]
    )
