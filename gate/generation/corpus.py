"""Finds and reads the documents that an app answers from, and looks for the cases' quotes in them."""

import glob
import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from pathlib import Path

from gate.answers.quotes import letters_of, quote_test
from gate.errors import RagateError
from gate.generation.formats import READERS, Block, html_text, pdf_text
from gate.reading import clean, decode, read_bytes
from gate.records.base import digest
from gate.records.cases import Case, Quote
from gate.records.runs import CorpusState, Page, QuotePlace

_OTHER_FOLDERS = re.compile(r"\..*|node_modules|venv|site-packages|__pycache__|__MACOSX|_build|_site|.*\.egg-info")
_OTHER_FILES = re.compile(r"\..*|(?:licen[cs]e|copying|cmakelists|robots)\.\w+|(?:requirements|constraints)\S*\.txt")
_OFFICE_SUFFIXES = (".doc", ".docx", ".odt", ".rtf", ".ppt", ".pptx", ".epub", ".adoc")


@dataclass(frozen=True)
class Document:
    name: str
    """Its path from the spec's folder."""
    suffix: str
    source: str
    """The file's text. For a PDF, the text on its pages."""

    @cached_property
    def letters(self) -> str:
        """All that it says, in the form in which quotes are looked for."""
        return letters_of(html_text(self.source) if self.suffix in (".html", ".htm") else self.source)

    def blocks(self) -> list[Block]:
        return [block for block in READERS.get(self.suffix, READERS[".txt"])(self.source) if block.text.strip()]


@dataclass(frozen=True)
class Corpus:
    documents: tuple[Document, ...]
    notes: tuple[str, ...]
    """What was passed over or assumed. These name no page."""
    page_notes: tuple[str, ...] = ()
    """What is wrong with single pages, whose paths may be private."""


def find_documents(patterns: Sequence[str], folder: Path) -> list[Path]:
    """Lists the documents that the patterns name from `folder`: files, folders and globs, less those after a `!`.

    A folder gives the files of a known format. A file of another kind is read as text if a pattern names its suffix.
    """
    return [path for path, is_document in _files(patterns, folder).items() if is_document]


def read_corpus(patterns: Sequence[str], folder: Path, place: str) -> Corpus:
    """Reads the documents. One that cannot be read is left out with a note, but finding none is an error at `place`."""
    files = _files(patterns, folder)
    documents, notes, page_notes = [], [*_idle_patterns(patterns, folder), *_unread_formats(files)], list[str]()
    for path in (path for path, is_document in files.items() if is_document):
        name, suffix = Path(os.path.relpath(path, folder)).as_posix(), path.suffix.lower()
        try:
            data = read_bytes(path, name)
            text, assumed = (pdf_text(data, name), ()) if suffix == ".pdf" else decode(data, name)
        except RagateError as error:
            page_notes.append(f"A document is left out. {error}")
        else:
            documents.append(Document(clean(name), suffix, clean(text)))
            page_notes += assumed
    if not documents:
        problem = " ".join([*notes, *page_notes][:3]).rstrip(".") or f"{', '.join(patterns)} holds no document"
        raise RagateError(problem, place=place, fix="name a folder of Markdown, text, reStructuredText, HTML or PDF")
    return Corpus(tuple(documents), tuple(notes), tuple(page_notes))


def _files(patterns: Sequence[str], folder: Path) -> dict[Path, bool]:
    """Maps each file that the patterns reach, in a fixed order, to whether it is a document."""
    files: dict[Path, bool] = {}
    for pattern in patterns:
        for path, is_document in _matches(pattern.removeprefix("!"), folder):
            if pattern.startswith("!"):
                files.pop(path, None)
            else:
                files[path] = is_document or files.get(path, False)
    return dict(sorted(files.items()))


def _matches(pattern: str, folder: Path) -> Iterator[tuple[Path, bool]]:
    pattern = pattern.strip().replace("\\", "/")  # as typed on Windows
    is_literal = (folder / pattern).exists()
    for name in [pattern] if is_literal else glob.iglob(pattern, root_dir=folder, recursive=True):  # noqa: PTH207
        path = Path(os.path.normpath(folder / name))
        wild = set(Path(name).parent.parts) - set(Path(pattern).parts)
        if any(map(_OTHER_FOLDERS.fullmatch, wild)):
            continue
        if not path.is_dir():
            is_named = path.suffix == Path(pattern).suffix != "" and path.suffix not in _OFFICE_SUFFIXES
            yield path, is_literal or _is_document(path) or (is_named and path.suffix.lower() not in READERS)
        elif is_literal or not _OTHER_FOLDERS.fullmatch(path.name):
            yield from ((each, _is_document(each)) for each in _walk(path))


def _walk(folder: Path) -> Iterator[Path]:
    for root, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not _OTHER_FOLDERS.fullmatch(name)]
        yield from (Path(root, name) for name in names)


def _is_document(path: Path) -> bool:
    return path.suffix.lower() in READERS and not _OTHER_FILES.fullmatch(path.name.lower())


def _idle_patterns(patterns: Sequence[str], folder: Path) -> Iterator[str]:
    for pattern in patterns:
        if not pattern.startswith("!") and next(_matches(pattern, folder), None) is None:
            yield f'"{pattern}" matches no file.'


def _unread_formats(files: dict[Path, bool]) -> Iterator[str]:
    counts = Counter(path.suffix.lower() for path, is_document in files.items() if not is_document)
    for suffix in _OFFICE_SUFFIXES:
        if counts[suffix]:
            yield f"{suffix} files are not read ({counts[suffix]:,} found). Export them as Markdown, HTML or PDF."


def locate_evidence(cases: Iterable[Case], documents: Sequence[Document]) -> CorpusState:
    """Records the documents, and which of them holds each quote. A quote that has moved to another is still found."""
    by_name = {document.name: document for document in documents}
    # A source may be given from any folder, as the app knows it, or with an anchor.
    by_file = {document.name.rpartition("/")[2]: document for document in documents}

    def place_of(quote: Quote) -> QuotePlace:
        source = (quote.source or "").partition("#")[0]
        named = by_name.get(source) or by_file.get(source.rpartition("/")[2])
        is_in = quote_test(quote.text)
        holder = next((each for each in chain([named] if named else [], documents) if is_in(each.letters)), None)
        page = holder or (named if named and named.name.endswith(source) else None)
        return QuotePlace(page=page.name if page else quote.source, found=holder is not None)

    return CorpusState(
        pages=tuple(Page(name=document.name, content=digest(document.letters)[:12]) for document in documents),
        quotes={case.id: tuple(map(place_of, case.evidence)) for case in cases if case.evidence},
    )
