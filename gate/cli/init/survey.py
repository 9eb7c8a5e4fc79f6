"""Searches a repository for the apps, datasets and documents that a first spec can name. No code is run."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from gate.cli.init.apps import App, find_callables, find_services
from gate.cli.init.source import Module
from gate.datasets import NEVER_DATASETS, SUFFIXES, ChoiceError, DatasetOptions, load_dataset
from gate.errors import RagateError
from gate.generation.corpus import find_documents
from gate.records.cases import Dataset

_MAX_FILES = 5000
_MAX_DEPTH = 6
_MAX_DATASETS_TRIED = 40
_MAX_DATASET_BYTES = 50_000_000
_SKIPPED_FOLDERS = {"node_modules", "__pycache__", "site-packages", "build", "dist", "vendor", "conda-meta"}
_NOT_THE_APP = re.compile(r"(?:^|/)(?:tests?|docs?|migrations)/|(?:^|/)(?:test_[^/]*|conftest|setup)\.py$")
_DATASET_WORDS = re.compile(r"eval|test|case|golden|truth|question|quer|ragas|dataset|qa", re.I)
_CURATED_WORDS = re.compile(r"golden|truth", re.I)
_RESULT_WORDS = re.compile(r"result|output|report|prediction|scores", re.I)
_INDEXING_SCRIPT = re.compile(r"ingest|index|load|embed|populate|vector|config|settings")
_NOT_A_DOCUMENT = re.compile(
    r"(?:^|/)(?:readme|changelog|changes|history|contributing|code_of_conduct|security|authors|notice|todo|agents|claude"
    r"|runtime|packages|\w*prompt\w*)\.\w+$"
    r"|(?:^|/)(?:templates?|static|public|prompts?|frontend|tests?|build|dist|vendor|htmlcov|results?|reports?|logs?)/",
    re.I,
)
_DOCUMENT_WORDS = re.compile(r"docs?$|document|data$|knowledge|kb$|content|corpus|handbook|manual|articles|wiki|pdfs")


class Documents(NamedTuple):
    """A folder, a file or a pattern of documents."""

    path: str
    files: list[Path]
    is_used: bool
    """The app's code names it, or the dataset quotes it."""


