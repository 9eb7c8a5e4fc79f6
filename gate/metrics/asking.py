"""The base classes of requests, and what their prompts and replies share."""

import math
import re
from abc import abstractmethod
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache, partial
from typing import Annotated, Any, ClassVar, NamedTuple, Protocol, Self

from pydantic import BeforeValidator, Field, create_model

from gate.answers.preparation import PreparedAnswer
from gate.answers.sentences import segments
from gate.records.base import Record, digest
from gate.records.cases import Answer, Case, ChatMessage
from gate.records.findings import Claim, Finding, Judgement
from gate.records.rules import Metric

Reply = dict[str, Any]
"""A model's reply, which has been checked against the request's `reply_fields`."""

_Reason = Annotated[str, BeforeValidator(lambda reason: reason or ""), Field(default="")]
"""Where no schema is enforced, a model may write null for an empty reason, or leave it out."""

VERDICT_TOKENS = 20
"""The tokens that a model writes for one verdict: its keys, a boolean and perhaps a short reason."""

_BYTES_A_TOKEN = 4

ITEM_TOKENS = 12
"""The tokens that a reply spends on a numbered item: a few if it passes, and about twice this if it fails."""


class Request(Record):
    """All that may be seen in making one finding, and nothing more, since any change to it is a cache miss."""

    kind: ClassVar[str]
    """Its name in keys, fingerprints and stored runs, which can therefore never change."""

    @classmethod
    @abstractmethod
    def about(cls, case: Case, answer: PreparedAnswer, metric: Metric) -> Self | None:
        """Builds the request for one answer. Returns `None` when its finding could not affect a score."""

    @classmethod
    def slot(cls, metric: Metric) -> str:
        """Names the finding within a trial. Metrics that give the same slot share one request."""
        return cls.kind

    def key(self, fingerprint: str, suffix: str) -> str:
        """Hashes all that shapes the finding, for looking it up in baselines and the cache.

        Fields at their default are left out, so a request that gains an optional field keeps its stored findings.
        """
        return digest(self.kind, fingerprint, suffix, self.model_dump(exclude_defaults=True))


class Models(Protocol):
    """The LLM judge's two models, as a request uses them."""

    async def reply(self, request: "ChatRequest") -> Reply:
        """Sends the request's prompt to the chat model."""

    async def cosines(self, text: str, others: Sequence[str]) -> tuple[float, ...]:
        """Embeds the texts, and returns the cosine of `text` with each of `others`."""


class JudgeRequest(Request):
    """A request that a judge takes. The keyless judge has a rule for it, and the LLM judge calls `find`."""

    embeds: ClassVar[bool] = False
    """Whether `find` asks for cosines, which makes the embedding model a part of its fingerprint."""

    @abstractmethod
    async def find(self, models: Models) -> Finding:
        """Makes the finding with the LLM judge's models."""

    def embedded_tokens(self) -> int:
        """Estimates the tokens that `find` has embedded."""
        return 0


class ChatRequest(JudgeRequest):
    """A request that an LLM answers by following `templates/prompts/KIND.j2`."""

    @abstractmethod
    def texts(self) -> dict[str, str]:
        """Returns the texts that the model is shown, in order, by the tag that goes around each."""

    def prompt_variables(self) -> dict[str, str | bool]:
        """Returns what the prompt's template needs besides `guidance`. The judged texts never belong here."""
        return {}

    @abstractmethod
    def reply_fields(self) -> dict[str, Any]:
        """Returns the keys that the reply must have, in the order that they are to be written, with their types."""

    @abstractmethod
    def read(self, reply: Reply) -> Finding:
        """Turns the reply into the finding."""

    @abstractmethod
    def reply_tokens(self) -> int:
        """Estimates the reply's length, for its first token limit and for the cost that `ragate validate` gives."""

    async def find(self, models: Models) -> Finding:
        return self.read(await models.reply(self))


def context_texts(answer: Answer) -> tuple[str, ...]:
    return tuple(context.text for context in answer.contexts or ())


def numbered(name: str, count: int) -> list[str]:
    """Returns keys such as context_1 and context_2, which are the same in a prompt's tags and in its reply."""
    return [f"{name}_{number}" for number in range(1, count + 1)]


def tagged(name: str, texts: Sequence[str]) -> dict[str, str]:
    return dict(zip(numbered(name, len(texts)), texts, strict=True))


def verdict_fields(name: str) -> dict[str, Any]:
    """Returns the reply's keys for one verdict. The reason comes first, so that a fault is named before the verdict.

    They are a flat pair because a nested object would cost 100 more characters of schema each time.
    """
    return {f"{name}_reason": _Reason, name: bool}


