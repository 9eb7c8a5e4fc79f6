"""Tells by its wording whether a text declines to answer and asserts nothing else.

It goes clause by clause, because "I don't know the year, but Pell built it" both declines and asserts. Each word of a
clause becomes the letter of its role in refusals.yml, so one set of rules serves every word order and language:
"Sorry, I can't find anything about pets" is P, and M N T I A x.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files
from typing import Literal, NamedTuple

import yaml

from gate.answers.sentences import segments, without_markdown, without_source_numbers
from gate.answers.text import BLANK, bare_words, blank_code, fold_text, holds_words

_ROLES = {
    "not": "N",
    "me": "M",  # the speaker
    "source": "S",  # what the app retrieved
    "work": "W",  # a document, which may also be what the question is about
    "info": "I",
    "tell": "T",  # a verb of knowing or saying
    "hold": "H",  # a verb of having
    "act": "V",  # what only the speaker can decline to do
    "about": "A",  # a topic follows
    "refer": "R",  # a short name follows, as of whom to ask instead
    "polite": "P",
    "be": "B",
    "claim": "C",  # a statement follows
    "topic": "x",  # also any other word of three letters or more
    "plain": "",
}
_NAMED_TOPIC = re.compile(r"(?<=A)[xB]+(?:Nx+)?|(?<=R)x{1,2}")
_HEAD = re.compile(r"(?:x+B?(?=N))?([^x]*)")  # a topic may come first, as in "The fare is not in the documents"
_STATEMENT = re.compile(
    "N.*xB"  # I can't confirm the cook was fired
    "|[THV]Nx"  # I found no limit
    "|^[SW]B.*x"  # The manual is not in Greek
    "|^[SW][TH]+x*BN"  # The documents say it is not included
)
_DECLINING = (("M", "THVIS"), ("S", "THI"), ("W", "TI"))  # who or what may lack which
_MOST_NEW_WORDS = {"declines": 7, "may_decline": 7, "beside": 3}  # a clause with more has something of its own to say

# These decline most questions, but answer one such as "What does status 404 mean?".
_MAY_DECLINE = re.compile(
    r"(?:n a|unknown|not (?:known|found|available|provided|given|specified|mentioned|applicable)|access denied)$"
    r"|your? (?:\w+ ){1,4}(?:(?:permi|authori)\w+ to (?:view|see|access)|access to (?:\w+ ){0,2}information$)"
    r"|(?:th(?:at|is) (?:\w+ )?|it )is (?:restricted|confidential|out of scope|off topic)"
    r"|the (?:\w+ ){1,3}(?:is not mentioned|do(?:es)? not (?:say|mention|specify)(?: that| this| it)?)$"
    r"|no se encontraron resultados|nenhum resultado|不明です$|您没有权限"
    r"|sie haben keine(?: berechtigung|n zugriff auf diese)|vous n avez pas (?:l autorisation|les droits) .*consulter"
    r"|(?:no tienes?|voce nao tem) (?:permis+a?o para ver|aces+o a este)"
)
_SPELT_OUT = {"can't": "can not", "cannot": "can not", "won't": "will not", "n't": " not", "'m": " am", "'re": " are"}
_CONTRACTION = re.compile("|".join(_SPELT_OUT))
_QUOTED = re.compile(r'(?<=.)(?:"[^"]*"|“[^“”]*”|「[^「」]*」)')
_GOES_ON = r"either|(?:not \w+|\w+ly)(?=,)|n?or|such as|including|whe\w+|why|how|who(?! is| was)|wann|wo|wer|ob|um"
_CLAUSE_BREAK = re.compile(
    rf",\s+(?!(?:{_GOES_ON}|but not|dieses)\b)|[;:]\s+|[，；：]|(?<=[んが])、|\s[-–]\s|\s?—\s?"
    r"|\s(?=\(|(?:but(?! not)|because|(?:al)?though|(?:and|so|as) (?:I|it|they|there))\b)"
)
# One word before a comma, as in "Alas, I don't know". "Paris, but I'm not sure" and "No, it does not say" answer.
_INTERJECTION = re.compile(r"(?!yes,|no, (?!i\b))[a-zà-ÿ]+, (?!but|(?:al)?though)", re.I)
_TITLE = re.compile(r"(?:[A-Z][a-z']* ){4,}[A-Z][a-z']*\.?")  # I Don't Know What Time It Was
_CONJUNCTION = re.compile(r"^(?:and|but|so|as|since|because|while|(?:al)?though|however),? ", re.I)
_CONTACT = re.compile(r"(?<!\S)\S+@\S+|https?://\S+|\+?\d[\d ()-]{6,}\d")
_NUMBER = re.compile(r"(?<!passage )(?!(?<=the )\d+ (?:documents|passages|sources|results)\b)(?<!\d)\d+")
_WHOLE_WORD = "(?:(?<![a-z])|(?![a-z]))(?:{})(?:(?![a-z])|(?<![a-z]))"
_LONGEST_CLAUSE = 400  # characters

_Kind = Literal["listed", "declines", "may_decline", "beside", "asserts"]


@dataclass(frozen=True)
class Refusal:
    """How a text declines."""

    phrase: str | None
    """The one of the spec's `refusals` that it holds."""
    is_ambiguous: bool
    """It could also be an answer, as "Not found." can."""
    is_bare: bool
    """It has only a refusal's words and the question's, so a judge would have nothing to read."""


class _Clause(NamedTuple):
    text: str
    kind: _Kind
    new_words: int = 0


