"""Finds quotes in texts whose spacing, punctuation, letter case and markup may differ, and that may cut them in two."""

import html
import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from functools import cached_property, lru_cache
from itertools import accumulate, islice, pairwise

from gate.answers.text import UNSPACED

# What only marks a text up. Signs such as * and # need no rule, since only letters and digits are compared.
_MARKUP = re.compile(
    r"""(?<=\])\((?:[^()\s]|\([^()\s]*\)){0,500}(?:\s+"[^"\n]*")?\)    # a link's target
    | (?<=[^\s\d]\])\[[^\[\]\n]{0,80}\] | (?<!\w)\[\^?\d{1,3}\](?![(\[]) | \[\^\w+\]    # a link's label, a footnote
    | </?[a-z][\w-]*(?:\s[^<>]{0,500})?/?>    # an HTML tag
    | (?::[a-z]{1,20}){1,2}:(?=`) | <[^<>`\n]{1,500}>(?=`)    # reStructuredText's roles and targets
    | ^[ \t>]*\d{1,2}[.)](?=[ \t])    # a list's numbering
    """,
    re.X | re.M,
)
_WORD = re.compile(rf"\d+(?:\.\d+)*|[{UNSPACED}]|[^\W\d_{UNSPACED}]+")
_PAUSE = re.compile(r"\n|[.!?:\]]\s|。")
_ELLIPSIS = re.compile(r"\.{3}|…")

_SEED = 12
"""Letters. Any two texts share shorter runs than this by chance."""
_LONG_RUN = 8
"""Words. A shared run of this length is a part of the quote wherever it stands."""
_MOST_REPEATS = 50

Span = tuple[int, int]


def _plain(text: str) -> str:
    return _MARKUP.sub(" ", unicodedata.normalize("NFKC", html.unescape(text)).casefold())


def words_of(text: str) -> list[str]:
    """Returns the words and numbers that a reader sees, in lower case."""
    return _WORD.findall(_plain(text))


def letters_of(text: str) -> str:
    """Returns a form of the text that is the same however it is spaced, punctuated and marked up.

    A number stays set apart, so that 8 is not found in 80.
    """
    return "".join(f"<{word}>" if word[0].isdigit() else word for word in words_of(text))


def quote_test(quote: str) -> Callable[[str], bool]:
    """Makes the test of whether a text's `letters_of` hold the whole quote. An ellipsis may stand for anything."""
    parts = [letters_of(part) for part in _ELLIPSIS.split(quote)]
    return lambda letters: all(part in letters for part in parts)


def held_share(quotes: Iterable[str], texts: Iterable[str]) -> float:
    """Returns the share of the quotes' words that the texts hold as a part of that quote."""
    holders = [_letters(text) for text in texts]
    wanted = [_letters(part) for quote in quotes for part in _ELLIPSIS.split(quote)]
    total = sum(len(quote.edges) - 1 for quote in wanted)
    return sum(_held_words(quote, holders) for quote in wanted if quote.letters) / total if total else 0.0


def repeated_phrase(quote: str, question: str) -> str:
    """Returns the longest run of the quote's words that the question repeats, unless it is short enough for chance."""
    words = words_of(quote)
    start, _, size = SequenceMatcher(None, words, words_of(question), autojunk=False).find_longest_match()
    run = words[start : start + size]
    return " ".join(run) if sum(map(len, run)) >= _SEED else ""


class _Letters:
    """A text's letters in one string, with the offsets in it at which its words and its sentences or lines meet."""

    def __init__(self, text: str) -> None:
        self._stretches = [_WORD.findall(stretch) for stretch in _PAUSE.split(_plain(text))]
        self.letters = "".join(map("".join, self._stretches))

    @cached_property
    def edges(self) -> list[int]:
        return [0, *accumulate(len(word) for words in self._stretches for word in words)]

    @cached_property
    def pauses(self) -> list[int]:
        return sorted({0, *accumulate(sum(map(len, words)) for words in self._stretches)})


