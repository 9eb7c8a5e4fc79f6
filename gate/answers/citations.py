"""Finds the contexts that an answer cites, and the sentences that each citation stands for."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple
from urllib.parse import unquote

from gate.answers.contexts import Document, names_under
from gate.answers.marks import LABELLED_NUMBER, ListedSource, link_addresses, split_names
from gate.answers.preparation import PreparedAnswer, Sentence, claimed_text
from gate.answers.refusals import without_declines
from gate.answers.shapes import CITATIONS, ID_KEYS, SOURCE_KEYS, TEXT_KEYS
from gate.answers.text import bare_words, fold_text, holds_words
from gate.reading import well_formed
from gate.records.cases import Citation

Ranks = frozenset[int]
"""The contexts that a citation names, counted from 1. A source that was not retrieved has none."""

_SOURCE_WORD = re.compile(r"passage|source|document|doc|context|chunk|ref|cite", re.I)
_DAGGER = re.compile(r"(?:(?P<rank>\d{1,4})|\d+:(?P<index>\d{1,4}))†(?P<name>.*)")  # OpenAI's index counts from 0
_FILE_OR_ADDRESS = re.compile(r"https?://[^\s<>()\[\]]+[^\s<>()\[\].,;]|[\w./\\-]+\.[a-z]{2,4}\b(?:#[\w=-]+)?", re.I)
_AN_ID = re.compile(r"\d$|^[a-z][a-z_/-]+$")
_BETWEEN_PARTS = re.compile(r"[,;()]| [-–—>] |: ")
_HEADER_ROW = re.compile(r"^(.*\|.*)\n[ \t]*\|?[ :]*-+[ :]*\|", re.M)
_SHORTEST_QUOTE = 4  # words

_SCHEME = re.compile(r"^(?:[a-z][a-z0-9+]*://)?(?:www\.)?")
_EXTENSION = re.compile(r"(?<=.)\.(?:pdf|mdx?|txt|html?|docx?|pptx?|xlsx?|csv|rst|json|ya?ml|aspx?|php)$")

_NAME_KEYS = (*ID_KEYS, "source_id", "context_id", *SOURCE_KEYS, "sourcepage", "source_url", "uri", "link", "path")
_TITLE_KEYS = ("title", "document_title", "name")
_PAGE_KEYS = ("page", "page_number", "page_label")
_SEVERAL_KEYS = ("sources", "document_ids", "source_ids", "context_ids", "ids")
_LABEL_KEYS = ("number", "n", "marker", "label")
_RANK_KEYS = ("index", "rank", "number", "n")
_SPAN_KEYS = ("sentence", "claim", "statement", "text")
_QUOTE_KEYS = ("quote", "cited_text", *TEXT_KEYS)


@dataclass(frozen=True)
class Cited:
    """One source that an answer cites."""

    name: str
    ranks: Ranks


@dataclass(frozen=True)
class CitingSentence:
    """A sentence that makes a claim."""

    text: str
    cited: tuple[Cited, ...]
    is_marked: bool
    """It has a citation of its own, or the app gave `citations` for the whole answer. A closing list is neither."""

    @property
    def ranks(self) -> tuple[int, ...]:
        return tuple(sorted({rank for one in self.cited for rank in one.ranks}))


@dataclass(frozen=True)
class Citations:
    cited: tuple[Cited, ...]
    """Every mark's sources, and those that only a closing list or the `citations` field names."""
    sentences: tuple[CitingSentence, ...]


def find_citations(answer: PreparedAnswer) -> Citations:
    """Gathers citations from the marks, the `citations` field and the closing list, and gives each claim its own."""
    sources = _Sources(answer)
    marked = [
        [one for mark in sentence.marks for one in sources.of_several(mark.names)] for sentence in answer.sentences
    ]
    given = [(citation.sentence, sources.of_names(citation.names)) for citation in sources.unreferenced_given]
    listed = [one for entry in sources.unreferenced_entries for one in sources.of_entry(entry)]
    spans = [(bare_words(claimed_text(span)), one) for span, one in given if span]
    # Sources of the whole answer stand for each sentence only when no sentence has its own.
    whole = [] if spans or any(marked) else [one for _, one in given] or listed
    headers = {row.strip() for row in _HEADER_ROW.findall(answer.text)}
    sentences = []
    for sentence, own in zip(answer.sentences, marked, strict=True):
        if not answer.is_refusal and sentence.text not in headers and _needs_a_source(sentence):
            cited = (*own, *(one for span, one in spans if _overlaps(span, sentence)), *whole)
            sentences.append(CitingSentence(sentence.text, cited, is_marked=bool(cited) and whole is not listed))
    every = (*(one for own in marked for one in own), *(one for _, one in given), *listed)
    return Citations(every, tuple(sentences))


