"""What the model is asked to write and to check, and how its replies become drafts or are dropped."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Generic

from pydantic import BaseModel

from gate.answers.quotes import words_of
from gate.generation.drafts import Draft, DropReason, Kind
from gate.generation.passages import Passage
from gate.judges.llm.prompts import fenced
from gate.llm import Message, ReplyT, Tokens, json_schema
from gate.metrics.requests.requests import count_tokens
from gate.reading import clean
from gate.records.cases import Quote
from gate.rendering import environment

_TEMPLATES = environment()


class Written(BaseModel):
    quotes: list[str]
    question: str
    reference: str


class WrittenGap(BaseModel):
    question: str
    search_words: str


class Review(BaseModel):
    case: int
    reason: str
    stands_alone: bool
    supported: bool
    spare_quotes: list[int]


class Reviews(BaseModel):
    reviews: list[Review]


class GapReview(BaseModel):
    reason: str
    answered: bool
    stands_alone: bool


@dataclass(frozen=True)
class Audience:
    users: str = ""
    """A line about who asks."""
    examples: tuple[str, ...] = ()
    """Real questions, whose manner is imitated."""


@dataclass(frozen=True)
class WriterPrompt(Generic[ReplyT]):
    messages: tuple[Message, Message]
    reply: type[ReplyT]
    reply_tokens: int

    @property
    def tokens(self) -> Tokens:
        """Estimates its size."""
        texts = (message.text for message in self.messages)
        return Tokens(count_tokens(*texts, json.dumps(json_schema(self.reply))), self.reply_tokens)


def write(kind: Kind, passages: Sequence[Passage], audience: Audience, asked: Sequence[str]) -> WriterPrompt[Written]:
    """`asked` holds the questions that these passages already have."""
    return WriterPrompt(_writing("write", passages, audience, asked, two=kind == "two passages"), Written, 110)


def write_gap(passage: Passage, audience: Audience, asked: Sequence[str]) -> WriterPrompt[WrittenGap]:
    return WriterPrompt(_writing("write_gap", [passage], audience, asked), WrittenGap, 50)


def review(drafts: Sequence[Draft]) -> WriterPrompt[Reviews]:
    """Shows the quotes without their passages, so that a reference must follow from the quotes alone."""
    texts = {f"case_{number}": _shown(draft) for number, draft in enumerate(drafts, 1)}
    return WriterPrompt(_messages("review", texts), Reviews, 50 * len(drafts))


def review_gap(draft: Draft, nearest: Sequence[Passage]) -> WriterPrompt[GapReview]:
    return WriterPrompt(_messages("review_gap", {**_numbered(nearest), "question": draft.question}), GapReview, 45)


def _writing(
    name: str, passages: Sequence[Passage], audience: Audience, asked: Sequence[str], two: bool = False
) -> tuple[Message, Message]:
    optional = {"users": audience.users, "examples": "\n".join(audience.examples), "asked": "\n".join(asked)}
    given = {tag: text for tag, text in optional.items() if text}
    return _messages(name, given | _numbered(passages), given=given, two=two)


def _messages(name: str, texts: Mapping[str, str], **variables: object) -> tuple[Message, Message]:
    instructions = _TEMPLATES.get_template(f"generation/{name}.j2").render(variables, guidance="")
    return Message("system", instructions.strip()), Message("user", fenced(dict(texts)))


def _numbered(passages: Sequence[Passage]) -> dict[str, str]:
    return {f"passage_{number}": f"[{each.place}]\n{each.text}" for number, each in enumerate(passages, 1)}


def _shown(draft: Draft) -> str:
    lines = [f"Question: {draft.question}", f"Reference: {draft.reference}"]
    for number, quote in enumerate(draft.evidence, 1):
        passage, block = next((p, b) for p in draft.passages for b in p.blocks if quote.text in b.text)
        columns = "; columns: " + block.text.partition("\n")[0] if block.kind == "table" else ""
        lines.append(f"Quote {number} [{passage.place}{columns}]: {' '.join(quote.text.split())}")
    return "\n".join(lines)


_COPIED_WORDS, _COPIED_LETTERS = 6, 16
"""A run that a question shares with its quote is a copy from both of these lengths on."""
_POINTS_AT_ITS_SOURCE = re.compile(
    r"\b(?:th(?:e|is|ese) (?:given |provided |above )?(?:passage|excerpt)s?(?! of)|this (?:section|page|text|document"
    r"|article|table|example)|(?:according to|mentioned in|described in) the (?:text|document|context|article|section)"
    r"|(?:mentioned|described|shown|listed) (?:above|below|here)|passage_\d)\b",
    re.I,
)
_FIGURE = re.compile(r"\d+(?:[.,]\d+)*")
_SPELLED_UP_TO = 100


def read_written(reply: Written, passages: Sequence[Passage]) -> Draft | DropReason:
    """Replaces the model's quotes by the document's own sentences, and applies the checks that need no model."""
    question, reference = _line(reply.question), _line(reply.reference)
    if not (words_of(question) and reference and reply.quotes):
        return "nothing to ask"
    found: dict[Quote, Passage] = {}
    for words in reply.quotes:
        quotes = next((dict.fromkeys(held, each) for each in passages if (held := each.quote(words))), None)
        if quotes is None:
            return "quote not found"
        found |= quotes
    evidence = tuple(one for one in found if not any(one.text in other.text for other in found if other != one))
    draft = Draft(question, tuple(each for each in passages if each in found.values()), evidence, reference)
    if _POINTS_AT_ITS_SOURCE.search(question):
        return "question does not stand alone"
    if any(_copies(question, quote.text) for quote in evidence):
        return "question copies its quote"
    return "reference unsupported" if _has_new_figure(draft) else draft


def read_gap(reply: WrittenGap, passage: Passage) -> Draft | DropReason:
    question = _line(reply.question)
    if not words_of(question):
        return "nothing to ask"
    if _POINTS_AT_ITS_SOURCE.search(question):
        return "question does not stand alone"
    return Draft(question, (passage,), search_words=reply.search_words)


def apply_review(draft: Draft, review: Review) -> Draft | DropReason:
    """Also takes out the quotes that the answer does not need, since retrieval would be marked down for them."""
    needed = tuple(quote for number, quote in enumerate(draft.evidence, 1) if number not in review.spare_quotes)
    if not (review.supported and needed):
        return "reference unsupported"
    if not review.stands_alone:
        return "question does not stand alone"
    passages = tuple(each for each in draft.passages if any(quote.text in each.text for quote in needed))
    return replace(draft, evidence=needed, passages=passages)


def apply_gap_review(draft: Draft, review: GapReview) -> Draft | DropReason:
    if review.answered:
        return "answerable after all"
    return draft if review.stands_alone else "question does not stand alone"


def _line(text: str) -> str:
    return " ".join(clean(text).split())


def _copies(question: str, quote: str) -> bool:
    asked, quoted = words_of(question), f" {' '.join(words_of(quote))} "
    runs = (asked[start:end] for start in range(len(asked)) for end in range(start + _COPIED_WORDS, len(asked) + 1))
    return any(sum(map(len, run)) >= _COPIED_LETTERS and f" {' '.join(run)} " in quoted for run in runs)


def _has_new_figure(draft: Draft) -> bool:
    """Looks for a figure in the reference that the quotes lack. A small one may be spelled out there, and is let by."""
    texts = (draft.question, *(each.place for each in draft.passages), *(quote.text for quote in draft.evidence))
    known = {_digits(figure) for text in texts for figure in _FIGURE.findall(text)}
    figures = (figure for figure in _FIGURE.findall(draft.reference) if _digits(figure) not in known)
    return any(not (figure.isdigit() and float(figure) <= _SPELLED_UP_TO) for figure in figures)


def _digits(figure: str) -> str:
    return re.sub(r"[.,]00?$|\D", "", figure)
