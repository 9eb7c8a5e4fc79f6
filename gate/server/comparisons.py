"""Compares two stored runs for the page, which may differ in their columns, their references or their judge."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Self

from gate.metrics import definition as guards
from gate.metrics import definition_of
from gate.metrics.catalog import needs_answer
from gate.pipeline import Job
from gate.pipeline.align import Alignment
from gate.pipeline.comparing import align_stored, conclude_stored
from gate.pipeline.plan import has_context_ids, has_contexts
from gate.records.cases import Answer, Dataset
from gate.records.findings import Finding
from gate.records.outcomes import Baseline, Outcome
from gate.records.rules import ANSWERED, Metric
from gate.records.runs import Run
from gate.report.history import POSTED

_NOT_YET = "the judge has not been asked yet"
_OTHER_JUDGE = "this server does not have the judge or the evaluators that scored the newer run"


@dataclass(frozen=True)
class Holdings:
    """Which of the app's outputs a file had a column for."""

    answers: bool
    contexts: bool
    context_ids: bool

    @classmethod
    def of_dataset(cls, dataset: Dataset) -> Self:
        return cls._of(dataset.answers.values(), not dataset.retrieval_only)

    @classmethod
    def of_run(cls, run: Run) -> Self:
        return cls._of((entry.trials[0].answer for entry in run.cases), ANSWERED in run.metrics)

    @classmethod
    def _of(cls, given: Iterable[Answer], has_answers: bool) -> Self:
        answers = list(given)
        return cls(has_answers, any(map(has_contexts, answers)), any(map(has_context_ids, answers)))

    def suffice_for(self, metric: Metric) -> bool:
        needs = definition_of(metric).guards
        return (
            (self.answers or not needs_answer(metric))
            and (self.contexts or guards.needs_contexts not in needs)
            and (self.context_ids or guards.needs_context_ids not in needs)
        )


@dataclass(frozen=True)
class RunPair:
    """Two stored runs, cut to the metrics on which they can be compared."""

    run: Run
    baseline: Baseline

    @classmethod
    def of(cls, run: Run, baseline: Baseline) -> Self:
        """Leaves out the metrics that one of two posted runs has no column for, and says so.

        An app that stops returning contexts has got worse, but a file without that column says nothing of the app.
        """
        old = baseline.run
        if POSTED not in (run.name, old.name):
            return cls(run, baseline)
        sides = (Holdings.of_run(run), Holdings.of_run(old))
        kept = {name for name, metric in run.metrics.items() if all(side.suffice_for(metric) for side in sides)}
        if lost := [name for name in old.metrics | run.metrics if name not in kept and _scores(name, run, old)]:
            note = f"These are not compared, because one of the two runs lacks a column for them: {', '.join(lost)}."
            run = run.replace(notes=(*run.notes, note))
        return cls(_with_metrics(run, kept), baseline.replace(run=_with_metrics(old, kept)))

    def knowing(self, findings: Mapping[str, Finding]) -> Self:
        return replace(self, run=self.run.replace(findings={**findings, **self.run.findings}))

    def suits(self, job: Job) -> bool:
        """Tells whether the job's judge may judge the older answers again. The server never runs evaluators."""
        judge, own = self.run.judge, job.spec.judge
        return not self.run.evaluators and judge.kind == own.kind and own.paid_model in (None, judge.label)

    async def align(self, job: Job | None) -> Alignment:
        """Scores the older answers as the newer were. The job's judge is asked for what neither run holds."""
        return await align_stored(self.baseline.run, self.run, job)

    async def conclude(self, alignment: Alignment, *, can_judge: bool) -> Outcome:
        if alignment.uncomparable.error:
            alignment = replace(
                alignment, uncomparable=replace(alignment.uncomparable, error=_NOT_YET if can_judge else _OTHER_JUDGE)
            )
        return await conclude_stored(self.run, self.baseline, alignment, None)


def _scores(metric: str, *runs: Run) -> bool:
    return any(entry.score(metric).value is not None for run in runs for entry in run.cases)


def _with_metrics(run: Run, names: set[str]) -> Run:
    return run.replace(metrics={name: metric for name, metric in run.metrics.items() if name in names})
