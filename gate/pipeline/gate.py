"""The gate itself. The command line, `gate.run` and the action each describe a change and call `run_gate`."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace

from gate.errors import MissingSecretError, RagateError
from gate.judges import open_judge
from gate.pipeline.evaluation import evaluate
from gate.pipeline.job import Job, run_to_end
from gate.pipeline.lookup import named_baseline
from gate.pipeline.shards import merge
from gate.pipeline.watch import unchanged_since
from gate.pipeline.yardstick import cases_at_base
from gate.records.decisions import Fact, Reason
from gate.records.outcomes import Baseline, Outcome
from gate.records.privacy import hide_run
from gate.records.runs import Run
from gate.spec import Spec
from gate.storage.baselines import Baselines
from gate.storage.change import Change, Trigger
from gate.storage.git import current_commit, find_checkout
from gate.targets import check_secrets
from gate.verdict import amend, decide, with_acceptance
from gate.version import VERSION

ACCEPT_LABEL = "ragate:accept"

Shards = Sequence[Run] | Outcome
"""The runs of all shards, or the outcome of one that made no run, which is then that of the whole."""
Prepare = Callable[[Job], AbstractContextManager[Job]]


@dataclass(frozen=True)
class Gated:
    """What the gate made of a change."""

    outcome: Outcome
    recording: str | None = None
    """A sentence that says where the baseline was recorded, if one was."""
    kept_baseline: bool = False
    """The run failed on a commit that already has a baseline, so it did not replace that baseline."""


class NotRecordedError(RagateError):
    """The change was evaluated, but could not become the baseline. It carries the outcome, which is still reported."""

    def __init__(self, cause: RagateError, outcome: Outcome) -> None:
        super().__init__(cause.problem, place=cause.place, fix=cause.fix)
        self.outcome = outcome


@dataclass(frozen=True)
class Policy:
    """What the gate may do with one change."""

    records: bool = False
    watches: bool = False
    """`watch:` may spare the run."""
    may_skip: bool = False
    """The secrets are withheld, so a missing one is nobody's mistake."""
    may_fall_back: bool = False
    """The keyless judge may stand in for one whose key is missing."""


def choose_policy(trigger: Trigger | None, *, record: bool, sharded: bool, merging: bool) -> Policy:
    """Settles the policy. In CI, only main records, and only an outsider's change may go without the secrets.

    `watch:` never spares a run that the clock or a person asked for. A merge takes the shards' word on it, because
    its own workspace holds their artifacts and lacks what their steps made.
    """
    if trigger is None:
        return Policy(records=record, may_fall_back=not record)
    return Policy(
        records=record and trigger.on_main and not sharded,
        watches=trigger.new_code and not merging,
        may_skip=trigger.outsider is not None,
        may_fall_back=trigger.outsider is not None,
    )


def local_change(spec: Spec) -> Change:
    """Describes the work tree as a pull request from this checkout would bring it."""
    return Change(current_commit(spec.folder))


def run_gate(
    change: Change,
    job: Job,
    *,
    record: bool = False,
    against: str | None = None,
    shards: Shards | None = None,
    prepare: Prepare = nullcontext,
) -> Gated:
    """Finds the baseline, evaluates the change unless it may be spared or skipped, and records it where that is due.

    `against` names a run to compare with in place of the recorded baseline. `shards` are merged in place of running
    the app. `prepare` makes the app runnable, and is entered only if the app will run.
    """
    policy = choose_policy(change.trigger, record=record, sharded=job.shard is not None, merging=shards is not None)
    # A shard on main records nothing itself, but must make all the answers that the merged baseline needs.
    for_baseline = policy.records or (record and change.trigger is not None and change.trigger.on_main)
    job = replace(
        job, commit=change.commit, all_trials=job.all_trials or for_baseline, allow_fallback=policy.may_fall_back
    )
    # `ragate merge` also works where there is no spec, and the shards then say whose baseline applies.
    spec = job.spec.replace(name=shards[0].name) if isinstance(shards, Sequence) and shards else job.spec
    with Baselines(spec, change.origin, job.env, warn=job.warn) as baselines:
        if policy.records and change.trigger is None:
            baselines.check_shareable(change.commit)  # before the run is paid for
        job = replace(job, records_hashes=for_baseline and not baselines.stores_text)
        baseline = baselines.find() if against is None else named_baseline(against, spec, job.env, job.warn)
        if baseline and policy.watches and unchanged_since(baselines, baseline, change.commit):
            outcome = _unchanged(job, baseline)
        else:
            job = replace(job, base_cases=lambda: [*map(job.masked, cases_at_base(baselines))])
            try:
                outcome = _evaluate(change, job, baseline, shards, prepare)
            except MissingSecretError as error:
                if not policy.may_skip:
                    raise
                _require_main_to_need_a_secret(baselines.spec_at_base, job, error)
                return Gated(_skipped(change, job, error))
            if change.trigger and change.trigger.reviewed and not job.shard and (before := baselines.spec_at_base):
                outcome = outcome.replace(decision=amend(outcome.decision, *_spec_edits(before, spec)))
        outcome = outcome.replace(spec=_path_in_repository(spec))
        if not policy.records:
            return Gated(outcome)
        if outcome.decision.verdict == "fail" and baselines.has_baseline(change.commit):
            return Gated(outcome, kept_baseline=True)
        recording = _record(change, job, outcome, baselines, baseline)
        return Gated(outcome.replace(is_recorded=recording is not None), recording)


