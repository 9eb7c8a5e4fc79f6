"""What a model is asked, the schema that its reply must fit, and how that reply is read."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Generic, Literal, NamedTuple, TypeVar, cast

from pydantic import BaseModel, ValidationError

ReplyT = TypeVar("ReplyT", bound=BaseModel)
_Reply_co = TypeVar("_Reply_co", bound=BaseModel, covariant=True)

_TAG = "(?:think|thinking|thought|reasoning)>"
_STRING_OR_THINKING = re.compile(rf'(?P<string>"(?:[^"\\\n]|\\.)*")|<{_TAG}.*?(?:</{_TAG}|$)|(?P<end></{_TAG})', re.S)
_OBJECT_START = re.compile(r"""\{\s*["'“]?\w+["'”]?\s*:""")
_OPEN_LIST = re.compile(r"\[[\d\s,]*$")
_FAULTS_SHOWN = 4
_LIMITS = ("minimum", "maximum", "maxItems")


class Message(NamedTuple):
    role: Literal["system", "user", "assistant"]
    text: str


@dataclass(frozen=True)
class Prompt(Generic[_Reply_co]):
    name: str
    messages: tuple[Message, ...]
    schema: type[_Reply_co]
    reply_tokens: int | None = None
    """The reply's likely length, without any reasoning."""


@lru_cache(maxsize=256)
def json_schema(model: type[BaseModel], *, with_limits: bool = False) -> dict[str, Any]:
    """Returns the JSON Schema that asks for `model`, in the subset that every provider accepts.

    Every key is required and no other is allowed. References are written out, so a model cannot contain itself. Titles
    and descriptions are left out. So are limits, unless asked for, since some providers refuse them.
    """
    schema = model.model_json_schema()
    return _portable(schema, schema.get("$defs", {}), ("type", "enum", *(_LIMITS if with_limits else ())))


def _portable(schema: dict[str, Any], definitions: dict[str, Any], keys: tuple[str, ...]) -> dict[str, Any]:
    kept = {key: schema[key] for key in keys if key in schema}
    match schema:
        case {"$ref": reference}:
            return _portable(definitions[reference.rpartition("/")[2]], definitions, keys)
        case {"anyOf": choices}:
            return {"anyOf": [_portable(choice, definitions, keys) for choice in choices]}
        case {"type": "array", "items": items}:
            return kept | {"items": _portable(items, definitions, keys)}
        case {"type": "object"}:
            parts = {key: _portable(part, definitions, keys) for key, part in schema["properties"].items()}
            return {"type": "object", "properties": parts, "required": list(parts), "additionalProperties": False}
        case _:
            return kept


class NotJsonError(Exception):
    """The reply holds no whole JSON object."""


class SchemaMismatchError(Exception):
    """The reply is JSON, but not with the keys that were asked for."""


def read_reply(text: str, schema: type[ReplyT]) -> ReplyT:
    """Reads the last JSON object outside the model's thinking. It may be damaged, fenced or set in prose."""
    import json_repair  # not at the top: a run that sends nothing need not load it

    said = _without_thinking(text)
    # The library would close a list that breaks off, and the numbers that are lost would change a verdict.
    if not (start := _OBJECT_START.search(said)) or _OPEN_LIST.search(said):
        raise NotJsonError("it holds no whole JSON object" if text.strip() else "it is empty")
    with suppress(ValueError, RecursionError):
        json.JSONDecoder(object_pairs_hook=_refuse_two_values).raw_decode(said, start.start())
    try:
        value, repairs = cast(tuple[object, object], json_repair.loads(said[start.start() :], logging=True))
    except (RecursionError, ValueError):
        raise NotJsonError("it is nested too deeply") from None
    objects = [one for one in (value if isinstance(value, list) else [value]) if isinstance(one, dict)]
    try:
        return schema.model_validate(objects[-1] if objects else {})
    except ValidationError as error:
        faults = [f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors()]
        raise (NotJsonError if repairs else SchemaMismatchError)("; ".join(faults[:_FAULTS_SHOWN])) from None


def _refuse_two_values(pairs: list[tuple[str, object]]) -> dict[str, object]:
    """A parser would keep only the last value of a key that is given twice, and the first may name a fault."""
    last = dict(pairs)
    if repeated := [key for key, value in pairs if last[key] != value]:
        raise SchemaMismatchError(f"{repeated[0]}: it is given twice")
    return last


def _without_thinking(text: str) -> str:
    """Leaves a tag inside a JSON string alone. A lone closing tag ends thinking that the chat template opened."""
    kept, position = "", 0
    for match in _STRING_OR_THINKING.finditer(text):
        if not match["string"]:
            kept, position = "" if match["end"] else kept + text[position : match.start()], match.end()
    return kept + text[position:]
