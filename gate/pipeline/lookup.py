"""Finds the runs and the cases that a person names, in files, this machine's history and the recorded baselines."""

import html
import os
import re
import unicodedata
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path

from gate.errors import RagateError
from gate.files import STATE_FOLDER
from gate.metrics.overriding import with_overrides
from gate.pipeline.job import Job, run_to_end
from gate.pipeline.review import compare, with_known_points
from gate.reading import well_formed
from gate.records.cases import Case
from gate.records.outcomes import Baseline, Outcome
from gate.records.privacy import hide_run
from gate.records.runs import Run, RunSummary
from gate.report.cases import Cases
from gate.report.history import PastRun, what_changed
from gate.spec import Spec
from gate.spec.overrides import load_overrides, overrides_file
from gate.storage.baselines import TREND_LENGTH, Baselines
from gate.storage.change import Warn
from gate.storage.database import open_database
from gate.storage.history import History, StoredRun
from gate.storage.runfile import read_run

WORSE = "worse"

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
    if (baseline := _recorded(spec, env, warn)) is None:
        raise RagateError(f'"{spec.name}" has no baseline yet', fix="record one with `ragate baseline update`")
    return baseline


def _recorded(spec: Spec, env: Mapping[str, str], warn: Warn) -> Baseline | None:
    with Baselines(spec, None, env, warn=warn) as baselines:
        return baselines.find()


def _file(name: str) -> Path | None:
    """Returns the file that the name means, if any. It may be a pipe, as in `<(git show main:baseline.json)`."""
    try:
        path = Path(name) / "run.json" if name and Path(name).is_dir() else Path(name)
        return path if name and path.exists() else None
    except OSError:  # too long for a name, or in a folder that is closed to us
        return None


def _last(spec: Spec) -> Run:
    for summary in local_summaries(spec.folder, spec.name):
        if summary.belongs_in_trend and (entry := _stored(spec, summary.id)):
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
    having = (entry for entry in _since_last_whole_run(spec) if find_name(typed, _ids(entry.run)))
    stored = _stored(spec, named.id) if named else next(having, None)
    needs_main = not (stored or run_name == "baseline" or (named and baseline_name))
    main = _recorded(spec, job.env, job.warn) if needs_main else None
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


def _since_last_whole_run(spec: Spec) -> Iterator[StoredRun]:
    """Yields the newest runs, as far back as the last whole one. What that lacks is no longer in the dataset."""
    for entry in recent_runs(spec):
        yield entry
        if not entry.run.partial:
            return


def _unknown(spec: Spec, typed: str, on_main: Collection[str]) -> RagateError:
    last = next(recent_runs(spec), None)
    if ids := {*on_main, *(_ids(last.run) if last else ())}:
        return unknown_name(typed, ids, "id", None)
    return RagateError(f'"{spec.name}" has no run on this machine and no baseline', fix="run `ragate run` first")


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
    if entry := _stored(spec, run_id):
        return entry.run
    with Baselines(spec, None, env) as baselines:
        return baselines.run(run_id)


async def stored_outcome(
    spec: Spec, env: Mapping[str, str], run_id: str, known: Sequence[RunSummary] = ()
) -> Outcome | None:
    """Gives a local run as it was decided, and a baseline as compared with the one before it. No judge is asked.

    `known` is the history, which the points of the trend are taken from.
    """
    if entry := _stored(spec, run_id):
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


def _earlier(spec: Spec, run: Run, baselines: Sequence[RunSummary]) -> tuple[RunSummary, ...]:
    past = (one.summary for one in reversed(join_history(local_summaries(spec.folder, run.name), baselines)))
    return tuple(one for one in past if one.created_at < run.created_at and not one.partial)[-TREND_LENGTH:]


def as_copied(text: str) -> str:
    """Removes what a comment adds to a name: invisible characters, HTML references, backticks and spacing."""
    visible = "".join(char for char in html.unescape(text) if unicodedata.category(char) != "Cf")
    spaced = " ".join(unicodedata.normalize("NFC", visible).split()).strip("`")
    return re.sub(": (?=:)", ":", spaced)  # the terminal parts "::", which a runner would obey


def find_name(typed: str, names: Collection[str]) -> str | None:
    """Returns the one name that was typed or copied. A report ends a name that is too long with an ellipsis."""
    if typed in names:
        return typed
    wanted, plain = as_copied(typed), {name: as_copied(name) for name in names}
    found = [name for name, own in plain.items() if own == wanted]
    if not found and wanted.endswith("…"):
        found = [name for name, own in plain.items() if own.startswith(wanted[:-1])]
    if len(found) > 1:
        first, second = sorted(found)[:2]
        raise RagateError(f'"{wanted}" could be "{first}" or "{second}"', fix="give it as the dataset spells it")
    return found[0] if found else None


def unknown_name(typed: str, names: Collection[str], kind: str, place: str | None) -> RagateError:
    nearest = get_close_matches(as_copied(typed), names, n=1)
    fix = f'did you mean "{nearest[0]}"?' if nearest else "result.json lists the ids"
    return RagateError(f'no case has the {kind} "{as_copied(typed)}"', place=place, fix=fix)


def choose_cases(cases: Sequence[Case], only: Sequence[str], spec: Spec) -> Sequence[Case]:
    """Keeps the cases that `--only` names. An id or a tag goes before the word `worse`."""
    if not only:
        return cases
    names = {name for case in cases for name in _names(case)}
    wanted: set[str] = set()
    worse: set[str] = set()
    for given in only:
        for part in [given] if find_name(given, names) else [*filter(as_copied, given.split(","))] or [given]:
            if name := find_name(part, names):
                wanted.add(name)
            elif as_copied(part) == WORSE:
                worse = _worse_cases(spec, {case.id for case in cases})
            else:
                raise unknown_name(part, names, "id or tag", "--only")
    return [case for case in cases if case.id in worse or wanted.intersection(_names(case))]


def _names(case: Case) -> tuple[str, ...]:
    return (case.id, *case.tags, *filter(None, [case.conversation]))


def recent_runs(spec: Spec) -> Iterator[StoredRun]:
    """Yields this machine's runs of the spec with the newest first, and reads each only when it is asked for."""
    return filter(None, (_stored(spec, summary.id) for summary in local_summaries(spec.folder, spec.name)))


def _worse_cases(spec: Spec, ids: set[str]) -> set[str]:
    """Finds the cases that were worse when each was last run, going back no further than the last whole run.

    Once partial runs have cleared them all, it gives those that got worse in between, so that the command still works.
    """
    still: set[str] = set()
    once: set[str] = set()
    seen: set[str] = set()
    for run, decision, _ in _since_last_whole_run(spec):
        if run.shard:
            continue
        worse = {case.id for case in Cases(Outcome(name=run.name, decision=decision, run=run)).worst}
        still |= (worse & ids) - seen
        once |= worse & ids
        seen |= _ids(run)
    if not seen:
        fix = "run `ragate run` first, or name the cases as the pull request's comment does"
        raise RagateError("this machine has no run to take the cases from", place="--only worse", fix=fix)
    if not once:
        raise RagateError("no case got worse in the last run", place="--only worse", fix="leave out --only")
    return still or once
