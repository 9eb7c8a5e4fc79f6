"""Learns from an endpoint's replies and errors which requests it takes, so that no list of model names is needed."""

import re
from collections.abc import Mapping
from enum import IntEnum
from typing import Any

from pydantic import BaseModel

from gate.llm.failures import FailureKind, RequestFailure
from gate.llm.prompts import Prompt, json_schema
from gate.llm.providers import Provider

_USUAL_LIMIT, _HIGHEST_LIMIT = 4096, 16384
_SPARE_TOKENS = 256
_LIMIT_FIELDS = ("max_completion_tokens", "max_tokens")
_DEFAULTS = {"temperature": 0}
_DISPENSABLE = ("temperature", "top_p", "seed")
_ABOUT_FORM = r"response.?format|json.?(?:schema|object|mode)|schema|structured.outputs?|grammar|requested parameters"
_ABOUT_LIMIT = r"max_(?:completion_|output_|new_)?tokens|maxOutputTokens|(?:in|for) the (?:completion|output)"
_SAMPLES = "The model then samples, and may score one answer differently from run to run."


class ReplyForm(IntEnum):
    """How the reply's shape is asked for, from the weakest way to the strongest."""

    TEXT = 0
    JSON = 1
    SCHEMA = 2


class TokenLimit:
    """Chooses how many tokens a reply may have, and the field of the request that says so.

    A high limit costs nothing but counts toward OpenAI's and Azure's rate limits, while a reply that is cut off is
    paid for and useless. So limits start with room for reasoning, and shrink if the model turns out not to need it.
    Under a budget they start small, since each is reserved in full and only one request is at stake at first.
    """

    def __init__(self, parameters: Mapping[str, Any], provider: Provider, *, starts_small: bool) -> None:
        given = {name: parameters[name] for name in _LIMIT_FIELDS if name in parameters}
        self._fixed: int | None = min(filter(None, given.values()), default=None)
        """The user's own limit, which is the only one."""
        first = next(iter(given), provider.limit_field)
        self._fields = [] if given and not self._fixed else sorted(_LIMIT_FIELDS, key=lambda name: name != first)
        """The names that are left to try."""
        self._accepted: set[str] = set()
        self._is_told_to_reason = parameters.get("reasoning_effort") not in (None, "none")
        self._starts_small = starts_small
        self._longest_overrun = 0
        """The tokens of the longest reply that took far more than its text needs, as reasoning does."""
        self.is_rejected = False

    @property
    def field(self) -> str | None:
        return self._fields[0] if self._fields else None

    def choose(self, prompt: Prompt[BaseModel], above: int = 0) -> int | None:
        """Returns a limit that is higher than `above`, or None if there is none."""
        if self._fixed:
            return self._fixed if self._fixed > above else None
        ample = _ample(prompt.reply_tokens or 0)
        limits = [_USUAL_LIMIT, _HIGHEST_LIMIT]
        may_reason = self._is_told_to_reason or self._longest_overrun or not (self._accepted or self._starts_small)
        if prompt.reply_tokens and not may_reason:
            limits.insert(0, ample)
        needed = min(max(ample, self._longest_overrun), _HIGHEST_LIMIT)
        return next((limit for limit in limits if limit > above and needed <= limit <= _HIGHEST_LIMIT), None)

    def learn(self, prompt: Prompt[BaseModel], sent: Mapping[str, Any], written: int) -> None:
        """Takes note of how many tokens a reply took. One that was cut off took all that it was given."""
        self._accepted.update(sent.keys() & _LIMIT_FIELDS)
        if prompt.reply_tokens and written >= _ample(prompt.reply_tokens):
            self._longest_overrun = max(self._longest_overrun, written)

    def use_older_field(self) -> None:
        """Ollama and some others know only `max_tokens`, and ignore the newer name in silence."""
        if self._fields == list(_LIMIT_FIELDS):
            self._fields.pop(0)

    def give_way(self, field: str) -> bool:
        """Stops using a field that was rejected, unless it has worked before or the user's own limit would be lost."""
        if field in self._accepted or (self._fixed and self._fields == [field]):
            return False
        self._fields = [name for name in self._fields if name != field]
        self.is_rejected = not self._fields
        return True


