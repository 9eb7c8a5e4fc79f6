"""Reads a spec, and converts its parsed YAML to the keys and types of the option models.

YAML alone cannot tell whether `1.10` is a number or a text, or whether `Max-Drop` is a key. The models' types can.
"""

from pathlib import Path
from typing import Any

from pydantic import JsonValue, ValidationError

from gate.errors import FilePlace, NoSuchFileError, RagateError
from gate.reading import Doubtful, Entries, Items, decode, fold, parse_yaml, read_bytes, typed
from gate.spec.errors import advise, explain
from gate.spec.metrics import check_metrics, expand_metrics, with_rubric_files
from gate.spec.model import Keys, Spec, SpecFile, alternatives, choices, dotted, element_type, file_name, fixed_keys

MAX_SPEC_BYTES = 10_000_000

_INLINE_CASES = (("dataset",), ("dataset", "cases"))


def load_spec(path: Path | str) -> Spec:
    """Reads and validates the spec at `path`."""
    path = Path(path)
    try:
        data = read_bytes(path, str(path), limit=MAX_SPEC_BYTES)
    except NoSuchFileError as error:
        if error.similar:
            raise
        fix = "run `ragate init` to write one, or name yours with --spec"
        raise NoSuchFileError("no such spec", place=str(path), fix=fix) from None
    text, notes = decode(data, file_name(path))
    return with_rubric_files(parse_spec(text, path).replace(notes=notes))


def parse_spec(text: str, path: Path | str) -> Spec:
    """Validates `text` as if it stood at `path`, which is not opened."""
    path = Path(path)
    file = file_name(path)
    coercer = _Coercer(file)
    data = coercer.coerce(expand_metrics(_only_document(text.lstrip("\ufeff"), file), file), SpecFile)
    try:
        spec = Spec.model_validate({**data, "path": path, "folder": path.parent.resolve(), "lines": coercer.lines})
    except ValidationError as error:
        raise explain(error, coercer.lines, file) from None
    check_metrics(spec)
    return spec.replace(dataset=spec.dataset.replace(source=file)) if spec.dataset else spec


def default_spec(folder: Path) -> Spec:
    """Makes the spec of a folder that has none, with no dataset and the keyless judge."""
    return Spec(folder=folder.resolve())


def _only_document(text: str, file: str) -> Entries:
    documents = parse_yaml(text, file)
    if not documents:
        raise RagateError("is empty", place=file, fix="add a line such as `dataset: cases.jsonl`")
    if len(documents) > 1:
        fix = "remove the `---` above it, or give each spec a file of its own"
        raise RagateError("a second YAML document starts here", place=FilePlace.of(file, documents.lines[1]), fix=fix)
    if not isinstance(documents[0], Entries):
        fix = "write lines such as `dataset: cases.jsonl`, with a space after the colon"
        raise RagateError("is not a mapping of keys", place=FilePlace.of(file, documents.lines[0]), fix=fix)
    return documents[0]


class _Coercer:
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
        # A choice gets its proper case. Any other text is left for pydantic to read as a number or a flag.
        spellings = (choice for choice in choices(options) if choice.casefold() == value.casefold())
        return value.lower() if keys == ("judge",) else next(spellings, str(value))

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
