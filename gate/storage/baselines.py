"""The baselines of one spec: finding the one that a change is compared with, and recording the next."""

import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from posixpath import dirname
from typing import Protocol, Self

from gate.errors import RagateError
from gate.metrics import lineage, summarize
from gate.reading.text import decode
from gate.records.outcomes import Baseline
from gate.records.privacy import hide_run
from gate.records.runs import Commit, Run, RunSummary
from gate.spec import Spec, parse_spec
from gate.spec.model import DEFAULT_BRANCH
from gate.storage.change import Origin, Warn, visibility
from gate.storage.git import find_checkout
from gate.storage.repository import Repository
from gate.storage.runfile import DamagedRunError
from gate.storage.stores import (
    BranchStore,
    CommittedFileStore,
    FileStore,
    FolderStore,
    NotADataBranchError,
    PresumedBranchStore,
)
from gate.verdict import carry_snapshots, follow_ids, with_repeats

TREND_LENGTH = 30
"""How many earlier runs a trend shows."""

_WHY_HASHES = "It holds hashes in place of texts, since the repository may be public. `store_text: true` keeps them."


def as_baseline(run: Run, previous: Run | None = None) -> Run:
    """Gives the run the trend and the older scores of the baseline before it, and drops the findings it does not use.

    A pull request then has all that it needs after fetching one file.
    """
    if previous and previous.id == run.id:
        run = run.replace(trend=previous.trend, snapshots=previous.snapshots)
    elif previous:
        trend = lineage(previous)[-TREND_LENGTH:]
        previous = follow_ids(previous, [entry.case for entry in run.cases])
        run = run.replace(trend=trend, snapshots=carry_snapshots(previous, run))
    run = with_repeats(run, previous)
    trials = [trial for entry in run.cases for trial in (*entry.trials, *entry.reruns)]
    used = {key for trial in trials for scored in (trial, trial.fallback) if scored for key in scored.findings.values()}
    findings = {key: finding for key, finding in run.findings.items() if key in used}
    return run.replace(findings=findings)


def check_recordable(spec: Spec, run: Run, verdict: str) -> None:
    """Refuses a run that later runs could not be fairly compared with."""
    if verdict in ("error", "skipped"):
        raise _refusal(f"its verdict is {verdict}", "mend what the report names, and run again")
    if run.partial:
        raise _refusal("it covers only some of the cases", "run without --only and --limit, or merge the shards first")
    if run.judge.fallback:
        raise _refusal("the fallback judge scored it", "set the judge's key, and run again")
    if run.name != spec.name:
        raise _refusal(f'it is a run of "{run.name}", and the spec is "{spec.name}"', "name its own spec with --spec")


def check_shareable(spec: Spec, commit: Commit | None, origin: Origin) -> None:
    """Refuses to file a laptop's run on a branch or in a folder unless it is a run of the default branch.

    Others take a run that is filed under a commit for that commit's own, and look only along the default branch.
    """
    if spec.baseline is None or spec.baseline.file:
        return
    if spec.baseline.branch and (commit is None or commit.dirty):
        raise _refusal("the app's files are not committed", "commit them, and run again")
    if commit is None and origin.base:
        raise _refusal("it names no commit to file it under", "run again in this repository")
    if commit and origin.default_branch not in (None, commit.branch) and commit.sha != origin.base:
        raise _refusal(f"{commit.sha[:7]} is not on {origin.default_branch}", "switch to that branch, and run again")


def _refusal(reason: str, fix: str) -> RagateError:
    return RagateError(f"the run is not recorded as a baseline, because {reason}", fix=fix)


class Store(Protocol):
    """The baselines of one spec name. `None` means that there is none; one that cannot be read is an error."""

    def find(self, base: str | None) -> Baseline | None:
        """Returns the baseline for a change that builds on the commit `base`, or the newest if there is no base."""

    def record(self, run: Run, summary: RunSummary) -> str:
        """Stores the run, and returns a sentence that says where it went."""

    def carry(self, run: Run, summary: RunSummary, sha: str) -> str:
        """Makes a recorded run the baseline of a later commit too, and returns a sentence that says so."""

    def history(self) -> list[RunSummary]:
        """Lists the recorded runs, with the oldest first."""

    def run(self, run_id: str) -> Run | None:
        """Finds a recorded run by its id, or by the start of it."""