class Project:
    """The files in the spec's folder and a few levels below."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._files = [path.relative_to(folder).as_posix() for path in islice(_walk(folder), _MAX_FILES)]
        cache: dict[Path, Module] = {}
        sources = (folder / name for name in self._files if name.endswith(".py") and not _NOT_THE_APP.search(name))
        self.modules = [cache.setdefault(path, Module(path, folder, cache)) for path in sources]

    def find_apps(self) -> list[App]:
        """Lists the services, functions and chains that may be the app, with the likeliest first."""
        callables = (app for module in self.modules for app in find_callables(module))
        return sorted([*find_services(self.modules), *callables], key=lambda app: app.rank)

    def find_datasets(self, *, has_app: bool) -> list[str]:
        """Lists the files that read as datasets, with the likeliest first."""
        names = [name for name in self._files if not (name.endswith(".py") or NEVER_DATASETS.search(Path(name).name))]
        small = [name for name in names if (self.folder / name).stat().st_size < _MAX_DATASET_BYTES]
        ranks = {}
        for name in sorted(small, key=lambda name: not _DATASET_WORDS.search(name))[:_MAX_DATASETS_TRIED]:
            is_named = bool(_DATASET_WORDS.search(name))
            try:
                dataset = self.load(name)
                has_answers, has_questions = _has_answers(dataset), any("?" in case.question for case in dataset.cases)
            except ChoiceError as error:  # it reads once the spec says which column is which
                has_answers, has_questions = False, error.role != "question"
                is_named = is_named and has_questions
            except RagateError:
                continue
            if is_named or has_answers or has_questions:
                # An app needs a test set, not an earlier run of it. Without an app, only such a run can be judged.
                is_a_run = bool(_RESULT_WORDS.search(name)) or self.holds_a_run(name)
                ranks[name] = not _CURATED_WORDS.search(name), not has_answers, is_a_run == has_app, not is_named
        return sorted(ranks, key=ranks.__getitem__)

    def load(self, name: str, *, live: bool = False, **options: Any) -> Dataset:
        return load_dataset(DatasetOptions(path=name, **options), self.folder, live=live)

    def holds_a_run(self, name: str) -> bool:
        """Tells whether the file holds an app's answers. Those that a live run reads as the references do not count."""
        try:
            recorded, live = self.load(name), self.load(name, live=True)
        except RagateError:
            return False
        references = [[case.reference for case in dataset.cases] for dataset in (recorded, live)]
        return bool(recorded.answers) and references[0] == references[1]

    def find_documents(self, app_modules: Sequence[Module], dataset: Dataset | None) -> list[Documents]:
        """Lists the places that hold documents, with the likeliest first. None of them lies inside another."""
        indexers = (module for module in self.modules if _INDEXING_SCRIPT.search(module.path.stem))
        paths = {path for module in (*app_modules, *indexers) for path in module.relative_paths}
        quoted = {
            quote.source for case in (dataset.cases if dataset else ()) for quote in case.evidence if quote.source
        }
        common = os.path.commonpath([Path(source.lstrip("/")).parent for source in quoted]) if quoted else ""
        named = {_fixed_parts(path) for path in ([common] if common else paths)}

        def is_named(place: Path) -> bool:
            return any(place.parts[start:] in named for start in range(len(place.parts)))

        inside, loose = defaultdict[Path, list[Path]](list), defaultdict[str, list[Path]](list)
        for file in find_documents(["."], self.folder):
            path = file.relative_to(self.folder)
            if not _NOT_A_DOCUMENT.search(path.as_posix()):
                for place in (*path.parents[:-1], *[path] * is_named(path)):
                    inside[place].append(file)
                if file.parent == self.folder:
                    loose[f"./*{path.suffix}"].append(file)

        def likelihood(place: Path) -> tuple[bool, int, int]:
            if is_named(place):  # code that names `data/manuals` means that folder, and not all of `data`
                return True, 0 if place.suffix else len(place.parts), len(inside[place])
            return False, bool(_DOCUMENT_WORDS.match(place.name.lower())), len(inside[place])

        places: list[Path] = []
        for place in sorted(inside, key=likelihood, reverse=True):
            is_likely = any(likelihood(place)[:2]) or len(inside[place]) > 2
            if is_likely and not any(place.is_relative_to(other) or other.is_relative_to(place) for other in places):
                places.append(place)
        found = [Documents(place.as_posix(), inside[place], is_named(place)) for place in places]
        beside_the_spec = (Documents(pattern, files, is_used=False) for pattern, files in loose.items())
        return found or [each for each in beside_the_spec if len(each.files) > 1 or each.path.endswith(".pdf")]


def _walk(folder: Path) -> Iterator[Path]:
    for parent, folders, files in os.walk(folder):
        is_too_deep = len(Path(parent).relative_to(folder).parts) >= _MAX_DEPTH
        if "pyvenv.cfg" in files or is_too_deep:
            folders.clear()
        folders[:] = sorted(name for name in folders if not name.startswith(".") and name not in _SKIPPED_FOLDERS)
        paths = (Path(parent, name) for name in sorted(files) if not name.startswith("."))
        yield from (path for path in paths if path.suffix.lower() in (".py", *SUFFIXES) and path.is_file())


def _fixed_parts(path: str) -> tuple[str, ...]:
    """Returns ("data", "manuals") for "../data/manuals/*.md"."""
    return tuple(part for part in path.split("/") if part.strip(".") and "*" not in part)


def _has_answers(dataset: Dataset) -> bool:
    """Tells whether the file holds more than questions."""
    return bool(dataset.answers) or any(case.reference or case.relevant_ids or case.evidence for case in dataset.cases)
