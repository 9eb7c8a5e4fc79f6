"""The error for a file that needs a choice of columns, rows or sheet, and the line of the spec that makes it."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal

from gate.datasets.paths import as_data, texts_within, written
from gate.datasets.rows import Table
from gate.errors import RagateError
from gate.reading import clean

Setting = Literal["columns", "rows", "sheet", "qrels"]

_ROWS_SAMPLED = 20
_MOST_PATHS = 200
_MOST_SHOWN = 30
_SAMPLE_LENGTH = 40
_NEEDS_NO_QUOTES = re.compile(r"(?!null$)[^\W\d][\w .]*(?<! )", re.I)


class ChoiceError(RagateError):
    """A file can be read once the user sets one of the dataset's options.

    `problem` does not mention the spec, so the upload page can show it beside its own controls. `candidates` are the
    values to offer, the likeliest first, where `None` stands for no column or no sheet.
    """

    def __init__(
        self,
        problem: str,
        place: str,
        setting: Setting,
        candidates: Sequence[str | None],
        *,
        role: str | None = None,
        fix: str | None = None,
    ) -> None:
        super().__init__(problem, place=place, fix=fix or _write_line(f"{setting}: {_as_yaml(candidates[0])}"))
        self.setting, self.role, self.candidates = setting, role, tuple(candidates)


def column_error(
    problem: str,
    table: Table,
    role: str,
    candidates: Sequence[str | None],
    *,
    place: str | None = None,
    advice: str = "",
) -> ChoiceError:
    """Makes the error that lists the table's columns with a sample of each, and proposes the first candidate."""
    samples = sample_columns(table)
    shown = [f'"{name[:60]}" ({samples[name] or "empty"})' for name in table.columns if name in samples]
    more = ", ..." * (len(shown) > _MOST_SHOWN)
    proposal = name_column(role, candidates[0], table.chosen) if candidates else ""
    fix = f"the columns are {', '.join(shown[:_MOST_SHOWN])}{more}; {advice}{proposal}"
    return ChoiceError(problem, place or table.file, "columns", candidates, role=role, fix=fix)


def name_column(role: str, column: str | None, chosen: Mapping[Any, str | None]) -> str:
    """Proposes the line that gives a column or a path its role. It repeats what the spec has `chosen` already."""
    entries = (f"{key}: {_as_yaml(name)}" for key, name in {**chosen, role: column}.items())
    return _write_line(f"columns: {{{', '.join(entries)}}}")


def listed(names: Iterable[str], separator: str = ", ") -> str:
    quoted = [f'"{name[:60]}"' for name in names]
    return separator.join(quoted[:_MOST_SHOWN]) + ", ..." * (len(quoted) > _MOST_SHOWN)


def sample_columns(table: Table) -> dict[str, str]:
    """Gives the start of a value for each column, and then for each path to a text inside the cells."""
    samples = {name: _excerpt(next((row[name] for row in table.filled(name)), "")) for name in table.columns if name}
    paths: dict[str, str] = {}
    for row in table.rows[:_ROWS_SAMPLED]:
        for steps, text in texts_within(as_data(row)):
            if sum(isinstance(step, str) for step in steps) > 1 and len(paths) < _MOST_PATHS:
                paths.setdefault(written(steps[:-1] if isinstance(steps[-1], int) else steps), _excerpt(text))
                paths.setdefault(written(steps, every_item=True), _excerpt(text))
    return samples | {path: sample for path, sample in paths.items() if path not in samples}


def _excerpt(value: Any) -> str:
    if isinstance(value, dict | list):
        value = next((text for _, text in texts_within(value)), "")
    line = " ".join(str(value)[: 10 * _SAMPLE_LENGTH].split())
    return clean(line if len(line) <= _SAMPLE_LENGTH else f"{line[: _SAMPLE_LENGTH - 3]}...")


def _write_line(line: str) -> str:
    return f"write the spec's `dataset:` as a block of `path:` and this line: {line}"


def _as_yaml(text: str | None) -> str:
    return text if text and _NEEDS_NO_QUOTES.fullmatch(text) else json.dumps(text, ensure_ascii=False)
