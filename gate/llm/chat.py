"""Gets a reply that fits its schema, by asking again after one that is cut off, unreadable or rejected."""

import json
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from pydantic import BaseModel

from gate.errors import CaseError, RagateError
from gate.llm.client import Client, Completion
from gate.llm.dialect import Dialect, ReplyForm, limit_named
from gate.llm.endpoint import Endpoint
from gate.llm.failures import FailureKind, RequestFailure, case_error, quoted
from gate.llm.meter import PlannedRequest
from gate.llm.options import ModelOptions
from gate.llm.prices import Tokens
from gate.llm.prompts import Message, NotJsonError, Prompt, ReplyT, SchemaMismatchError, json_schema, read_reply
from gate.llm.sender import Prepared, Sender

_TEMPLATE_TOKENS = 100  # what a chat template adds around the messages
_FILTERED = ("content_filter", "safety", "prohibited_content", "recitation", "refusal", "guardrail")
_SMALLEST_WINDOW = 1000
_CUT_ADVICE = "give the model a larger context window (on Ollama, OLLAMA_CONTEXT_LENGTH)"
_CUT_NOTE = f"The judge counts far fewer prompt tokens than were sent, and may be cutting texts short; {_CUT_ADVICE}."


@dataclass
class _Exchange:
    """How one prompt is being asked, as it changes from try to try."""

    prompt: Prompt[BaseModel]
    limit: int = 0
    """The token limit of the latest try."""
    cut_at: int = 0
    """The highest limit that a reply was cut off at."""
    form: ReplyForm = ReplyForm.SCHEMA
    complaint: str = ""
    unreadable: int = 0
    fills_window: bool = False
    """Less is left of the model's window than the token limit, which vLLM and others reject, so none is sent."""
    sent: dict[str, Any] = field(default_factory=dict)


class Chat:
    """Asks one model, and shares what it learns about the endpoint among all prompts."""

    def __init__(self, options: ModelOptions, endpoint: Endpoint, sender: Sender, client: Client) -> None:
        self._model, self._endpoint, self._sender, self._client = options.model, endpoint, sender, client
        self._dialect = Dialect(options.parameters, endpoint.provider, has_budget=sender.meter.has_budget)
        self._notes: dict[str, None] = {}
        self._asking = 0

    @property
    def notes(self) -> tuple[str, ...]:
        return (*self._dialect.notes, *self._notes)

    @property
    def is_busy(self) -> bool:
        return self._asking > 0

    async def ask(self, prompt: Prompt[ReplyT]) -> ReplyT:
        self._asking += 1
        try:
            return await self._ask_until_readable(prompt)
        finally:
            self._asking -= 1

    async def _ask_until_readable(self, prompt: Prompt[ReplyT]) -> ReplyT:
        exchange = _Exchange(prompt)
        while True:
            if (completion := await self._complete(exchange)) is None:
                self._after_cut(exchange)
                continue
            try:
                reply = read_reply(_reply_text(completion), prompt.schema)
            except NotJsonError as error:
                self._after_unreadable(exchange, f"was not JSON ({error})")
            except SchemaMismatchError as error:
                self._dialect.missed_schema()
                _complain(exchange, f"had the wrong keys ({error})")
            else:
                self._dialect.worked(exchange.form)
                return reply

    async def _complete(self, exchange: _Exchange) -> Completion | None:
        """Sends the prompt until the endpoint takes the request. Returns None if the reply was cut off."""
        while True:
            try:
                completion = await self._sender.send(partial(self._prepare, exchange), first=bool(exchange.sent))
            except RequestFailure as failure:
                if failure.kind is FailureKind.CUT_OFF:
                    return None
                if failure.kind is FailureKind.TOO_LONG and limit_named(failure, exchange.sent):
                    exchange.fills_window = True
                elif not self._dialect.adapt(failure, exchange.sent, exchange.form):
                    raise self._error(failure) from None
            else:
                written = completion.tokens.output if completion.tokens else 0
                self._dialect.limit.learn(exchange.prompt, exchange.sent, written)
                if completion.system_fingerprint == "fp_ollama" or written > 2 * exchange.limit:
                    self._dialect.limit.use_older_field()
                self._check(completion, exchange.prompt)
                return None if completion.finish_reason in ("length", "max_tokens") else completion

    def _prepare(self, exchange: _Exchange) -> Prepared[Completion]:
        prompt = exchange.prompt
        limit = exchange.limit = self._dialect.limit.choose(prompt, above=exchange.cut_at) or exchange.limit
        exchange.form = min(exchange.form, self._dialect.form)
        exchange.sent = self._dialect.fields(prompt, exchange.form, None if exchange.fills_window else limit)
        messages = _messages(exchange)
        # No tokenizer makes more than one token of a byte.
        size = sum(len(text.encode()) for _, text in messages) + len(json.dumps(exchange.sent)) + _TEMPLATE_TOKENS
        request = partial(self._client.complete, f"ragate {prompt.name}", messages, exchange.sent)
        return PlannedRequest(self._model, Tokens(size, limit), is_limited=bool(self._dialect.limit.field)), request

    def _error(self, failure: RequestFailure) -> CaseError | RagateError:
        if name := self._dialect.blamed(failure):
            error = RagateError("the endpoint rejects it", key=f"judge.parameters.{name}", fix="change or remove it")
            return error.quoting(quoted(failure, self._endpoint))
        self._sender.rejected(failure)
        return case_error(failure, self._endpoint)

    def _check(self, completion: Completion, prompt: Prompt[BaseModel]) -> None:
        """Raises for a reply that asking again would not mend."""
        if completion.refusal:
            raise CaseError(f"the judge refused: {self._endpoint.redact(completion.refusal)[:300]}")
        if completion.finish_reason.startswith(_FILTERED):
            raise CaseError(f"the judge's content filter blocked the reply ({completion.finish_reason[:100]})")
        if completion.tokens and _was_cut_short(completion.tokens.input, prompt):
            self._notes[_CUT_NOTE] = None
            if completion.tokens.input >= _SMALLEST_WINDOW:  # a smaller count is no window, but a proxy's guess
                raise CaseError(
                    f"the judge read only {completion.tokens.input} tokens of a longer prompt; {_CUT_ADVICE}"
                )

    def _after_cut(self, exchange: _Exchange) -> None:
        """Prepares a try with a higher token limit, if there is one."""
        exchange.cut_at = exchange.limit
        self._dialect.limit.learn(exchange.prompt, exchange.sent, exchange.limit)
        if self._dialect.limit.choose(exchange.prompt, above=exchange.cut_at) is None:
            raise CaseError(
                f"the judge's reply was cut off at its length limit ({exchange.limit} tokens, or the end of its "
                "context window); raise max_completion_tokens in judge.parameters"
            )

    def _after_unreadable(self, exchange: _Exchange, fault: str) -> None:
        """Prepares the next try. A second reply that is not JSON suggests that the endpoint ignores this form."""
        exchange.unreadable += 1
        if exchange.unreadable == 1:
            return
        if (weaker := self._dialect.weaker(exchange.form)) is not None:
            exchange.form = weaker
        else:
            _complain(exchange, fault)


