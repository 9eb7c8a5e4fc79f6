"""Deciding on a stored run, without the app."""

from collections.abc import Sequence
from dataclasses import replace

from gate.errors import MissingSecretError, RagateError
from gate.metrics import is_defined
from gate.pipeline.align import Alignment, align
from gate.pipeline.conclusion import Review
from gate.pipeline.job import Job
from gate.pipeline.score import Graders, Scorer, open_judging
from gate.pipeline.screening import screen_stored, screen_together
from gate.records.digests import measured_alike
from gate.records.outcomes import Baseline, Outcome, Standings
from gate.records.privacy import hide_run
from gate.records.runs import Run
from gate.verdict.ranking import rank_runs


async def compare(run: Run, baseline: Baseline | None, job: Job | None = None) -> Outcome:
    """Decides by the rules that the run carries. The job's judge is asked only for findings that neither run holds."""
    run = screen_stored(run, baseline.run) if baseline else run
    return await conclude_stored(run, baseline, await align_stored(baseline.run, run, job) if baseline else None, job)


async def conclude_stored(run: Run, baseline: Baseline | None, alignment: Alignment | None, job: Job | None) -> Outcome:
    review = review_stored(run, baseline, alignment, job)
    return review.conclude(await review.compare(lambda: run), accept=job is not None and job.accept)


def review_stored(run: Run, baseline: Baseline | None, alignment: Alignment | None, job: Job | None) -> Review:
    """Hides the texts if either the run or the job's spec is private."""
    return Review(baseline, alignment, private=_is_private(run, job), base_cases=job.base_cases if job else tuple)


async def align_stored(baseline: Run, run: Run, job: Job | None) -> Alignment:
    """Scores the baseline from the findings of both runs, and opens the job's judge only if some are missing."""
    _check_metrics(run)
    graders = Graders(run.judge, evaluators=run.evaluators)
    scorer = Scorer(run.metrics.values(), graders, rules=run.rules, known=baseline.findings, fresh=run.findings)
    alignment = await align(baseline, run, scorer)
    if job is None or alignment.uncomparable.error is None:
        return alignment
    try:
        async with open_judging(job, run.metrics.values()) as judging:
            if judging.judge.identity.fingerprints == run.judge.fingerprints:
                asking = judging.scorer(baseline.findings, fresh=run.findings)
                alignment = await align(baseline, run, asking, job.progress)
                scorer.findings |= asking.findings
                return replace(alignment, scorer=scorer)  # the judge is closed by the time that it is used again
    except MissingSecretError:
        pass  # the first alignment says what is missing
    return alignment


def _is_private(run: Run, job: Job | None) -> bool:
    return not run.store_text or (job is not None and not job.store_text)


def _check_metrics(run: Run) -> None:
    for metric in run.metrics.values():
        if not is_defined(metric):
            problem = f'has the metric "{metric.name}", which this ragate does not know'
            raise RagateError(problem, place=f"run {run.id}", fix=f"use ragate {run.version}, which made it")


async def compare_many(runs: Sequence[Run], job: Job) -> Standings:
    """Scores every run as the last one was, with its references, judge and overrides, and ranks them."""
    *earlier, last = screen_together(runs)
    aligned = [await align_stored(run, last, job) for run in earlier]
    sides = [*(alignment.compared for alignment in aligned), last]
    shared = set.intersection(*({entry.case.id for entry in side.cases} for side in sides))
    if not shared:
        raise RagateError("no question was put to all of these runs", fix="name runs of the same dataset")
    is_private = any(_is_private(run, job) for run in runs)

    def cut(side: Run) -> Run:
        side = side.replace(cases=tuple(entry for entry in side.cases if entry.case.id in shared), rules=last.rules)
        return hide_run(side) if is_private else side

    own = [*map(cut, sides)]
    unscored = {name for alignment in aligned for name in alignment.uncomparable.cases}
    for run, alignment in zip(earlier, aligned, strict=True):
        if alignment.uncomparable.recorded:  # some scores are still those of the run's own judge
            unscored |= last.metrics.keys() - measured_alike(run, last)
    unlike = [name for name in last.metrics if name in unscored]
    standings = rank_runs(own, [len(run.cases) for run in runs], unlike)
    # Each run gets its own judge back, so that its cost is told as it was paid.
    return standings.replace(runs=tuple(side.replace(judge=run.judge) for side, run in zip(own, runs, strict=True)))
