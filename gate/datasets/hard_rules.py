"""Reads a case's `facts`, `forbidden_ids` and `contexts_must`."""

import re

from gate.answers.access import flattened
from gate.datasets.rows import FileRow
from gate.records.cases import Requirement

_BULLET = re.compile(r"^\s*(?:[-*•]|\d{1,2}[.)])\s+")
_PAIR = re.compile(r"([^:=]+)[:=](.+)", re.DOTALL)
_BETWEEN_PAIRS = re.compile(r"[,;\n](?![^\[]*\])")
_QUOTES = " \t\r\"'“”‘’"


def read_facts(row: FileRow, column: str) -> tuple[str, ...]:
    """Reads one statement or a list of them. In a single text, a line or a `|` ends a statement."""
    if row.is_blank(column):
        return ()
    items = row.listed(column)
    if items is None:
        if isinstance(row[column], bool):
            raise row.error(column, "holds something other than statements", 'write ["a", "b"]')
        items = [_BULLET.sub("", line) for line in row.text(column).replace("|", "\n").splitlines()]
    return tuple(dict.fromkeys(filter(None, (row.with_cells({column: item}).text(column) for item in items))))


def read_forbidden_ids(row: FileRow, column: str) -> tuple[str, ...]:
    """Reads ids and patterns. A text with commas is split in every format, since as one id it would forbid nothing."""
    names = row.names(column)
    if isinstance(row.get(column), str) and row.listed(column) is None and row.format not in ("table", "yaml"):
        names = (*names, *(part for name in names for part in re.split(r"[,;|\n]", name)))
    return tuple(dict.fromkeys(filter(None, (name.strip(_QUOTES) for name in names))))


def read_contexts_must(row: FileRow, column: str) -> tuple[Requirement, ...]:
    """Reads `{tenant: acme}`, also as typed into a sheet: `tenant: acme`, `tenant=acme` or `tenant: [acme, all]`."""
    if row.is_blank(column):
        return ()
    given = row.mapping(column)
    if given is None and isinstance(row[column], str):
        given = _typed_pairs(row.text(column))
    if given is None:
        raise row.error(column, "is not a mapping of metadata", 'write {"tenant": "acme"}')
    required: list[Requirement] = []
    for key, value in given.items():
        if not (found := [*flattened({key.strip(): _spelt(row.as_reply(column, value))})]):
            raise row.error(column, f'gives "{key[:60]}" no value', "write the value that every context must have")
        required += (Requirement(key=name, values=values) for name, values in found)
    return tuple(sorted(required, key=lambda one: one.key))


def _spelt(value: object) -> object:
    """Reads `True` and `TRUE`, as Python and sheets write it, as the flag that an app returns."""
    if isinstance(value, list):
        return [*map(_spelt, value)]
    return value.lower() if isinstance(value, str) and value in ("True", "TRUE", "False", "FALSE") else value


def _typed_pairs(text: str) -> dict[str, object] | None:
    pairs: dict[str, object] = {}
    for part in filter(str.strip, _BETWEEN_PAIRS.split(text.removeprefix("{").removesuffix("}"))):
        if not (found := _PAIR.fullmatch(part)) or re.search("[{}]", part):
            return None
        value = found[2].strip()
        values = value[1:-1].split(",") if value.startswith("[") and value.endswith("]") else [value]
        if (key := found[1].strip(_QUOTES)) in pairs:
            return None
        pairs[key] = [one.strip(_QUOTES) for one in values]
    return pairs
