"""Shows, for each metric, how far the judge agrees with the labels and where it disagrees most."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence

from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from gate.calibration.cutoffs import CutoffFit
from gate.calibration.judged_rows import JudgedRow, JudgedRows
from gate.calibration.statistics import Confusion, Interval, accuracy_interval, auc
from gate.errors import RagateError
from gate.metrics import BUILT_IN
from gate.pipeline import Job
from gate.records.base import Record
from gate.records.findings import Usage
from gate.report.text import as_log_text, one_line
from gate.report.wording import dollars


class Disagreement(Record):
    """A row whose label and verdict differ, with the texts that show why."""

    id: str
    place: str
    label: bool
    score: float
    confidence: float | None
    question: str
    answer: str
    reference: tuple[str, ...]
    reason: str


class Agreement(Record):
    """The figures of one metric. A figure is `None` where the rows do not define it."""

    n: int
    """How many rows were scored."""
    balanced_accuracy: float | None
    interval: Interval | None
    kappa: float | None
    auc: float | None
    confusion: Confusion
    groups: int
    skipped: dict[str, int]
    """How many rows were skipped, by reason. They enter no figure, and nor do errors."""
    errors: dict[str, int]
    disagreements: tuple[Disagreement, ...]
    judge: str
    fit: CutoffFit | None = None


def measure(judged: JudgedRows, job: Job, worst: int) -> dict[str, Agreement]:
    """Computes each metric's figures, with its `worst` strongest disagreements. Raises if no row was scored."""

    def shown(text: str) -> str:
        return job.redact(text) if job.store_text else ""

    every = [one for rows in judged.by_metric.values() for one in rows]
    if all(one.score.value is None for one in every):
        why = every[0].score.skipped or shown(every[0].score.error or "") or "the judge failed"
        raise RagateError(f"no labelled row could be scored ({why})", place=every[0].row.place)
    return {name: _agreement(rows, judged.judge.label, worst, shown) for name, rows in judged.by_metric.items()}


def _agreement(rows: Sequence[JudgedRow], judge: str, worst: int, shown: Callable[[str], str]) -> Agreement:
    scored = [one for one in rows if one.score.value is not None]
    labels, verdicts = [one.label for one in scored], [one.verdict for one in scored]
    groups = [one.group for one in scored]
    confusion = Confusion.count(labels, verdicts)
    has_scale = any(one.confidence is not None or not one.metric.binary for one in scored)
    wrong = sorted((one for one in scored if one.label != one.verdict), key=lambda one: -abs(one.label - one.strength))
    return Agreement(
        n=len(scored),
        balanced_accuracy=confusion.balanced_accuracy,
        interval=accuracy_interval(labels, verdicts, groups),
        kappa=confusion.kappa,
        auc=auc(labels, [one.strength for one in scored]) if has_scale else None,
        confusion=confusion,
        groups=len(set(groups)),
        skipped=Counter(one.score.skipped for one in rows if one.score.skipped),
        errors=Counter(shown(one.score.error) or "the judge failed" for one in rows if one.score.error),
        disagreements=tuple(_disagreement(one, shown) for one in wrong[:worst]),
        judge=judge,
    )


def _disagreement(judged: JudgedRow, shown: Callable[[str], str]) -> Disagreement:
    case = judged.row.case
    return Disagreement(
        id=case.id,
        place=judged.row.place,
        label=judged.label,
        score=judged.score.value or 0.0,
        confidence=judged.confidence,
        question=shown(case.question),
        answer=shown(judged.row.answer.text),
        reference=tuple(filter(None, map(shown, case.reference))),
        reason=shown(judged.reason),
    )


_SHOWN = 300  # characters of a text
_COSINE_NOTE = "A full score here needs a cosine of 1, which few answers reach, so go by the AUC."


