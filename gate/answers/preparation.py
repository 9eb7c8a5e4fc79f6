"""Prepares an answer for the judges and the metrics, so that they score what it says and not how it is written.

Only reasoning, citations and the app's fixed text are set apart. The stored answer stays as the app gave it.
"""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import chain
from typing import Annotated, Any

from pydantic import SkipValidation

from gate.answers.marks import ListedSource, Mark, find_marks, split_sources
from gate.answers.refusals import Refusal, read_refusal
from gate.answers.sentences import Segment, marks_in, segments, without_marks
from gate.answers.text import bare_words, holds_words, without_reasoning
from gate.records.base import DROPPED, digest
from gate.records.cases import Answer, Case
from gate.records.rules import Rules

_KEPT_TEXTS = 16_384  # enough for the answers and references of a large run and of its baseline
_NO_CASE, _NO_RULES = Case(id="", question=""), Rules()

_YES_OR_NO = re.compile(r"(?:yes|no|true|false|ja|nein|oui|non|si|sim|nao|は い|い い え|是|不)(?: |$)")
_TOPIC_WORD = re.compile(r"\S{4,}|\d+|[^\x00-\u0dff]")
_LONE_BULLET = re.compile(r"^[ \t]*(?:[-*+•>#]+|\d+[.)])[ \t]*\0[\0 \t]*$", re.M)


@dataclass(frozen=True)
class Sentence:
    """A sentence of an answer, or a heading, a table's row or a line of code."""

    text: str
    """Its words as they were written, without citation marks."""
    segment: Segment
    marks: tuple[Mark, ...]

    @cached_property
    def words(self) -> str:
        return bare_words(self.text)

    @cached_property
    def key(self) -> str:
        """Identifies it across answers, and in a baseline that stores no text."""
        return digest(self.words)

    def may_be_fixed(self, case: Case) -> bool:
        """Tells whether it could be fixed text. One that takes up the question or a reference is the case's own."""
        if self.segment.kind in ("row", "code") or _YES_OR_NO.match(self.words):
            return False
        question, *references = map(bare_words, (case.question, *case.reference))
        topic = {*_TOPIC_WORD.findall(" ".join((question, *references)))}
        own = _TOPIC_WORD.findall(self.words)
        is_on_topic = 2 * sum(word in topic for word in own) > len(own)
        return not (is_on_topic or any(holds_words(self.words, one) for one in references) or read_refusal(self.text))


@dataclass(frozen=True)
class ParsedText:
    """A text, taken apart by its form alone."""

    shown: str
    """All but the reasoning."""
    body: str
    """That without its closing list of sources, and without `boilerplate`."""
    sentences: tuple[Sentence, ...]
    sources: tuple[ListedSource, ...]

    def claimed(self, left_out: Collection[Sentence] = ()) -> str:
        """Returns the body without citation marks and these sentences. With nothing to cut, it is unchanged."""
        parts, position = list[str](), 0
        for sentence in self.sentences:
            if sentence.marks or sentence in left_out:
                kept = "" if sentence in left_out else sentence.text
                parts += [self.body[position : sentence.segment.start], kept or "\0"]
                position = sentence.segment.end
        if not parts:
            return self.body
        rest = re.sub(r" *(?:\0 *)+$|\0 *", "", _LONE_BULLET.sub("", "".join(parts) + self.body[position:]), flags=re.M)
        return re.sub(r"\n{3,}", "\n\n", rest).strip() or self.body  # with nothing else said, "[1]" is the answer


class PreparedAnswer(Answer):
    """An answer as judges and metrics get it. Its `text` has no reasoning."""

    raw_text: Annotated[str, DROPPED] = ""
    """The text as the app gave it."""
    claimed: Annotated[str, DROPPED] = ""
    """What a judge reads: `text` without citations and fixed text. It is empty for a refusal."""
    sentences: Annotated[SkipValidation[tuple[Sentence, ...]], DROPPED] = ()
    """Those of `claimed`."""
    sources: Annotated[SkipValidation[tuple[ListedSource, ...]], DROPPED] = ()
    is_refusal: Annotated[bool, DROPPED] = False
    """It is settled that the answer declines and asserts nothing else, so no judge is asked about it."""
    is_open: Annotated[bool, DROPPED] = False
    """Nothing has settled whether it is a refusal, so a judge may say."""
    wording: Annotated[SkipValidation[Refusal | None], DROPPED] = None
    """How it declines, if its wording is that of a refusal."""

    def bare(self) -> Answer:
        """Returns it as a plain answer, which can be written as JSON."""
        return Answer.model_construct(**{name: getattr(self, name) for name in Answer.model_fields})


