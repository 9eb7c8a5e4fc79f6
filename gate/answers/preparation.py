"""Prepares an answer for the judges and the metrics, so that they score what it says and not how it is written.

The stored answer stays as the app gave it.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import chain
from typing import Annotated, Literal

from pydantic import SkipValidation

from gate.answers.clauses import Clause, clauses_of, fold_clause, holds_phrase, sort_clauses, without_turn
from gate.answers.folding import fold_text
from gate.answers.marks import ListedSource, Mark, find_marks, split_sources
from gate.answers.markup import without_reasoning
from gate.answers.sentences import Segment, marks_in, segments, without_marks
from gate.records.base import DROPPED
from gate.records.cases import Answer, Case

Role = Literal["claim", "frame", "courtesy", "decline"]


@dataclass(frozen=True)
class AnswerSentence:
    """A sentence of an answer, or the part of one that has a role of its own."""

    text: str
    """Its words as they were written, without citation marks."""
    role: Role
    """A `frame` is a heading, a lead-in or a question. It asserts nothing, but the claims are read in its light."""
    marks: tuple[Mark, ...] = ()


@dataclass(frozen=True)
class PreparedText:
    text: str
    """What the asker is shown: all but the reasoning. Rubrics and text checks read this."""
    claimed: str
    """The claims and their frames, laid out as they were written. Judges read this. It is empty for a refusal."""
    sentences: tuple[AnswerSentence, ...] = ()
    sources: tuple[ListedSource, ...] = ()
    is_refusal: bool = False
    """It declines, and asserts nothing that answers the question."""


class PreparedAnswer(Answer):
    """An answer as judges and metrics get it. Its `text` has no reasoning, and the rest is as in `PreparedText`."""

    claimed: Annotated[str, DROPPED] = ""
    sentences: Annotated[SkipValidation[tuple[AnswerSentence, ...]], DROPPED] = ()
    sources: Annotated[SkipValidation[tuple[ListedSource, ...]], DROPPED] = ()
    is_refusal: Annotated[bool, DROPPED] = False

    def bare(self) -> Answer:
        """Returns it as a plain answer, which can be written as JSON."""
        return Answer.model_construct(**{name: getattr(self, name) for name in Answer.model_fields})


_ASKS_WHAT_A_SOURCE_SAYS = re.compile(
    r"(?:do|does|did) (?:the|this|these|our|my) (?:\w+ ){1,3}(?:mention|cover|specify|address|discuss|include)\b", re.I
)
_ASKS_WHO_MAY = re.compile(r"who (?:can|may|has access|is allowed)\b", re.I)
_BLANKS = frozenset({"n/a", "unknown", "not known", "not available", "not provided", "not given", "not applicable"})
_GUESSES = re.compile(r"(?:possibly|probably|perhaps|maybe) (?!you\b|I\b|we\b).*\?$", re.I)  # "Perhaps in 1971?"
_BULLET = re.compile(r"\s*(?:[-*+•>#]+|\d+[.)]) *")
_SIGNS_OFF = re.compile(
    r"(?:\w+ )?(?:regards|wishes|sincerely|cheers|best|grüßen?|cordialement|saludos"
    r"|atenciosamente),?",
    re.I,
)
_LONGEST_SIGNATURE = 5  # words
_LONGEST_BLANK = 30  # characters
_LONGEST_LINE = 2000  # characters
_SHORTEST_AFTER_A_GREETING = 3  # words; "Hello, Dolly!" is a title


def prepare(
    answer: Answer, refusals: Sequence[str] = (), *, case: Case | None = None, citation_pattern: str | None = None
) -> PreparedAnswer:
    """Prepares an answer, unless that has been done. `refusals` and `citation_pattern` are the spec's own."""
    if isinstance(answer, PreparedAnswer):
        return answer
    names = chain((context.id for context in answer.contexts or ()), *answer.source_names)
    ids = frozenset(filter(None, names) if "[" in answer.text else ())
    prepared = prepare_text(
        answer.text,
        tuple(refusals),
        question=case.question if case else "",
        ids=ids,
        refused=True if answer.refused is None and case and _leaves_blank(answer.text, case) else answer.refused,
        citation_pattern=citation_pattern,
    )
    return PreparedAnswer.model_construct(**(vars(answer) | vars(prepared)))


