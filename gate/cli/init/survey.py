"""Searches a repository for the datasets, apps, documents and requirements that a first spec and workflow can use."""

import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from gate.cli.init.documents import Documents, find_document_folders
from gate.cli.init.entrypoints import Clue, EntryPoint, find_clues, find_entry_points
from gate.cli.init.modules import Module
from gate.datasets import SUFFIXES, DatasetOptions, load_dataset
from gate.errors import RagateError
from gate.records.cases import Dataset
from gate.storage.git import Checkout, find_checkout

_MAX_FILES = 5000
_MAX_DEPTH = 4
_MAX_DATASETS_TRIED = 40
_MAX_DATASET_BYTES = 50_000_000
_SKIPPED = {"node_modules", "__pycache__", "site-packages", "build", "dist", "vendor", "conda-meta"}
_NOT_THE_APP = re.compile(r"(?:^|/)(?:tests?|docs?|migrations)/|(?:^|/)(?:test_[^/]*|conftest|setup)\.py$")
_DATASET_WORDS = re.compile(r"eval|test|case|golden|question|quer|ragas|dataset|qa", re.I)
_RESULT_WORDS = re.compile(r"result|output|report|prediction|scores", re.I)
_FILLS_AN_INDEX = re.compile(r"ingest|index|load|embed|populate|vector|config|settings")
_NEVER_DATASETS = re.compile(r"\.baseline\.json$|^(?:run|result|package|package-lock|tsconfig)\.json$|^ragate|^~\$")


@dataclass(frozen=True)
class Survey:
    root: Path
    """The repository's top folder; outside a repository, the spec's."""
    branch: str
    datasets: dict[str, Dataset]
    """The datasets by their paths from the spec, the likeliest first."""
    entry_points: list[EntryPoint]
    """The functions and chains that may be the app, the likeliest first."""
    passed_over: list[EntryPoint]
    """Those that cannot be imported without starting an evaluation or a user interface."""
    clues: list[Clue]
    documents: list[Documents]


def survey(folder: Path, env: Mapping[str, str]) -> Survey:
    """Searches `folder` and a few levels below it. No code is run."""
    files = list(islice(_walk(folder), _MAX_FILES))
    checkout = find_checkout(next(each for each in (folder, *folder.parents) if each.is_dir()), env)
    root = checkout.root if checkout else folder
    sources = [path for path in files if path.suffix == ".py" and not _NOT_THE_APP.search(_within(path, folder))]
    imported: dict[Path, Module] = {}
    entries, clues = list[EntryPoint](), list[Clue]()
    for path in sources:
        module = Module(path, folder, imported)
        entries += find_entry_points(module)
        clues += find_clues(module)
    entries.sort(key=lambda entry: entry.rank)
    usable = [entry for entry in entries if entry.effect is None]
    return Survey(
        root=root,
        branch=_default_branch(checkout) if checkout else "main",
        datasets=_datasets(files, folder, has_app=bool(usable)),
        entry_points=usable,
        passed_over=[entry for entry in entries if entry.effect],
        clues=clues,
        documents=find_document_folders(folder, _paths_in_code(sources, entries, folder)),
    )


def _walk(folder: Path) -> Iterator[Path]:
    for parent, folders, files in os.walk(folder):
        is_deep = len(Path(parent).relative_to(folder).parts) >= _MAX_DEPTH
        folders[:] = [] if is_deep else sorted(name for name in folders if _is_the_users(Path(parent, name)))
        paths = (Path(parent, name) for name in sorted(files) if not name.startswith("."))
        yield from (path for path in paths if path.suffix.lower() in (".py", *SUFFIXES) and path.is_file())


def _is_the_users(folder: Path) -> bool:
    is_environment = os.path.exists(folder / "pyvenv.cfg")  # noqa: PTH110 (Path.exists raises where it may not look)
    return not (folder.name.startswith(".") or folder.name in _SKIPPED or is_environment)


def _paths_in_code(sources: list[Path], entries: list[EntryPoint], folder: Path) -> set[str]:
    """Collects the possible paths in the likeliest app and in the scripts that fill an index."""
    loaders = (Module(path, folder).paths for path in sources if _FILLS_AN_INDEX.search(path.stem))
    return set[str]().union(*(entry.paths for entry in entries[:1]), *loaders)


def _datasets(files: list[Path], folder: Path, *, has_app: bool) -> dict[str, Dataset]:
    """Loads the files that look like datasets, and puts the likeliest first."""
    names = [
        _within(path, folder)
        for path in files
        if path.suffix != ".py" and not _NEVER_DATASETS.search(path.name) and path.stat().st_size < _MAX_DATASET_BYTES
    ]
    found = {}
    for name in sorted(names, key=lambda name: not _DATASET_WORDS.search(name))[:_MAX_DATASETS_TRIED]:
        try:
            dataset = load_dataset(DatasetOptions(path=name), folder, live=False)
        except RagateError:
            continue
        if _DATASET_WORDS.search(name) or _has_truth(dataset) or any("?" in case.question for case in dataset.cases):
            found[name] = dataset

    def rank(name: str) -> tuple[bool, ...]:
        # An app needs a test set, and not an earlier run of it. Without an app, only such a run can be judged.
        is_a_run = holds_a_run(found[name]) or bool(_RESULT_WORDS.search(name))
        return not _has_truth(found[name]), is_a_run == has_app, not _DATASET_WORDS.search(name)

    return {name: found[name] for name in sorted(found, key=rank)}


def _has_truth(dataset: Dataset) -> bool:
    return bool(dataset.answers) or any(case.reference or case.relevant_ids or case.evidence for case in dataset.cases)


def holds_a_run(dataset: Dataset) -> bool:
    """Tells whether a file's answers are plainly an app's: they have references beside them, and differ from those."""
    answered = [(case, dataset.answers[case.id]) for case in dataset.cases if case.id in dataset.answers]
    return any(case.reference and answer.text not in case.reference for case, answer in answered)


def find_requirements(folder: Path, root: Path) -> str | None:
    """Finds the nearest requirements file at or above `folder`."""
    for parent in (folder, *folder.parents):
        if not parent.is_relative_to(root):
            break
        for path in (parent / "requirements.txt", parent / "requirements/base.txt", parent / "pyproject.toml"):
            if path.is_file() and (path.suffix == ".txt" or b"[project]" in path.read_bytes()):
                return _within(path, root)
    return None


def _default_branch(checkout: Checkout) -> str:
    local = next((name for name in ("main", "master") if checkout.resolve(f"refs/heads/{name}")), None)
    return checkout.default_branch() or local or checkout.git.ask("symbolic-ref", "--short", "HEAD") or "main"


def _within(path: Path, folder: Path) -> str:
    return path.relative_to(folder).as_posix()