def read_verdict(reply: Reply, name: str) -> Judgement:
    return Judgement(holds=reply[name], reason=reply[f"{name}_reason"])


def count_tokens(*texts: str) -> int:
    """Estimates tokens from the number of bytes, so that no tokenizer is needed."""
    return math.ceil(sum(len(text.encode("utf-8", "replace")) for text in texts) / _BYTES_A_TOKEN)


def history_of(case: Case, answer: Answer) -> tuple[ChatMessage, ...]:
    """Returns the turns that the app saw. In a played conversation, those hold its own earlier answers."""
    return answer.history or case.history


class QuestionRequest(ChatRequest):
    """A request about a question that may follow earlier turns. With none, its prompt and key show no trace of them."""

    question: str
    history: tuple[ChatMessage, ...] = ()

    def earlier(self) -> dict[str, str]:
        """Returns the history by its tag, or nothing."""
        return {"history": "\n".join(f"{turn.role}: {turn.content}" for turn in self.history)} if self.history else {}

    def asked(self) -> dict[str, str]:
        return {**self.earlier(), "question": self.question}

    def prompt_variables(self) -> dict[str, str | bool]:
        return {"history": bool(self.history)}


class NumberedText(NamedTuple):
    marked: str
    """The whole text, with a mark such as [s1] before each sentence."""
    sentences: dict[int, str]


@lru_cache(maxsize=1024)
def number_sentences(text: str, letter: str = "s", first: int = 1) -> NumberedText:
    spans = [(segment.start, segment.end) for segment in segments(text)] or [(0, len(text))]
    marked, sentences, position = "", {}, 0
    for number, (start, end) in enumerate(spans, first):
        marked += f"{text[position:start]}[{letter}{number}] {text[start:end]}"
        sentences[number], position = text[start:end].strip(), end
    return NumberedText(marked + text[position:], sentences)


def number_references(references: Iterable[str]) -> list[NumberedText]:
    """Numbers the sentences [r1], [r2] and so on, through all of the references."""
    texts = list[NumberedText]()
    for reference in references:
        texts.append(number_sentences(reference, "r", count_sentences(texts) + 1))
    return texts


def count_sentences(texts: Iterable[NumberedText]) -> int:
    return sum(len(text.sentences) for text in texts)


def _without_label(label: str, given: object) -> object:
    """Reads a number that is written as the prompt marks it, such as "s2", "[s2]" or "context_2"."""
    if isinstance(given, bool):
        raise ValueError("it must be an item's number")
    marked = re.fullmatch(rf"\[?(?:{label})[_ ]?(\d+)\]?", str(given), re.IGNORECASE)
    return marked[1] if marked else given


def _number_field(count: int, label: str) -> Any:
    return Annotated[int, Field(ge=1, le=count), BeforeValidator(partial(_without_label, label))]


@cache
def numbers_field(count: int, label: str) -> Any:
    """Returns the type of a list of items' numbers. A reply that points past the last item is asked for again."""
    number: Any = _number_field(count, label)
    return _at_most(count, number)


@cache
def _faults_field(count: int, label: str) -> Any:
    fault: Any = create_model("Fault", number=_number_field(count, label), reason=_Reason)
    return _at_most(count, fault)


def _at_most(count: int, item: Any) -> Any:
    """The limit only stops a model that loops. A reply that names an item twice is still read."""
    return Annotated[list[item], Field(json_schema_extra={"maxItems": count})]


class Checklist(NamedTuple):
    """Two keys of a reply that sort numbered items: those that fail, each with its reason, and those that pass."""

    failing: str
    passing: str

    def fields(self, count: int, label: str) -> dict[str, Any]:
        return {self.failing: _faults_field(count, label), self.passing: numbers_field(count, label)}

    def read_listed(self, reply: Reply, sentences: dict[int, str]) -> tuple[Claim, ...]:
        """Returns a claim for each sentence that the reply lists. The others assert nothing."""
        listed = {*reply[self.passing], *(fault["number"] for fault in reply[self.failing])}
        return tuple(self._claim(reply, number, text) for number, text in sentences.items() if number in listed)

    def read_all(self, reply: Reply, texts: Sequence[str]) -> tuple[Claim, ...]:
        """Returns a claim for each text. One that the reply leaves out has not passed."""
        return tuple(self._claim(reply, number, text) for number, text in enumerate(texts, 1))

    def _claim(self, reply: Reply, number: int, text: str) -> Claim:
        """An item in both lists fails if it has a reason, since the prompts ask for an empty one where none fails."""
        reasons = [fault["reason"] for fault in reply[self.failing] if fault["number"] == number and fault["reason"]]
        return Claim(text=text, holds=not reasons and number in reply[self.passing], reason="; ".join(reasons))


SUPPORT = Checklist("unsupported", "supported")
