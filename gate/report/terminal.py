"""Lays the views out for a terminal: an outcome, one case beside main's, and the standings of several runs.

Only `Text` reaches rich, so nothing is read as markup.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher

from rich import box
from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from gate.records.outcomes import Outcome
from gate.records.rules import OVERALL
from gate.records.runs import Run
from gate.report import wording
from gate.report.cases import Cases, CaseView, PassageChange, Remark, Side, Status, forbidden_ranks, passage_changes
from gate.report.sentences import explanation
from gate.report.standings import CRASHED, Figure, StandingsView
from gate.report.table import MetricRow
from gate.report.text import as_log_text, one_line
from gate.report.view import View

Line = tuple[Text, Text]
"""A label, and the text that stands beside it."""

_COLOURS = {"pass": "green", "warn": "yellow", "fail": "red", "error": "red", "skipped": "blue", "note": "dim"}
_TONES = {"good": "green", "better": "green", "fair": "yellow", "poor": "red", "worse": "red", "": "", None: ""}
_FEW_CASES = 3
_MOST_CASES = 10
_MOST_NOTES = 8
_STATUS_COLOURS: dict[Status, str] = {
    "breaks a hard rule": "red",
    "broke": "red",
    "no answer": "red",
    "got worse": "yellow",
    "flaky": "yellow",
    "got better": "green",
    "held": "green",
    "": "dim",
}
_EDITS = {"added": "new, so not compared", "edited": "reworded", "": ""}
_BRIEF = 240
_AGREEING = 80  # a reason for agreeing mostly quotes what stands above
_NOT_STORED = "(not stored: store_text is false)"
_FATES = {"lost": "red", "gained": "green", "edited": "yellow", "kept": "dim"}
_HOLDS = {True: "green", False: "red", None: ""}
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
_ALIKE = 0.5  # the share of words under which an answer was rewritten, and its differences would be noise
_MOST_WORDS = 2000  # matching is quadratic at worst
_WORDS_AROUND = 3


# The pieces


def safe(text: str, length: int | None = 600) -> str:
    """Makes one line of a text, on which neither a terminal nor a runner acts."""
    return as_log_text(one_line(wording.without_digests(text), length))


def plain(text: str, style: str = "", length: int | None = 600) -> Text:
    return Text(safe(text, length), style)


def in_lines(text: str, style: str = "") -> Text:
    """Keeps the text's lines and their indents, as a list or a piece of code needs."""
    return Text(as_log_text(wording.without_digests(text)).expandtabs(4), style)


def _plain_table() -> Table:
    return Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))


def labelled(lines: Iterable[Line], indent: int = 0) -> RenderableType:
    """Lays texts out so that a long one wraps beside its label, and not under it."""
    grid = Table.grid(padding=(0, 1))
    grid.add_column(no_wrap=True)
    grid.add_column(overflow="fold")
    for label, text in lines:
        grid.add_row(label, text)
    return Padding.indent(grid, indent)


def paragraphs(parts: Iterable[Iterable[RenderableType]]) -> RenderableType:
    """Puts a blank line before each part that is not empty."""
    groups = [Group(*lines) for part in parts if (lines := list(part))]
    return Group(*(piece for group in groups for piece in (Text(), group)))


# An outcome


def summary(outcome: Outcome) -> RenderableType:
    """Puts the details first and the verdict last, where the eye rests when a command ends."""
    view = View(outcome)
    if (run := view.run) is None:
        return paragraphs([_advice(view.what_to_do), _verdict(view)])
    is_chosen = run.subset and not run.shard  # a shard is not compared, so its cases would all seem to hold
    is_few = is_chosen and len(run.cases) <= _MOST_CASES
    cases = _chosen_cases(view.cases) if is_chosen else [[*_worst_cases(view)]]
    # The failure groups go by shares of the cases, which a few chosen ones do not show.
    advice = [*view.what_to_do, *(() if is_few else (one.text for one in view.group_advice))]
    table = [] if is_few else _table(view)
    return paragraphs([table, *cases, _errors(view), _advice(advice), _footer(view, run), _verdict(view)])