_letters = lru_cache(maxsize=64)(_Letters)


def _between(offsets: list[int], start: int, end: int) -> list[int]:
    return offsets[bisect_left(offsets, start) : bisect_right(offsets, end)]


def _held_words(quote: _Letters, holders: Sequence[_Letters]) -> int:
    """Counts the quote's words that the holders have. A short scrap counts only if it makes the quote whole."""
    size = len(quote.letters)
    if size < _SEED and any(_holds_as_words(quote, holder) for holder in holders):
        return len(quote.edges) - 1
    held = bytearray(size)
    for start, end in (span for holder in holders for span in _parts(quote, holder)):
        held[start:end] = b"\1" * (end - start)
    completed = held.copy()
    for start, end in (span for holder in holders for span in _scraps(quote, holder)) if 0 in held else ():
        completed[start:end] = b"\1" * (end - start)
    if 0 not in completed:
        return len(quote.edges) - 1
    return sum(0 not in held[start:end] for start, end in pairwise(quote.edges))


def _holds_as_words(quote: _Letters, holder: _Letters) -> bool:
    edges = set(holder.edges)
    return any({at, at + len(quote.letters)} <= edges for at in _occurrences(quote.letters, holder.letters))


def _parts(quote: _Letters, holder: _Letters) -> Iterator[Span]:
    """Yields the parts of the quote that the holder has.

    A run of a few words may be a phrase that another passage uses too. It is a part of the quote only from pause to
    pause, in either text, which is where a chunk or a heading above it ends.
    """
    for start, end, shift in _shared_runs(quote, holder):
        if len(_between(quote.edges, start, end)) > _LONG_RUN:
            yield start, end
            continue
        theirs = [at - shift for at in _between(holder.pauses, start + shift, end + shift)]
        pauses = [*_between(quote.pauses, start, end), *theirs]
        if pauses and max(pauses) - min(pauses) >= _SEED:
            yield min(pauses), max(pauses)


def _shared_runs(quote: _Letters, holder: _Letters) -> Iterator[tuple[int, int, int]]:
    """Yields each longest run of letters that both have: its span in the quote, and its shift in the holder."""
    ours, theirs = quote.letters, holder.letters
    reached: dict[int, int] = {}
    for seed in _between(quote.edges, 0, len(ours) - _SEED):
        for at in islice(_occurrences(ours[seed : seed + _SEED], theirs), _MOST_REPEATS):
            shift = at - seed
            if reached.get(shift, 0) <= seed:
                before = _alike(ours[:seed][::-1], theirs[max(shift, 0) : at][::-1])
                reached[shift] = seed + _alike(ours[seed:], theirs[at : shift + len(ours)])
                yield seed - before, reached[shift], shift


def _alike(one: str, other: str) -> int:
    """Counts the characters that two texts start with alike."""
    pairs = enumerate(zip(one, other, strict=False))
    return next((at for at, (ours, theirs) in pairs if ours != theirs), min(len(one), len(other)))


def _scraps(quote: _Letters, holder: _Letters) -> Iterator[Span]:
    """Yields the short start or end of the quote, where a chunk that was cut inside the quote ends or starts."""
    ours, theirs = quote.letters, holder.letters
    for size in range(1, min(2 * _SEED, len(ours))):
        if any(theirs.endswith(ours[:size], 0, pause) for pause in holder.pauses[-3:]):
            yield 0, size
        if any(theirs.startswith(ours[-size:], pause) for pause in holder.pauses[:4]):
            yield len(ours) - size, len(ours)
    if theirs and (at := ours.find(theirs)) >= 0:
        yield at, at + len(theirs)


def _occurrences(part: str, text: str) -> Iterator[int]:
    at = text.find(part)
    while at >= 0:
        yield at
        at = text.find(part, at + 1)