@dataclass(frozen=True)
class Stores:
    """Chooses a spec's store. That takes care when the spec names none, and in CI, which distrusts the work tree."""

    origin: Origin
    repository: Repository
    warn: Warn

    def to_read(self, spec: Spec) -> Store:
        """Returns the store that the spec names, else its default file if that exists, else the data branch."""
        origin = self.origin
        if spec.baseline:
            return self._named(spec)
        if self._has_default_file(spec) or origin.remote is None or not (origin.in_ci or origin.base):
            return self._file(spec)
        if origin.in_ci:
            return self._branch(spec, DEFAULT_BRANCH)
        return PresumedBranchStore(self.repository, spec.name, f"branch {DEFAULT_BRANCH}", DEFAULT_BRANCH, self.warn)

    def to_write(self, spec: Spec) -> Store:
        """Returns the store to record in. Only CI pushes to a branch that the spec does not name."""
        if spec.baseline:
            return self._named(spec)
        if self.origin.in_ci and not baseline_file(spec).exists():
            return self._branch(spec, DEFAULT_BRANCH)
        return self._file(spec)

    def locate(self, path: Path) -> str | None:
        """Returns the path from the repository's root, or `None` if it lies outside.

        A link inside the repository is not followed, because a change could add one to redirect its baseline.
        """
        root = self.repository.checkout.root if self.repository.checkout else self.origin.workspace
        roots = (root.resolve(), root.absolute()) if root else ()
        plain = Path(os.path.normpath(path))
        found = ((inner, root) for inner in (plain, plain.resolve()) for root in roots if inner.is_relative_to(root))
        return next((inner.relative_to(root).as_posix() for inner, root in found), None)

    def _named(self, spec: Spec) -> Store:
        options = spec.baseline
        if options and options.branch:
            return self._branch(spec, options.branch)
        if options and options.dir:
            root = spec.folder / Path(options.dir).expanduser()
            return FolderStore(self.repository, spec.name, f"folder {options.dir}", root, self._locate_in_ci(root))
        return self._file(spec)

    def _branch(self, spec: Spec, branch: str) -> Store:
        if branch == self.origin.default_branch:
            raise NotADataBranchError(branch)
        return BranchStore(self.repository, spec.name, f"branch {branch}", branch)

    def _file(self, spec: Spec) -> Store:
        path = baseline_file(spec)
        if inner := self._locate_in_ci(path):
            return CommittedFileStore(inner, self.repository, self.origin.default_branch, self.warn)
        return FileStore((spec.baseline and spec.baseline.file) or path.name, path)

    def _has_default_file(self, spec: Spec) -> bool:
        """Asks the base commit in CI, so that a change cannot switch stores by adding or deleting the file."""
        path = baseline_file(spec)
        inner = self._locate_in_ci(path)
        if inner and self.origin.base:
            return inner in self.repository.tree(self.origin.base).nodes([dirname(inner)])
        return os.path.lexists(path)

    def _locate_in_ci(self, path: Path) -> str | None:
        return self.locate(path) if self.origin.in_ci else None


def baseline_file(spec: Spec) -> Path:
    """Returns the file that the spec names, or else `NAME.baseline.json` beside it. The file need not exist."""
    named = spec.baseline and spec.baseline.file
    return spec.folder / (Path(named).expanduser() if named else f"{spec.name}.baseline.json")


