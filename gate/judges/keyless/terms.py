"""Reads a sentence as the terms that carry its meaning: words, numbers, dates and names, each perhaps negated."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cache, cached_property, lru_cache
from typing import Literal, NamedTuple

import snowballstemmer

from gate.answers.folding import UNSPACED
from gate.answers.values import CURRENCY_WORDS, MONTHS, Value, read_values
from gate.judges.keyless import lexicon
from gate.judges.keyless.numbers import read_number, spell_out
from gate.judges.keyless.units import period_of, unit_of

Kind = Literal["word", "number", "unit", "date", "name"]

BRIEF = 4  # terms
_QUOTED = 4
_CLOCK = "o'clock"
_TOKEN = re.compile(rf"[{UNSPACED}]|[^\W\d_{UNSPACED}]+|[:;,.!?(\"“|]")
_SUFFIX = re.compile(r"(?:st|nd|rd|th|'?s)\b")
_CLAUSE_ENDS = frozenset({",", ";", "|", "and", "but", "while", "whereas", "because"})
_CURRENCIES = {codes[:3]: word for word, codes in reversed(CURRENCY_WORDS.items())}
_OPENS_A_BOUND = frozenset(phrase.split()[0] for phrase in lexicon.BOUNDS)
_RUN_INTO = lexicon.word_set("as in is was and who of on at for with from has had")
_DOTTED = re.compile(r"\b(?:[A-Za-z]\.)+[A-Za-z]\b\.?")
_CONTRACTIONS = (
    (re.compile(r"\b(?:can|won|shan|ain)'t\b", re.I), "cannot"),
    (re.compile(r"n't\b", re.I), " not"),
    (re.compile(r"(?<=[^\W\d])'(?:s|re|ve|ll|d|m)\b", re.I), ""),
    (re.compile(r"\bnot (?:only|just)\b|\b(?:or|if) not\b|\bno matter\b|^(?:no|yes) ?[,.!:;—–-]", re.I), ";"),
    (re.compile(r"\bother than\b", re.I), "except"),
    (re.compile(r"\bno longer\b|\b(?<!the )(?<!a )lacks?\b(?! of\b)", re.I), "not"),
    (re.compile(r"\bnon-?(?=[a-z]+[ai]ble\b)", re.I), "not "),
    (re.compile(r"\bno\.(?= ?\d)", re.I), "number"),
    (re.compile(r"\b(?:eg|ie)\b"), ""),
    # Text that has lost its markup: a name that touches the word before it, and a footnote's digit after a value.
    (re.compile(r"\b([a-z]{2,})(?=[A-Z][a-z]{2})"), r"\1 "),
    (re.compile(r"(\d,\d{3}|[a-z] \d\d?, [12]\d{3})[1-9](?=\.(?:\s|$))"), r"\1"),
)


class Term(NamedTuple):
    key: str
    """What it is matched by: a stem, or a number's value."""
    text: str
    kind: Kind
    before: str
    """The word before it, in lower case, whether or not that is a term."""
    negated: bool
    """It is the first term after a "not"."""
    unit: str = ""
    """What a number counts: the key of its unit or its currency, or "o'clock"."""
    clause: int = 0
    """Which part of its sentence it stands in, counting commas and conjunctions."""
    bound: int = 0
    """It is 1 for a number after "at least", and -1 after "at most"."""

    @property
    def is_figure(self) -> bool:
        """Whether it is a number in digits. One in words is often no measurement, as in "one of them" or "two ways"."""
        return self.kind == "number" and any(map(str.isdigit, self.text))

    @property
    def hour(self) -> int | None:
        """The hour on a clock's face that it can stand for, if it is a whole hour or a bare number from 1 to 12."""
        if self.unit == _CLOCK:
            return int(self.key[:2]) % 12 or 12 if self.key[2:] == ":00" else None
        return int(self.key) if not self.unit and re.fullmatch(r"[1-9]|1[0-2]", self.key) else None

    @property
    def is_light(self) -> bool:
        return self.kind == "word" and self.key in _light_keys()

    @property
    def is_year(self) -> bool:
        return len(self.text) == 4 and self.text.isdecimal() and "1000" <= self.text <= "2100"


