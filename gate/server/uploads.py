"""Reads an uploaded file by the choices made on the page, starts its evaluation, and reports the progress.

Only the pages call these routes, so they may change with the pages.
"""

from typing import Annotated

from fastapi import APIRouter, Depends, Query, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import RedirectResponse
from pydantic import BaseModel, TypeAdapter, ValidationError

from gate.datasets import ChoiceError, DatasetOptions, Role, is_path, outline, parse_dataset
from gate.errors import RagateError
from gate.pipeline.job import Progress
from gate.records.cases import Dataset
from gate.records.outcomes import Outcome
from gate.report.text import one_line
from gate.server.access import RefusalError
from gate.server.posted import SAMPLE_LABELS, SampleVersion
from gate.server.site import Site, ThisSite, Ticket

MOST_CASES = 10_000

_EXAMPLE_LENGTH = 120
_COLUMNS = TypeAdapter(dict[Role, str | None])
_NO_REGEX = "The `regex` checks were left out: a pattern can keep a server busy without end."
_REQUESTS = {"sheet": "Choose the sheet.", "rows": "Choose the part of the file that holds the cases."}

router = APIRouter(prefix="/ui", include_in_schema=False)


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


class Status(BaseModel):
    id: str
    label: str
    phase: str
    done: int
    total: int
    run: str | None
    """The run's id, once it has finished."""
    page: str | None
    """Where its result is then."""
    error: str | None
    """Why it could not finish, if it could not."""


@router.post("/previews")
async def preview_upload(request: Request, choices: Choices) -> Preview:
    """Says how a dataset file, sent as the body, would be read."""
    return await run_in_threadpool(preview, await request.body(), choices)


@router.post("/uploads", status_code=202)
async def upload(
    request: Request,
    site: ThisSite,
    choices: Choices,
    label: Annotated[str, Query(max_length=200)] = "",
    baseline: str = "",
) -> Status:
    """Starts judging a dataset file, sent as the body."""
    dataset = await run_in_threadpool(read_upload, await request.body(), choices)
    earlier = await run_in_threadpool(site.baseline, baseline, "baseline") if baseline else None
    label = label.strip() or choices.paths[0]
    ticket = Ticket(label)
    site.queue.submit(ticket, lambda progress: site.posted_runs.evaluate(dataset, label, earlier, progress))
    return _status(site, ticket)


@router.post("/sample", status_code=202)
async def sample(site: ThisSite, stage: SampleVersion = "after") -> Status:
    """Starts judging the clinical sample, before or after its retrieval fix."""
    ticket = Ticket(f"The sample, {SAMPLE_LABELS[stage]}")
    site.queue.submit(ticket, lambda progress: site.posted_runs.evaluate_sample(stage, progress))
    return _status(site, ticket)


@router.post("/comparisons")
def judge_again(site: ThisSite, old: str, new: str) -> RedirectResponse:
    """Starts judging the older run's answers as the newer one's were, and goes to the page that shows the progress."""
    pair = site.pair(old, new)
    if not pair.suits(site.job()):
        raise RefusalError(
            422, "new", "was scored by a judge or by evaluators that this server does not have", subject="The newer run"
        )

    async def judge(progress: Progress) -> Outcome:
        alignment = await pair.align(site.job(progress))
        if error := alignment.uncomparable.error:
            raise RefusalError(503, None, f"The older answers could not be judged again: {error}")
        site.keep_findings(pair, alignment.compared.findings)
        return await pair.conclude(alignment, can_judge=True)

    ticket = Ticket("The older answers of a comparison", compared_with=pair.baseline.run.id)
    site.queue.submit(ticket, judge)
    return RedirectResponse(f"/new#ticket={ticket.id}", 303)


@router.get("/progress")
async def current_progress(site: ThisSite) -> list[Status]:
    return current(site)


@router.get("/progress/{ticket}")
async def progress(ticket: str, site: ThisSite) -> Status:
    return _status(site, _find(site, ticket))


@router.delete("/progress/{ticket}")
async def cancel(ticket: str, site: ThisSite) -> Status:
    found = _find(site, ticket)
    site.queue.cancel(found)
    return _status(site, found)


def _find(site: Site, ticket: str) -> Ticket:
    if found := site.queue.find(ticket):
        return found
    problem = "The server was restarted, and knows nothing of this evaluation. If the history lacks it, send it again."
    raise RefusalError(404, None, problem)


def current(site: Site) -> list[Status]:
    """Lists the evaluations that are waiting, under way or just over, whoever started them."""
    return [_status(site, ticket) for ticket in site.queue.current()]


def _status(site: Site, ticket: Ticket) -> Status:
    phase, done, total = ticket.progress
    run, old = ticket.run, ticket.compared_with
    page = run and (f"/compare?old={old}&new={run}" if old else f"/runs/{run}")
    error = site.explain(ticket.error) if ticket.error else None
    label = site.redact(ticket.label)
    return Status(id=ticket.id, label=label, phase=phase, done=done, total=total, run=run, page=page, error=error)
