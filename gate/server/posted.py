"""Evaluates rows that a request brought, and the sample.

Of the spec, only the judge and the settings for cost and privacy apply. Its target, metrics and limits never do,
so no request can start the user's code. The runs take names that no spec can have, which keeps them out of its
trend, its `--baseline last` and its baselines.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from importlib.resources import files
from typing import Literal

from gate.datasets import parse_dataset
from gate.pipeline import Job, evaluate
from gate.pipeline.job import Progress
from gate.pipeline.lookup import local_summaries, stored_run
from gate.pipeline.review import remember
from gate.records.cases import Dataset
from gate.records.outcomes import Baseline, Outcome
from gate.report.history import POSTED, SAMPLE
from gate.server.comparisons import Holdings, RunPair
from gate.spec import Spec, parse_spec

SampleVersion = Literal["before", "after"]

_NOT_ADVICE = "This is model-written sample data, not medical advice. Some of its answers are wrong on purpose."
SAMPLE_LABELS: dict[SampleVersion, str] = {"before": "before the retrieval fix", "after": "after the retrieval fix"}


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
