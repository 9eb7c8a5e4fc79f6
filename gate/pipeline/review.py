"""Sets a run beside its baseline, and turns that into the outcome that the reports show and the history keeps."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Self

from gate.errors import MissingSecretError, RagateError
from gate.metrics import diagnose, is_defined, lineage
from gate.pipeline.align import Alignment, align
from gate.pipeline.job import Job
from gate.pipeline.score import Graders, Scorer, open_judging
from gate.pipeline.screening import Leaks, screen_baseline, screen_stored, screen_together, withheld_findings
from gate.pipeline.yardstick import Yardstick
from gate.records.cases import Case
from gate.records.digests import measured_alike
from gate.records.outcomes import Baseline, Outcome, Standings
from gate.records.privacy import HIDDEN_ERROR, hide_run
from gate.records.runs import Run, RunSummary, Trial
from gate.storage.baselines import TREND_LENGTH
from gate.storage.cache import forget
from gate.storage.database import open_database
from gate.storage.history import History
from gate.verdict import Comparison, Rescoring, Sides, decide_on
from gate.verdict.ranking import rank_runs


class Review:
    """Compares a run with its aligned baseline, as far as both may be shown. With `private` that is without texts."""

    def __init__(
        self,
        baseline: Baseline | None,
        alignment: Alignment | None,
        *,
        private: bool,
        leaks: Leaks | None = None,
        base_cases: Callable[[], Sequence[Case]] = tuple,
    ) -> None:
        self._baseline, self._alignment, self._private = baseline, alignment, private
        self._leaks = leaks or Leaks()
        self._yardstick = alignment and Yardstick(alignment, base_cases)

    @classmethod
    def of_stored(cls, run: Run, baseline: Baseline | None, alignment: Alignment | None, job: Job | None) -> Self:
        return cls(baseline, alignment, private=_is_private(run, job), base_cases=job.base_cases if job else tuple)

    async def compare(self, make_run: Callable[[], Run]) -> Comparison:
        """Builds the comparison. The run is made anew after any further scoring, so that it holds what that cost."""
        run = make_run()
        rescoring = await self._yardstick.rescore(run) if self._yardstick else Rescoring()
        if rescoring.by_mains_definitions or rescoring.by_mains_phrases:
            run = make_run()
        self._baseline = self._baseline and self._baseline.replace(run=screen_baseline(self._baseline.run, run))
        self._leaks.add_runs([run, self._baseline.run] if self._baseline else [run])
        if self._alignment is None:
            return Comparison(self._shown(run))
        compared, baseline = self._shown(self._alignment.compared), self._shown(self._alignment.baseline)
        return Comparison(self._shown(run), compared, baseline, self._shown_rescoring(rescoring))

    def conclude(self, comparison: Comparison, *, accept: bool) -> Outcome:
        """Decides, and gathers what the reports show."""
        run, baseline = comparison.as_given, self._baseline
        baseline = baseline and baseline.replace(run=self._shown(baseline.run))
        return Outcome(
            name=run.name,
            decision=decide_on(comparison, accept=accept),
            run=run,
            baseline=baseline,
            compared=self._shown(self._alignment.compared) if self._alignment else None,
            diagnosis=diagnose(run),
            trend=lineage(baseline.run) if baseline else (),
        )

    def _shown(self, run: Run) -> Run:
        return hide_run(self._leaks.withhold(run)) if self._private else self._leaks.withhold(run)

    def _shown_rescoring(self, rescoring: Rescoring) -> Rescoring:
        uncomparable, *scorings = rescoring.uncomparable, rescoring.by_mains_definitions, rescoring.by_mains_phrases
        if self._private and uncomparable.error:
            uncomparable = replace(uncomparable, error=HIDDEN_ERROR)
        return Rescoring(uncomparable, *(sides and Sides(*map(self._shown, sides)) for sides in scorings))


def remember(outcome: Outcome, job: Job) -> Outcome:
    """Adds the run to the local history, which also gives the trend while there is no baseline."""
    assert outcome.run is not None
    with open_database(job.spec.folder) as db:
        history = History(db)
        known = history.summaries(outcome.name)
        history.add(outcome.run, outcome.decision, outcome.baseline)
        forget(db, withheld_findings(outcome.run))
        history.trim(job.spec.cache_mb * 1_000_000)
    earlier = tuple(reversed(known[:TREND_LENGTH]))
    return with_known_points(outcome if outcome.baseline else outcome.replace(trend=earlier), known)


async def compare(run: Run, baseline: Baseline | None, job: Job | None = None) -> Outcome:
    """Decides by the rules that the run carries. The job's judge is asked only for findings that neither run holds."""
    run = screen_stored(run, baseline.run) if baseline else run
    return await conclude_stored(run, baseline, await align_stored(baseline.run, run, job) if baseline else None, job)


async def conclude_stored(run: Run, baseline: Baseline | None, alignment: Alignment | None, job: Job | None) -> Outcome:
    review = Review.of_stored(run, baseline, alignment, job)
    return review.conclude(await review.compare(lambda: run), accept=job is not None and job.accept)


async def align_stored(
    baseline: Run, run: Run, job: Job | None, rescored: Mapping[str, Trial] | None = None
) -> Alignment:
    """Scores the baseline from the findings of both runs, and opens the job's judge only if some are missing."""
    _check_metrics(run)
    graders = Graders(run.judge, evaluators=run.evaluators)
    scorer = Scorer(run.metrics.values(), graders, rules=run.rules, known=baseline.findings, fresh=run.findings)
    alignment = await align(baseline, run, scorer, rescored=rescored)
    if job is None or alignment.uncomparable.error is None:
        return alignment
    try:
        async with open_judging(job, run.metrics.values()) as judging:
            if judging.judge.identity.fingerprints == run.judge.fingerprints:
                asking = judging.scorer(baseline.findings, fresh=run.findings)
                alignment = await align(baseline, run, asking, job.progress, rescored=rescored)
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
    standings = rank_runs(own, [len(run.cases) for run in runs], [name for name in last.metrics if name in unscored])
    # Each run gets its own judge back, so that its cost is told as it was paid.
    return standings.replace(runs=tuple(side.replace(judge=run.judge) for side, run in zip(own, runs, strict=True)))


def with_known_points(outcome: Outcome, known: Iterable[RunSummary]) -> Outcome:
    """Replaces each point of the trend by the history's summary of that run, and drops those that are then unfit.

    A point that was made from a run alone lacks its verdict, so it could not be told that the run failed or errored.
    """
    by_id = {summary.id: summary for summary in known}
    points = (by_id.get(point.id, point) for point in outcome.trend)
    return outcome.replace(trend=tuple(point for point in points if point.belongs_in_trend))


def as_comparison(outcome: Outcome, known: Iterable[RunSummary]) -> Outcome:
    """Does the same for two stored runs, where the newer one keeps its own verdict and not the comparison's."""
    summaries = list(known)
    own = [summary for summary in summaries if outcome.run and summary.id == outcome.run.id]
    return with_known_points(outcome, summaries).replace(own_point=own[-1] if own else None)