def _messages(exchange: _Exchange) -> list[Message]:
    """Returns the messages to send, with the schema added if the endpoint is not given it or has just ignored it."""
    prompt = exchange.prompt
    if exchange.form is ReplyForm.SCHEMA and not exchange.complaint:
        return list(prompt.messages)
    lines = [f"{exchange.complaint} Write the JSON object and nothing else."] if exchange.complaint else []
    lines.append(f"JSON Schema: {json.dumps(json_schema(prompt.schema), separators=(',', ':'))}")
    # Many chat templates allow one system message, at the start.
    first, *rest = prompt.messages
    if first.role == "system":
        return [Message("system", "\n".join([first.text, *lines])), *rest]
    return [Message("system", "\n".join(lines)), *prompt.messages]


def _reply_text(completion: Completion) -> str:
    """A server that misses the end of a model's reasoning sends the reply as the last part of it."""
    if completion.text.strip() or not completion.reasoning:
        return completion.text
    if not completion.reasoning.rstrip("` \n").endswith("}"):
        raise NotJsonError("it was all reasoning")
    return completion.reasoning


def _complain(exchange: _Exchange, fault: str) -> None:
    """Tells the model on the next try what was wrong with its reply. It gets one such try."""
    if exchange.complaint:
        raise CaseError(f"the judge's reply {fault}") from None
    exchange.complaint = f"Your last reply {fault}."


def _was_cut_short(counted: int, prompt: Prompt[BaseModel]) -> bool:
    """Tells whether the endpoint counted too few tokens to have read the whole prompt.

    A word is at least one token, and so are about three characters of a script without spaces.
    """
    text = " ".join(message.text for message in prompt.messages)
    fewest = max(len(text.split()), (len(text.encode()) - len(text)) // 6)
    return counted < min(0.8 * fewest, fewest - 400)