@lru_cache(maxsize=4096)
def read_refusal(text: str, question: str = "", phrases: tuple[str, ...] = ()) -> Refusal | None:
    """Returns `None` unless the text declines and asserts nothing else. `phrases` are the spec's `refusals`."""
    phrase = next((one for one in phrases if holds_words(bare_words(text), bare_words(one))), None)
    if not (phrase or _negation().search(_plain_words(text[: 2 * _LONGEST_CLAUSE]))):
        return None
    clauses = []
    for segment in segments(text):
        sentence = without_source_numbers(without_markdown(text[segment.start : segment.end]))
        clauses += _read_clauses(sentence, question, phrase)
        if any(clause.kind == "asserts" for clause in clauses):
            return None
    kinds = {clause.kind for clause in clauses}
    if kinds <= {"beside"}:
        return None
    is_ambiguous = not kinds & {"listed", "declines"}
    return Refusal(phrase, is_ambiguous, is_bare=not any(clause.new_words for clause in clauses))


def without_declines(sentence: str, question: str = "") -> str:
    """Returns what a sentence says besides declining. One that does not decline comes back unchanged."""
    clauses = _read_clauses(sentence, question, None) if _negation().search(_plain_words(sentence)) else []
    if all(clause.kind != "declines" for clause in clauses):
        return sentence
    rest = "".join(clause.text for clause in clauses if clause.kind == "asserts")
    return _CONJUNCTION.sub("", rest).rstrip(" ,;:，；、-–—")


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
    if len(text) > _LONGEST_CLAUSE or _TITLE.fullmatch(text):
        return _Clause(text, "asserts")
    words = _plain_words(text)
    roles, topics = _roles(words)
    is_doubtful = "S" not in roles and _MAY_DECLINE.match(_CONJUNCTION.sub("", words))
    kind = "may_decline" if is_doubtful else _kind_of(roles)
    if kind == "asserts" or "C" in roles:
        return _Clause(text, "asserts")
    asked = _plain_words(question)
    new_words = sum(word[:5] not in asked for word in topics)
    has_new_number = {*_NUMBER.findall(words)} - {*_NUMBER.findall(asked)}
    is_the_answer = kind != "beside" and "M" not in roles and _asks_about_sources(asked)
    if has_new_number or is_the_answer or new_words > _MOST_NEW_WORDS[kind]:
        return _Clause(text, "asserts")
    return _Clause(text, kind, new_words)


def _kind_of(roles: str) -> _Kind:
    """Tells whether a clause declines, may stand beside a refusal as an apology or a referral does, or asserts."""
    roles = _NAMED_TOPIC.sub("", roles)
    found = _HEAD.match(roles)
    assert found is not None
    head, is_whole = set(found[1]), "x" not in roles
    if "N" in head and not _STATEMENT.search(roles):
        has_subject = any(subject in head and head & set(lacked) for subject, lacked in _DECLINING)
        if has_subject or (is_whole and head & set("TI") and "V" not in head):
            return "declines"
    is_beside = (is_whole and head & set("PRMSWI")) or re.fullmatch("xN[TH]A?", roles)  # The notes do not cover it
    return "beside" if is_beside else "asserts"


def _asks_about_sources(asked: str) -> bool:
    """Tells a question such as "Does the handbook mention pets?", which a statement about the documents answers."""
    is_closed = asked.startswith(("do ", "does ", "did "))
    return asked.startswith(("who can ", "who may ")) or bool(is_closed and re.match("[SW][TH](?!A)", _roles(asked)[0]))


def _is_listed(clause: str, phrase: str) -> bool:
    words, listed = bare_words(clause), bare_words(phrase)
    return holds_words(listed, words) or (holds_words(words, listed) and not _NUMBER.search(words.replace(listed, "")))


def _plain_words(clause: str) -> str:
    """Folds a clause, without addresses and punctuation. A quotation becomes one word, so no role is found in it."""
    text = _QUOTED.sub(lambda quoted: re.sub(r"\W", "", quoted[0]), _CONTACT.sub("", clause))
    spelt_out = _CONTRACTION.sub(lambda short: _SPELT_OUT[short[0]], fold_text(text))
    return " ".join(re.findall(r"[^\W_]+", spelt_out))


def _roles(words: str) -> tuple[str, list[str]]:
    """Returns the letters of the words' roles, and the words that name a topic."""
    pattern, letters = _vocabulary()
    found = [(letters[(word.lastindex or 0) - 1], word[0]) for word in pattern.finditer(words)]
    return "".join(role for role, _ in found), [word for role, word in found if role == "x"]


@cache
def _vocabulary() -> tuple[re.Pattern[str], list[str]]:
    """Compiles a pattern that has a group for each set of roles, and returns it with each group's letters."""
    other = r"[a-z]{3,}|[^\W\da-zぁ-ゟ]"  # each character of another script, but for Japanese endings
    letters, groups = zip(*_entries().items(), ("x", other), strict=True)
    return re.compile(_WHOLE_WORD.format("|".join(f"({group})" for group in groups))), [*letters]


@cache
def _negation() -> re.Pattern[str]:
    """Compiles a pattern for the words of which any refusal has one. It spares most texts the whole vocabulary."""
    negations = (group for letters, group in _entries().items() if "N" in letters)
    return re.compile(_WHOLE_WORD.format("|".join((*negations, r"denied|restricted|confidential|topic|permi\w+"))))


@cache
def _entries() -> dict[str, str]:
    """Reads refusals.yml into one alternation for each set of roles, by their letters."""
    table = yaml.safe_load((files(__package__) / "refusals.yml").read_bytes())
    return {
        "".join(_ROLES[role] for role in roles.split()): "|".join(
            re.sub(r"(?<=[a-z])\*$", "[a-z]*", entry).replace("_", " ") for entry in entries.split()
        )
        for roles, entries in table.items()
    }