def summary(agreements: Mapping[str, Agreement], usage: Usage) -> RenderableType:
    """Lays out the details first and the figures last, since the end of the output is what stays on screen."""
    parts = [part for name, agreement in agreements.items() for part in _details(name, agreement)]
    fits = {agreement.fit.name: agreement.fit for agreement in agreements.values() if agreement.fit}
    judge = next(iter(agreements.values())).judge
    return Group(*parts, Text(), _figures(agreements), Text(), _footer(judge, usage), *map(_fit, fits.values()))


def _text(text: str, style: str = "") -> Text:
    return Text(as_log_text(one_line(text, _SHOWN)), style)


def _details(name: str, agreement: Agreement) -> Iterator[RenderableType]:
    yield from (Text(), _text(name, "bold"))
    if agreement.n:
        yield _confusion(agreement)
    for what, counts in (("skipped", agreement.skipped), ("not judged", agreement.errors)):
        for reason, count in sorted(counts.items(), key=lambda pair: -pair[1])[:3]:
            yield Padding.indent(_text(f"{count} {what}: {reason}", "yellow"), 2)
    if agreement.n and agreement.balanced_accuracy is None:
        yield Text("  Every scored row has the same label. Accuracy needs both good and bad rows.", "yellow")
    if name in BUILT_IN and (labelling := BUILT_IN[name].labelling) and labelling.by_cosine:
        yield Text(f"  {_COSINE_NOTE}", "yellow")
    for disagreement in agreement.disagreements:
        yield from (Text(), *_show_disagreement(disagreement))


def _confusion(agreement: Agreement) -> RenderableType:
    counts = agreement.confusion
    table = Table("", box=None, header_style="dim", pad_edge=False)
    table.add_column("judged true", justify="right")
    table.add_column("judged false", justify="right")
    table.add_row("labelled true", str(counts.true_positive), str(counts.false_negative))
    table.add_row("labelled false", str(counts.false_positive), str(counts.true_negative))
    return Padding.indent(table, 2)


def _show_disagreement(case: Disagreement) -> Iterator[RenderableType]:
    confidence = "" if case.confidence is None else f" (confidence {case.confidence:.2f})"
    yield Padding.indent(
        _text(f"{case.id}: labelled {str(case.label).lower()}, scored {case.score:.2g}{confidence}"), 2
    )
    grid = Table.grid(padding=(0, 1))
    grid.add_column(no_wrap=True, style="dim")
    grid.add_column(overflow="fold")
    texts = {
        "question": case.question,
        "reference": " | ".join(case.reference),
        "answer": case.answer,
        "judge": case.reason,
    }
    for label, text in texts.items():
        if text:
            grid.add_row(label, _text(text))
    yield Padding.indent(grid, 4)


def _figures(agreements: Mapping[str, Agreement]) -> Table:
    table = Table("Metric", box=None, pad_edge=False)
    for title in ("Rows", "Balanced accuracy", "95% interval", "Kappa", "AUC"):
        table.add_column(title, justify="right")
    for name, one in agreements.items():
        interval = f"{one.interval.low:.2f} to {one.interval.high:.2f}" if one.interval else "-"
        table.add_row(
            _text(name), str(one.n), _figure(one.balanced_accuracy), interval, _figure(one.kappa), _figure(one.auc)
        )
    return table


def _figure(value: float | None) -> str:
    return "-" if value is None else f"{value:.2f}"


def _footer(judge: str, usage: Usage) -> Text:
    spent = f"; {usage.requests} requests, cost {dollars(usage.cost_usd)}" if usage.requests else ""
    return _text(f"Judge: {judge}{spent}. A balanced accuracy of 0.50 is guessing.", "dim")


def _fit(fit: CutoffFit) -> Text:
    if fit.kept_because:
        return Text(f"The {fit.name} cut-off stays at {fit.before:g}: {fit.kept_because}.")
    gain = f"{_figure(fit.accuracy_before)} to {_figure(fit.cross_validated)}"
    return Text(
        f"The {fit.name} cut-off moves from {fit.before:g} to {fit.cutoff:g}: accuracy {gain}, cross-validated.",
        "green",
    )
