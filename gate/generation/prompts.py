"""What the model is asked: to write one case, to check several, and to look for an answer that should not exist."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Generic

from pydantic import BaseModel

from gate.generation.drafts import Draft, Kind
from gate.generation.passages import Passage
from gate.judges.llm.prompts import fenced
from gate.llm import Message, ReplyT, Tokens, json_schema
from gate.metrics.asking import count_tokens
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
