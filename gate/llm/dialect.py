"""Learns from an endpoint's errors which parameters it takes, so that no list of model names is needed."""

import json
import re
from collections.abc import Mapping
from enum import IntEnum
from typing import Any

from pydantic import BaseModel

from gate.llm.failures import FailureKind, RequestFailure
from gate.llm.prompt import Message, Prompt, json_schema
from gate.llm.providers import Provider

_USUAL_LIMIT, _HIGHEST_LIMIT = 4096, 16384
_SPARE_TOKENS = 256
_LIMIT_NAMES = ("max_completion_tokens", "max_tokens")
_DEFAULTS = {"temperature": 0}
_DISPENSABLE = ("temperature", "top_p", "seed")
_ABOUT_FORM = r"response.?format|json.?(?:schema|object|mode)|schema|structured.outputs?|grammar|requested parameters"
_ABOUT_LIMIT = r"max_(?:completion_|output_|new_)?tokens|maxOutputTokens|(?:in|for) the (?:completion|output)"
_SAMPLES = (
    "The judge's endpoint rejects `temperature`, so it was left out. The model then samples, and may score one answer "
    "differently from run to run."
)


class ReplyForm(IntEnum):
    """How the reply's shape is asked for, from the weakest way to the strongest."""

    TEXT = 0
    JSON = 1
    SCHEMA = 2


class Dialect:
    """What is known of the requests that one endpoint accepts. It starts with the strictest and gives way."""

    def __init__(self, parameters: Mapping[str, Any], provider: Provider) -> None:
        self._given = parameters
        fields = {**_DEFAULTS, **provider.defaults, **parameters}
        self._fields = {name: value for name, value in fields.items() if value is not None}
        named = [name for name in _LIMIT_NAMES if name in parameters]
        limits = [self._fields.pop(name) for name in named if name in self._fields]
        self._given_limit: int | None = min(limits, default=None)
        reasons = parameters.get("reasoning_effort") not in (None, "none")
        self._spare = _USUAL_LIMIT if reasons else _SPARE_TOKENS
        """The tokens allowed beyond a reply's likely length. It grows with what the model spends, as on reasoning."""
        self._limit_names = (
            []
            if named and not limits
            else sorted(_LIMIT_NAMES, key=lambda name: name not in (named or [provider.limit_field]))
        )
        self.form = ReplyForm.SCHEMA
        self._proven = ReplyForm.TEXT
        self._accepted = False
        self._dropped: dict[str, None] = {}

    @property
    def notes(self) -> list[str]:
        notes = [
            _SAMPLES if what == "`temperature`" else f"The judge's endpoint rejects {what}, so it was left out."
            for what in self._dropped
        ]
        if self.form is not ReplyForm.SCHEMA:
            notes.append("The judge's endpoint does not enforce a JSON Schema, so the prompt asks for it.")
        return notes

    def limit(self, prompt: Prompt[BaseModel], above: int = 0) -> int | None:
        """Returns the lowest token limit for the reply that is higher than `above`, or None if there is none.

        The first is sized to the prompt, because OpenAI and Azure count a whole limit toward the rate limit. A limit
        that the user set is the only one.
        """
        if self._given_limit:
            limits = [self._given_limit]
        elif above or prompt.reply_tokens is None:
            limits = [_USUAL_LIMIT, _HIGHEST_LIMIT]
        else:
            ample = 2 * prompt.reply_tokens
            limits = [min(ample + self._spare, _USUAL_LIMIT if ample < _USUAL_LIMIT else _HIGHEST_LIMIT)]
        return next((limit for limit in limits if limit > above), None)

    def wrote(self, prompt: Prompt[BaseModel], tokens: int) -> None:
        """Leaves later replies room for twice what this one took beyond its likely length."""
        if prompt.reply_tokens is not None:
            self._spare = max(self._spare, 2 * (tokens - prompt.reply_tokens))

    def fields(self, prompt: Prompt[BaseModel], form: ReplyForm, limit: int | None) -> dict[str, Any]:
        """Returns all of a request's body but its model and its messages."""
        fields = self._fields | dict.fromkeys(self._limit_names[:1] if limit else (), limit)
        if form is ReplyForm.SCHEMA:
            schema = {"name": prompt.name, "strict": True, "schema": json_schema(prompt.schema)}
            fields["response_format"] = {"type": "json_schema", "json_schema": schema}
        elif form is ReplyForm.JSON:
            fields["response_format"] = {"type": "json_object"}
        return fields

    def adapt(self, failure: RequestFailure, sent: Mapping[str, Any], form: ReplyForm) -> bool:
        """Stops sending what the error names. Returns False if it names nothing that can be given up."""
        if failure.kind not in (FailureKind.REJECTED, FailureKind.SERVER, FailureKind.ERROR_BODY):
            return False
        limit_name = next((name for name in _LIMIT_NAMES if name in sent), None)
        if named := [name for name in _DISPENSABLE if name in sent and failure.mentions(name)]:
            for name in named:
                self._fields.pop(name, None)
            self._dropped |= dict.fromkeys(f"`{name}`" for name in named)
        elif limit_name and failure.mentions(_ABOUT_LIMIT):
            self._drop_limit(limit_name)
        elif form > self._proven and failure.mentions(_ABOUT_FORM):
            self.form = min(self.form, ReplyForm(form - 1))
        else:
            return False
        return True

    def blamed(self, failure: RequestFailure) -> str | None:
        """Returns the user's parameter that a rejection names. Dropping it would change the replies unasked."""
        if failure.kind is not FailureKind.REJECTED or self._accepted:  # "provider" and "user" are ordinary words too
            return None
        return next((name for name in self._fields if name in self._given and failure.mentions(re.escape(name))), None)

    def weaker(self, form: ReplyForm) -> ReplyForm | None:
        """Returns the form to try when replies in this one are not JSON, or None if it has been seen to work."""
        return ReplyForm(form - 1) if form > self._proven else None

    def worked(self, form: ReplyForm) -> None:
        self._accepted = True
        self.form = self._proven = max(self._proven, form)

    def ignored_limit(self) -> None:
        """Switches to the limit's older name. Ollama knows only that, and ignores the newer in silence."""
        if self._limit_names == list(_LIMIT_NAMES):
            self._limit_names.pop(0)

    def _drop_limit(self, name: str) -> None:
        if name in self._limit_names:
            self._limit_names.remove(name)
        if not self._limit_names:
            self._dropped["a limit on reply tokens"] = None


def limit_overflows(failure: RequestFailure, sent: Mapping[str, Any]) -> bool:
    """Tells whether the prompt may fit without a token limit, which vLLM and others count against the window."""
    return failure.kind is FailureKind.TOO_LONG and failure.mentions(_ABOUT_LIMIT) and any(map(sent.get, _LIMIT_NAMES))


def messages_for(prompt: Prompt[BaseModel], form: ReplyForm, complaint: str = "") -> list[Message]:
    """Returns the messages to send, with the schema added if the endpoint is not given it or has just ignored it."""
    if form is ReplyForm.SCHEMA and not complaint:
        return list(prompt.messages)
    lines = [f"{complaint} Write the JSON object and nothing else."] if complaint else []
    lines.append(f"JSON Schema: {json.dumps(json_schema(prompt.schema), separators=(',', ':'))}")
    # Many chat templates allow one system message, at the start.
    first, *rest = prompt.messages
    if first.role == "system":
        return [Message("system", "\n".join([first.text, *lines])), *rest]
    return [Message("system", "\n".join(lines)), *prompt.messages]
