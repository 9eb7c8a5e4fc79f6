"""What the model is asked, and how its replies become drafts or the reasons for which they are dropped."""

import json
import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Generic

from pydantic import BaseModel

from gate.answers.quotes import words_of
from gate.generation.drafts import Draft, DropReason, Kind
from gate.generation.passages import POINTS_AT_ITS_SOURCE, Passage
from gate.judges.llm.prompts import fenced
from gate.llm import Message, ReplyT, Tokens, json_schema
from gate.metrics.asking import count_tokens
from gate.reading import clean
from gate.records.cases import Quote
from gate.rendering import environment

_TEMPLATES = environment()
_COPIED_WORDS, _COPIED_LETTERS = 6, 16
"""A run that a question shares with its quote is a copy from both of these lengths on."""
_IDEOGRAPHS_A_WORD, _LETTERS_A_WORD = 2, 5
"""In scripts without spaces, such as Chinese and Thai, `words_of` gives characters. So many make a word."""
_FIGURE = re.compile(r"\d+(?:[.,]\d+)*")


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
    if POINTS_AT_ITS_SOURCE.search(question):
        return "question does not stand alone"
    if any(_copies(question, quote.text) for quote in evidence):
        return "question copies its quote"
    return "reference unsupported" if _changes_a_figure(draft) else draft


def read_gap(reply: WrittenGap, passage: Passage) -> Draft | DropReason:
    question = _line(reply.question)
    if not words_of(question):
        return "nothing to ask"
    if POINTS_AT_ITS_SOURCE.search(question):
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
    shared = (run for run in runs if f" {' '.join(run)} " in quoted)
    return any(sum(map(_as_words, run)) >= _COPIED_WORDS and sum(map(len, run)) >= _COPIED_LETTERS for run in shared)


def _as_words(token: str) -> float:
    if len(token) > 1 or token.isascii():
        return 1
    return 1 / (_IDEOGRAPHS_A_WORD if unicodedata.east_asian_width(token) == "W" else _LETTERS_A_WORD)


def _changes_a_figure(draft: Draft) -> bool:
    """Looks for a figure in the reference that replaces one of the quotes', as "14 days" does "30 days".

    Any other new figure is left to the model's review, since the quotes may spell it out, in any language.
    """
    quotes = " ".join(quote.text for quote in draft.evidence)
    context = " ".join((quotes, draft.question, *(each.place for each in draft.passages)))
    known = set(map(_digits, _FIGURE.findall(context)))
    quoted = list(pairwise(_tokens(quotes)))
    for figure, unit in pairwise(_tokens(draft.reference)):
        before_unit = [before for before, word in quoted if word == unit]
        is_new = figure[0].isdigit() and _digits(figure) not in known
        if is_new and before_unit and all(before[0].isdigit() for before in before_unit):
            return True
    return False


def _tokens(text: str) -> list[str]:
    """Splits a text into its words and its figures, each of which stays whole."""
    parts = re.split(f"({_FIGURE.pattern})", text)
    return [token for number, part in enumerate(parts) for token in ([part] if number % 2 else words_of(part))]


def _digits(figure: str) -> str:
    """Gives a figure the same form however it is grouped, and in whichever script's digits."""
    digits = "".join(str(unicodedata.decimal(each, each)) for each in figure)
    return re.sub(r"[.,]00?$|\D", "", digits)
