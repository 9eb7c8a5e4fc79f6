"""The files of a data branch or a baseline folder: their names, finding a run among them, and adding one.

The layout:

    ragate-layout-1.md
    runs/NAME/3f/COMMIT_TIME_RUN.json            a run, under the first two digits of its commit
    runs/NAME/9c/COMMIT_TIME_RUN.carried         "this commit has the run of that one"
    summaries/NAME/202601/COMMIT_TIME_RUN.json   its row in the history

No file is ever changed, so writers cannot conflict, and no folder that a lookup opens grows large.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC
from posixpath import basename, dirname
from typing import Protocol, Self
from urllib.parse import quote, unquote

from pydantic import ValidationError

from gate.errors import RagateError
from gate.metrics.summary import counted_figures
from gate.records.outcomes import Baseline
from gate.records.runs import Run, RunSummary
from gate.storage.repository import Repository
from gate.storage.runfile import DamagedRunError, dump_run, parse_run

LAYOUT = 1
MARKER = f"ragate-layout-{LAYOUT}.md"
MARKER_TEXT = b"""# ragate baselines

ragate records its runs here, and compares each pull request with the run of its base commit.
Files are only ever added. Do not merge them into your code, and keep this file: its name is the layout's version.
"""
NO_COMMIT = "none"

_MARKER = re.compile(r"ragate-layout-(\d+)\.md")
_ENTRY = re.compile(r"([0-9a-f]+|none)_(\d{8}T\d{6}\.\d{6}Z)_([\w%~-]+)\.(json|carried)")


@dataclass(frozen=True, order=True)
class FiledRun:
    """The name of one run that is filed under one commit. Names sort by the time at which their runs were made."""

    time: str
    run_id: str
    sha: str
    carried: bool = False

    @classmethod
    def of(cls, run: Run) -> Self:
        time = run.created_at.astimezone(UTC).strftime("%Y%m%dT%H%M%S.%fZ")
        return cls(time, run.id, run.commit.sha if run.commit else NO_COMMIT)

    def path(self, name: str) -> str:
        return f"{bucket(name, self.sha)}/{self._stem}.{'carried' if self.carried else 'json'}"

    def summary_path(self, name: str) -> str:
        return f"{summaries_folder(name)}/{self.time[:6]}/{self._stem}.json"

    @property
    def _stem(self) -> str:
        return f"{self.sha}_{self.time}_{_escape(self.run_id)}"


def entries(paths: Iterable[str]) -> list[FiledRun]:
    """Reads the runs that these paths name, oldest first. Other files, such as a sync tool's, are passed over."""
    matches = filter(None, (_ENTRY.fullmatch(basename(path)) for path in paths))
    return sorted(FiledRun(found[2], unquote(found[3]), found[1], found[4] == "carried") for found in matches)


def runs_folder(name: str) -> str:
    return f"runs/{_escape(name)}"


def bucket(name: str, sha: str) -> str:
    """Returns the folder that holds the commit's runs."""
    return f"{runs_folder(name)}/{sha[:2]}"


def summaries_folder(name: str) -> str:
    return f"summaries/{_escape(name)}"


def layout_version(top: Iterable[str]) -> int:
    """Returns the layout's version from the names in a store's top folder, or 0 if they hold no marker."""
    return max((int(found[1]) for name in top if (found := _MARKER.fullmatch(name))), default=0)


def check_version(top: Iterable[str], place: str) -> None:
    if (found := layout_version(top)) > LAYOUT:
        problem = f"has layout {found}, and this ragate knows layouts up to {LAYOUT}"
        raise RagateError(problem, place=place, fix="upgrade ragate")


def _escape(text: str) -> str:
    """Makes the text safe as a file's name. Dots are escaped too, because no folder may be named ".." or ".git"."""
    return quote(text, safe="").replace(".", "%2E")


_DELETE = "delete the file there, and the nearest earlier run will serve"
_RUNS_AT_ONCE = 30


class Files(Protocol):
    """The files of a commit or of a folder. Each call takes many paths, because it may cost a fetch."""

    def paths(self, folders: Iterable[str]) -> list[str]:
        """Lists what the folders hold. The root is "", and a missing folder holds nothing."""

    def read(self, paths: Collection[str]) -> dict[str, bytes]:
        """Returns the contents of those paths that exist."""


