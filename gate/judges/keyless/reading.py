"""Reads a text's sentences in the light of those before them: a row with its table's header, "it" with its subject."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache

from gate.answers.sentences import split_sentences
from gate.judges.keyless.tables import as_markdown
from gate.judges.keyless.terms import Cell, Sentence, read_sentence

_HEADER = re.compile(r"^(.*\|.*)\n[ \t]*\|?[ :]*-+[ :]*\|[ :|-]*\r?$", re.M)
# "It is quiet", "However, they close early", "This model floats"; not "Dogs bark when they are hungry".
_REFERS_BACK = re.compile(
    r"(?:[^,;|]{1,40}, |(?:but|and|so|yet) )?(?:it|its|they|their|he|his|she|her|this|these)\b", re.I
)
_SAYS = {
    **dict.fromkeys(("yes", "y", "✓", "✔", "✅", "true", "included"), True),
    **dict.fromkeys(("no", "n", "✗", "✘", "❌", "false", "not included"), False),
}


@lru_cache(maxsize=512)
def read_text(text: str, after: str = "") -> tuple[Sentence, ...]:
    """Returns the text's sentences. A pronoun in the first of them refers to `after`, such as the question."""
    text = as_markdown(text)
    return tuple(_in_context(split_sentences(text), _headers(text), read_sentence(after)))


def _in_context(parts: Sequence[str], headers: set[str], previous: Sentence) -> Iterator[Sentence]:
    columns: list[str] = []
    for part in parts:
        sentence = read_sentence(part)
        if part in headers:
            columns = _cells(part)
            sentence = replace(sentence, is_header=True)
        elif part.startswith("|") or (columns and "|" in part):
            sentence = _row(sentence, columns)
        else:
            columns = []
            if _REFERS_BACK.match(part):
                sentence = replace(sentence, implied=previous.keys | previous.implied)
        yield sentence
        previous = sentence


def _headers(text: str) -> set[str]:
    return {part for line in _HEADER.findall(text) for part in split_sentences(line)} if "|" in text else set()


def _cells(row: str) -> list[str]:
    return [cell.strip() for cell in row.removeprefix("|").removesuffix("|").split("|")]


def _row(row: Sentence, columns: Sequence[str]) -> Sentence:
    """Gives a row its cells. The first cell names the row, and the header names each of the others."""
    texts = _cells(row.text)
    headings = [read_sentence(columns[place] if place < len(columns) else "").keys for place in range(len(texts))]
    cells = (
        Cell(read_sentence(text).terms, heading, _SAYS.get(text.casefold().removesuffix("\ufe0f")))
        for text, heading in zip(texts, headings, strict=True)
    )
    return replace(row, cells=tuple(cells), implied=frozenset().union(*headings))