def _needs_a_source(sentence: Sentence) -> bool:
    """Passes over a decline, and over a heading, lead-in, question or exclamation that has neither mark nor figure."""
    is_framing = sentence.segment.kind == "heading" or sentence.text.rstrip("*_ ").endswith(tuple(":?!：？！"))
    if is_framing and not (sentence.marks or any(map(str.isdigit, sentence.text))):
        return False
    return bool(without_declines(sentence.text))


def _addresses(text: str) -> set[str]:
    return {found.rstrip("/") for found in _FILE_OR_ADDRESS.findall(text)}


def _overlaps(span: str, sentence: Sentence) -> bool:
    return holds_words(sentence.words, span) or holds_words(span, sentence.words)


class _Sources:
    """Looks up an answer's citations among its contexts."""

    def __init__(self, answer: PreparedAnswer) -> None:
        self._contexts = answer.contexts or ()
        others = dict(enumerate(answer.source_names))
        self._names = [(*filter(None, [one.id]), *others.get(at, ())) for at, one in enumerate(self._contexts)]
        used = {name for sentence in answer.sentences for mark in sentence.marks for name in mark.names}
        numbers = {name for name in (*used, *(one.names[0] for one in answer.citations)) if name.isdecimal()}
        # Where the ids are numbers too, "[7]" is an id if that makes sense of as many marks as the ranks do.
        as_ids = numbers & {context.id for context in self._contexts}
        self._numbers_are_ids = bool(as_ids) and len(as_ids) >= sum(bool(self._at_rank(name)) for name in numbers)
        self._entries = {entry.label: entry for entry in answer.sources if entry.label}
        self._given = {one.label: one for one in answer.citations if one.label}
        if not self._given and self._numbers_its_marks(answer, {name for name in used if name.isdecimal()}):
            self._given = {str(number): one for number, one in enumerate(answer.citations, 1)}
        referenced = [self._given[name] for name in used & self._given.keys()]
        self.unreferenced_given = [one for one in answer.citations if one not in referenced]
        self.unreferenced_entries = [entry for entry in answer.sources if entry.label not in used]

    def _numbers_its_marks(self, answer: PreparedAnswer, numbers: set[str]) -> bool:
        """Tells whether "[2]" means the second entry of `citations`, rather than the second context."""
        if not numbers or any(one.sentence or one.names[0].isdecimal() for one in answer.citations):
            return False
        by_rank = {rank for name in numbers for rank in self._named(name)}
        agree = all(self.of_names(one.names).ranks & by_rank for one in answer.citations)
        return max(map(int, numbers)) <= len(answer.citations) and not agree

    def of_names(self, names: Sequence[str]) -> Cited:
        """Looks up one source that goes by several names. The name that fits the fewest contexts is the most exact."""
        found = [ranks for name in names if (ranks := self._named(name))]
        return Cited(names[0], min(found, key=len, default=frozenset()))

    def of_entry(self, entry: ListedSource) -> list[Cited]:
        """Looks up a line of the closing list. One without a label may name several sources."""
        if entry.label:
            return [self._of_labelled(entry)]
        return self.of_several(link_addresses(entry.text) or tuple(split_names(entry.text)))

    def of_several(self, names: Sequence[str]) -> list[Cited]:
        if len(names) > 1 and (ranks := self._named(whole := ", ".join(names))):  # a title with a comma
            return [Cited(whole, ranks)]
        cited = [*map(self._of_name, names)]
        if not any(one.ranks for one in cited):
            return cited
        # In "(Source: faq.md, Returns)", the words after the source say where in it.
        return [one for one in cited if one.ranks or _AN_ID.search(one.name) or _FILE_OR_ADDRESS.search(one.name)]

    def _of_name(self, name: str) -> Cited:
        if name in self._entries:
            return self._of_labelled(self._entries[name])
        if name in self._given:
            return self.of_names(self._given[name].names)
        return Cited(name, self._named(name) or self._described(name))

    def _of_labelled(self, entry: ListedSource) -> Cited:
        """Goes by what the entry says. Only contexts that have no names at all are left to its number."""
        ranks = self._described(entry.text)
        by_number = self._named(entry.label or "")
        if not any(self._names):
            return Cited(entry.text, ranks or by_number)
        return Cited(entry.text, ranks & by_number or ranks)

    def _described(self, text: str) -> Ranks:
        """Finds the contexts for words such as "Returns policy (returns.md), p. 2". A file or address decides."""
        exact = link_addresses(text) or _FILE_OR_ADDRESS.findall(text)
        parts = [part for part in _BETWEEN_PARTS.split(text) if not part.strip().isdecimal()]
        return self.of_names([text, *(exact or parts)]).ranks

    def _named(self, name: str) -> Ranks:
        name = name.strip()
        if name.isdecimal() and not self._numbers_are_ids and (ranks := self._at_rank(name)):
            return ranks
        same = self._ranks(name in names for names in self._names)
        if same or name.isdecimal():
            return same
        alike = self._ranks(_names_source(name, names) for names in self._names)
        return alike or self._quoted(name) or self._numbered(name)

    def _numbered(self, name: str) -> Ranks:
        """Goes by the number in a name such as "Documento 2" or "2†source"."""
        if dagger := _DAGGER.fullmatch(name):
            return self._named(dagger["name"]) or self._named(dagger["rank"] or str(int(dagger["index"]) + 1))
        if not (found := LABELLED_NUMBER.fullmatch(name)):
            return frozenset()
        # Among ids such as "doc_4", "doc_2" is one that was not retrieved, and not the second. So is any "kb-2".
        ids = filter(None, (LABELLED_NUMBER.fullmatch(one.id or "") for one in self._contexts))
        is_an_id = any(one["label"].casefold() == found["label"].casefold() for one in ids)
        is_a_label = found["joint"] not in ("-", "_") or _SOURCE_WORD.fullmatch(found["label"])
        return self._named(found["number"]) if is_a_label and not is_an_id else frozenset()

    def _at_rank(self, number: str) -> Ranks:
        return frozenset({int(number)} & set(range(1, len(self._contexts) + 1)))

    def _quoted(self, name: str) -> Ranks:
        """Finds the contexts that hold a quote, a file's name or an address, or that open with a title."""
        if _FILE_OR_ADDRESS.fullmatch(name):
            return self._ranks(name.rstrip("/") in _addresses(one.text) for one in self._contexts)
        words = bare_words(name)
        if len(words.split()) >= _SHORTEST_QUOTE:
            return self._ranks(holds_words(bare_words(one.text), words) for one in self._contexts)
        return self._ranks(words != "" and words in self._titles(one.text) for one in self._contexts)

    @staticmethod
    def _titles(text: str) -> Iterator[str]:
        first = text.strip().partition("\n")[0]
        return map(bare_words, (first, *first.split(":")[:2]))

    @staticmethod
    def _ranks(fits: Iterable[bool]) -> Ranks:
        return frozenset(rank for rank, fit in enumerate(fits, 1) if fit)