def _verdict(view: View) -> Iterable[RenderableType]:
    badge = Text(f" {view.verdict.upper()} ", f"bold reverse {_COLOURS.get(view.verdict, 'blue')}")
    lines = [(badge, plain(view.headline, "bold", 2000))]
    if view.cause:
        lines.append((Text("cause", "bold"), plain(view.cause)))
    lines += [_reason(one.level, one.text) for one in view.problems]
    if view.more_problems:
        lines.append((Text(), Text(f"{wording.count(len(view.more_problems), 'more finding')} in the report", "dim")))
    lines += [_reason("looser", text) for text in view.loosened[:_MOST_NOTES]]
    notes = [
        *view.notices,
        view.expenses,
        *(view.run.notes if view.run else ()),
        view.sensitivity,
        *view.notes,
        view.rescored,
    ]
    return [labelled(lines + [_reason("note", text) for text in [*filter(None, notes)][:_MOST_NOTES]])]


def _reason(level: str, text: str) -> Line:
    return Text(level, _COLOURS.get(level, "yellow")), plain(text)


def _table(view: View) -> Iterator[RenderableType]:
    """Gives the metrics that only repeat another one line in all, so that one event is not a column of failures."""
    echoes = [row for row in view.rows if row.echoes and not row.held]
    rows = [row for row in view.rows if row not in echoes]
    compared = any(row.compared for row in rows)
    shown = {
        "Metric": True,
        "Baseline": compared,
        "Now": True,
        "Change": compared,
        "95% interval": any(row.interval for row in rows),
        "Limit": any(row.limit for row in rows),
        "": any(_status(row) for row in rows),
    }
    table = _plain_table()
    for title in filter(shown.get, shown):
        is_words = title in ("Metric", "Limit", "")
        table.add_column(title, justify="left" if is_words else "right", no_wrap=title != "Limit", overflow="fold")
    for row in rows:
        table.add_row(*(cell for cell, is_shown in zip(_cells(row), shown.values(), strict=True) if is_shown))
    yield table
    if any(row.result.unanswered for row in rows):
        yield Text(f"* {wording.UNANSWERED}", "dim")
    if scope := next((row.change_scope for row in rows if row.change_scope), None):
        yield Text(f"Baseline and Change are {scope}.", "dim")
    if echoes:
        told = ", ".join(f"{row.name} {row.before} → {row.after}" for row in echoes)
        yield plain(f"Moved with the same cases: {told}", "dim", None)


def _cells(row: MetricRow) -> list[Text]:
    status = _status(row)
    return [
        plain(row.name, "bold" if row.name == OVERALL else "", 22),
        Text(row.before, _TONES[wording.grade(row.result.baseline, row.metric)]),
        Text("*" * bool(row.result.unanswered) + row.after, _TONES[row.rating]),
        Text(row.change, status.style),
        Text(row.interval, "dim"),
        Text(row.limit),
        status,
    ]


def _status(row: MetricRow) -> Text:
    if row.status != "pass":
        return Text(row.status, _COLOURS[row.status])
    return Text("better", "green") if row.improved else Text()


def _chosen_cases(cases: Cases) -> list[list[RenderableType]]:
    """Shows the cases of a partial run: a few all in full, and of more only the worst, with a tally of the rest."""
    views = [*({view.id: view for view in cases.worst} | dict(cases)).values()]
    shown = len(views) if len(views) <= _FEW_CASES else min(len(cases.worst), _MOST_CASES)
    others: dict[Status, list[str]] = defaultdict(list)
    for view in views[shown:]:
        others[view.status].append(view.id)
    tally = [(Text(key or "also run", _STATUS_COLOURS[key]), plain(wording.listed(ids))) for key, ids in others.items()]
    return [*([case_beside_main(cases, view, brief=True)] for view in views[:shown]), [labelled(tally)] * bool(tally)]