def _ample(likely_tokens: int) -> int:
    return 2 * likely_tokens + _SPARE_TOKENS


class Dialect:
    """What is known of the requests that one endpoint accepts. It starts with the strictest and gives way."""

    def __init__(self, parameters: Mapping[str, Any], provider: Provider, *, has_budget: bool) -> None:
        self.limit = TokenLimit(parameters, provider, starts_small=has_budget)
        self.form = ReplyForm.SCHEMA
        self._given = [name for name, value in parameters.items() if value is not None]
        fields = {**_DEFAULTS, **provider.defaults, **parameters}
        self._fields = {
            name: value for name, value in fields.items() if value is not None and name not in _LIMIT_FIELDS
        }
        self._proven = ReplyForm.TEXT
        self._has_worked = False
        self._dropped: list[str] = []
        self._states_limits: bool | None = None
        """Whether the schema has its limits. They are tried only once a reply has missed it, as a small model's do."""

    @property
    def notes(self) -> list[str]:
        notes = [
            f"The judge's endpoint rejects `{name}`, so it was left out." + f" {_SAMPLES}" * (name == "temperature")
            for name in self._dropped
        ]
        if self.limit.is_rejected:
            notes.append("The judge's endpoint rejects a limit on reply tokens, so it was left out.")
        if self.form is not ReplyForm.SCHEMA:
            notes.append("The judge's endpoint does not enforce a JSON Schema, so the prompt asks for it.")
        return notes

    def fields(self, prompt: Prompt[BaseModel], form: ReplyForm, limit: int | None) -> dict[str, Any]:
        """Returns all of a request's body but its model and its messages."""
        fields = self._fields | ({self.limit.field: limit} if limit and self.limit.field else {})
        if form is ReplyForm.SCHEMA:
            shape = json_schema(prompt.schema, with_limits=bool(self._states_limits))
            schema = {"name": prompt.name, "strict": True, "schema": shape}
            fields["response_format"] = {"type": "json_schema", "json_schema": schema}
        elif form is ReplyForm.JSON:
            fields["response_format"] = {"type": "json_object"}
        return fields

    def adapt(self, failure: RequestFailure, sent: Mapping[str, Any], form: ReplyForm) -> bool:
        """Stops sending what the error names. Returns False if it names nothing that can be given up."""
        if failure.kind not in (FailureKind.REJECTED, FailureKind.SERVER, FailureKind.ERROR_BODY):
            return False
        if named := [name for name in _DISPENSABLE if name in sent and failure.mentions(name)]:
            self._dropped += [name for name in named if self._fields.pop(name, None) is not None]
            return True
        if field := limit_named(failure, sent):
            return self.limit.give_way(field)
        if failure.kind is FailureKind.REJECTED and "maxItems" in str(sent.get("response_format")):
            self._states_limits = False
            return True
        if form > self._proven and failure.mentions(_ABOUT_FORM):
            self.form = min(self.form, ReplyForm(form - 1))
            return True
        return False

    def blamed(self, failure: RequestFailure) -> str | None:
        """Returns the user's parameter that a rejection names. Dropping it would change the replies unasked."""
        if failure.kind is not FailureKind.REJECTED or self._has_worked:  # "provider" and "user" are ordinary words too
            return None
        for name in self._given:
            if failure.mentions(_ABOUT_LIMIT if name in _LIMIT_FIELDS else re.escape(name)):
                return name
        return None

    def weaker(self, form: ReplyForm) -> ReplyForm | None:
        """Returns the form to try when replies in this one are not JSON, or None if it has been seen to work."""
        return ReplyForm(form - 1) if form > self._proven else None

    def missed_schema(self) -> None:
        self._states_limits = self._states_limits is not False

    def worked(self, form: ReplyForm) -> None:
        self._has_worked = True
        self.form = self._proven = max(self._proven, form)


def limit_named(failure: RequestFailure, sent: Mapping[str, Any]) -> str | None:
    """Returns the field that held the request's token limit, if the error speaks of that limit."""
    return next((name for name in _LIMIT_FIELDS if name in sent and failure.mentions(_ABOUT_LIMIT)), None)
