"""The file to which `ragate add` and `ragate generate` add cases."""

import json
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from gate.datasets import DatasetOptions, NoCasesError, append_cases, dataset_files, load_dataset, parse_dataset
from gate.errors import NoSuchFileError, RagateError
from gate.files import editing
from gate.reading import decode
from gate.records.cases import Case, Dataset
from gate.spec import Spec, parse_spec


class Destination:
    """A file of cases, which need not exist yet. It may be the spec itself, if that holds its cases inline."""

    def __init__(self, path: Path, spec: Spec | None) -> None:
        self.path, self.spec, self.name = path, spec, os.path.relpath(path)
        self.is_spec = bool(spec and spec.path and path.resolve() == spec.path.resolve())

    @cached_property
    def _read(self) -> Callable[[bytes], Dataset]:
        return partial(_read_inline, self.path) if self.is_spec else _reader(self.spec, self.path)

    @cached_property
    def cases(self) -> list[Case]:
        """The cases that the file and the spec's dataset have."""
        return list({(case.id, case.question): case for case in _existing(self.spec, self.path, self._read)}.values())

    @contextmanager
    def locked(self) -> Iterator["Destination"]:
        """Gives the file as it is now. Other commands wait to add to it until the block ends."""
        with editing(self.path):
            yield Destination(self.path, self.spec)

    def append(self, rows: Sequence[Mapping[str, Any]], comment: str = "") -> None:
        append_cases(self.path, rows, comment, read=self._read)

    def how_to_include(self) -> str | None:
        """Says what to write in the spec, if it does not read the file."""
        spec = self.spec
        if spec is None or self.is_spec:
            return None
        listed, own = spec.dataset.paths if spec.dataset else (), from_spec(self.path, spec)
        if self.path.resolve() in {file.resolve() for each in listed for file in _files(spec, each)}:
            return None
        if spec.dataset is None:
            return f"The spec does not read {self.name} yet. Add this line to it: dataset: {own}"
        start = f"The spec does not read {self.name} yet."
        if not listed:
            return f"{start} Move its own cases into that file, and then write this line: dataset: {own}"
        paths = json.dumps([*_files_there(spec), own], ensure_ascii=False)
        return f"{start} Make its `dataset:` a block, and write this line: path: {paths}"


def from_spec(path: Path | str, spec: Spec) -> str:
    """Rewrites a path from the working folder as one from the spec's."""
    return Path(os.path.relpath(path, spec.folder)).as_posix()


def _reader(spec: Spec | None, path: Path) -> Callable[[bytes], Dataset]:
    """Reads the file as the spec does, if it is the dataset's only one or has the columns that the spec names."""
    read = partial(parse_dataset, filename=path.name, live=spec is None or spec.target is not None)
    if spec is None or spec.dataset is None or not path.is_file():
        return read
    try:
        read(path.read_bytes(), options=spec.dataset)
    except RagateError:
        if spec.dataset.paths != (from_spec(path, spec),):
            return read
    return partial(read, options=spec.dataset)


def _read_inline(spec_path: Path, data: bytes) -> Dataset:
    spec = parse_spec(decode(data, spec_path.name).text, spec_path)
    return load_dataset(spec.dataset or DatasetOptions(cases=[]), spec.folder, live=spec.target is not None)


def _existing(spec: Spec | None, path: Path, read: Callable[[bytes], Dataset]) -> Iterator[Case]:
    """Yields the cases of the dataset and of the file to add to, of which any file may not exist yet."""
    if spec and spec.dataset:
        options, there = spec.dataset, _files_there(spec)
        with suppress(NoCasesError):
            if there or not options.paths:
                yield from load_dataset(options.replace(path=there or None), spec.folder, live=bool(spec.target)).cases
    if path.is_file():
        with suppress(NoCasesError):
            yield from read(path.read_bytes()).cases


def _files_there(spec: Spec) -> tuple[str, ...]:
    """Lists the dataset's paths and patterns that name a file."""
    return tuple(
        path for path in (spec.dataset.paths if spec.dataset else ()) if any(map(Path.exists, _files(spec, path)))
    )


def _files(spec: Spec, path: str) -> list[Path]:
    with suppress(NoSuchFileError):
        return dataset_files(DatasetOptions(path=path), spec.folder)
    return []
