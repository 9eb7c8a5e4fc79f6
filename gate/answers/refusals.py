"""Tells by its wording whether a text declines to answer and asserts nothing else.

It goes clause by clause, because "I don't know the year, but Pell built it" both declines and asserts.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Literal, NamedTuple

from gate.answers.folding import bare_words, fold_text, holds_words
from gate.answers.markup import BLANK, blank_code
from gate.answers.refusal_phrases import ASKS_ABOUT_SOURCES, BESIDE_A_REFUSAL, DECLINES, GOES_ON, MAY_DECLINE, OPENERS
from gate.answers.sentences import segments, without_markdown

_Kind = Literal["listed", "declines", "may_decline", "beside", "asserts"]

_LONGEST_CLAUSE = 400  # characters
_MOST_NEW_WORDS = 7  # a clause that names more than this beyond its question has something of its own to say

_SPELT_OUT = {"can't": "can not", "cannot": "can not", "won't": "will not", "n't": " not", "'m": " am", "'re": " are"}
_SPELT_OUT |= {"i'd": "i would", "it's": "it is", "that's": "that is", "there's": "there is"}
_CONTRACTION = re.compile("|".join(_SPELT_OUT))
_QUOTED = re.compile(r'(?<=.)(?:"[^"]*"|“[^“”]*”|「[^「」]*」)')
_CLAUSE_BREAK = re.compile(
    rf",\s+(?!{GOES_ON}|but not\b)|[;:]\s+|[，；：]|(?<=[んが])、|\s[-–]\s|\s?—\s?"
    r"|\s(?=\(|but\b(?! not)|(?:and|so|because|as) (?:I|it|they|there)\b)"
)
# One word before a comma, as in "Alas, I don't know". "Paris, but I'm not sure" and "No, it does not say" answer.
_INTERJECTION = re.compile(r"(?!yes,|no, (?!i\b))[a-zà-ÿ]+, (?!but|(?:al)?though)", re.I)
_TITLE = re.compile(r"(?:[A-Z][a-z']* ){4,}[A-Z][a-z']*\.?")  # I Don't Know What Time It Was
_OPENING = re.compile(rf"(?:{OPENERS} )*")
_CONTACT = re.compile(r"\S+@\S+|https?://\S+|\+?\d[\d ()-]{6,}\d")
_NUMBER = re.compile(r"(?<!passage )(?<!\d)\d+")
_THAT_CLAUSE = re.compile(r"\b(?:that|dass) (?:the|an?|every|all|our|your|his|her|their|s?he|it|they|we|der|die|das)\b")
_NAMES_A_TOPIC = re.compile(r"\b(?:informa|details|how\b|whether|when\b|what\b|if\b)")
_LONG_WORD = re.compile(r"[^\W\d]{4,}")


@dataclass(frozen=True)
class Refusal:
    """How a text declines."""

    phrase: str | None
    """The one of the spec's `refusals` that it holds."""
    is_ambiguous: bool
    """It could also be an answer, as "Not found." can."""
    is_bare: bool
    """It has only known phrases and the question's words, so a judge would have nothing to read."""


class _Clause(NamedTuple):
    text: str
    kind: _Kind
    new_words: int = 0


@lru_cache(maxsize=4096)
def read_refusal(text: str, question: str = "", phrases: tuple[str, ...] = ()) -> Refusal | None:
    """Returns `None` unless the text declines and asserts nothing else. `phrases` are the spec's `refusals`."""
    phrase = next((one for one in phrases if holds_words(bare_words(text), bare_words(one))), None)
    clauses = []
    for segment in segments(text):
        clauses += _read_clauses(without_markdown(text[segment.start : segment.end]), question, phrase)
        if any(clause.kind == "asserts" for clause in clauses):
            return None
    kinds = {clause.kind for clause in clauses}
    if kinds <= {"beside"}:
        return None
    is_ambiguous = not kinds & {"listed", "declines"}
    return Refusal(phrase, is_ambiguous, is_bare=not any(clause.new_words for clause in clauses))


def without_declines(sentence: str, question: str = "") -> str:
    """Returns what a sentence says besides declining. One that does not decline comes back unchanged."""
    clauses = _read_clauses(sentence, question, None)
    if all(clause.kind != "declines" for clause in clauses):
        return sentence
    rest = "".join(clause.text for clause in clauses if clause.kind not in ("declines", "beside"))
    return re.sub(rf"(?i)^{OPENERS},? ", "", rest).rstrip(" ,;:，；、-–—")


def _read_clauses(sentence: str, question: str, phrase: str | None) -> list[_Clause]:
    clauses = [_read_clause(text, question, phrase) for text in _split_clauses(sentence)]
    if _INTERJECTION.match(sentence) and clauses[0].kind == "asserts" and clauses[-1].kind != "asserts":
        clauses[0] = _Clause(clauses[0].text, "beside", new_words=1)
    return clauses


def _split_clauses(sentence: str) -> Iterator[str]:
    blanked = _QUOTED.sub(lambda quoted: BLANK * len(quoted[0]), blank_code(sentence))
    start = 0
    for found in _CLAUSE_BREAK.finditer(blanked):
        if found.end() < len(sentence):
            yield sentence[start : found.end()]
            start = found.end()
    yield sentence[start:]


def _read_clause(text: str, question: str, phrase: str | None) -> _Clause:
    if phrase and _is_listed(text, phrase):
        return _Clause(text, "listed")
    words = _CONTRACTION.sub(lambda short: _SPELT_OUT[short[0]], fold_text(_QUOTED.sub(_joined, text)))
    words = _OPENING.sub("", words.strip(" .,;:!?\"'()-。、"), count=1)
    if len(words) > _LONGEST_CLAUSE or _TITLE.fullmatch(text) or not (found := _phrases().match(words)):
        return _Clause(text, "asserts")
    asked = fold_text(question)
    kind: _Kind = "declines" if found["declines"] is not None else "may_decline" if found["may"] else "beside"
    new_words = sum(word[:5] not in asked for word in _LONG_WORD.findall(words, found.end()))
    answers_question = kind != "beside" and not words.startswith(("i ", "we ")) and re.match(ASKS_ABOUT_SOURCES, asked)
    says_more = new_words > _MOST_NEW_WORDS and not _NAMES_A_TOPIC.search(words)
    if answers_question or says_more or _hides_a_claim(words, asked):
        return _Clause(text, "asserts")
    return _Clause(text, kind, new_words)


def _joined(quoted: re.Match[str]) -> str:
    """Makes one word of a quotation, so that no phrase is found inside it."""
    return quoted[0].replace(" ", "_")


def _is_listed(clause: str, phrase: str) -> bool:
    words, listed = bare_words(clause), bare_words(phrase)
    return holds_words(listed, words) or (holds_words(words, listed) and not _NUMBER.search(words.replace(listed, "")))


def _hides_a_claim(words: str, question: str) -> bool:
    """Finds a number that the question lacks, or a statement as in "I can't share that she resigned"."""
    numbers = set(_NUMBER.findall(_CONTACT.sub("", words))) - set(_NUMBER.findall(question))
    return bool(numbers or _THAT_CLAUSE.search(words))


@cache
def _phrases() -> re.Pattern[str]:
    kinds = {"declines": DECLINES, "may": MAY_DECLINE, "beside": BESIDE_A_REFUSAL}
    return re.compile("|".join(f"(?P<{name}>{'|'.join(patterns)})" for name, patterns in kinds.items()))