def _leaves_blank(text: str, case: Case) -> bool:
    """Tells whether a bare "N/A" or "Unknown" declines. It answers where the question or a reference has its word."""
    shown = without_reasoning(text)
    if len(shown) > _LONGEST_BLANK or (words := fold_clause(shown)) not in _BLANKS:
        return False
    word = words.removeprefix("not ")
    return case.unanswerable or not any(holds_phrase(fold_text(one), word) for one in (case.question, *case.reference))


@lru_cache(maxsize=1024)
def prepare_text(
    text: str,
    refusals: tuple[str, ...] = (),
    *,
    question: str = "",
    ids: frozenset[str] = frozenset(),
    refused: bool | None = None,
    citation_pattern: str | None = None,
) -> PreparedText:
    """Sorts a text's parts. `ids` name its contexts, and `refused` is the app's own word, which decides."""
    shown = without_reasoning(text)
    body, sources = split_sources(shown)
    marks = find_marks(body, ids, citation_pattern)
    readings = list(_read(body, marks, _phrases_in(body, refusals), question))
    kinds = {clause.kind for reading in readings for clause in reading.clauses if reading.asserts(clause)}
    if refused or (refused is None and "decline" in kinds and "claim" not in kinds):
        sentences = (AnswerSentence(reading.words, reading.role_in_refusal, reading.marks) for reading in readings)
        return PreparedText(shown, "", tuple(sentences), sources, is_refusal=True)
    sorted_parts = [list(reading.sentences()) for reading in readings]
    if not any(part.role == "claim" for parts in sorted_parts for part in parts):
        # With nothing else said, "Thanks" or "[1]" is the answer itself.
        whole = (AnswerSentence(body[one.segment.start : one.segment.end], "claim") for one in readings)
        return PreparedText(shown, body, tuple(whole), sources)
    return PreparedText(shown, _claimed(body, readings, sorted_parts), _with_stray_marks(sorted_parts), sources)


@dataclass(frozen=True)
class _Reading:
    """One segment of an answer, with the clauses of its words."""

    segment: Segment
    words: str
    marks: tuple[Mark, ...]
    clauses: Sequence[Clause]

    @property
    def role_in_refusal(self) -> Role:
        return "courtesy" if all(clause.kind in ("courtesy", "offer") for clause in self.clauses) else "decline"

    def asserts(self, clause: Clause) -> bool:
        return clause.kind != "claim" or not self._frames(self.words[clause.start : clause.end])

    def sentences(self) -> Iterator[AnswerSentence]:
        """Yields the parts of the segment in an answer that is no refusal. Its marks go with the claim."""
        if not self.clauses:
            yield AnswerSentence("", "courtesy", self.marks)
        runs = list[tuple[Role, int, int]]()
        for clause, role in zip(self.clauses, self._roles(), strict=True):
            start = runs.pop()[1] if runs and runs[-1][0] == role else clause.start
            runs.append((role, start, clause.end))
        for role, start, end in runs:
            words = self.words[start:end]
            if role != "claim":
                yield AnswerSentence(words.strip(), role, self.marks if len(runs) == 1 else ())
                continue
            if start:
                words = _capitalised(without_turn(words))
            if end < len(self.words):
                words = words.rstrip(" ,;:，；、-–—") + "."
            yield AnswerSentence(words, "frame" if self._frames(words) else "claim", self.marks)

    def _roles(self) -> list[Role]:
        kinds = [clause.kind for clause in self.clauses]
        rest = self.words[self.clauses[1].start :] if kinds[:2] == ["courtesy", "claim"] else None
        if rest and rest.isascii() and len(rest.split()) < _SHORTEST_AFTER_A_GREETING and rest.istitle():
            return ["claim"] * len(kinds)
        roles = list[Role]()
        for kind in reversed(kinds):
            if kind == "lead":  # it shares the role of what it leads to
                roles.append(roles[-1] if roles else "claim")
            elif kind in ("courtesy", "offer"):
                roles.append("courtesy")
            else:
                roles.append("decline" if kind == "decline" else "claim")
        return roles[::-1]

    def _frames(self, words: str) -> bool:
        if self.segment.kind in ("row", "code") or _GUESSES.match(words):
            return False
        ending = words.rstrip("*_ ")[-1:]
        introduces = self.segment.kind == "heading" or ending in (":", "：")
        return ending in ("?", "？") or (introduces and not any(map(str.isdigit, words)))


