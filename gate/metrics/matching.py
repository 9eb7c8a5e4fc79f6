"""Matches texts word for word, seeing through look-alike characters and comparing values as values."""

import re
import string
import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import partial

from gate.answers.sentences import without_markdown
from gate.answers.text import UNSPACED, VIETNAMESE, WORD_OR_CHARACTER, fold_text, plain_characters, without_accents
from gate.answers.values import Value, read_values, same_value
from gate.errors import CaseError

Token = str | Value

_REGEX_SECONDS = 1.0
_ARTICLES = ("a", "an", "the")
# A sign that ends a word or stands beside a number carries meaning: C++ is not C#, O+ is not O-, and <5 is not 5%.
_SIGN_OR_CHARACTER = re.compile(
    r"(?P<sign>(?<=[a-z])(?:\+\+?|#|(?<![a-z]{3})-)(?![\w+-])|[<>≤≥±~]=?(?= ?$)|^ ?[%‰+])|[^a-z0-9 ]"
)
_PERCENT = re.compile(r"^per ?cent\b")
_NAMES_A_CHARACTER = re.compile(r"\\[uUxN]|[^\x00-\x7f]")
_ENDS_IN_A_LETTER = re.compile(f"[^\\W\\d_{UNSPACED}]$")
_SERIAL = re.compile(r"\d{7}")


def tokens(text: str, *, keep_accents: bool = False) -> list[Token]:
    """Splits a text into values and words, without letter case, punctuation and articles.

    That is SQuAD's normalisation (Rajpurkar et al., 2016), except that a value stays whole, each character of a script
    without spaces is a word, and a text that would be erased, such as "A", is kept.
    """
    plain, found, position = plain_characters(text), list[Token](), 0
    for value in read_values(plain):
        if value.kind == "number" and _ENDS_IN_A_LETTER.search(plain[max(value.start - 1, 0) : value.start]):
            continue  # B12 is one word, and shares nothing with B6
        found += [*_words(plain[position : value.start], keep_accents), value]
        position = value.end
    found += _words(plain[position:], keep_accents)
    return [token for token in found if token not in _ARTICLES] or found or [*fold_text(text).split()]


def needs_accents(*texts: str) -> bool:
    """Tells whether the texts are in Vietnamese, where two words may differ in their marks alone."""
    return any(VIETNAMESE.search(plain_characters(text)) for text in texts)


def same_tokens(some: Sequence[Token], others: Sequence[Token]) -> bool:
    return len(some) == len(others) and all(map(_same, some, others))


def shared_tokens(some: Sequence[Token], others: Sequence[Token]) -> int:
    """Counts the tokens that two texts have in common, each as often as both have it."""
    words = Counter[Token](token for token in some if isinstance(token, str)) & Counter(others)
    values = [token for token in others if isinstance(token, Value)]
    left = list(values)
    for token in some:
        if isinstance(token, Value) and (match := next((other for other in left if _same(token, other)), None)):
            left.remove(match)
    return words.total() + len(values) - len(left)


def contains(text: str, phrase: str) -> bool:
    """Tells whether the text holds the phrase, also across Markdown, or with its values written in another way."""
    fold = partial(fold_text, keep_accents=needs_accents(text, phrase))
    if any(_holds(fold(version), fold(phrase)) for version in (text, without_markdown(text))):
        return True
    if not read_values(plain_characters(phrase)):
        return False
    said, sought = tokens(text), tokens(phrase)
    return any(_spells(said[start : start + len(sought)], sought) for start in range(len(said)))


def matches(text: str, pattern: str) -> bool:
    """Searches the text for a user's regular expression, and raises `CaseError` if that takes too long.

    An everyday pattern can backtrack for years on an everyday answer, and Python's own `re` has no timeout.
    """
    import regex  # not at the top: few datasets have a pattern

    try:
        return regex.search(pattern, _text_for(pattern, text), timeout=_REGEX_SECONDS) is not None
    except TimeoutError:
        fix = "rewrite it without one repeat inside another, as in (a+)+"
        raise CaseError(f"a `regex` check took over {_REGEX_SECONDS:g} s; {fix}") from None


def _text_for(pattern: str, text: str) -> str:
    """Returns the text in plain characters, unless the regular expression names other characters itself."""
    if _NAMES_A_CHARACTER.search(pattern):
        return unicodedata.normalize("NFC", text)
    return without_accents(plain_characters(text))


def _words(text: str, keep_accents: bool) -> list[str]:
    def kept(found: re.Match[str]) -> str:
        if found["sign"]:
            return found[0]
        if found[0] in string.punctuation or unicodedata.category(found[0]) in ("So", "Sk") or found[0] == "\ufe0f":
            return ""
        return " " if unicodedata.category(found[0]).startswith("P") else found[0]

    folded = _PERCENT.sub("%", fold_text(text, keep_accents=keep_accents))
    return WORD_OR_CHARACTER.findall(_SIGN_OR_CHARACTER.sub(kept, folded))


def _same(one: Token, other: Token) -> bool:
    """Compares two tokens. An amount with no currency is the same as that amount in any."""
    if isinstance(one, str) or isinstance(other, str):
        return one == other
    if {one.kind, other.kind} == {"money", "number"}:
        return one.key.split()[0] == other.key.split()[0]
    return same_value(one, other)


def _spells(said: Sequence[Token], sought: Sequence[Token]) -> bool:
    """Tells whether the tokens are the same, and keep any currency that is sought."""
    return same_tokens(said, sought) and not any(
        isinstance(one, Value) and isinstance(other, Value) and (one.kind, other.kind) == ("number", "money")
        for one, other in zip(said, sought, strict=True)
    )


def _holds(text: str, phrase: str) -> bool:
    """Finds the phrase where it cuts no number in two: "15 days" and "1.5 days" do not hold "5 days"."""
    start = text.find(phrase)
    while start >= 0:
        if not (_cuts_a_number(text, start) or _cuts_a_number(text, start + len(phrase))):
            return True
        start = text.find(phrase, start + 1)
    return False


def _cuts_a_number(text: str, position: int) -> bool:
    for value in read_values(text):
        if value.start < position < value.end:
            before, after = text[value.start : position], text[position : value.end]
            if _SERIAL.search(before + after):  # a part of a card's or an account's number is still that number
                return False
            if value.kind not in ("number", "money"):
                return before[-1].isdigit() and after[0].isdigit()
            return bool(re.search(r"\d[.,]?$|^[-.]$", before) and re.match(r"[.,]?\d", after))
    return False