def _worst_cases(view: View) -> Iterator[RenderableType]:
    for what, cases in view.cases.listings.items() if view.verdict != "pass" else ():
        title = f"{wording.count(len(cases), 'case')} {what}"
        yield Text(title + (f"; the worst {_FEW_CASES}" if len(cases) > _FEW_CASES else ""), "bold")
        yield from map(_case, cases[:_FEW_CASES])


def _case(case: CaseView) -> RenderableType:
    texts = {
        "before": case.before,
        "now": case.after,
        "why": case.explanation,
        "scores": "" if case.explanation else ", ".join(case.scores),
    }
    lines = [(Text(label, "dim"), plain(text, length=200)) for label, text in texts.items() if text]
    title = labelled([(plain(case.id, "cyan", 32), plain(case.question or "", length=200))], indent=2)
    return Group(title, labelled(lines, indent=4))


def _errors(view: View) -> Iterator[RenderableType]:
    if errors := view.errors[:_FEW_CASES]:
        yield Text("Errors", "bold")
        lines = [
            (Text(wording.count(len(ids), "case"), "red"), plain(f"{text} (first: {ids[0]})")) for text, ids in errors
        ]
        yield labelled(lines, indent=2)


def _advice(texts: list[str]) -> Iterator[RenderableType]:
    if texts:
        yield Text("Advice", "bold")
        yield labelled([(Text("-"), plain(text)) for text in texts], indent=2)


def _footer(view: View, run: Run) -> Iterator[RenderableType]:
    facts = {"run": f"{wording.size(run, view.decision.trials)} in {wording.duration(run.seconds)}"}
    if view.judge:
        facts["judge"] = f"{run.judge.label}, cost: {wording.cost(run)}; {wording.usage(run)}"
    if view.baseline:
        origin = [wording.commit(view.baseline.run), wording.baseline_origin(view.outcome)]
        facts["baseline"] = ", ".join(filter(None, origin))
    yield labelled([(Text(label, "dim"), plain(text, "dim")) for label, text in facts.items()])


# Three or more runs


def standings_summary(view: StandingsView) -> RenderableType:
    """Puts the table first and the conclusion last."""
    first, *others = view.conclusion
    badge = Text(" TIE ", "bold reverse yellow") if view.best is None else Text(" BEST ", "bold reverse green")
    lines = [(badge, plain(first, "bold")), *((Text(), plain(text)) for text in others)]
    lines += [(Text("note", "dim"), plain(text)) for text in view.caveats]
    table = _runs_table(["Metric"], view.names)
    table.caption = Text("In brackets: the change from the first run. Under it: its 95% interval.", "dim")
    table.caption_justify = "left"
    for rows in (view.scores, view.expenses):
        for name, figures in rows.items():
            table.add_row(plain(name, "bold" if name == OVERALL else "", 22), *map(_figure, figures))
        table.add_section()
    return paragraphs([[table], _differing(view), [labelled(lines)]])


def _runs_table(titles: list[str], names: list[str]) -> Table:
    table = _plain_table()
    for title in titles:
        table.add_column(title, no_wrap=True)
    for name in names:
        table.add_column(plain(name), justify="right", overflow="fold")
    return table


def _figure(figure: Figure) -> Text:
    text = Text(f"{figure.value} ({figure.change})" if figure.change else figure.value, _TONES[figure.tone])
    return Text("\n").join([text, Text(figure.interval, "dim")]) if figure.interval else text


def _rule_cell(fault: str | None) -> Text:
    return Text("crashed" if fault == CRASHED else "broken", "red") if fault else Text("kept")


def _differing(view: StandingsView) -> Iterator[RenderableType]:
    if differing := view.differing:
        title = f"The runs differ on {wording.count(len(differing), 'case')}"
        yield Text(title + (f"; the first {_MOST_CASES}" if len(differing) > _MOST_CASES else ""), "bold")
        table = _runs_table(["Case", "Metric"], view.names)
        for case in differing[:_MOST_CASES]:
            if any(case.broken_rules):
                name, cells = "hard rule", [*map(_rule_cell, case.broken_rules)]
            else:
                name, values = next(iter(case.scores.items()))
                cells = [Text(wording.score(value)) for value in values]
            table.add_row(plain(case.id, "cyan", 32), plain(name, length=22), *cells)
        yield table


