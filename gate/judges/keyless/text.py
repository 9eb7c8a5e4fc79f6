"""Reads a text as sentences, and a sentence as the terms that carry its meaning: words, names and values."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache
from typing import Literal, NamedTuple

import regex
import snowballstemmer

from gate.answers.preparation import claimed_text
from gate.answers.refusals import without_declines
from gate.answers.sentences import segments, split_sentences
from gate.answers.text import UNSPACED, plain_characters, without_accents
from gate.answers.values import MONTHS
from gate.judges.keyless.quantities import Quantity, in_digits, read_quantities, without_powers
from gate.judges.keyless.tables import as_markdown, header_lines, row_in_words
from gate.judges.keyless.words import DISCOURSE_WORDS, FUNCTION_WORDS, LIGHT_WORDS, NEGATIONS

Kind = Literal["word", "name", "value"]

BRIEF = 4  # terms
_QUOTED = 4  # terms in a reason
_NO_TERMS = FUNCTION_WORDS | DISCOURSE_WORDS | NEGATIONS
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_DATE_WORDS = {form: month for month in MONTHS for form in (month, month[:3])} | {"sept": "september"}
_DATE_WORDS |= {form: day for day in _WEEKDAYS for form in (day, f"{day}s")}
_WORD = regex.compile(
    r"(?i:\b(?:\w+n't|eg|ie)\b|(?<=\w)'(?:s|re|ve|ll|d|m)\b|(?<=\d)(?:st|nd|rd|th|s)\b)"  # these are passed over
    r"|(?P<word>\b[A-Z]+(?:_[A-Z]+)+\b"  # the name of a variable or an error is right only as a whole
    rf"|[{UNSPACED}]|[\p{{L}}--[{UNSPACED}]][\p{{L}}\p{{M}}--[{UNSPACED}]]*)",
    regex.V1,
)
_DIGITS = re.compile(r"\d+(?:\.\d+)*")
_LOWER_CASE_END = re.compile(r"(?<=[a-z]{2}[.!?]) (?=[a-z])")
_DOTTED = re.compile(r"\b(?:[A-Za-z]\.)+[A-Za-z]\b\.?|\b(?:[A-Z]\. )+[A-Z]\.")
_REPAIRS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        ("½", " 1/2"),
        ("µ", "μ"),
        # Text that has lost its markup: a footnote's digit after a value.
        (r"(\d,\d{3}|(?:[a-z] \d\d?,|\bin) [12]\d{3})[1-9](?=\.(?:\s|$))", r"\1"),
    )
]
_YES_OR_NO = re.compile(
    r"(?i)[\W_]*(?:(yes|yep|yeah|true|correct|ja|oui|s[ií]|sim)|no|nope|false|incorrect|nein|nee|non|não)"
    r"(?:[\W_]*$|[*_]*\s?[,.!;:—–]| - )"
)


class Term(NamedTuple):
    key: str
    """What it is matched by: a stem, or a number."""
    text: str
    kind: Kind
    quantity: Quantity | None = None

    @property
    def weight(self) -> float:
        """What it counts for when a source lacks it. Writers pad with words such as "important"."""
        return 0.5 if self.kind != "name" and self.key in _light_keys() else 1


@dataclass(frozen=True)
class Sentence:
    text: str
    """What the entailment model reads."""
    written: str
    """What a report shows. It differs from `text` for a table's row."""
    is_frame: bool = False
    """It is a heading, a lead-in or a question, which no text can entail."""
    row_name: frozenset[str] = frozenset()
    """The keys of its first cell, if it is a table's row."""

    @cached_property
    def plain(self) -> str:
        """The text with its numbers in digits."""
        text = _DOTTED.sub(lambda letters: re.sub("[. ]", "", letters[0]), plain_characters(self.text))
        for pattern, replacement in _REPAIRS:
            text = pattern.sub(replacement, text)
        return in_digits(text)

    @cached_property
    def words(self) -> tuple[str, ...]:
        """All of its words and signs, but for punctuation. Two sentences with the same words say the same."""
        return tuple(re.findall(r"-?\d+(?:[.,]\d+)*|\w+|[^\w\s.,;:!?'\"()-]", self.plain.casefold()))

    @cached_property
    def quantities(self) -> list[Quantity]:
        return read_quantities(self.plain)

    @cached_property
    def terms(self) -> tuple[Term, ...]:
        terms, end = list[Term](), 0
        for quantity in self.quantities:
            terms += [*self._words_between(end, quantity.value.start), *_value_terms(quantity)]
            end = quantity.end
        return (*terms, *self._words_between(end, len(self.plain)))

    def _words_between(self, start: int, end: int) -> Iterator[Term]:
        """A capital makes a name, except where a sentence opens, and in a heading."""
        for found in _WORD.finditer(self.plain, start, end):
            if not found["word"]:
                continue
            text, word = found[0], found[0].casefold()
            opens = not self.plain[: found.start()].rstrip()[-1:].strip(':;.!?("|')
            is_name = text[0].isupper() and not opens and not self.is_frame
            if word in _DATE_WORDS and (is_name or word != "may"):
                yield Term(_DATE_WORDS[word], text, "value")
            elif text == "US" or word not in _NO_TERMS:
                yield Term(stem(word), text, "name" if is_name or (text.isupper() and len(text) > 1) else "word")

    @cached_property
    def keys(self) -> frozenset[str]:
        return frozenset(term.key for term in self.terms)

    @property
    def is_brief(self) -> bool:
        return len(self.keys) <= BRIEF

    @property
    def is_phrase(self) -> bool:
        """Whether it is too short to state anything, as a name or a value is."""
        return len(self.text.split()) <= BRIEF

    @cached_property
    def figures(self) -> list[Quantity]:
        """Its quantities that must be exact. Some words are none, as in "one of them" or "thanks a million"."""
        in_text = set(_DIGITS.findall(without_powers(self.text)))
        return [
            one
            for one in self.quantities
            if one.sizes or 1 < one.value.scale != one.amounts[0] or in_text.intersection(_DIGITS.findall(one.text))
        ]

    def beyond(self, other: "Sentence") -> list[Term]:
        """Returns its terms that `other` lacks, each once."""
        return list({term.key: term for term in self.terms if term.key not in other.keys}.values())


