"""Converts parsed YAML to the types and keys of the option models, and guesses what an unknown key meant.

YAML alone cannot tell whether `1.10` is a number or a text, or whether `Max-Drop` is a key. The models' types can.
"""

from collections.abc import Collection, Iterator
from types import UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic import BaseModel, JsonValue

from gate.datasets import role_of
from gate.errors import FilePlace, RagateError
from gate.reading import Doubtful, Entries, Items, fold, nearest, typed
from gate.spec.model import Keys, SpecFile, dotted


def alternatives(annotation: Any) -> list[Any]:
    """Lists the members of a union, without their constraints."""
    if annotation is JsonValue:
        return [JsonValue]
    if get_origin(annotation) is Annotated:
        return alternatives(get_args(annotation)[0])
    if get_origin(annotation) in (Union, UnionType):
        return [each for member in get_args(annotation) for each in alternatives(member)]
    return [annotation]


def fixed_keys(options: list[Any]) -> dict[str, Any]:
    """Lists the keys that a mapping may have, with their types. There are none if the user chooses its keys."""
    keys: dict[str, Any] = {}
    for option in options:
        if isinstance(option, type) and issubclass(option, BaseModel):
            own: dict[str, Any] = {
                name: field.annotation for name, field in option.model_fields.items() if not field.exclude
            }
            keys |= {name: keys[name] | kind if name in keys else kind for name, kind in own.items()}
        elif get_origin(option) is dict:
            key_type, value_type = get_args(option)
            keys |= dict.fromkeys(choices([key_type]), value_type)
    return keys


def element_type(options: list[Any], container: type) -> Any:
    """Finds the type of a dict's values or of a tuple's items."""
    for option in options:
        if get_origin(option) is container:
            return get_args(option)[1 if container is dict else 0]
    return None


def choices(options: list[Any]) -> list[str]:
    """Lists the values that the `Literal` types among `options` allow."""
    return [value for option in options if get_origin(option) is Literal for value in get_args(option)]


def every_key(annotation: Any, above: tuple[str, ...] = ()) -> Iterator[tuple[str, ...]]:
    """Yields the path to each key at any depth, with `NAME` for a name that the user chooses."""
    options = alternatives(annotation)
    keys = fixed_keys(options)
    for key, inner in keys.items():
        yield (*above, key)
        yield from every_key(inner, (*above, key))
    if not keys and (inner := element_type(options, dict)):
        yield from every_key(inner, (*above, "NAME"))


_OTHER_WORDS = {
    "app": "target",
    "criteria": "rubric",
    "file": "path",
    "function": "python",
    "json": "body",
    "llm": "judge",
    "payload": "body",
    "prompt": "rubric",
    "tests": "dataset",
    "threshold": "min",
    "thresholds": "limits",
}
TEXT_CHECKS = 'give each case its own, as in `contains: ["two years"]`, and they are scored as the metric `checks`'


def advise(written: str, entries: Entries, known: Collection[str], keys: Keys) -> str:
    """Words the fix for the key `written`, found in the block `entries` at `keys`, which takes the keys `known`."""
    other_word = _OTHER_WORDS.get(fold(written))
    if advice := _usual_mistake(written, entries, known, keys):
        return advice
    if match := other_word if other_word in known else nearest(written, known, cutoff=0.8):
        return f'did you mean "{match}"?'
    if places := _blocks_with(other_word or written, keys):
        return f'write "{other_word}" {places}' if other_word else f"it belongs {places}"
    match = nearest(written, known, cutoff=0.7)
    return f'did you mean "{match}"?' if match else f"use one of {', '.join(known)}"


def is_text_check(name: str) -> bool:
    return role_of(name) in ("contains", "not_contains", "regex")


def _usual_mistake(written: str, entries: Entries, known: Collection[str], keys: Keys) -> str | None:
    if ":" in written:
        return "put a space after the colon"
    if written in entries.bare and written.isdigit():
        return "write numbers with a decimal point, not a comma"
    if fold(written) in ("apikey", "key") and "api_key_env" in known:
        return 'keep the key in an environment variable, and give its name as "api_key_env"'
    if fold(written) in ("temperature", "topp", "seed", "maxtokens") and "parameters" in known:
        return "it belongs under `judge.parameters`"
    if keys == ("dataset", "columns"):
        if role := role_of(written):
            return f'did you mean "{role}"?'
        if role := role_of(str(entries[written])):
            return f"the role comes first: {{{role}: {written[:60]}}}"
    return TEXT_CHECKS if is_text_check(written) else None


