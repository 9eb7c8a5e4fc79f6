"""Cuts documents into passages, tells those worth a question from boilerplate, and deals them out evenly."""

import math
import re
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, groupby
from typing import NamedTuple

from gate.answers.quotes import letters_of, quote_test, words_of
from gate.answers.sentences import segments
from gate.generation.corpus import Document, locate_evidence
from gate.generation.formats import Block
from gate.records.base import digest
from gate.records.cases import Case, Quote

_LONGEST = 1400
"""Characters, or about 220 words."""
_FEWEST_LETTERS = 30
_SCRAP = 20
_BOILERPLATE_FROM = 3
"""A block that this many documents have belongs to their template."""

_MOST_CASES = 3
_LETTERS_A_CASE = 200
_SEARCH_WORDS = 30

POINTS_AT_ITS_SOURCE = re.compile(
    r"\b(?:th(?:e|is|ese) (?:given |provided |above )?(?:passage|excerpt)s?(?! of)|this (?:section|page|text|document"
    r"|article|table|example|guide|chapter|tutorial)|(?:according to|mentioned in|described in) the (?:text|document"
    r"|context|article|section)|(?:mentioned|described|shown|listed) (?:above|below|here)|passage_\d)\b",
    re.I,
)
"""Words that speak of the document and not of its subject. A question that has them does not stand alone."""
_BACK_MATTER = re.compile(
    r"(?:table of )?contents|on this page|in this (?:article|section)|navigation|index|indices and tables|see also"
    r"|references|external links|further reading|related (?:articles|pages|links)|next steps|acknowledge?ments",
    re.I,
)
_SMALL_PRINT = re.compile(
    r"\W*(?:©|copyright\s+(?:©|\(c\)|\d{4})|last (?:updated|modified)\b"
    r"|was this (?:page|article) helpful|edit this page|all rights reserved|(?:previous|next|back to)\W*\[)",
    re.I,
)
_LINE = re.compile(r"\S[^\n]*")


class SentenceSpan(NamedTuple):
    """A sentence, a table's row or a line of code, by its place in a block."""

    block: Block
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.block.text[self.start : self.end]

    @property
    def is_about_the_page(self) -> bool:
        return POINTS_AT_ITS_SOURCE.search(self.text) is not None


@dataclass(frozen=True, eq=False)
class Passage:
    """Neighbouring blocks under one heading."""

    source: str
    headings: tuple[str, ...]
    blocks: tuple[Block, ...]
    is_boilerplate: bool = False

    @property
    def text(self) -> str:
        return "\n\n".join(block.text for block in self.blocks)

    @property
    def place(self) -> str:
        return " > ".join((self.source, *self.headings))

    @cached_property
    def key(self) -> str:
        return digest(self.source, self.headings, self.text)[:10]

    @cached_property
    def size(self) -> int:
        """Counts the letters of its prose and tables."""
        return sum(len(letters_of(block.text)) for block in self.blocks if block.kind != "code")

    @property
    def is_askable(self) -> bool:
        return not self.is_boilerplate and self.size >= _FEWEST_LETTERS

    @cached_property
    def sentences(self) -> list[SentenceSpan]:
        return [sentence for block in self.blocks for sentence in _sentences(block)]

    def quote(self, words: str) -> list[Quote]:
        """Returns the whole sentences that hold these words, as the document has them, or nothing if none do."""
        wanted, letters = letters_of(words), [letters_of(sentence.text) for sentence in self.sentences]
        start = "".join(letters).find(wanted) if wanted else -1
        if start < 0:
            return []
        ends = accumulate(map(len, letters))
        places = zip(self.sentences, letters, ends, strict=True)
        held = [sentence for sentence, own, end in places if end > start and end - len(own) < start + len(wanted)]
        runs = (list(run) for _, run in groupby(held, key=lambda sentence: sentence.block))
        return [Quote(text=run[0].block.text[run[0].start : run[-1].end].strip(), source=self.source) for run in runs]


def split_passages(documents: Sequence[Document]) -> list[Passage]:
    """Returns all that the documents say, navigation apart, so that it can be searched as well as asked about."""
    blocks = {document.name: document.blocks() for document in documents}
    holders = Counter(text for own in blocks.values() for text in {block.text for block in own})
    seen: set[str] = set()
    passages: list[Passage] = []
    for name, own in blocks.items():
        shared = {block.text for block in own if holders[block.text] >= _BOILERPLATE_FROM}
        # A document that is nearly all shared is one version of a page, and the first such version is asked about.
        is_version = sum(map(len, shared - seen)) > 0.8 * sum(len(block.text) for block in own)
        passages += _passages(name, own, seen, set() if is_version else shared)
        seen.update(block.text for block in own if block.kind == "prose")
    return passages


def _passages(source: str, blocks: Sequence[Block], seen: set[str], shared: set[str]) -> Iterator[Passage]:
    for headings, section in _sections(blocks):
        is_back_matter = bool(headings and _BACK_MATTER.fullmatch(headings[-1]))
        spare = [block for block in section if is_back_matter or _is_spare(block.text, seen, shared)]
        own = [block for block in section if block not in spare]
        yield from (Passage(source, headings, part) for part in _packed(own))
        fresh = [block for block in spare if block.text not in seen]
        yield from (Passage(source, headings, part, is_boilerplate=True) for part in _packed(fresh))


