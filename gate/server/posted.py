"""Evaluates the rows that a request brought, and the sample, and compares runs whose columns differ.

Of the spec, only the judge and the settings for cost and privacy apply, so no request can start the user's code. The
runs take names that no spec can have, which keeps them out of its trend, its `--baseline last` and its baselines.
"""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from importlib.resources import files
from typing import Literal, Self

from gate.datasets import parse_dataset
from gate.metrics import definition as guards
from gate.metrics import definition_of, diagnose, lineage
from gate.metrics.catalog import is_affected, needs_answer
from gate.pipeline import Job, evaluate
from gate.pipeline.align import Alignment
from gate.pipeline.job import Progress
from gate.pipeline.lookup import local_summaries, stored_run
from gate.pipeline.plan import has_context_ids, has_contexts
from gate.pipeline.review import align_stored, conclude_stored, remember
from gate.records.cases import Answer, Case, Dataset
from gate.records.findings import Finding
from gate.records.outcomes import Baseline, Outcome
from gate.records.rules import ANSWERED, Metric
from gate.records.runs import Run
from gate.report.history import POSTED, SAMPLE
from gate.spec import Spec, parse_spec
from gate.verdict.decide import with_own_figures

SampleVersion = Literal["before", "after"]

_NOT_YET = "the judge has not been asked yet"
_OTHER_JUDGE = "this server does not have the judge or the evaluators that scored the newer run"
_NOT_ADVICE = "This is model-written sample data, not medical advice. Some of its answers are wrong on purpose."
SAMPLE_LABELS: dict[SampleVersion, str] = {"before": "before the retrieval fix", "after": "after the retrieval fix"}


@dataclass(frozen=True)
class Holdings:
    """What a file had a column for."""

    answers: bool
    contexts: bool
    context_ids: bool
    references: bool

    @classmethod
    def of_dataset(cls, dataset: Dataset) -> Self:
        return cls._of(dataset.cases, dataset.answers.values(), not dataset.retrieval_only)

    @classmethod
    def of_run(cls, run: Run) -> Self:
        answers = (entry.trials[0].answer for entry in run.cases)
        return cls._of((entry.case for entry in run.cases), answers, ANSWERED in run.metrics)

    @classmethod
    def _of(cls, cases: Iterable[Case], given: Iterable[Answer], has_answers: bool) -> Self:
        answers, has_references = list(given), any(case.reference for case in cases)
        return cls(has_answers, any(map(has_contexts, answers)), any(map(has_context_ids, answers)), has_references)

    def suffice_for(self, metric: Metric) -> bool:
        needs = definition_of(metric).guards
        return (
            (self.answers or not needs_answer(metric))
            and (self.contexts or guards.needs_contexts not in needs)
            and (self.context_ids or guards.needs_context_ids not in needs)
        )


@dataclass(frozen=True)
class RunPair:
    """Two stored runs, and the metrics on which they cannot be compared."""

    run: Run
    baseline: Baseline
    left_out: frozenset[str] = frozenset()

    @classmethod
    def of(cls, run: Run, baseline: Baseline) -> Self:
        """Leaves out the metrics that one of two posted runs has no column for, and says so.

        An app that stops returning contexts has got worse, but a file without that column says nothing of the app.
        The older answers can be held against the newer references, but would be judged by less without their own.
        """
        old = baseline.run
        if POSTED not in (run.name, old.name):
            return cls(run, baseline)
        now, was, metrics = Holdings.of_run(run), Holdings.of_run(old), old.metrics | run.metrics
        left_out = frozenset(
            name
            for name, metric in metrics.items()
            if not (name in run.metrics and now.suffice_for(metric) and was.suffice_for(metric))
            or (was.references and not now.references and is_affected(metric, {"reference"}))
        )
        if lost := [name for name in metrics if name in left_out and _scores(name, run, old)]:
            note = f"These are not compared, because one of the two runs lacks a column for them: {', '.join(lost)}."
            run = run.replace(notes=tuple(dict.fromkeys((*run.notes, note))))
        return cls(_without(run, {name for name in left_out if not _scores(name, run)}), baseline, left_out)

    def knowing(self, findings: Mapping[str, Finding]) -> Self:
        return replace(self, run=self.run.replace(findings={**findings, **self.run.findings}))

    def suits(self, job: Job) -> bool:
        """Tells whether the job's judge may judge the older answers again. The server never runs evaluators."""
        judge, own = self.run.judge, job.spec.judge
        return not self.run.evaluators and judge.kind == own.kind and own.paid_model in (None, judge.label)

    async def align(self, job: Job | None) -> Alignment:
        """Scores the older answers as the newer were. The job's judge is asked for what neither run holds."""
        return await align_stored(_without(self.baseline.run, self.left_out), _without(self.run, self.left_out), job)

    async def conclude(self, alignment: Alignment, *, can_judge: bool) -> Outcome:
        if alignment.uncomparable.error:
            alignment = replace(
                alignment, uncomparable=replace(alignment.uncomparable, error=_NOT_YET if can_judge else _OTHER_JUDGE)
            )
        baseline = self.baseline.replace(run=_without(self.baseline.run, self.left_out))
        outcome = await conclude_stored(_without(self.run, self.left_out), baseline, alignment, None)
        return self._with_own_figures(outcome) if self.left_out else outcome

    def _with_own_figures(self, outcome: Outcome) -> Outcome:
        """Brings back the metrics that were left out, so that each run has the figures that it has everywhere else."""
        assert outcome.run is not None and outcome.baseline is not None
        run = outcome.run.replace(metrics=self.run.metrics)
        baseline = outcome.baseline.replace(run=outcome.baseline.run.replace(metrics=self.baseline.run.metrics))
        decision = with_own_figures(outcome.decision, run)
        trend = lineage(baseline.run)
        return outcome.replace(run=run, baseline=baseline, decision=decision, diagnosis=diagnose(run), trend=trend)


