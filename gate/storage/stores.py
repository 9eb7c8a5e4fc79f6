"""The three places where baselines are kept: a data branch, a folder and a single file."""

import os
import re
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from posixpath import join

from gate.errors import RagateError
from gate.files import write_atomically
from gate.metrics import lineage
from gate.records.outcomes import Baseline
from gate.records.runs import Run, RunSummary
from gate.spec.model import DEFAULT_BRANCH
from gate.storage.archive import Additions, Archive, ArchiveStore, NoFiles, layout_version
from gate.storage.change import Warn
from gate.storage.git import GitError
from gate.storage.repository import FetchError, Mirror, Repository, Tree
from gate.storage.runfile import DamagedRunError, dump_run, parse_run, read_run, write_run

# Every lost race is another writer's success, so this is also how many writers can start at once.
_RACES = 50
# A branch that another push has locked has not moved yet, and looks like a refusal for a moment.
_PAUSES = (0.1, 0.5)

_TOKEN_REFUSED = re.compile(r"\b40[13]\b|permission|access .*not granted|authenticat|could not read username", re.I)
_SECRET_FOUND = re.compile(r"push protection|cannot contain secrets", re.I)
_TOO_LARGE = re.compile(r"GH001|file size limit|exceeds maximum|\b413\b")


def publish(
    mirror: Mirror, branch: str, files_for: Callable[[str | None], Mapping[str, bytes]], message: str, if_protected: str
) -> bool:
    """Commits `files_for(tip)` on the branch's tip, and starts over whenever the branch moves first.

    Returns whether anything was to be written. `if_protected` is the fix for a branch whose rules refuse the push.
    """
    pauses = list(_PAUSES)
    tip = mirror.tip(branch)
    for _ in range(_RACES):
        files = files_for(tip)
        if not files:
            return False
        try:
            mirror.push(mirror.commit(tip, files, message), branch)
        except GitError as error:
            before, tip = tip, mirror.tip(branch)
            if tip == before and not pauses:
                problem = f"the baseline could not be pushed ({error.problem})"
                raise RagateError(problem, place=f"branch {branch}", fix=_fix(error) or if_protected) from error
            if tip == before:
                time.sleep(pauses.pop(0))
        else:
            return True
    raise RagateError(
        f"it moved {_RACES} times while the baseline was pushed", place=f"branch {branch}", fix="run again"
    )


def _fix(error: GitError) -> str | None:
    """Chooses advice by the server's words, since git ends with the same status whatever refused the push."""
    if _SECRET_FOUND.search(error.stderr):
        return "remove the secret from the app's answers and corpus, or set `store_text: false`"
    if _TOO_LARGE.search(error.stderr):
        return "set `store_text: false`, or keep baselines outside git with `baseline: {dir: ...}`"
    if _TOKEN_REFUSED.search(error.stderr) and "protected" not in error.stderr.lower():
        return "push with credentials that may write; in a workflow, add `permissions: {contents: write}`"
    return None


_PRESUMED_TIMEOUT = 5.0


class NotADataBranchError(RagateError):
    """The spec names a branch that holds something else, such as the code."""

    def __init__(self, branch: str) -> None:
        fix = f"under `baseline:`, name a new branch, such as {DEFAULT_BRANCH}, and ragate will create it"
        super().__init__("is not a ragate data branch", place=f"branch {branch}", fix=fix)


@dataclass(frozen=True)
class BranchStore(ArchiveStore):
    """An archive on a branch of the remote. The first run that is recorded creates the branch."""

    branch: str

    def _open(self) -> Archive:
        return self._at(self.repository.mirror.tip(self.branch))

    def _add(self, additions: Additions, message: str) -> None:
        fix = (
            f"exclude {self.branch} from the repository's rulesets and branch protection, "
            "or use the token of an app that may bypass them; a workflow's own token cannot"
        )
        publish(self.repository.mirror, self.branch, lambda tip: additions(self._at(tip)), message, fix)

    def _at(self, tip: str | None) -> Archive:
        return self._archive(self.repository.mirror.tree(tip) if tip else None, self.source)

    def _archive(self, tree: Tree | None, source: str) -> Archive:
        if tree and (top := tree.paths([""])) and not layout_version(top):
            raise NotADataBranchError(self.branch)
        return Archive(tree or NoFiles(), self.name, source)


