"""Has the judge score labelled rows, in the same way as a run scores its cases."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from gate.calibration.labels import LabelledRow
from gate.metrics import Evidence, definition_of
from gate.metrics import definition as guards
from gate.metrics.definition import Labelling
from gate.metrics.requests import CustomFinding, custom_slot
from gate.pipeline import Job, open_judging
from gate.pipeline.job import gather
from gate.pipeline.score import Scorer
from gate.records.findings import Claim, Finding, JudgeIdentity, Usage
from gate.records.rules import Metric
from gate.records.runs import Score


@dataclass(frozen=True)
class JudgedRow:
    """The judge's score for one labelled row, on one metric."""

    row: LabelledRow
    metric: Metric
    score: Score
    confidence: float | None = None
    """The number that a keyless judge compared with its cut-off."""
    reason: str = ""

    @property
    def label(self) -> bool:
        return self.row.labels[self.metric]

    @property
    def group(self) -> str:
        return self.row.case.group or ""

    @property
    def goodness(self) -> float:
        """The score, turned so that 1 is the best whichever way the metric runs."""
        value = self.score.value or 0.0
        return value if self.metric.direction == "higher" else 1 - value

    @property
    def verdict(self) -> bool:
        """Whether the judge passes the row. Only a full score passes, since that is what a true label means."""
        return self.goodness >= 1

    @property
    def strength(self) -> float:
        """How good the judge finds the row: its confidence where it has one, and else its score."""
        return self.goodness if self.confidence is None else self.confidence


@dataclass(frozen=True)
class JudgedRows:
    by_metric: Mapping[str, Sequence[JudgedRow]]
    judge: JudgeIdentity
    usage: Usage
    notes: tuple[str, ...]


async def judge_rows(rows: Sequence[LabelledRow], job: Job) -> JudgedRows:
    """Scores each row on the metrics that it has labels for. Findings go through the same cache as a run's."""
    metrics = list(dict.fromkeys(metric for row in rows for metric in row.labels))
    done = 0
    with job.spec.naming_lines():
        async with open_judging(job, metrics) as judging:
            scorers = {
                wanted: Scorer(wanted, judging.graders, rules=judging.rules, cache=judging.cache)
                for wanted in set(map(_judgeable, rows))
            }

            async def judge_row(row: LabelledRow) -> list[JudgedRow]:
                nonlocal done
                scorer = scorers[_judgeable(row)]
                trial = await scorer.score(row.case, row.answer)
                findings = {slot: scorer.findings[key] for slot, key in trial.findings.items()}
                done += 1
                job.progress("Judging", done, len(rows))
                return [_judged_row(row, metric, trial.scores.get(metric.name), findings) for metric in row.labels]

            results = [one for of_row in await gather(map(judge_row, rows)) for one in of_row]
            saved = sum(scorer.saved_requests for scorer in scorers.values())
            return JudgedRows(
                by_metric={metric.name: [one for one in results if one.metric == metric] for metric in metrics},
                judge=judging.judge.identity,
                usage=judging.judge.usage.replace(saved_requests=saved),
                notes=judging.notes,
            )


def _judgeable(row: LabelledRow) -> tuple[Metric, ...]:
    return tuple(metric for metric in row.labels if not _why_unjudgeable(row, metric))


def _why_unjudgeable(row: LabelledRow, metric: Metric) -> str | None:
    if metric.stage == "generation" and not row.has_answer and not metric.options.python:
        return "the row has no answer"
    if _labelling(metric).needs_question and not row.case.question:
        return "the row has no question"
    if row.answer.contexts is None and guards.needs_contexts in definition_of(metric).guards:
        return "the row has no contexts"
    return None


def _labelling(metric: Metric) -> Labelling:
    return definition_of(metric).labelling or Labelling()


def _judged_row(row: LabelledRow, metric: Metric, score: Score | None, findings: Mapping[str, Finding]) -> JudgedRow:
    if score is None or score.value is None:
        return JudgedRow(row, metric, score or Score(skipped=_why_unjudgeable(row, metric)))
    custom = findings.get(custom_slot(metric))
    if isinstance(custom, CustomFinding):
        return JudgedRow(row, metric, score, reason=custom.reason)
    labelling = _labelling(metric)
    # A guard may have settled the score without a request.
    is_judged = all(request.slot(metric) in findings for request in definition_of(metric).requests)
    judgements = list(labelling.judgements(Evidence(row.case, row.answer, findings))) if is_judged else []
    if not judgements or row.case.unanswerable:
        return JudgedRow(row, metric, score)
    weakest = min(judgements, key=lambda judgement: (judgement.holds, judgement.confidence or 0))
    quoted = f'"{weakest.text}": ' if isinstance(weakest, Claim) and weakest.text else ""
    return JudgedRow(row, metric, score, weakest.confidence if labelling.cutoff else None, quoted + weakest.reason)
