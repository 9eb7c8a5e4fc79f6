"""What every record has in common, and how a field declares its privacy and what depends on it.

Hiding, the digests and the app's inputs are all derived from these. A field without one is an error as soon as its
class is defined, so no text can be stored in clear, or left out of a comparison, because someone forgot a list.
"""

import hashlib
import json
from dataclasses import dataclass
from enum import Enum, auto
from types import NoneType, UnionType
from typing import Any, ClassVar, Literal, Self, TypeVar, Union, get_args, get_origin

from pydantic import BaseModel, ConfigDict, JsonValue
from pydantic.fields import FieldInfo

_UNTRACKED: set[str] = set()


class Record(BaseModel):
    """Immutable data that can be written as JSON."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False, defer_build=True)

    def model_post_init(self, context: Any, /) -> None:
        """Drops pydantic's set of the fields that were given. Nothing reads it, and it is half of a small record."""
        object.__setattr__(self, "__pydantic_fields_set__", _UNTRACKED)

    def replace(self, **changes: Any) -> Self:
        """Returns a copy with other values, which are not validated."""
        copy = self.__copy__()
        vars(copy).update(changes)
        copy.model_post_init(None)
        return copy


class Options(Record):
    """A block of the spec: an unknown key is an error, and each field's docstring reaches the JSON Schema."""

    model_config = ConfigDict(extra="forbid")


def digest(*parts: Any) -> str:
    """Returns a 128-bit hash of JSON values. Stored files hold these, so the recipe must never change."""
    text = json.dumps(parts, sort_keys=True, separators=(",", ":"))
    return hashlib.sha256(text.encode()).hexdigest()[:32]


T = TypeVar("T")


class Privacy(Enum):
    """What becomes of a field's value under `store_text: false`."""

    PUBLIC = auto()
    """It is stored as it is."""
    HASHED = auto()
    """Each text or JSON mapping in it becomes a digest, and each record in it follows its own declarations."""
    DROPPED = auto()
    """It goes back to its default."""
    WITHHELD = auto()
    """It is a message that may quote the user's texts, so a fixed sentence stands in for it."""


PUBLIC, HASHED, DROPPED, WITHHELD = Privacy


@dataclass(frozen=True)
class Use:
    """What depends on a field of a case. A field that is sent, or shapes anything, is part of the case's digest."""

    sent: bool
    """Whether the app gets it."""
    shapes: tuple[str, ...] | Literal["everything"]
    """The kinds of request that are built from it, and the metrics that read it themselves."""


class Declared(Record):
    """A record that holds users' texts. Each of its fields names its `Privacy`, as in `Annotated[str, HASHED]`."""

    privacy: ClassVar[dict[str, Privacy]]

    @classmethod
    def __pydantic_init_subclass__(cls, **kwargs: Any) -> None:
        super().__pydantic_init_subclass__(**kwargs)
        cls.privacy = cls.declarations(Privacy)
        for name, field in cls.model_fields.items():
            if problem := _cannot_hide(field, cls.privacy[name]):
                raise TypeError(f"{cls.__name__}.{name} {problem}")

    @classmethod
    def declarations(cls, kind: type[T]) -> dict[str, T]:
        """Returns each field's declaration of this kind, and raises `TypeError` unless each has exactly one."""
        declared = {}
        for name, field in cls.model_fields.items():
            found = [item for item in field.metadata if isinstance(item, kind)]
            if len(found) != 1:
                raise TypeError(f"{cls.__name__}.{name} must declare one {kind.__name__} in Annotated[...]")
            declared[name] = found[0]
        return declared


class DeclaredWithUse(Declared):
    """A record whose fields also name their `Use`, as those of a case must."""

    uses: ClassVar[dict[str, Use]]

    @classmethod
    def __pydantic_init_subclass__(cls, **kwargs: Any) -> None:
        super().__pydantic_init_subclass__(**kwargs)
        cls.uses = cls.declarations(Use)
        for name, use in cls.uses.items():
            if (use.sent or use.shapes) and cls.privacy[name] not in (PUBLIC, HASHED):
                raise TypeError(f"{cls.__name__}.{name} can move a score, so it must be HASHED for an edit to show")


def _cannot_hide(field: FieldInfo, privacy: Privacy) -> str | None:
    """Says why the field's hidden value would not be valid, which would make a private baseline unreadable."""
    if privacy is DROPPED and field.is_required():
        return "is DROPPED, so it needs a default"
    if privacy is WITHHELD and field.annotation not in (str, str | None):
        return "is WITHHELD, so it must be a text"
    if privacy is HASHED and not _holds_digests(field.annotation):
        return "is HASHED, so it must hold texts, JSON mappings or Declared records"
    return None


def _holds_digests(annotation: Any) -> bool:
    origin, parts = get_origin(annotation), get_args(annotation)
    if origin in (tuple, Union, UnionType):
        return all(_holds_digests(part) for part in parts if part not in (NoneType, ...))
    if origin is dict:
        return parts[1] in (str, JsonValue) or _is_declared(parts[1])
    return annotation is str or _is_declared(annotation)


def _is_declared(annotation: Any) -> bool:
    return isinstance(annotation, type) and issubclass(annotation, Declared)
