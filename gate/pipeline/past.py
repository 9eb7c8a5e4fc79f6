"""Reading this machine's runs and the recorded baselines as one history. These functions may run git."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from gate.errors import RagateError
from gate.files import STATE_FOLDER
from gate.pipeline.comparing import compare
from gate.pipeline.trends import with_known_points
from gate.records.outcomes import Baseline, Outcome
from gate.records.runs import Run, RunSummary
from gate.report.history import PastRun, what_changed
from gate.spec import Spec
from gate.storage.baselines import TREND_LENGTH, Baselines
from gate.storage.change import Warn
from gate.storage.database import open_database
from gate.storage.history import History, StoredRun


def local_summaries(folder: Path, name: str | None = None) -> list[RunSummary]:
    """Lists this machine's runs, the newest first. It creates no `.ragate/` where there was none."""
    if not (folder / STATE_FOLDER).is_dir():
        return []
    with open_database(folder) as db:
        return History(db).summaries(name)


def baseline_summaries(spec: Spec, env: Mapping[str, str], warn: Warn) -> list[RunSummary]:
    """Lists the baselines. A store that cannot be read is only a warning, so that the local runs still show."""
    try:
        with Baselines(spec, None, env, warn=warn) as baselines:
            return baselines.history()
    except RagateError as error:
        warn(f"The recorded baselines are left out. {error}")
        return []


def join_history(local: Sequence[RunSummary], recorded: Sequence[RunSummary]) -> list[PastRun]:
    """Joins the two lists so that each run appears once, the newest first."""
    local_ids, recorded_ids = ({summary.id for summary in side} for side in (local, recorded))
    summaries = {summary.id: summary for summary in (*recorded, *local)}
    latest: dict[str, RunSummary] = {}
    runs = []
    for summary in sorted(summaries.values(), key=lambda one: one.created_at):
        changed = ""
        if not summary.partial:
            changed = what_changed(latest.get(summary.name, summary), summary)
            latest[summary.name] = summary
        runs.append(PastRun(summary, summary.id in local_ids, summary.id in recorded_ids, changed))
    return runs[::-1]


def stored_run(spec: Spec, env: Mapping[str, str], run_id: str) -> Run | None:
    """Finds a run by its id alone. Unlike `find_run`, it never takes the name for a path."""
    if entry := _entry(spec, run_id):
        return entry.run
    with Baselines(spec, None, env) as baselines:
        return baselines.run(run_id)


async def stored_outcome(
    spec: Spec, env: Mapping[str, str], run_id: str, known: Sequence[RunSummary] = ()
) -> Outcome | None:
    """Gives a local run as it was decided, and a baseline as compared with the one before it. No judge is asked.

    `known` is the history, which the points of the trend are taken from.
    """
    if entry := _entry(spec, run_id):
        outcome = (await compare(entry.run, entry.baseline)).replace(decision=entry.decision)
        has_lineage = entry.baseline is not None and bool(entry.baseline.run.trend)
        outcome = outcome if has_lineage else outcome.replace(trend=_earlier(spec, entry.run, outcome.trend))
        return with_known_points(outcome, known)
    run = stored_run(spec, env, run_id)
    if run is None:
        return None
    previous = stored_run(spec, env, run.trend[-1].id) if run.trend else None
    baseline = Baseline(run=previous, source="the recorded baselines") if previous else None
    return with_known_points((await compare(run, baseline)).replace(trend=run.trend), known)


def _entry(spec: Spec, run_id: str) -> StoredRun | None:
    with open_database(spec.folder) as db:
        return History(db).find(run_id)


def _earlier(spec: Spec, run: Run, baselines: Sequence[RunSummary]) -> tuple[RunSummary, ...]:
    past = (one.summary for one in reversed(join_history(local_summaries(spec.folder, run.name), baselines)))
    return tuple(one for one in past if one.created_at < run.created_at and not one.partial)[-TREND_LENGTH:]