@dataclass(frozen=True)
class PresumedBranchStore(BranchStore):
    """The default data branch, which a laptop looks at when the spec names no store.

    The branch may not exist at all, so being offline is a warning here, and the last fetched state serves instead.
    """

    warn: Warn

    def _open(self) -> Archive:
        try:
            tip = self.repository.mirror.tip(self.branch, _PRESUMED_TIMEOUT)
        except FetchError as error:
            checkout = self.repository.checkout
            fetched = checkout and not checkout.partial and checkout.fetched(self.branch)
            instead = f"Using {self.source} as it was last fetched" if fetched else "Going on without a baseline"
            self.warn(f"{error.place}: {error.problem}. {instead}.")
            return self._archive(self.repository.tree(fetched) if fetched else None, f"{self.source}, as last fetched")
        return self._at(tip)


@dataclass(frozen=True)
class _FolderFiles:
    """The files of a folder on disk, apart from the `hidden` ones."""

    root: Path
    hidden: Collection[str] = ()

    def paths(self, folders: Iterable[str]) -> list[str]:
        found: set[str] = set()
        for folder in folders:
            with _reading(self.root / folder):
                found.update(join(folder, path.name) for path in (self.root / folder).iterdir())
        return sorted(found.difference(self.hidden))

    def read(self, paths: Collection[str]) -> dict[str, bytes]:
        contents = {}
        for path in paths:
            with _reading(self.root / path):
                contents[path] = (self.root / path).read_bytes()
        return contents


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    """Passes over a path that is not there, and reports one that is there and cannot be read."""
    try:
        with suppress(FileNotFoundError, NotADirectoryError):
            yield
    except OSError as error:
        raise RagateError(f"cannot be read ({error.strerror})", place=str(path), fix="check its permissions") from error


@dataclass(frozen=True)
class FolderStore(ArchiveStore):
    """An archive in a folder on disk."""

    root: Path
    in_repository: str | None = None
    """The folder's path in the repository. It is set only in CI, where a change may not bring its own runs."""

    def find(self, base: str | None) -> Baseline | None:
        """In CI, reads a committed folder as the base has it, and a synced one without the files that git tracks."""
        if base is None or self.in_repository is None:
            return super().find(base)
        committed = self.repository.tree(base).under(self.in_repository)
        if committed and layout_version(committed.paths([""])):
            archive = Archive(committed, self.name, self.source)
        else:
            tracked = self.repository.checkout.tracked() if self.repository.checkout else ()
            archive = self._open({path.removeprefix(f"{self.in_repository}/") for path in tracked})
        return archive.nearest(self.repository.ancestry(base))

    def _open(self, hidden: Collection[str] = ()) -> Archive:
        if self.root.is_file():
            raise RagateError("is a file", place=str(self.root), fix="name a folder, or write `baseline: {file: ...}`")
        return Archive(_FolderFiles(self.root, hidden), self.name, self.source)

    def _add(self, additions: Additions, message: str) -> None:
        for path, content in additions(self._open()).items():
            write_atomically(self.root / path, content)


_IF_PROTECTED = (
    f"set `baseline: {{branch: {DEFAULT_BRANCH}}}`, which needs no push to a protected branch, "
    "or give `github-token` the token of an app that may bypass the branch's rules; a workflow's own token cannot"
)
# A file recorded on a laptop often names a commit that was squashed away. The search for it stops here.
_ANCESTRY_BATCHES = 3
# A damaged file fails every change until one mends it, so a readable version lies close behind.
_COMMITS_TO_READABLE = 16
_MEND = "open a pull request that restores the file, records it anew or deletes it; that one is not held up by this"


@dataclass(frozen=True)
class _SingleRunStore(ABC):
    """A store that holds only the newest run. Its history is the trend that this run carries."""

    source: str

    @abstractmethod
    def _current(self) -> Run | None: ...

    def carry(self, run: Run, summary: RunSummary, sha: str) -> str:
        return f"The baseline in {self.source} stays as it is."

    def history(self) -> list[RunSummary]:
        run = self._current()
        return [*lineage(run)] if run else []

    def run(self, run_id: str) -> Run | None:
        run = self._current()
        return run if run and run.id.startswith(run_id) else None


@dataclass(frozen=True)
class FileStore(_SingleRunStore):
    """A baseline file on disk."""

    path: Path

    def find(self, base: str | None) -> Baseline | None:
        run = self._current()
        return Baseline(run=run, source=self.source) if run else None

    def record(self, run: Run, summary: RunSummary) -> str:
        write_run(self.path, run)
        return f"Recorded the baseline in {self.source}."

    def _current(self) -> Run | None:
        return read_run(self.path) if os.path.lexists(self.path) else None


