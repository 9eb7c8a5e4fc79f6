"""The routes that start an evaluation from a page, and report the progress of every evaluation.

Only the pages call them, so they are not public and may change with the pages.
"""

from typing import Annotated

from fastapi import APIRouter, Query, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import RedirectResponse
from pydantic import BaseModel

from gate.pipeline.job import Progress
from gate.records.outcomes import Outcome
from gate.server.evaluation_queue import Ticket
from gate.server.posted import SAMPLE_LABELS, SampleVersion
from gate.server.reading import Choices, Preview, preview, read_upload
from gate.server.refusals import RefusalError
from gate.server.site import Site, ThisSite

router = APIRouter(prefix="/ui", include_in_schema=False)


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