def _is_spare(text: str, seen: set[str], shared: set[str]) -> bool:
    """A scrap such as "Default: false" says something new under each heading, however often it stands elsewhere."""
    is_repeated = (text in shared or text in seen) and len(letters_of(text)) >= _SCRAP
    return is_repeated or bool(_SMALL_PRINT.match(text))


def _sections(blocks: Sequence[Block]) -> Iterator[tuple[tuple[str, ...], list[Block]]]:
    above: list[Block] = []
    for is_heading, run in groupby(blocks, key=lambda block: block.kind == "heading"):
        if is_heading:
            for heading in run:
                above = [*(each for each in above if each.level < heading.level), heading]
        else:
            yield tuple(each.text for each in above), [block for block in run if block.kind != "navigation"]


def _packed(blocks: Sequence[Block]) -> Iterator[tuple[Block, ...]]:
    held: list[Block] = []
    for block in (part for whole in blocks for part in _shortened(whole)):
        if held and sum(len(each.text) for each in held) + len(block.text) > _LONGEST:
            yield tuple(held)
            held = []
        held.append(block)
    if held:
        yield tuple(held)


def _shortened(block: Block) -> Iterator[Block]:
    """Cuts a long block between sentences. Each part of a table keeps the row that names the columns."""
    if len(block.text) <= _LONGEST:
        yield block
        return
    header = block.text.partition("\n")[0] + "\n" if block.kind == "table" else ""
    for part, run in groupby(_sentences(block), key=lambda sentence: sentence.end // _LONGEST):
        sentences = list(run)
        text = block.text[sentences[0].start : sentences[-1].end]
        yield block._replace(text=(header if part else "") + text[: 3 * _LONGEST])


def _sentences(block: Block) -> list[SentenceSpan]:
    if block.kind != "prose":
        return [SentenceSpan(block, *line.span()) for line in _LINE.finditer(block.text)]
    return [SentenceSpan(block, each.start, each.end) for each in segments(block.text.replace("\n", " "))]


class Material:
    """The passages to ask about, in an order that spreads cases over the documents, and a search over all of them."""

    def __init__(self, documents: Sequence[Document], covering: Sequence[Case], seed: int) -> None:
        """Sets aside the passages that the `covering` cases quote. The same seed gives the same order."""
        self.passages = split_passages(documents)
        quotes = defaultdict(list)
        places = locate_evidence(covering, documents).quotes if covering else {}
        for case in covering:
            for quote, place in zip(case.evidence, places.get(case.id, ()), strict=True):
                if place.found:
                    quotes[place.page].append(quote_test(quote.text))

        def is_covered(passage: Passage) -> bool:
            letters = letters_of(passage.text) if passage.source in quotes else ""
            return any(is_in(letters) for is_in in quotes.get(passage.source, ()))

        uncovered = [passage for passage in self.passages if passage.is_askable and not is_covered(passage)]
        self.uncovered = _spread(uncovered, Counter({page: len(own) for page, own in quotes.items()}), seed)

    @property
    def turns(self) -> list[Passage]:
        """Lists a passage for each case that can be made: every uncovered one, and then the longer ones again."""
        return [each for turn in range(_MOST_CASES) for each in self.uncovered if each.size >= turn * _LETTERS_A_CASE]

    def rarity(self, word: str) -> float:
        return math.log((len(self.passages) + 1) / (self._holders[word] + 0.5))

    def search(self, words: Iterable[str], limit: int) -> list[Passage]:
        """Returns the passages that best match the rarest of the words, by BM25."""
        rarest = sorted(set(words), key=lambda word: (-self.rarity(word), word))[:_SEARCH_WORDS]
        query = " OR ".join(f'"{word}"' for word in rarest) or '""'
        rows = self._index.execute("SELECT rowid FROM passages(?) ORDER BY rank, rowid LIMIT ?", [query, limit])
        return [self.passages[row] for (row,) in rows]

    @cached_property
    def _holders(self) -> Counter[str]:
        return Counter(word for passage in self.passages for word in set(words_of(passage.text)))

    @cached_property
    def _index(self) -> sqlite3.Connection:
        index = sqlite3.connect(":memory:")
        index.execute("CREATE VIRTUAL TABLE passages USING fts5(words, content='', tokenize='porter unicode61')")
        texts = (" ".join(words_of("\n".join((*each.headings, each.text)))) for each in self.passages)
        index.executemany("INSERT INTO passages(rowid, words) VALUES (?, ?)", enumerate(texts))
        return index


def _spread(passages: Sequence[Passage], load: Counter[str | None], seed: int) -> list[Passage]:
    """Deals the passages out so that each next one comes from a document with the fewest cases."""
    ranks = {}
    # Within a document the fuller passages go first, since a stub has little to ask about.
    for passage in sorted(passages, key=lambda each: (each.size < _LETTERS_A_CASE / 2, digest(seed, each.key))):
        ranks[passage] = load[passage.source]
        load[passage.source] += 1
    return sorted(ranks, key=lambda each: (ranks[each], digest(seed, each.source)))