class Cell(NamedTuple):
    terms: tuple[Term, ...]
    heading: frozenset[str]
    """The keys of its column's header."""
    says: bool | None
    """What it says, if it is only a yes or a no, or a tick or a cross."""


@dataclass(frozen=True)
class Sentence:
    text: str
    terms: tuple[Term, ...]
    implied: frozenset[str] = frozenset()
    """The keys that it is about without saying them: what its opening pronoun refers to, or its table's header."""
    cells: tuple[Cell, ...] = ()
    """It has cells if it is a table's row."""
    is_header: bool = False

    def __hash__(self) -> int:
        return hash(self.text)

    @cached_property
    def keys(self) -> frozenset[str]:
        return frozenset(term.key for term in self.terms)

    @cached_property
    def initials(self) -> str:
        return "".join(term.text[0] if term.text[0].isascii() else "-" for term in self.terms)

    @property
    def denies(self) -> bool:
        """Whether it has a "not", or a word such as "prohibited"."""
        return any(term.negated or term.text.casefold() in lexicon.PROHIBITIONS for term in self.terms)

    @property
    def is_brief(self) -> bool:
        """Whether it is too short to be understood without its question, as "308" is."""
        return len(self.keys | {term.unit for term in self.terms if term.unit}) <= BRIEF

    def beyond(self, other: "Sentence") -> list[Term]:
        """Returns its terms that `other` lacks, each once."""
        return list({term.key: term for term in self.terms if term.key not in other.keys}.values())


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    # A stemmer keeps state while it works, so threads cannot share one.
    return str(snowballstemmer.stemmer("english").stemWord(word))


@lru_cache(maxsize=8_000)
def read_sentence(text: str) -> Sentence:
    return Sentence(text, tuple(_terms(list(_tokens(text)))))


@cache
def _light_keys() -> frozenset[str]:
    return frozenset(map(stem, lexicon.LIGHT_WORDS))


def opposites(key: str) -> frozenset[str]:
    return _opposed().get(key, frozenset())


@cache
def _opposed() -> dict[str, frozenset[str]]:
    sides = (side for pair in lexicon.OPPOSITES for side in (pair, pair[::-1]))
    return {stem(word): frozenset(map(stem, others)) for words, others in sides for word in words}


def is_respelling(one: Term, other: Term) -> bool:
    """Tells whether two long words are a letter apart: "Halvorsen" and "Halvorson", not "Austria" and "Australia".

    A name that has run into a small word, as in "Halvorsenin Bergen", counts too.
    """
    short, long = sorted((one.text, other.text), key=len)
    if len(short) > 3 and short.istitle() and long.startswith(short) and long[len(short) :] in _RUN_INTO:
        return True
    if "number" in (one.kind, other.kind) or one.key[0] != other.key[0] or abs(len(one.key) - len(other.key)) > 1:
        return False
    return min(len(one.key), len(other.key)) >= 6 and SequenceMatcher(None, one.key, other.key).ratio() >= 0.85


def quote(terms: Sequence[Term]) -> str:
    """Lists the first few terms in quotation marks, for a judgement's reason."""
    shown = ", ".join(f'"{term.text}"' for term in terms[:_QUOTED])
    return f"{shown} and {len(terms) - _QUOTED} more" if len(terms) > _QUOTED else shown


class _Token(NamedTuple):
    text: str
    value: tuple[str, Kind, str] | None = None
    """The key, kind and unit of a value in digits, or of a part of a date."""


def _tokens(text: str) -> Iterator[_Token]:
    text, end = plain(text), 0
    for value in read_values(text):
        yield from map(_Token, _TOKEN.findall(text, end, value.start))
        yield from _value_tokens(value, text[value.start : value.end])
        end = suffix.end() if (suffix := _SUFFIX.match(text, value.end)) else value.end
    yield from map(_Token, _TOKEN.findall(text, end))


def plain(text: str) -> str:
    """Removes accents, contractions and short forms from a text, before it is read as terms."""
    if not text.isascii():
        letters = unicodedata.normalize("NFKD", re.sub(r"(?<=\d)(?=[¼-¾⅐-⅞])", " ", text.replace("’", "'")))
        text = "".join(letter for letter in letters if unicodedata.category(letter) not in ("Mn", "Cf"))
    text = _DOTTED.sub(lambda letters: letters[0].replace(".", ""), text)
    for pattern, replacement in _CONTRACTIONS:
        text = pattern.sub(replacement, text)
    return spell_out(text)


