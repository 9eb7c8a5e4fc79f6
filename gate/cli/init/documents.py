"""Guessing which of a repository's folders holds the documents that the app answers from."""

import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from gate.generation.corpus import find_documents

_OF_THE_PROJECT = re.compile(
    r"(?:^|/)(?:readme|changelog|changes|history|contributing|code_of_conduct|security|authors|notice|todo|agents|claude"
    r"|runtime|packages|\w*prompt\w*)\.\w+$"
    r"|(?:^|/)(?:templates?|static|public|prompts?|frontend|tests?|build|dist|vendor|htmlcov|results?|reports?|logs?)/",
    re.I,
)
_USUAL = re.compile(
    r"docs?$|document|data$|knowledge|kb$|content|corpus|handbook|manual|articles|pages|wiki|pdfs", re.I
)


class Documents(NamedTuple):
    """A folder of documents, or those that lie beside the spec."""

    path: str
    files: int
    is_named: bool
    """Whether the app's code names it."""


def find_document_folders(folder: Path, paths_in_code: Iterable[str]) -> list[Documents]:
    """Lists the places that hold documents, the likeliest first. None lies inside or around an earlier one."""
    pieces = {piece for path in paths_in_code for piece in path.split("/")}
    counts, loose = Counter[PurePosixPath](), Counter[str]()
    for file in find_documents(["."], folder):
        name = PurePosixPath(file.relative_to(folder).as_posix())
        if not _OF_THE_PROJECT.search(str(name)):
            is_worth_itself = name.name in pieces or (name.suffix.lower() == ".pdf" and len(name.parts) == 1)
            counts.update([*name.parents[:-1], *[name] * is_worth_itself])
            loose[f"./*{name.suffix}"] += len(name.parts) == 1

    def likelihood(place: PurePosixPath) -> tuple[bool, bool, int, int]:
        is_named = place.name in pieces
        # Code that names `data/manuals` means that folder, and not all of `data`.
        depth = len(place.parts) if is_named and not place.suffix else 0
        return is_named, bool(_USUAL.match(place.name)) and not is_named, depth, counts[place]

    chosen: list[PurePosixPath] = []
    for place in sorted(counts, key=likelihood, reverse=True):
        is_likely = place.name in pieces or _USUAL.match(place.name) or place.suffix or counts[place] > 2
        if is_likely and not any(place.is_relative_to(other) or other.is_relative_to(place) for other in chosen):
            chosen.append(place)
    if not chosen:
        return [Documents(pattern, files, is_named=False) for pattern, files in loose.most_common() if files > 1]
    return [Documents(str(place), counts[place], place.name in pieces) for place in chosen]
