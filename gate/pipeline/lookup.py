"""Finds the run that a person names, and one case in it."""

import os
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

from gate.errors import RagateError
from gate.metrics.overriding import with_overrides
from gate.pipeline.choosing import as_copied, find_name, recent_runs, unknown_name
from gate.pipeline.comparing import compare
from gate.pipeline.job import Job, run_to_end
from gate.pipeline.past import stored_run
from gate.reading import well_formed
from gate.records.outcomes import Baseline, Outcome
from gate.records.privacy import hide_run
from gate.records.runs import Run
from gate.spec import Spec
from gate.spec.overrides import load_overrides, overrides_file
from gate.storage.baselines import Baselines
from gate.storage.change import Warn
from gate.storage.database import open_database
from gate.storage.history import History, StoredRun
from gate.storage.runfile import read_run

_RUN_ID = re.compile(r"[0-9a-f]{4,}")


def named_baseline(name: str, spec: Spec, env: Mapping[str, str], warn: Warn) -> Baseline:
    """Finds the run of that name, to be used as a baseline."""
    run = find_whole_run(name, spec, env, warn)
    if _file(name):
        return Baseline(run=run, source=well_formed(Path(name).name), name=well_formed(name))
    return Baseline(run=run, source=f"run {run.id}", name=run.id)


def find_whole_run(name: str, spec: Spec, env: Mapping[str, str], warn: Warn) -> Run:
    """Finds a run by its name, and refuses a shard."""
    run = find_run(name, spec, env, warn)
    if run.shard:
        raise RagateError("is one shard of a run", place=name, fix="join the shards with `ragate merge`, and name that")
    return run


def find_run(name: str, spec: Spec, env: Mapping[str, str], warn: Warn) -> Run:
    """Finds a run by a file, an `out` folder, `last`, `baseline`, or an id from the history or the start of one."""
    if path := _file(name):
        return read_run(path)
    if name == "last":
        return _last(spec)
    if name == "baseline":
        return require_baseline(spec, env, warn).run
    if _RUN_ID.fullmatch(run_id := as_copied(name)) and (run := stored_run(spec, env, run_id)):
        return run
    raise RagateError(
        "there is no such file or run",
        place=name,
        fix="name a run.json, `last`, `baseline`, or an id from `ragate history`",
    )


def require_baseline(spec: Spec, env: Mapping[str, str], warn: Warn) -> Baseline:
    """Finds the baseline that a pull request from this checkout would meet, and refuses to go on without one."""
    with Baselines(spec, None, env, warn=warn) as baselines:
        baseline = baselines.find()
    if baseline is None:
        raise RagateError(f'"{spec.name}" has no baseline yet', fix="record one with `ragate baseline update`")
    return baseline


def _file(name: str) -> Path | None:
    """Returns the file that the name means, if any. It may be a pipe, as in `<(git show main:baseline.json)`."""
    try:
        path = Path(name) / "run.json" if name and Path(name).is_dir() else Path(name)
        return path if name and path.exists() else None
    except OSError:  # too long for a name, or in a folder that is closed to us
        return None


def _last(spec: Spec) -> Run:
    with open_database(spec.folder) as db:
        history = History(db)
        for summary in history.summaries(spec.name):
            if not summary.partial and summary.verdict != "error" and (entry := history.find(summary.id)):
                return entry.run
    raise RagateError(f'"{spec.name}" has no whole run in the history yet', place="last", fix="run `ragate run` first")


@dataclass(frozen=True)
class FoundCase:
    id: str
    outcome: Outcome
    """Its decision is the whole run's. Its run may hold only this case."""
    only_on_main: bool = False
    """No run on this machine has the case, so the outcome is the baseline's own."""


def with_present_overrides(run: Run, spec: Spec) -> Run:
    """Gives a stored run of the spec the overrides that the file has now. Without a file, it keeps its own."""
    if run.name != spec.name or not os.path.lexists(overrides_file(spec)):
        return run
    run = with_overrides(run, load_overrides(spec))
    return run if run.store_text else hide_run(run)


def find_case(job: Job, typed: str, run_name: str | None = None, baseline_name: str | None = None) -> FoundCase:
    """Finds the case in the named run, or else in the newest run that has it, or else in the baseline."""
    spec = job.spec
    named = find_run(run_name, spec, job.env, job.warn) if run_name else None
    stored = _stored(spec, named.id) if named else _newest_with(spec, typed)
    main = None if stored or run_name == "baseline" or (named and baseline_name) else _recorded(job)
    run = named or (stored.run if stored else main.run if main else None)
    ids = _ids(run) if run else set()
    if run is None or (case_id := find_name(typed, ids)) is None:
        raise unknown_name(typed, ids, "id", run_name) if named else _unknown(spec, typed, ids)
    if baseline_name:
        baseline: Baseline | None = named_baseline(baseline_name, spec, job.env, job.warn)
    else:
        baseline = stored.baseline if stored else main if main and main.run.id != run.id else None
    present = with_present_overrides(run, spec).replace(shard=None, subset=run.partial)
    if stored and not (baseline_name or run.shard) and present.overrides == stored.run.overrides:
        # The decision stands, so only this case's baseline has to be scored again.
        alone = present.replace(cases=tuple(entry for entry in present.cases if entry.case.id == case_id), subset=True)
        return FoundCase(case_id, run_to_end(compare(alone, baseline, job)).replace(decision=stored.decision))
    return FoundCase(case_id, run_to_end(compare(present, baseline, job)), only_on_main=not (named or stored))


def _ids(run: Run) -> set[str]:
    return {entry.case.id for entry in run.cases}


def _stored(spec: Spec, run_id: str) -> StoredRun | None:
    with open_database(spec.folder) as db:
        return History(db).find(run_id)


def _newest_with(spec: Spec, typed: str) -> StoredRun | None:
    """Looks back as far as the last whole run. What that lacks is no longer in the dataset."""
    for entry in recent_runs(spec):
        if find_name(typed, _ids(entry.run)):
            return entry
        if not entry.run.partial:
            break
    return None


def _recorded(job: Job) -> Baseline | None:
    with Baselines(job.spec, None, job.env, warn=job.warn) as baselines:
        return baselines.find()


def _unknown(spec: Spec, typed: str, on_main: Collection[str]) -> RagateError:
    last = next(recent_runs(spec), None)
    if ids := {*on_main, *(_ids(last.run) if last else ())}:
        return unknown_name(typed, ids, "id", None)
    return RagateError(f'"{spec.name}" has no run on this machine and no baseline', fix="run `ragate run` first")