def _evaluate(change: Change, job: Job, baseline: Baseline | None, shards: Shards | None, prepare: Prepare) -> Outcome:
    if isinstance(shards, Outcome):
        return shards
    if not (job.accept or job.shard) and change.has_label(ACCEPT_LABEL):
        job = replace(job, accept=True)
    if shards is not None:
        return run_to_end(merge(job, shards, baseline))
    with prepare(job) as ready:
        return run_to_end(evaluate(ready, baseline))


def _spec_edits(before: Spec, after: Spec) -> Iterator[Fact]:
    """Yields the edits that a reviewer should hear of, but that no run carries. An empty `watch` watches everything."""
    if before.name != after.name:
        yield Reason.of("moved", before=before.name, after=after.name)
    if before.baseline != after.baseline:
        yield Reason.of("moved")
    dropped = [pattern for pattern in before.watch if pattern not in after.watch and not pattern.startswith("!")]
    excluded = [pattern[1:] for pattern in after.watch if pattern not in before.watch and pattern.startswith("!")]
    if after.watch and not before.watch:
        yield Fact.of("watch_added", patterns=after.watch)
    elif after.watch and (dropped or excluded):
        yield Fact.of("watch_narrowed", lost=[*dropped, *excluded])


def _path_in_repository(spec: Spec) -> str | None:
    if spec.path is None:
        return None
    checkout = find_checkout(spec.folder)
    return (spec.folder / spec.path.name).relative_to(checkout.root if checkout else spec.folder).as_posix()


def _unchanged(job: Job, baseline: Baseline) -> Outcome:
    unchanged = Reason.of("unchanged", seconds=(job.clock() - baseline.run.created_at).total_seconds())
    shown = baseline if job.store_text else baseline.replace(run=hide_run(baseline.run))
    return Outcome(name=job.spec.name, decision=decide(None, known=[unchanged]), baseline=shown)


def _require_main_to_need_a_secret(main_spec: Spec | None, job: Job, missing: MissingSecretError) -> None:
    """Raises unless main's spec lacks a secret here too. Otherwise a fork could skip the gate by naming one."""
    try:
        if main_spec and main_spec.target:
            check_secrets(main_spec.target, job.env)
        if main_spec:
            open_judge(main_spec.judge, job.env)  # this connects to nothing
    except MissingSecretError:
        return
    raise RagateError(
        f"{missing.problem}. The default branch's spec runs without it, so this change is not skipped",
        fix="take that need out of the spec, or have a maintainer push the change to a branch of this repository",
    ) from missing


def _skipped(change: Change, job: Job, error: MissingSecretError) -> Outcome:
    from_fork = change.trigger is not None and change.trigger.outsider == "fork"
    reason = Reason.of("no_secrets", from_fork=from_fork, problem=error.problem)
    return Outcome(name=job.spec.name, decision=decide(None, known=[reason]))


def _record(change: Change, job: Job, outcome: Outcome, baselines: Baselines, previous: Baseline | None) -> str | None:
    """Records the run, or carries the baseline forward if the run was spared.

    A new commit's run is recorded even if it failed: it was merged, so it is what main does. One that could not be
    evaluated is passed over in CI, where the check already says so, and is refused to a person who asked for it.
    """
    verdict, commit = outcome.decision.verdict, change.commit
    if change.trigger and verdict in ("error", "skipped"):
        return None
    if change.trigger and commit and commit.sha != change.trigger.sha:
        job.warn(f"No baseline is recorded: the checkout has {commit.sha[:7]}, not the event's commit.")
        return None
    try:
        if outcome.run:
            return baselines.record(outcome.run, verdict, previous)
        return baselines.carry(outcome.baseline, commit) if outcome.baseline and commit else None
    except RagateError as error:
        raise NotRecordedError(error, outcome) from error


def reuse(earlier: Outcome, change: Change, job: Job) -> Outcome | None:
    """Returns the earlier outcome under the change's present labels, or `None` if the change must be evaluated.

    It must be a verdict of this release on the very files that are checked out, against the baseline that applies now.
    """
    run = earlier.run
    if run is None or run.partial or run.version != VERSION or earlier.decision.verdict == "error":
        return None
    # GitHub makes a pull request's test merge again after 12 hours, with the same files and a new SHA.
    then, now = run.commit, change.commit
    if not (then and now and (then.tree or then.sha) == (now.tree or now.sha)):
        return None
    with Baselines(job.spec, change.origin, job.env, warn=job.warn) as baselines:
        if _id(baselines.find()) != _id(earlier.baseline):
            return None
    return earlier.replace(decision=with_acceptance(earlier.decision, change.has_label(ACCEPT_LABEL)))


def _id(baseline: Baseline | None) -> str | None:
    return baseline.run.id if baseline else None
