"""Works out what a question asks for, and what a follow-up question is about."""

import re
from collections.abc import Sequence
from itertools import dropwhile, takewhile

from gate.judges.keyless.text import Kind, Term, read_sentence, read_text
from gate.records.cases import ChatMessage

_ASKS_FOR_A_VALUE = re.compile(
    r"(?i)\bhow (?:many|much|long|old|far|often|large|big|tall|high|fast|soon)\b|^(?:\w+ )?when\b[^,]*$"
    r"|\b(?:what|which) (?:percentage|percent|number|age|year|century|decade|time|date|day|month)\b"
)
_ASKS_FOR_A_NAME = re.compile(r"(?i)(?:\w+ )?(?:who|whom|whose|where)\b")
_CLOSED = re.compile(
    r"(?i)(?:^|[,.] )(?:is|are|am|was|were|do|does|did|can|could|may|must|should|will|would|has|have)\b"
)
_POINTS_BACK = re.compile(
    r"(?i)\b(?:it|its|they|them|their|he|him|his|she|her"
    r"|(?:this|that|these|those)(?: ones?)?|ones?|the (?:same|former|latter))\b"
)
_CARRIES_ON = re.compile(r"(?i)\W*(?:and|but|so|then|also|what about|how about|i mean|what else)\b")
_FEWEST_TERMS = 3  # with fewer, a question names no subject of its own
_MOST_NAMES = 3


def expects(question: str) -> Kind | None:
    """Returns the kind of term that would answer the question, or `None` when its wording does not say."""
    return "value" if _ASKS_FOR_A_VALUE.search(question) else "name" if _ASKS_FOR_A_NAME.match(question) else None


def is_closed(question: str) -> bool:
    """Tells whether yes or no would answer the question."""
    return bool(_CLOSED.search(question))


def with_subjects(question: str, history: Sequence[ChatMessage]) -> list[str]:
    """Writes the question out with each subject that it may lean on. One that stands alone comes back unchanged."""
    if not (history and _leans(question)):
        return [question]
    own = read_sentence(question).keys
    subjects = (
        " ".join(dict.fromkeys(one.text for one in terms if one.key not in own)) for terms in _subjects(history)
    )
    return list(dict.fromkeys(_filled_in(question, subject) for subject in subjects if subject)) or [question]


def _leans(question: str) -> bool:
    is_bare = len(read_sentence(question).keys) < _FEWEST_TERMS
    return is_bare or bool(_POINTS_BACK.search(question) or _CARRIES_ON.match(question))


def _filled_in(question: str, subject: str) -> str:
    if pronoun := _POINTS_BACK.search(question):
        return question[: pronoun.start()] + subject + question[pronoun.end() :]
    return f"{question.rstrip('?. ')} {subject}?"


def _subjects(history: Sequence[ChatMessage]) -> list[list[Term]]:
    """Returns what the talk is about: the name that the last turn opens with, and all of the last whole question."""
    asked = [at for at, turn in enumerate(history) if turn.role == "user"] or [0]
    start = next((at for at in reversed(asked) if not _leans(history[at].content)), asked[0])
    first, *later = (read_sentence(turn.content).terms for turn in history[start:])
    names = [term for terms in reversed(later) for term in terms if term.kind == "name"]
    whole = [term for term in (*names[:_MOST_NAMES], *first) if term.kind != "value"]
    return [_opening_name(history[-1].content), whole]


def _opening_name(text: str) -> list[Term]:
    """Returns the first run of capitalised terms in a text's first sentence, with a noun after it: "Wren kettle"."""
    sentence = next(iter(read_text(text)), read_sentence(""))
    rest = list(dropwhile(lambda term: term.kind != "name", sentence.terms))
    name = list(takewhile(lambda term: term.kind == "name", rest))
    noun = [term for term in rest[len(name) :][:1] if f"{name[-1].text} {term.text}" in sentence.text]
    return name + [term for term in noun if term.kind == "word"]