class _Name(NamedTuple):
    path: tuple[str, ...]
    """The folders and the file, without its extension."""
    extension: str
    fragment: str

    def is_same_document(self, other: "_Name") -> bool:
        depth = min(len(self.path), len(other.path))
        return depth > 0 and self.path[-depth:] == other.path[-depth:]

    @property
    def is_page(self) -> bool:
        return self.fragment.startswith("page=")


def _names_source(cited: str, names: Iterable[str]) -> bool:
    """Tells whether `cited` is among a context's names. An extension, page or chunk must agree where both have it."""
    wanted = _read_name(cited)
    same = [name for name in map(_read_name, names) if name.is_same_document(wanted)]
    fragments = {name.fragment for name in same if name.fragment and name.is_page == wanted.is_page}
    extensions = {name.extension for name in same if name.extension}
    return bool(same) and _agrees(wanted.fragment, fragments) and _agrees(wanted.extension, extensions)


def _agrees(wanted: str, known: set[str]) -> bool:
    return not wanted or not known or wanted in known


def _mentioned(names: Iterable[str], text: str) -> tuple[str, ...]:
    """Returns those of the names that a text could be citing, since their file or title occurs in it."""
    words = bare_words(unquote(text))
    return tuple(name for name in dict.fromkeys(names) if (path := _read_name(name).path) and path[-1] in words)