def _scores(metric: str, *runs: Run) -> bool:
    return any(entry.score(metric).value is not None for run in runs for entry in run.cases)


def _without(run: Run, names: Collection[str]) -> Run:
    return run.replace(metrics={name: metric for name, metric in run.metrics.items() if name not in names})


@dataclass(frozen=True)
class PostedRuns:
    """Evaluates posted rows and the sample with the server's judge, and keeps the runs in the history."""

    spec: Spec
    env: Mapping[str, str]

    async def evaluate(self, dataset: Dataset, label: str, baseline: Baseline | None, progress: Progress) -> Outcome:
        job = Job(self.spec_named(POSTED), self.env, label=label, dataset=dataset, progress=progress)
        if baseline is None or Holdings.of_run(baseline.run) == Holdings.of_dataset(dataset):
            return await evaluate(job, baseline)
        # A run with other columns is no baseline. The two are compared afterwards, and that is this run's verdict.
        run = (await evaluate(job, None)).run
        assert run is not None
        pair = RunPair.of(run, baseline)
        alignment = await pair.align(job)
        return remember(await pair.knowing(alignment.compared.findings).conclude(alignment, can_judge=True), job)

    async def evaluate_sample(self, stage: SampleVersion, progress: Progress) -> Outcome:
        """Evaluates the clinical example by its own metrics and limits, and compares `after` with `before`."""
        folder = files("gate.examples") / "clinical"
        example = parse_spec((folder / "ragate.yml").read_text("utf-8"), "ragate.yml")
        spec = self.spec_named(SAMPLE).replace(metrics=example.metrics, limits=example.limits, store_text=True)
        dataset = parse_dataset((folder / f"{stage}.jsonl").read_bytes(), f"{stage}.jsonl", live=False)
        dataset = dataset.replace(notes=(*dataset.notes, _NOT_ADVICE))
        baseline = await self._sample_before(progress) if stage == "after" else None
        return await evaluate(
            Job(spec, self.env, label=SAMPLE_LABELS[stage], dataset=dataset, progress=progress), baseline
        )

    async def _sample_before(self, progress: Progress) -> Baseline:
        """Finds the sample's run from before the fix, or makes it."""
        summaries = local_summaries(self.spec.folder, SAMPLE)
        made = next((one for one in summaries if one.label == SAMPLE_LABELS["before"]), None)
        run = stored_run(self.spec, self.env, made.id) if made else (await self.evaluate_sample("before", progress)).run
        assert run is not None
        return Baseline(run=run, source=f"run {run.id}")

    def spec_named(self, name: str) -> Spec:
        """Makes a spec that has only the server's judge and its settings for cost and privacy."""
        kept = ("path", "lines", "judge", "store_text", "budget_usd", "cache_mb")
        return Spec(folder=self.spec.folder).replace(name=name, **{key: getattr(self.spec, key) for key in kept})
