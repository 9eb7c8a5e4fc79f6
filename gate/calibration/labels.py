"""Reads labels from a file, a sheet or the overrides, and writes a run's cases as a sheet to label."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from gate.datasets import FileRow, read_file_table, read_reply
from gate.datasets.cells import read_exchange, read_history
from gate.datasets.roles import role_of
from gate.errors import RagateError
from gate.files import write_atomically
from gate.metrics import BUILT_IN, define, definition_of
from gate.metrics.asking import history_of
from gate.metrics.overriding import best_value, holds_for, written_for
from gate.pipeline import Job, run_to_end
from gate.pipeline.answer import open_answering
from gate.pipeline.job import gather
from gate.pipeline.lookup import recent_runs
from gate.pipeline.plan import Plan, make_plan
from gate.pipeline.rerun import Round
from gate.reading import fold, nearest
from gate.records.cases import Answer, Case, ChatMessage
from gate.records.rules import Metric, MetricOptions
from gate.records.runs import CaseRun, Run
from gate.report import wording
from gate.report.text import Cell, render_sheet, unguarded
from gate.spec import Spec
from gate.spec.overrides import OverrideEntry
from gate.storage.baselines import Baselines

_LABEL_COLUMN = re.compile(r"labels?[\s_.:-]+(.+)", re.I)
_NUMBERED = re.compile(r"(reference|context)(\d+)")
_WORDS = {"pass": True, "good": True, "correct": True, "fail": False, "bad": False, "incorrect": False}
_UNDECIDED = ("-", "?", "n/a", "na")
_HOW_TO_LABEL = 'give rows `"labels": {"correctness": true}`, or fill in a sheet from `ragate calibrate --export`'


@dataclass(frozen=True)
class LabelledRow:
    """One row of a labelled file: a case, its answer, and the true verdict for each labelled metric."""

    place: str
    case: Case
    """Its `group` is always set, because the statistics must know which rows are not independent."""
    answer: Answer
    has_answer: bool
    """Whether the row has an answer field. A blank one counts, because it is what the app said."""
    labels: Mapping[Metric, bool]


def read_labelled(path: Path, spec: Spec) -> tuple[list[LabelledRow], list[str]]:
    """Reads the rows that have a label, and the notes on how the file was read.

    Of a row's `meta` only `group` is read, because the rest may give the label away.
    """
    metrics = _labellable(spec)
    table = read_file_table(path)
    labelled = [_labelled(row, labels) for row in table.rows if (labels := dict(_labels(row, metrics)))]
    if not labelled:
        raise RagateError("has no labels", place=str(path), fix=_HOW_TO_LABEL)
    return labelled, table.notes


def _labellable(spec: Spec) -> dict[str, Metric]:
    options = dict.fromkeys(BUILT_IN, MetricOptions()) | (spec.metrics or {})
    metrics = (define(name, own) for name, own in options.items())
    return {metric.name: metric for metric in metrics if definition_of(metric).labelling}


def _labels(row: FileRow, metrics: Mapping[str, Metric]) -> Iterator[tuple[Metric, bool]]:
    by_fold = {fold(name): metric for name, metric in metrics.items()}
    seen: dict[Metric, bool] = {}
    for cells, column, name in _label_cells(row, by_fold):
        word = "" if cells.is_blank(column) else cells.text(column).lower()
        if not word or word in _UNDECIDED:
            continue
        if fold(name) not in by_fold:
            match = nearest(name, metrics)
            fix = f'did you mean "{match}"?' if match else f"use one of {', '.join(metrics)}"
            raise cells.error(column, "names no metric that a judge scores", fix)
        metric, label = by_fold[fold(name)], _WORDS[word] if word in _WORDS else cells.flag(column)
        if seen.setdefault(metric, label) != label:
            raise cells.error(column, f"contradicts the row's other label for {metric.name}", "keep one")
        yield metric, label


def _label_cells(row: FileRow, known: Mapping[str, Metric]) -> Iterator[tuple[FileRow, str, str]]:
    """Yields each label's row (which may be nested), its column there, and the metric's name as it was typed."""
    for column in row:
        if fold(column) in ("label", "labels") and not row.is_blank(column):
            nested = row.mapping(column)
            if nested is None:
                raise row.error(column, "does not say which metric it is for", _HOW_TO_LABEL)
            yield from ((row.with_cells(nested), name, name) for name in nested)
        elif named := _LABEL_COLUMN.fullmatch(column.strip()):
            yield row, column, named[1]
        elif fold(column) in known:
            yield row, column, column


def _labelled(row: FileRow, labels: Mapping[Metric, bool]) -> LabelledRow:
    columns = {role: column for column in reversed(row) if (role := role_of(column))}
    history, question = _asked(row, columns.get("question", ""), columns.get("history", ""))
    references = (*row.texts(columns.get("reference", "")), *_numbered(row, "reference"))
    case = Case(
        id=_text(row, columns.get("id", "")) or row.position,
        question=question,
        history=history,
        reference=tuple(filter(None, references)),
        group=_text(row, columns.get("group", "")) or _meta_group(row) or question.casefold() or row.position,
        unanswerable=row.flag(columns.get("unanswerable", "")),
    )
    retrieved = columns.get("contexts", "")
    contexts = row.contexts(retrieved)
    if contexts is None and (texts := _numbered(row, "context")):
        contexts = [text for text in texts if text]
    answer = read_reply(row, retrieved, {"answer": _text(row, columns.get("answer", "")), "contexts": contexts})
    return LabelledRow(row.place, case, answer, row.get(columns.get("answer", "")) is not None, labels)


def _asked(row: FileRow, question: str, history: str) -> tuple[tuple[ChatMessage, ...], str]:
    """Reads the earlier turns and the question, whose cell may hold both as a list of messages."""
    earlier = read_history(row, history) if history else ()
    if question and not row.is_blank(question) and (exchange := read_exchange(row.decoded(question))):
        return earlier or exchange.history, exchange.question
    return earlier, _text(row, question)


def _text(row: FileRow, column: str) -> str:
    text = row.text(column) if column else ""
    return unguarded(text) if row.format == "table" else text


def _numbered(row: FileRow, name: str) -> list[str]:
    """Reads the cells of "context 1", "context 2" and so on, in that order."""
    found = ((_NUMBERED.fullmatch(fold(column)), column) for column in row)
    numbers = {column: int(match[2]) for match, column in found if match and match[1] == name}
    return [_text(row, column) for column in sorted(numbers, key=numbers.__getitem__)]


def _meta_group(row: FileRow) -> str:
    return row.with_cells(row.mapping("meta") or {}).text("group") or row.text("meta.group")


_Answered = tuple[Case, Answer]


def override_rows(entries: Sequence[OverrideEntry], job: Job) -> tuple[list[LabelledRow], list[str]]:
    """Returns a row for each override whose answer can be found, and a note on the others.

    It tries the file's own texts, then the stored runs, and last the app, which is all that a private spec has.
    """
    search = _Search(entries, job)
    plan = make_plan(job)
    cases = [case for case in plan.cases if search.waits_for(case)]
    said = {entry.answer for entry in entries if entry.answer is not None}
    search.take((case, Answer(text=text)) for case in cases for text in said)
    for run in _stored_runs(job) if search.waiting else ():
        kept = (entry for entry in run.cases if run.store_text and search.waits_for(entry.case))
        search.take((entry.case, trial.answer) for entry in kept for trial in (*entry.trials, *entry.reruns))
        if not search.waiting:
            break
    notes = []
    if cases := [case for case in cases if search.waits_for(case)]:
        try:
            search.take(run_to_end(_ask(job, plan, cases)))
        except RagateError as error:
            notes.append(f"The app could not be asked for the overridden answers. {error}")
    if lost := [entry.override.id for entry in search.waiting]:
        told = wording.count(len(lost), "override")
        notes.append(f"Left out {told}, whose answer neither a stored run nor the app gives: {', '.join(lost)}.")
    return [search.rows[entry] for entry in entries if entry in search.rows], notes


class _Search:
    def __init__(self, entries: Sequence[OverrideEntry], job: Job) -> None:
        self.waiting = [*entries]
        self.rows: dict[OverrideEntry, LabelledRow] = {}
        self._options = job.spec.metrics or {}

    def waits_for(self, case: Case) -> bool:
        return bool(written_for(case, [entry.override for entry in self.waiting]))

    def take(self, answers: Iterable[_Answered]) -> None:
        for case, answer in answers:
            for entry in [*self.waiting]:
                one = entry.override
                metric = define(one.metric, self._options.get(one.metric, MetricOptions()))
                if holds_for(one, metric, case, answer):
                    grouped = case.replace(group=case.group or case.question.casefold())
                    labels = {metric: one.value == best_value(metric)}
                    self.rows[entry] = LabelledRow(entry.place or one.id, grouped, answer, True, labels)
                    self.waiting.remove(entry)


def _stored_runs(job: Job) -> Iterator[Run]:
    with suppress(RagateError), Baselines(job.spec, None, job.env, warn=job.warn) as baselines:
        if baseline := baselines.find():
            yield baseline.run
    for stored in recent_runs(job.spec):
        yield stored.run


async def _ask(job: Job, plan: Plan, cases: Sequence[Case]) -> list[_Answered]:
    async with open_answering(job, replace(plan, cases=tuple(cases))) as answering:

        async def ask(case: Case) -> _Answered:
            return case, await answering.ask(case, Round(0))

        return await gather(map(ask, cases))


_USUAL = [name for name, entry in BUILT_IN.items() if entry.labelling and entry.labelling.cutoff == name]
"""The labels to ask for when the run judged nothing: one for each of the keyless judge's cut-offs."""


