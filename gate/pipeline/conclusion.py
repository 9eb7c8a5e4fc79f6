"""Sets a run beside its baseline, and turns that into the outcome that the reports show and the history keeps."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from gate.metrics import diagnose, lineage
from gate.pipeline.align import Alignment
from gate.pipeline.job import Job
from gate.pipeline.leaks import Leaks, withheld_findings
from gate.pipeline.screening import screen_baseline
from gate.pipeline.trends import with_known_points
from gate.pipeline.yardstick import Yardstick
from gate.records.cases import Case
from gate.records.outcomes import Baseline, Outcome
from gate.records.privacy import HIDDEN_ERROR, hide_run
from gate.records.runs import Run
from gate.storage.baselines import TREND_LENGTH
from gate.storage.cache import forget
from gate.storage.database import open_database
from gate.storage.history import History
from gate.verdict import Comparison, Rescoring, Sides, decide_on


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
