"""Reads an uploaded file by the sheet and columns chosen on the page, and shows how it was read."""

from typing import Annotated

from fastapi import Depends, Query
from pydantic import BaseModel, TypeAdapter, ValidationError

from gate.datasets import DatasetOptions, Role, is_path, outline
from gate.records.cases import Dataset
from gate.report.text import one_line
from gate.server.posted import read_upload
from gate.server.refusals import RefusalError

_EXAMPLE_LENGTH = 120
_COLUMNS = TypeAdapter(dict[Role, str | None])


class Preview(BaseModel):
    sheets: list[str]
    columns: list[str]
    problem: str | None = None
    """Why the file cannot be evaluated with these choices."""
    cases: int = 0
    roles: dict[str, str] = {}
    """The column that each role was read from."""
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
        raise RefusalError(422, "rows", "is not a path; write it like `suites[].cases[]`")
    try:
        named = _COLUMNS.validate_json(columns)
    except ValidationError:
        raise RefusalError(422, "columns", "must be a JSON object that gives each role a column or null") from None
    return DatasetOptions(path=filename, sheet=sheet or None, rows=rows.strip() or None, columns=named)


Choices = Annotated[DatasetOptions, Depends(_choices)]


def preview(data: bytes, choices: DatasetOptions) -> Preview:
    offered = outline(data, choices.paths[0], choices)
    shown = Preview(sheets=offered.sheets, columns=list(offered.columns))
    try:
        dataset = read_upload(data, choices)
    except RefusalError as refusal:
        return shown.model_copy(update={"problem": refusal.for_person})
    read = {"cases": len(dataset.cases), "roles": dataset.columns, "notes": list(dataset.notes)}
    return shown.model_copy(update={**read, "examples": _examples(dataset)})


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