def prepare(
    answer: Answer,
    rules: Rules = _NO_RULES,
    *,
    case: Case = _NO_CASE,
    fixed: Collection[str] = (),
    llm_decides: bool = False,
) -> PreparedAnswer:
    """Prepares an answer, unless that has been done. `fixed` holds the keys of the app's fixed text.

    With `llm_decides`, wording alone settles only a bare refusal, and the judge is asked about any other.
    """
    if isinstance(answer, PreparedAnswer):
        return answer
    parsed = parse_answer(answer, rules)
    left_out = fixed_sentences(parsed, case, fixed)
    claimed = parsed.claimed(left_out)
    asked = " ".join([case.question, *(turn.content for turn in answer.history or case.history)])
    wording = read_refusal(claimed, asked, rules.refusals)
    refused = _settled_refusal(answer, claimed, wording, case)
    if refused is None and wording and (wording.is_bare or not llm_decides):
        refused = True
    fields: dict[str, Any] = vars(answer) | {"text": parsed.shown}
    return PreparedAnswer.model_construct(
        **fields,
        raw_text=answer.text,
        claimed="" if refused else claimed,
        sentences=_with_stray_marks(one for one in parsed.sentences if one not in left_out),
        sources=parsed.sources,
        is_refusal=bool(refused),
        is_open=refused is None,
        wording=wording,
    )


def claimed_text(text: str) -> str:
    """Returns a text, such as a reference, without reasoning and citations."""
    body, _ = split_sources(without_reasoning(text))
    return _parse(text, frozenset(), None, ()).claimed() if find_marks(body) else body


def parse_answer(answer: Answer, rules: Rules) -> ParsedText:
    ids = context_names(answer) if "[" in answer.text else frozenset()
    return _parse(answer.text, ids, rules.citation_pattern, rules.boilerplate)


def context_names(answer: Answer) -> frozenset[str]:
    """Returns the ids of the answer's contexts, and those of their other names that it mentions."""
    return frozenset(filter(None, chain((context.id for context in answer.contexts or ()), *answer.source_names)))


def fixed_sentences(parsed: ParsedText, case: Case, fixed: Collection[str]) -> list[Sentence]:
    """Returns the sentences that are fixed text in this answer. A whole answer never is."""
    found = [one for one in parsed.sentences if one.key in fixed and one.may_be_fixed(case)] if fixed else []
    return found if len(found) < sum(bool(one.text) for one in parsed.sentences) else []


@lru_cache(maxsize=256)
def boilerplate_pattern(entry: str) -> re.Pattern[str]:
    """Finds each sentence of an entry of `boilerplate`, in any letter case, spacing, punctuation and emphasis."""
    words = (re.findall(r"[^\W_]+", entry[one.start : one.end]) for one in segments(entry))
    sentences = (r"[\W_]*".join(map(re.escape, own)) for own in words)
    start = r"(?<![a-z\d])(?:(?<![a-z] )|(?!(?-i:[a-z])))"  # not in the middle of another sentence
    end = r"(?![a-z\d])(?:[^\w\s]*\]\([^\s()]*\))?[^\w\s]*[ \t]*"  # with the address, if it is a link
    return re.compile(rf"[*_(\[]{{0,8}}{start}(?:{'|'.join(sentences) or '(?!)'}){end}", re.I)


@lru_cache(maxsize=_KEPT_TEXTS)
def _parse(text: str, ids: frozenset[str], citation_pattern: str | None, boilerplate: tuple[str, ...]) -> ParsedText:
    shown = without_reasoning(text)
    body, sources = split_sources(_without_boilerplate(shown, boilerplate))
    marks = find_marks(body, ids, citation_pattern)
    sentences = (Sentence(without_marks(body, one, marks), one, marks_in(one, marks)) for one in segments(body, marks))
    return ParsedText(shown, body, tuple(sentences), sources)


def _without_boilerplate(text: str, boilerplate: Sequence[str]) -> str:
    rest = text
    for entry in boilerplate:
        rest = boilerplate_pattern(entry).sub("", rest)
    if rest == text or not any(map(str.isalnum, rest)):
        return text
    return re.sub(r"\n[\W_]*\Z", "", rest).strip()


def _settled_refusal(answer: Answer, claimed: str, wording: Refusal | None, case: Case) -> bool | None:
    """Asks the app, then the spec's `refusals`, then the references. Returns `None` if none of them tells."""
    if answer.refused is not None:
        return answer.refused
    if wording and wording.phrase:
        return True
    if (wording or case.unanswerable) and bare_words(claimed) in filter(None, map(bare_words, case.reference)):
        return case.unanswerable
    if wording and wording.is_ambiguous and not case.unanswerable and _is_expected(claimed, case):
        return False
    return None


def _is_expected(text: str, case: Case) -> bool:
    """Tells whether words such as "Not available" answer the case, whose question or reference has them too."""
    words = bare_words(text).removeprefix("not ")
    has_words = any(holds_words(bare_words(one), words) for one in (case.question, *case.reference))
    return has_words or any(map(read_refusal, case.reference))


def _with_stray_marks(sentences: Iterable[Sentence]) -> tuple[Sentence, ...]:
    """Gives marks that stand on a line of their own to the sentence before them."""
    joined = list[Sentence]()
    for sentence in sentences:
        if sentence.text or not joined:
            joined.append(sentence)
        else:
            joined[-1] = replace(joined[-1], marks=joined[-1].marks + sentence.marks)
    return tuple(joined)