def export_sheet(run: Run, path: Path) -> int:
    """Writes the sheet, and returns the number of cases in it. Verdicts are left out, as they would sway the labels."""
    if path.exists():
        raise RagateError("exists, and may hold labels", place=str(path), fix="name a new file, or delete this one")
    if path.suffix.lower() != ".csv":
        raise RagateError("the sheet is written as CSV", place=str(path), fix="end its name in .csv")
    if not run.store_text:
        fix = "export a run that was made with `store_text: true`"
        raise RagateError(f"run {run.id} holds digests in place of its texts", fix=fix)
    entries = [entry for entry in run.cases if entry.trials[0].answer.error is None]
    if not entries:
        raise RagateError(f"run {run.id} has no answered case", fix="mend the app, and run it again")
    references = max(len(entry.case.reference) for entry in entries)
    contexts = max(map(_context_columns, entries))
    labels = [name for name, metric in run.metrics.items() if _can_be_labelled(metric)] or _USUAL
    header = [
        *("id", "question", *_numbered_headings("reference", references), "answer"),
        *(f"label: {name}" for name in labels),
        *(*_numbered_headings("context", contexts), "unanswerable", "group"),
    ]
    rows = [_row(entry, references, len(labels), contexts) for entry in entries]
    if any(histories := [*map(_history, entries)]):
        header.insert(1, "history")
        rows = [[row[0], history, *row[1:]] for row, history in zip(rows, histories, strict=True)]
    write_atomically(path, render_sheet(header, rows).encode("utf-8-sig"))
    return len(rows)