@dataclass(frozen=True)
class CommittedFileStore(_SingleRunStore):
    """A baseline file as the repository's commits have it, for CI. Its `source` is its path in the repository.

    The work tree is never read, so a change can neither rewrite, add nor delete its own baseline.
    """

    repository: Repository
    branch: str | None
    """The default branch, to which the file is pushed."""
    warn: Warn

    def find(self, base: str | None) -> Baseline | None:
        if base is None:
            run = self._current()
            return Baseline(run=run, source=self.source, relation="latest") if run else None
        try:
            run = self._at(base)
        except DamagedRunError as error:
            if not self._is_mended():
                raise DamagedRunError(error.problem, place=error.place, fix=_MEND) from error
            run = self._last_readable(base)
            instead = "Using its last sound version" if run else "Going on without a baseline"
            self.warn(f"{error.place} {error.problem}, which this change mends. {instead}.")
        return self._relate(run, base) if run else None

    def record(self, run: Run, summary: RunSummary) -> str:
        if self.branch is None or run.commit is None:
            raise RagateError("the file can be committed only by a run on the default branch", place=self.source)

        def files_for(tip: str | None) -> Mapping[str, bytes]:
            return {self.source: dump_run(run)} if tip and self._supersedes(run, tip) else {}

        # With a token other than the job's own, this push would start the workflow again, without end.
        message = f"record the {run.name} baseline of {run.commit.sha[:7]} [skip ci]"
        if publish(self.repository.mirror, self.branch, files_for, message, _IF_PROTECTED):
            return f"Committed the baseline of {run.commit.sha[:7]} to {self.source} on {self.branch}."
        return f"Left {self.source} as it is: on {self.branch}, this run is not the newest."

    def _current(self) -> Run | None:
        tip = self.repository.mirror.tip(self.branch) if self.branch else None
        return self._at(tip) if tip else None

    def _at(self, sha: str) -> Run | None:
        content = self.repository.tree(sha).file(self.source)
        return None if content is None else parse_run(content, f"{self.source} at {sha[:7]}")

    def _readable_at(self, sha: str) -> Run | None:
        try:
            return self._at(sha)
        except DamagedRunError:
            return None

    def _is_mended(self) -> bool:
        """Tells whether the commit under test has a readable file, or none. That file is still not its baseline."""
        head = self.repository.checkout and self.repository.checkout.resolve("HEAD")
        if not head:
            return False
        try:
            self._at(head)
        except DamagedRunError:
            return False
        return True

    def _last_readable(self, base: str) -> Run | None:
        commits = islice(chain.from_iterable(self.repository.ancestry(base)), 1, _COMMITS_TO_READABLE)
        return next(filter(None, map(self._readable_at, commits)), None)

    def _relate(self, run: Run, base: str) -> Baseline:
        """Wraps the run as a baseline that says how far behind `base` its commit lies, if that can be found."""
        commits = chain.from_iterable(islice(self.repository.ancestry(base), _ANCESTRY_BATCHES))
        found = ((index, sha) for index, sha in enumerate(commits) if run.commit and sha == run.commit.sha)
        distance, sha = next(found, (None, None))
        if sha is None:
            return Baseline(run=run, source=self.source)
        # The commit that adds the file follows the one that was evaluated, and has the same code.
        if distance in (0, 1) and self._have_same_code(sha, base):
            return Baseline(run=run, source=self.source, relation="base")
        return Baseline(run=run, source=self.source, relation="ancestor", distance=distance)

    def _have_same_code(self, one: str, other: str) -> bool:
        return self.repository.tree(one).differences(self.repository.tree(other)).keys() <= {self.source}

    def _supersedes(self, run: Run, tip: str) -> bool:
        """Tells whether the run is newer than the one committed at `tip`, so that a slow job cannot undo a later one.

        The newer run is the one whose commit is nearer to the tip. Of two runs of one commit, it is the later.
        """
        rivals = [rival for rival in (self._readable_at(tip), run) if rival]
        for sha in chain.from_iterable(self.repository.ancestry(tip)):
            if here := [rival for rival in rivals if rival.commit and rival.commit.sha == sha]:
                return max(here, key=lambda rival: rival.created_at) is run
        return False