# One case


def case_beside_main(cases: Cases, view: CaseView, *, brief: bool = False, own_label: str = "now") -> RenderableType:
    """Shows the whole case. `brief` shortens the passages, and leaves out what the judge had nothing against."""
    case, status, colour = view.case, view.status or _EDITS[view.edit], _STATUS_COLOURS[view.status]
    labels = ", ".join([*["critical"] * case.critical, *["unanswerable"] * case.unanswerable, *case.tags])
    title = [plain(case.id, "bold cyan"), Text(status, f"bold {colour}"), plain(labels, "dim")]
    parts = [
        [*_asked(view), *_both_answers(view, own_label), *_why(view)],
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


def _both_answers(view: CaseView, own_label: str) -> Iterator[Line]:
    new = in_lines(_said(view.now))
    if view.main is None:
        yield _line(own_label, new)
    elif view.has_same_answer:
        yield _line("both", new if view.now.run.store_text else "the same answer")
    elif not view.now.run.store_text:
        yield _line(own_label, new if view.now.trial.answer.error else "another answer than main's")
    else:
        old = in_lines(_said(view.main))
        yield from (_line("main", old), _line(own_label, new))
        if view.readable and (differences := _word_diff(old.plain, new.plain)):
            yield _line("differs", differences)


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
    forbidden = forbidden_ranks(view.now.trial.answer)
    for one in passages:
        label, style = (one.fate, _FATES[one.fate]) if view.main else ("passage", "dim")
        if one.rank in forbidden:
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
    differences = _word_diff(safe(was, None), safe(context.text, None))
    body = differences or plain(context.text, "dim" if passage.fate == "kept" else "", _BRIEF if brief else None)
    return Text("\n").join(filter(None, [title, body]))


def _scores(cases: Cases, view: CaseView) -> Iterator[Line]:
    """Gives a line to each score that moved or is missing through an error, and one to all the others."""
    (was, now), metrics, answer = cases.scores(view), view.now.run.metrics, view.now.trial.answer
    width, label, steady = max(map(len, metrics), default=0), "scores", []
    for name, after in now.items():
        before = was[name] if was else after
        lacking = after.why if after.mark == "error" or before.value is not None else ""
        if (before.text == after.text and not lacking) or (after.value is not None and wording.unit(name)):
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
    topic, colour = _TOPICS.get((remark.topic, remark.holds)), _HOLDS[remark.holds]
    parts = [Text(f"{topic}:", colour), plain(f'"{remark.text}"')] if topic else [plain(remark.text, colour)]
    return Text(" ").join(
        [*parts, *[Text(f"({safe(remark.reason, _AGREEING if remark.holds else None)})", "dim")] * bool(remark.reason)]
    )


def _word_diff(old: str, new: str) -> Text | None:
    """Writes the changes as `git diff --word-diff` does, with a few words around each, if the texts are alike."""
    was, now = old.split(), new.split()
    matcher = SequenceMatcher(None, was, now, autojunk=max(len(was), len(now)) > _MOST_WORDS)
    shared = sum(block.size for block in matcher.get_matching_blocks())
    if not shared or shared < _ALIKE * min(len(was), len(now)):
        return None
    if was == now:
        return Text("only in spacing", "dim")
    pieces = []
    for kind, a, b, c, d in matcher.get_opcodes():
        if kind == "equal":
            head = was[a:b][:_WORDS_AROUND] if a or c else []
            tail = was[a:b][-_WORDS_AROUND:] if b < len(was) or d < len(now) else []
            pieces.append(Text(" ".join(was[a:b] if b - a <= len(head + tail) + 1 else [*head, "…", *tail]), "dim"))
        else:
            pieces += [Text(f"[-{' '.join(was[a:b])}-]", "red")] * (b > a)
            pieces += [Text(f"{{+{' '.join(now[c:d])}+}}", "green")] * (d > c)
    return Text(" ").join(pieces)
