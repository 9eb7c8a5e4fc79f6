"""Reads the dataset that a request brought, by the choices made on the page, and shows how it was read."""

from typing import Annotated

from fastapi import Depends, Query
from pydantic import BaseModel, TypeAdapter, ValidationError

from gate.datasets import ChoiceError, DatasetOptions, Role, is_path, outline, parse_dataset
from gate.errors import RagateError
from gate.records.cases import Dataset
from gate.report.text import one_line
from gate.server.refusals import RefusalError

MOST_CASES = 10_000

_EXAMPLE_LENGTH = 120
_COLUMNS = TypeAdapter(dict[Role, str | None])
_NO_REGEX = "The `regex` checks were left out: a pattern can keep a server busy without end."
_REQUESTS = {"sheet": "Choose the sheet.", "rows": "Choose the part of the file that holds the cases."}


class MissingChoiceError(RefusalError):
    """A file can be read once the user has made a choice on the page. `asks` is "sheet", "rows" or a column's role."""

    def __init__(self, field: str, problem: str, asks: str) -> None:
        super().__init__(422, field, f"{problem}. {_REQUESTS.get(asks, f'Choose the column for the {asks}.')}")
        self.asks = asks


class Preview(BaseModel):
    """What there is to choose in a file, and how it is read with the choices so far."""

    sheets: list[str]
    sheet: str | None
    rows: list[str]
    columns: dict[str, str]
    """Each with a sample of what it holds."""
    problem: str | None = None
    """Why the file cannot be evaluated with these choices."""
    asks: str | None = None
    """The choice that would mend that."""
    cases: int = 0
    roles: dict[str, str] = {}
    """The column that each role was read from."""
    suggested: dict[str, str] = {}
    """For a role that has no column, one that may fit."""
    examples: dict[str, str] = {}
    """What the first case holds, for the main roles."""
    notes: list[str] = []


def _choices(
    filename: Annotated[str, Query(min_length=1, max_length=255)],
    sheet: str = "",
    rows: str = "",
    columns: str = "{}",
) -> DatasetOptions:
    if rows.strip() and not is_path(rows):
        raise RefusalError(422, "rows", "is not a path; write it like `suites[].cases[]`", subject="Rows")
    try:
        named = _COLUMNS.validate_json(columns)
    except ValidationError:
        problem = "must be a JSON object that gives each role a column or null"
        raise RefusalError(422, "columns", problem, subject="The choice of columns") from None
    return DatasetOptions(path=filename, sheet=sheet or None, rows=rows.strip() or None, columns=named)


Choices = Annotated[DatasetOptions, Depends(_choices)]


def read_posted(data: bytes, filename: str, field: str, choices: DatasetOptions | None = None) -> Dataset:
    """Reads a dataset from a request's body.

    `filename` only hints at the format and appears in messages. `field` is what a refusal names.
    """
    try:
        return parse_dataset(data, filename, live=False, options=choices)
    except ChoiceError as error:  # its own fix is a line of the spec
        raise MissingChoiceError(field, f"{error.place}: {error.problem}", error.role or error.setting) from error
    except RagateError as error:
        raise RefusalError(422, field, str(error)) from error


def read_upload(data: bytes, choices: DatasetOptions) -> Dataset:
    """Reads an uploaded file, which must hold recorded answers."""
    filename = choices.paths[0]
    dataset = read_posted(data, filename, "file", choices)
    if len(dataset.cases) > MOST_CASES:
        raise RefusalError(422, "file", f"{filename} has over {MOST_CASES:,} cases; split it, or use `ragate run`")
    if not dataset.answers:
        raise MissingChoiceError("file", f"{filename} holds no answers under a known name such as `answer`", "answer")
    return _without_regex(dataset)


def _without_regex(dataset: Dataset) -> Dataset:
    if not any(case.checks and case.checks.regex for case in dataset.cases):
        return dataset
    cases = []
    for case in dataset.cases:
        checks = case.checks
        kept = checks.replace(regex=()) if checks and (checks.contains or checks.not_contains) else None
        cases.append(case.replace(checks=kept))
    return dataset.replace(cases=tuple(cases), notes=(*dataset.notes, _NO_REGEX))


def preview(data: bytes, choices: DatasetOptions) -> Preview:
    offered = vars(outline(data, choices.paths[0], choices))
    try:
        dataset = read_upload(data, choices)
    except RefusalError as refusal:
        asks = refusal.asks if isinstance(refusal, MissingChoiceError) else None
        return Preview(**offered, problem=refusal.for_person, asks=asks)
    return Preview(
        **offered,
        cases=len(dataset.cases),
        roles=dataset.columns,
        suggested=dataset.suggested,
        examples=_examples(dataset),
        notes=list(dataset.notes),
    )


def _examples(dataset: Dataset) -> dict[str, str]:
    case = next(case for case in dataset.cases if case.id in dataset.answers)
    answer = dataset.answers[case.id]
    texts = {
        "question": [case.question],
        "answer": [answer.text],
        "contexts": [context.text for context in answer.contexts or ()],
        "reference": list(case.reference),
    }
    return {
        role: f"1 of {len(own)}: " * (len(own) > 1) + one_line(own[0], _EXAMPLE_LENGTH)
        for role, own in texts.items()
        if own
    }