NO_QUESTION = Sentence("", "")


@lru_cache(maxsize=20_000)
def read_sentence(text: str) -> Sentence:
    return Sentence(text, text)


@lru_cache(maxsize=1024)
def read_text(text: str) -> tuple[Sentence, ...]:
    """Returns a text's sentences. A table's row becomes a sentence that names its columns."""
    text = as_markdown(text)
    headers = _parts(header_lines(text))
    headings = _parts(text[one.start : one.end] for one in segments(text) if one.kind == "heading")
    sentences, header = list[Sentence](), ""
    for part in _split(text):
        if part in headers:
            header = part
        elif header and "|" in part:
            name = read_sentence(part.strip("|").partition("|")[0]).keys
            sentences.append(Sentence(row_in_words(header, part), part, row_name=name))
        elif part in headings or part.endswith((":", "?", "：", "？")):
            sentences.append(Sentence(part, part, is_frame=True))
        else:
            sentences.append(read_sentence(part))
    return tuple(sentences)


def _split(text: str) -> Iterator[str]:
    """A sentence opens with a capital, except in a text that has none."""
    for part in split_sentences(text):
        yield from _LOWER_CASE_END.split(part) if text.islower() and "|" not in part else [part]


def _parts(lines: Iterable[str]) -> set[str]:
    return {part for line in lines for part in split_sentences(line)}


@lru_cache(maxsize=1024)
def read_claims(text: str, question: str = "") -> tuple[Sentence, ...]:
    """Returns the sentences of an answer or a reference that have terms, each once, less the clauses that decline."""
    claims = {}
    for sentence in read_text(claimed_text(text)):
        if (rest := without_declines(sentence.text, question)) != sentence.text:
            sentence = replace(sentence, text=rest, written=rest)
        if sentence.terms:
            claims[sentence.text] = sentence
    return tuple(claims.values())


def yes_or_no(answer: str) -> bool | None:
    """Returns true or false for an answer that opens with yes or no, and `None` for any other."""
    opening = _YES_OR_NO.match(answer[:40])
    return None if opening is None else opening[1] is not None


def without_yes_or_no(text: str) -> str:
    """Returns what follows an opening yes or no, which the entailment model would take for a part of the claim."""
    return text[opening.end() :].strip() or text if (opening := _YES_OR_NO.match(text)) else text


def quote(terms: Sequence[Term]) -> str:
    """Lists the first few terms in quotation marks, for a judgement's reason."""
    texts = list(dict.fromkeys(term.text for term in terms))
    shown = ", ".join(f'"{text}"' for text in texts[:_QUOTED])
    return f"{shown} and {len(texts) - _QUOTED} more" if len(texts) > _QUOTED else shown


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    # A stemmer keeps state while it works, so threads cannot share one.
    return str(snowballstemmer.stemmer("english").stemWord(without_accents(word)))


@cache
def _light_keys() -> frozenset[str]:
    return frozenset(map(stem, LIGHT_WORDS))


def _value_terms(quantity: Quantity) -> list[Term]:
    """Makes three terms of a date, so that "March 2021" is found in "2021-03-14"."""
    if quantity.value.kind == "date":
        year, month, day = quantity.value.key.split("-")
        return [Term(key, quantity.text, "value") for key in (day.lstrip("0"), MONTHS[int(month) - 1], year) if key]
    keys = (quantity.value.key.partition(" ")[0], stem(quantity.unit))
    return [Term(key, quantity.text, "value", quantity) for key in keys if key]