class Archive:
    """The runs of one spec name, in files that are named as above."""

    def __init__(self, files: Files, name: str, source: str) -> None:
        self._files = files
        self._name = name
        self._source = source
        check_version(files.paths([""]), source)

    def nearest(self, ancestry: Iterable[list[str]]) -> Baseline | None:
        """Returns the newest run of the first commit that has one. `ancestry` is batches of commits, base first."""
        if not self._files.paths([runs_folder(self._name)]):
            return None
        behind = 0
        for commits in ancestry:
            newest = {entry.sha: entry for entry in self._entries(commits)}
            for distance, sha in enumerate(commits, behind):
                if sha in newest and distance == 0:
                    return Baseline(run=self._baseline(newest[sha]), source=self._source, relation="base")
                if sha in newest:
                    run = self._baseline(newest[sha])
                    return Baseline(run=run, source=self._source, relation="ancestor", distance=distance)
            behind += len(commits)
        return None

    def latest(self) -> Baseline | None:
        recorded = self._recorded()
        return Baseline(run=self._baseline(recorded[-1]), source=self._source, relation="latest") if recorded else None

    def history(self) -> list[RunSummary]:
        """Lists the runs' summaries, with the oldest first."""
        contents = self._files.read([entry.summary_path(self._name) for entry in self._recorded()])
        return self._recounted([self._summary(path, content) for path, content in contents.items()])

    def run(self, run_id: str) -> Run | None:
        """Returns the newest run whose id starts with `run_id`."""
        matches = [entry for entry in self._recorded() if entry.run_id.startswith(run_id)]
        return self._run(matches[-1]) if matches else None

    def additions(self, run: Run, summary: RunSummary, carried_to: str | None = None) -> dict[str, bytes]:
        """Returns the files that record the run and are not here yet.

        A file comes before those that point to it, so a write that is cut short leaves nothing dangling.
        """
        entry = FiledRun.of(run)
        files = {
            MARKER: MARKER_TEXT,
            entry.path(self._name): dump_run(run),
            entry.summary_path(self._name): summary.model_dump_json(exclude_defaults=True).encode() + b"\n",
        }
        if carried_to and carried_to != entry.sha:
            files[replace(entry, sha=carried_to, carried=True).path(self._name)] = f"{entry.sha}\n".encode()
        present = set(self._files.paths(map(dirname, files)))
        return {path: content for path, content in files.items() if path not in present}

    def _entries(self, commits: Iterable[str]) -> list[FiledRun]:
        return entries(self._files.paths({bucket(self._name, sha) for sha in commits}))

    def _recorded(self) -> list[FiledRun]:
        months = self._files.paths([summaries_folder(self._name)])
        return entries(self._files.paths(months))

    def _baseline(self, entry: FiledRun) -> Run:
        run = self._run(entry)
        return run.replace(trend=tuple(self._recounted(run.trend)))

    def _recounted(self, summaries: Sequence[RunSummary]) -> list[RunSummary]:
        """Reads the runs whose summaries lack the verdict's figures, and no others. One that is damaged is left be."""
        lacking = {summary.id for summary in summaries if summary.figures is None}
        paths = [entry.path(self._name) for entry in self._recorded() if entry.run_id in lacking] if lacking else []
        counted = {}
        for start in range(0, len(paths), _RUNS_AT_ONCE):
            for path, content in self._files.read(paths[start : start + _RUNS_AT_ONCE]).items():
                with suppress(RagateError):
                    run = parse_run(content, path)
                    counted[run.id] = counted_figures(run)
        return [summary.replace(counted=counted.get(summary.id, summary.counted)) for summary in summaries]

    def _run(self, entry: FiledRun) -> Run:
        path = entry.path(self._name)
        content = self._files.read([path]).get(path)
        if content is None:
            raise RagateError("is missing", place=self._place(path), fix="restore it, or finish syncing the folder")
        if entry.carried:
            return self._run(self._original(entry, content))
        try:
            return parse_run(content, self._place(path))
        except DamagedRunError as error:
            raise RagateError(error.problem, place=error.place, fix=_DELETE) from error

    def _original(self, carried: FiledRun, content: bytes) -> FiledRun:
        """Follows a `.carried` file, which holds the commit that its run is filed under."""
        original = replace(carried, sha=content.decode(errors="replace").strip(), carried=False)
        if not original.sha.isalnum() or original not in self._entries([original.sha]):
            place = self._place(carried.path(self._name))
            raise RagateError("points to a run that is not there", place=place, fix=_DELETE)
        return original

    def _summary(self, path: str, content: bytes) -> RunSummary:
        try:
            return RunSummary.model_validate_json(content)
        except ValidationError as error:
            raise RagateError("is damaged", place=self._place(path), fix="delete the file there") from error

    def _place(self, path: str) -> str:
        return f"{path} in {self._source}"


class NoFiles:
    """The files of a branch that does not exist yet."""

    def paths(self, folders: Iterable[str]) -> list[str]:
        return []

    def read(self, paths: Collection[str]) -> dict[str, bytes]:
        return {}


Additions = Callable[[Archive], dict[str, bytes]]
"""Says which files to add to an archive. It is asked again if another writer comes first."""


@dataclass(frozen=True)
class ArchiveStore(ABC):
    """A store that keeps every run in an archive. A subclass says how to open the archive and how to add files."""

    repository: Repository
    name: str
    source: str

    @abstractmethod
    def _open(self) -> Archive: ...

    @abstractmethod
    def _add(self, additions: Additions, message: str) -> None: ...

    def find(self, base: str | None) -> Baseline | None:
        return self._open().nearest(self.repository.ancestry(base)) if base else self._open().latest()

    def record(self, run: Run, summary: RunSummary) -> str:
        of_commit = f" of {run.commit.sha[:7]}" if run.commit else ""
        self._add(lambda archive: archive.additions(run, summary), f"record the {self.name} baseline{of_commit}")
        return f"Recorded the baseline{of_commit} in {self.source}."

    def carry(self, run: Run, summary: RunSummary, sha: str) -> str:
        self._add(lambda archive: archive.additions(run, summary, sha), f"carry the {self.name} baseline to {sha[:7]}")
        return f"Carried the baseline forward to {sha[:7]} in {self.source}."

    def history(self) -> list[RunSummary]:
        return self._open().history()

    def run(self, run_id: str) -> Run | None:
        return self._open().run(run_id)