def _read(body: str, marks: Sequence[Mark], phrases: Collection[str], question: str) -> Iterator[_Reading]:
    is_introduced = is_signed = False
    for segment in segments(body, marks):
        words = without_marks(body, segment, marks)
        own = marks_in(segment, marks)
        whole = [Clause(0, len(words), "claim")] if any(map(str.isalnum, words)) else []
        is_quoted = is_introduced or _is_in_quotes(body, segment.start)
        is_literal = is_quoted or segment.kind in ("row", "code") or not whole
        clauses = whole if is_literal else sort_clauses(words, phrases, question)
        kinds = {clause.kind for clause in clauses}
        if segment.is_item and kinds == {"courtesy"}:  # a list of greetings
            clauses = whole
        if "decline" in kinds and _answers_about_a_source(words, question):
            clauses = whole
        if is_signed and len(body[segment.start :].split()) <= _LONGEST_SIGNATURE:
            clauses = [Clause(0, len(words), "courtesy")]
        else:
            is_signed = bool(_SIGNS_OFF.fullmatch(words))
        is_introduced = clauses[-1].kind == "claim" and _introduces_a_quote(words) if clauses else False
        yield _Reading(segment, words, own, clauses)


def _introduces_a_quote(words: str) -> bool:
    return bool(
        re.search(r"\b(?:says?|reads?|prints?|shows?|message|error|repl(?:y|ies)|with|write)[*_]*:[*_]*$", words)
    )


def _is_in_quotes(body: str, position: int) -> bool:
    line = body[max(position - _LONGEST_LINE, 0) : position].rpartition("\n")[2]
    return line.count("“") > line.count("”") or len(re.findall(r'(?<!\d)"|"(?=\w)', line)) % 2 == 1


def _answers_about_a_source(words: str, question: str) -> bool:
    """Tells whether "The handbook does not mention pets" replies to "Does the handbook mention pets?".

    "That report is restricted to the crew" replies to "Who may read it?" in the same way.
    """
    if _ASKS_WHO_MAY.match(question.strip()) and re.search(r"\b(?:restricted|only \w+) to\b", words):
        return True
    asked = _ASKS_WHAT_A_SOURCE_SAYS.match(question.strip())
    subject = asked[0].casefold().split()[-2] if asked else None
    return subject is not None and subject in fold_clause(words).split()[:4]


def _phrases_in(body: str, refusals: Sequence[str]) -> list[str]:
    """Returns the clauses of those of the spec's phrases that the text holds whole."""
    said = " ".join(clauses_of(body)) if refusals else ""
    return [part for parts in map(clauses_of, refusals) if holds_phrase(said, " ".join(parts)) for part in parts]


def _capitalised(words: str) -> str:
    first = words.partition(" ")[0]
    return words[0].upper() + words[1:] if first.isalpha() and first.islower() else words


def _claimed(body: str, readings: Sequence[_Reading], sorted_parts: Sequence[Sequence[AnswerSentence]]) -> str:
    """Rewrites the body with only what is kept of each segment. With nothing to cut, it comes back unchanged."""
    claimed, position = "", 0
    for reading, parts in zip(readings, sorted_parts, strict=True):
        start, end = reading.segment.start, reading.segment.end
        kept = " ".join(part.text for part in parts if part.role in ("claim", "frame"))
        if kept == body[start:end].strip():
            continue
        claimed += body[position:start] + kept
        position = end
        if not kept:
            position = next((at for at in range(end, len(body)) if body[at] != " "), len(body))
            if body[position : position + 1] in "\r\n":  # and its bullet
                above, newline, line = claimed.rpartition("\n")
                claimed = above + newline + ("" if _BULLET.fullmatch(line) else line.rstrip(" "))
    return re.sub(r"\n{3,}", "\n\n", claimed + body[position:]).strip() if position else body


def _with_stray_marks(sorted_parts: Sequence[Sequence[AnswerSentence]]) -> tuple[AnswerSentence, ...]:
    """Lists the parts, and gives marks that stand on a line of their own to the sentence before them."""
    sentences = list[AnswerSentence]()
    for part in (part for parts in sorted_parts for part in parts):
        if part.text:
            sentences.append(part)
        elif sentences:
            sentences[-1] = replace(sentences[-1], marks=sentences[-1].marks + part.marks)
    return tuple(sentences)