@lru_cache(maxsize=1024)
def _read_name(name: str) -> _Name:
    address, _, fragment = fold_text(unquote(name)).strip("\"'`*_<> .").partition("#")
    address = _SCHEME.sub("", re.sub(r"[?&]utm_\w+=[^&]*", "", address)).rstrip("/")
    extension = found[0] if (found := _EXTENSION.search(address)) else ""
    parts = map(bare_words, re.split(r"[/\\]", address.removesuffix(extension)))
    return _Name(tuple(filter(None, parts)), extension, fragment.replace(" ", ""))


def read_citations(holders: Iterable[dict[str, Any]], answer: str) -> tuple[Citation, ...]:
    """Reads the first `citations` that the mappings hold: names, or mappings that may say which sentence they back."""
    given: Any = next((holder[CITATIONS] for holder in holders if holder.get(CITATIONS)), [])
    if isinstance(given, dict) and all(str(label).strip("[]^").isdecimal() for label in given):
        labelled = ((label, one) for label, entry in given.items() for one in _read_entry(entry, answer))
        return tuple(one.replace(label=str(label).strip("[]^")) for label, one in labelled)
    entries = given if isinstance(given, list) else [given]
    return tuple(citation for entry in entries for citation in _read_entry(entry, answer))


def cited_names(
    documents: Sequence[Document], ids: Sequence[str | None], answer: str, citations: Sequence[Citation]
) -> tuple[tuple[str, ...], ...]:
    """Lists, for each context, those of its other names that the answer may be citing. Most answers have none."""
    text = " ".join((answer, *(name for citation in citations for name in citation.names)))
    others = ([name for name in _all_names(one) if name != id_] for one, id_ in zip(documents, ids, strict=True))
    found = tuple(_mentioned(names, text) if names else () for names in others)
    return found if any(found) else ()


def _all_names(document: Document) -> list[str]:
    names, pages = names_under(document, (*_NAME_KEYS, *_TITLE_KEYS)), names_under(document, _PAGE_KEYS)
    paged = (f"{name}#page={page}" for name in names if "#" not in name for page in pages)
    return [*map(well_formed, (*names, *paged))]


def _read_entry(entry: Any, answer: str, sentence: str = "") -> Iterator[Citation]:
    if type(entry) in (str, int) and str(entry).strip():
        yield Citation(names=(well_formed(str(entry)),), sentence=sentence)
    if not isinstance(entry, dict):
        return
    if isinstance(kind := entry.get("type"), str) and isinstance(entry.get(kind), dict):  # as OpenAI's annotations are
        entry = entry[kind]
    sentence = _span(entry, answer) or sentence
    if several := next((entry[key] for key in _SEVERAL_KEYS if isinstance(entry.get(key), list)), None):
        yield from (citation for one in several for citation in _read_entry(one, answer, sentence))
        return
    metadata = entry.get("metadata") or entry.get("document")
    document = {**entry, "metadata": metadata if isinstance(metadata, dict) else {}}
    names = names_under(document, (*_NAME_KEYS, *_TITLE_KEYS))
    if type(index := entry.get("document_index")) is int:  # it counts from 0
        names.append(str(index + 1))
    if page := next(iter(names_under(document, _PAGE_KEYS)), None):
        names = [name if "#" in name or name.isdigit() else f"{name}#page={page}" for name in names]
    label = next((text.strip("[]^") for text in names_under(document, _LABEL_KEYS)), "")
    if names := names or names_under(document, _QUOTE_KEYS)[:1] or names_under(document, _RANK_KEYS)[:1]:
        yield Citation(names=tuple(map(well_formed, names)), sentence=sentence, label=well_formed(label))


def _span(entry: dict[str, Any], answer: str) -> str:
    """Returns the words of the answer that an entry backs, by their offsets or as it quotes them."""
    start, end = (entry.get(edge, entry.get(f"{edge}_index")) for edge in ("start", "end"))
    quoted = (text for key in _SPAN_KEYS if isinstance(text := entry.get(key), str) and text.strip() in answer)
    by_offsets = answer[start:end] if type(start) is int and type(end) is int and end <= len(answer) else ""
    return next(quoted, by_offsets).strip()