def _can_be_labelled(metric: Metric) -> bool:
    labelling = definition_of(metric).labelling
    return metric.judged and labelling is not None and not labelling.by_cosine


def _context_columns(entry: CaseRun) -> int:
    """Counts the columns for a case's contexts. An empty retrieval gets one, to tell it from none reported."""
    contexts = entry.trials[0].answer.contexts
    return 0 if contexts is None else max(len(contexts), 1)


def _row(entry: CaseRun, references: int, labels: int, contexts: int) -> list[Cell]:
    case, answer = entry.case, entry.trials[0].answer
    return [
        *(case.id, case.question, *_padded(case.reference, references), answer.text),
        *_padded((), labels),
        *_padded([context.text for context in answer.contexts or ()], contexts),
        *("true" if case.unanswerable else "", case.group or ""),
    ]


def _history(entry: CaseRun) -> str:
    turns = [turn.model_dump() for turn in history_of(entry.case, entry.trials[0].answer)]
    return json.dumps(turns, ensure_ascii=False) if turns else ""


def _numbered_headings(name: str, count: int) -> list[str]:
    return [f"{name} {number}" for number in range(1, count + 1)]


def _padded(texts: Sequence[str], count: int) -> list[str]:
    return [*texts, *[""] * (count - len(texts))]
