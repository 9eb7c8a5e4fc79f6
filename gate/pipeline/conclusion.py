"""Turning a run and its aligned baseline into the outcome that the reports show and the history keeps."""

from dataclasses import replace

from gate.metrics import diagnose, lineage
from gate.pipeline.align import Alignment
from gate.pipeline.job import Job
from gate.pipeline.leaks import Leaks, withheld_findings
from gate.pipeline.screening import screen_baseline
from gate.pipeline.trends import with_known_points
from gate.records.outcomes import Baseline, Outcome
from gate.records.privacy import HIDDEN_ERROR, hide_run
from gate.records.runs import Run
from gate.storage.baselines import TREND_LENGTH
from gate.storage.cache import forget
from gate.storage.database import open_database
from gate.storage.history import History
from gate.verdict import decide


def conclude(
    run: Run,
    baseline: Baseline | None,
    alignment: Alignment | None,
    *,
    private: bool,
    accept: bool,
    leaks: Leaks | None = None,
) -> Outcome:
    """Decides on the run and gathers what the reports show. With `private`, that holds none of the user's texts."""
    baseline = baseline and baseline.replace(run=screen_baseline(baseline.run, run))
    leaks = leaks or Leaks()
    leaks.add_runs([run, baseline.run] if baseline else [run])
    run, baseline = leaks.withhold(run), baseline and baseline.replace(run=leaks.withhold(baseline.run))
    if alignment:
        alignment = replace(
            alignment, baseline=leaks.withhold(alignment.baseline), compared=leaks.withhold(alignment.compared)
        )
    compared = alignment.compared if alignment else None
    if private:
        run, compared = hide_run(run), compared and hide_run(compared)
        baseline = baseline and baseline.replace(run=hide_run(baseline.run))
    if alignment:
        unlike = alignment.unlike
        unlike = unlike if run.store_text else replace(unlike, error=unlike.error and HIDDEN_ERROR)
        decision = decide(*alignment.runs(run), accept=accept, unlike=unlike, by_main=alignment.by_main)
    else:
        decision = decide(run, None, accept=accept)
    trend = lineage(baseline.run) if baseline else ()
    return Outcome(
        name=run.name,
        decision=decision,
        run=run,
        baseline=baseline,
        compared=compared,
        diagnosis=diagnose(run),
        trend=trend,
    )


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