class Baselines:
    """Reads and writes a spec's baselines, wherever they are kept. Every method blocks, because it may run git.

    Use it in a `with` block. What it fetches serves later calls too, and is deleted when the block ends.
    """

    def __init__(
        self, spec: Spec, origin: Origin | None, env: Mapping[str, str], *, warn: Warn = lambda text: None
    ) -> None:
        """Without an `origin`, this is a run on a laptop, whose origin is read from the checkout."""
        checkout = find_checkout(spec.folder, env)
        self.spec = spec
        self.origin = origin or Origin.of(checkout)
        self.repository = Repository(checkout, self.origin.remote, env)
        self._stores = Stores(self.origin, self.repository, warn)
        self._warn = warn
        self._visibility = visibility(env)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.repository.close()

    @property
    def stores_text(self) -> bool:
        """Whether a new baseline keeps its texts. A laptop cannot know who may read the remote that it pushes to."""
        if self.spec.store_text is not None:
            return self.spec.store_text
        is_pushed = bool(self.spec.baseline and self.spec.baseline.branch)
        return self._visibility == "private" or (self._visibility == "local" and not is_pushed)

    def find(self) -> Baseline | None:
        """Returns the baseline of the base commit, or `None` if none is recorded. An unreadable one is an error."""
        if self._lacks_remote:
            self._warn(
                "The spec keeps its baselines on a branch, and there is no git remote. Going on without a baseline."
            )
            return None
        return self._find_where_base_kept_it() or self._stores.to_read(self.spec).find(self.origin.base)

    def has_baseline(self, commit: Commit | None) -> bool:
        """Tells whether this commit's code already has a baseline. On a laptop, uncommitted edits make it new code."""
        if commit is None or self._lacks_remote:
            return False
        checkout, own_file = self.repository.checkout, {self.locate(baseline_file(self.spec))}
        if commit.dirty and not self.origin.in_ci and checkout and checkout.uncommitted(untracked=False) - own_file:
            return False
        # A committed file holds this commit's run only at the branch's tip, which is what `None` finds.
        for base in (commit.sha, None):
            with suppress(DamagedRunError):
                found = self._stores.to_read(self.spec).find(base)
                recorded = found and found.run.commit
                if found and recorded and (found.relation == "base" or recorded.sha == commit.sha):
                    return True
                # The commit that adds a baseline file follows the one that was evaluated.
                if recorded and checkout and checkout.resolve(recorded.sha):
                    changed = checkout.git.fields("diff-tree", "-r", "-z", "--name-only", recorded.sha, commit.sha)
                    if set(changed) == own_file:
                        return True
        return False

    def history(self) -> list[RunSummary]:
        """Lists every recorded baseline, with the oldest first."""
        return [] if self._lacks_remote else self._stores.to_read(self.spec).history()

    def run(self, run_id: str) -> Run | None:
        """Finds a recorded baseline by its id, or by the start of it."""
        return None if self._lacks_remote else self._stores.to_read(self.spec).run(run_id)

    def record(self, run: Run, verdict: str, previous: Baseline | None) -> str:
        """Records the run as the baseline that follows `previous`, and returns a sentence that says where.

        A run that failed the gate is recorded too, because it is what main does.
        """
        check_recordable(self.spec, run, verdict)
        if not self.origin.in_ci:
            self.check_shareable(run.commit)
        run = as_baseline(run if self.stores_text else hide_run(run), previous.run if previous else None)
        where = self._stores.to_write(self.spec).record(run, summarize(run, verdict))
        return f"{where} {_WHY_HASHES}" if self.spec.store_text is None and not run.store_text else where

    def carry(self, baseline: Baseline, commit: Commit) -> str:
        """Makes `baseline` serve a later commit that changed nothing watched. The run keeps its commit and date."""
        return self._stores.to_write(self.spec).carry(baseline.run, summarize(baseline.run), commit.sha)

    def check_shareable(self, commit: Commit | None) -> None:
        """Refuses a commit whose run `record` would refuse on a laptop. Ask before the run is paid for."""
        check_shareable(self.spec, commit, self.origin)

    def locate(self, path: Path) -> str | None:
        """Returns the path from the repository's root, or `None` if it lies outside."""
        return self._stores.locate(path)

    @cached_property
    def spec_at_base(self) -> Spec | None:
        """The spec as the base commit has it. It is `None` if absent or invalid there, which a change may mend."""
        if self.spec.path is None or self.origin.base is None:
            return None
        path = self.spec.folder / self.spec.path.name
        inner = self.locate(path)
        content = self.repository.tree(self.origin.base).file(inner) if inner else None
        try:
            return None if content is None else parse_spec(decode(content, path.name).text, path)
        except RagateError:
            return None

    def _find_where_base_kept_it(self) -> Baseline | None:
        """Looks where the base's spec says, so that in CI a change cannot escape by editing `name:` or `baseline:`."""
        earlier = self.spec_at_base if self.origin.in_ci else None
        if earlier and (earlier.name, earlier.baseline) != (self.spec.name, self.spec.baseline):
            with suppress(NotADataBranchError):  # this change is the one that mends it
                return self._stores.to_read(earlier).find(self.origin.base)
        return None

    @property
    def _lacks_remote(self) -> bool:
        return bool(self.spec.baseline and self.spec.baseline.branch and self.origin.remote is None)