def _blocks_with(key: str, keys: Keys) -> str:
    """Names the shallowest blocks that take `key`, and prefers those within the block where it was written."""
    homes = [path[:-1] for path in every_key(SpecFile) if fold(path[-1]) == fold(key) and "columns" not in path[:-1]]
    homes = [home for home in homes if home[:1] == keys[:1] or not home] or homes
    shallowest = [home for home in homes if len(home) == min(map(len, homes))]
    return " or ".join(f"under `{dotted(home)}`" if home else "at the top, not indented" for home in shallowest)


_INLINE_CASES = (("dataset",), ("dataset", "cases"))


class Coercer:
    """Walks one spec beside the models' annotations, and notes the line of each key on the way."""

    def __init__(self, file: str) -> None:
        self._file = file
        self.lines: dict[Keys, int] = {}
        """The line of every key and item met, under the keys' proper spellings."""

    def coerce(self, value: Any, annotation: Any, keys: Keys = ()) -> Any:
        """Converts `value`, which stands at `keys`, to plain data that fits `annotation`."""
        options = alternatives(annotation)
        if JsonValue in options or value is None:
            return self._data(value, keys)
        if isinstance(value, Entries):
            return self._mapping(value, options, keys)
        if isinstance(value, Items):
            return self._sequence(value, options, keys)
        if isinstance(value, Doubtful) and " " in value:  # after one word, `#1` is more likely a comment
            place = FilePlace.of(self._file, self.lines[keys])
            raise RagateError(f"`{dotted(keys)}` {value.problem}", place=place, fix=value.fix)
        if keys in (("watch",), ("corpus",)):
            return [pattern.strip() for pattern in value.split(", ")]
        return value.lower() if keys == ("judge",) else _scalar(value, options)

    def _mapping(self, entries: Entries, options: list[Any], keys: Keys) -> dict[str, Any]:
        known, value_type = fixed_keys(options), element_type(options, dict)
        coerced: dict[str, Any] = {}
        for written, value in entries.items():
            key = self._known_key(written, entries, known, keys) if known else written
            if (*keys, key) in self.lines:
                problem = f'"{key}" is given twice (first on line {self.lines[(*keys, key)]})'
                raise RagateError(problem, place=FilePlace.of(self._file, entries.lines[written]), fix="keep one")
            self.lines[(*keys, key)] = entries.lines[written]
            annotation = known.get(key, value_type or JsonValue)
            inner = alternatives(annotation)
            if value is not None or type(None) in inner or JsonValue in inner:
                coerced[key] = self.coerce(value, annotation, (*keys, key))
            elif not known:
                coerced[key] = {} if fixed_keys(inner) else None
            # Otherwise it is a block whose lines are all commented out, and its default applies.
        return coerced

    def _sequence(self, items: Items, options: list[Any], keys: Keys) -> list[Any]:
        if keys in _INLINE_CASES:
            return items  # as parsed: the dataset's reader wants their lines and their text as typed
        item_type = element_type(options, tuple) or JsonValue
        self.lines |= {(*keys, index): line for index, line in enumerate(items.lines)}
        return [self.coerce(item, item_type, (*keys, index)) for index, item in enumerate(items)]

    def _data(self, value: Any, keys: Keys) -> Any:
        try:
            return typed(value)
        except ValueError as error:
            raise RagateError(str(error), place=FilePlace.of(self._file, self.lines[keys]), fix="flatten it") from None

    def _known_key(self, written: str, entries: Entries, known: dict[str, Any], keys: Keys) -> str:
        """Finds the key that `written` spells, or raises with advice."""
        for key in known:
            if fold(key) == fold(written):
                return key
        within = f" under `{dotted(keys)}`" if keys else ""
        # What follows a colon with no space after it is a value, and may be a secret.
        shown = written.partition(":")[0][:60]
        place = FilePlace.of(self._file, entries.lines[written])
        raise RagateError(f'unknown key "{shown}"{within}', place=place, fix=advise(written, entries, known, keys))


def _scalar(value: str, options: list[Any]) -> Any:
    """Gives a choice its proper case, and leaves any other text for pydantic to read as a number or a flag."""
    for choice in choices(options):
        if choice.casefold() == value.casefold():
            return choice
    return str(value)