def _value_tokens(value: Value, written: str) -> list[_Token]:
    """Makes one term of a value, but three of a date, so that "March 2021" is found in "2021-03-14"."""
    if value.kind == "date":
        year, month, day = value.key.split("-")
        name, day = MONTHS[int(month) - 1], day.lstrip("0")
        tokens = [_Token(day, (day, "number", "")), _Token(name.title(), (name, "date", ""))]
        return [*tokens, _Token(year, (year, "number", ""))] if year else tokens
    amount, _, code = value.key.partition(" ")
    unit = _CLOCK if value.kind == "time" else stem(_CURRENCIES.get(code, code.casefold()))
    return [_Token(written, (amount, "number", unit))]


def _terms(read: Sequence[_Token]) -> list[Term]:
    tokens = [token.text for token in read]
    words = [token.casefold() for token in tokens]
    heading = _heading_length(tokens)
    terms: list[Term] = []
    position, clause, before, negated, after_number = 0, 0, ".", False, False
    while position < len(tokens):
        bound, length = _bound(read, words, position)
        position, before = position + length, words[position + length - 1] if length else before
        word, end, unit = words[position], position + 1, ""
        found: tuple[str, Kind] | None = None
        if value := read[position].value:
            found, unit = value[:2], value[2]
        elif after_number and (currency := CURRENCY_WORDS.get(word.removesuffix("s"))):
            terms[-1] = terms[-1]._replace(unit=stem(_CURRENCIES[currency[:3]]))
        elif after_number and word in ("am", "pm") and terms[-1].hour:
            terms[-1] = terms[-1]._replace(key=read_values(f"{terms[-1].key} {word}")[0].key, unit=_CLOCK)
        elif after_number and (measure := unit_of(tokens[position])):
            found = stem(measure.name), "unit"
            terms[-1] = terms[-1]._replace(unit=stem(measure.name))
        elif terms and terms[-1].unit and (period := period_of(word, before)):
            found = stem(period), "unit"
        elif number := read_number(words, position):
            found, end = (number[0], "number"), number[1]
        else:
            found = _classify(tokens[position], may_be_name=before[-1].isalnum() and position >= heading)
        if found:
            terms.append(Term(found[0], " ".join(tokens[position:end]), found[1], before, negated, unit, clause, bound))
        if word != ",":
            negated = word in lexicon.NEGATIONS or (negated and not found and word.isalnum())
            before = words[end - 1]
        after_number = found is not None and found[1] == "number" and not unit
        clause += word in _CLAUSE_ENDS
        position = end
    return terms


def _bound(read: Sequence[_Token], words: list[str], start: int) -> tuple[int, int]:
    """Returns the direction and the length of a phrase such as "at least", if one begins here and a number follows."""
    for end in (start + 2, start + 3) if words[start] in _OPENS_A_BOUND else ():
        bound = lexicon.BOUNDS.get(" ".join(words[start:end]))
        if bound and end < len(words) and (read[end].value or words[end] in lexicon.CARDINALS):
            return bound, end - start
    return 0, 0


def _classify(token: str, *, may_be_name: bool) -> tuple[str, Kind] | None:
    word = token.casefold()
    if word in lexicon.DATE_WORDS and token[0].isupper() and (may_be_name or word != "may"):
        return lexicon.DATE_WORDS[word], "date"
    if not word.isalnum() or word in lexicon.NEGATIONS:
        return None
    if token == "US" or (token.isupper() and len(token) > 1 and word not in lexicon.FUNCTION_WORDS):
        return stem(word), "name"
    if word in lexicon.FUNCTION_WORDS or word in lexicon.DISCOURSE_WORDS:
        return None
    word = lexicon.COUNTRIES.get(word, word) if token[0].isupper() else word
    return lexicon.DATE_WORDS.get(word) or stem(word), "name" if may_be_name and token[0].isupper() else "word"


def _heading_length(tokens: list[str]) -> int:
    """Counts the tokens of an opening label such as "Annual Leave:", where a capital does not mean a name."""
    if ":" not in tokens[:7]:
        return 0
    label = tokens[: tokens.index(":")]
    return len(label) if all(not token.islower() or token in lexicon.FUNCTION_WORDS for token in label) else 0
