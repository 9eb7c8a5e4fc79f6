"""The routes that show the history. They block on the database and on git, so FastAPI runs them on its threads."""

import asyncio
import math
from typing import Annotated

from fastapi import APIRouter, Query
from fastapi.responses import HTMLResponse

from gate.datasets import SUFFIXES
from gate.datasets.roles import ROLES
from gate.pipeline.lookup import local_summaries, stored_outcome
from gate.pipeline.review import as_comparison
from gate.report.history import ESTIMATE, POSTED, metric_names
from gate.report.html import render_html, render_page, trend_data
from gate.server.access import NoSuchRunError
from gate.server.site import Site, ThisSite
from gate.server.uploads import current

_PAGE_ROWS = 50
_TREND_POINTS = 200
_MAIN_ROLES = {
    "question": "Question",
    "answer": "The app's answer",
    "contexts": "Retrieved contexts",
    "reference": "Reference answer",
}

router = APIRouter(include_in_schema=False)


@router.get("/")
def history_page(site: ThisSite, name: str | None = None, page: Annotated[int, Query(ge=1)] = 1) -> HTMLResponse:
    """Lists the runs of one name, with their trend. The default is the spec's name, or else the newest run's."""
    everything = site.history()
    names = sorted(dict.fromkeys(run.summary.name for run in everything), key=lambda one: one != site.spec.name)
    unknown = [] if name in (None, *names) else [f'No run has the name "{name}".']
    name = name if name in names else next(iter(names), None)
    runs = [run for run in everything if run.summary.name == name]
    page = min(page, math.ceil(len(runs) / _PAGE_ROWS) or 1)
    listed = runs[(page - 1) * _PAGE_ROWS : page * _PAGE_ROWS]
    trend = trend_data([run.summary for run in reversed(runs[:_TREND_POINTS])])
    context = {
        "names": names,
        "name": name,
        "runs": listed,
        "total": len(runs),
        "metrics": metric_names(listed),
        "page_number": page,
        "has_older": page * _PAGE_ROWS < len(runs),
        "has_trend": trend is not None,
        "warnings": [*unknown, *site.warnings],
        "estimate": ESTIMATE if any(run.summary.figures is None for run in listed) else None,
    }
    return HTMLResponse(render_page("history", context, {"trend": trend, "running": _running(site)}, served=True))


@router.get("/new")
def evaluate_page(site: ThisSite) -> HTMLResponse:
    context = {
        "model": site.spec.judge.paid_model,
        "main_roles": _MAIN_ROLES,
        "other_roles": [role for role in ROLES if role not in (*_MAIN_ROLES, "regex")],
        "suffixes": SUFFIXES,
        "max_body_mb": site.max_body_mb,
        "earlier": local_summaries(site.spec.folder, POSTED)[:_PAGE_ROWS],
    }
    return HTMLResponse(render_page("evaluate", context, {"running": _running(site)}, served=True))


@router.get("/runs/{run}")
def run_page(site: ThisSite, run: str) -> HTMLResponse:
    known = [past.summary for past in site.history()]
    outcome = asyncio.run(stored_outcome(site.spec, site.env, site.whole_id(run, "run"), known))
    if outcome is None:
        raise NoSuchRunError.of("run", run)
    return HTMLResponse(render_html(site.with_spec(outcome), served=True))


@router.get("/compare")
def compare_page(site: ThisSite, old: str = "", new: str = "") -> HTMLResponse:
    """Compares two runs. Where their findings do not suffice, a free judge is asked, and a paid one is offered."""
    pair, job = site.pair(old, new), site.job()
    model = job.spec.judge.paid_model
    is_paid = pair.suits(job) and model is not None
    alignment = asyncio.run(pair.align(job if pair.suits(job) and not is_paid else None))
    outcome = asyncio.run(pair.conclude(alignment, can_judge=is_paid))
    outcome = site.with_spec(as_comparison(outcome, (past.summary for past in site.history())))
    offered = model if is_paid and alignment.uncomparable.error else None
    return HTMLResponse(render_html(outcome, served=True, offered_judge=offered))


def _running(site: Site) -> list[dict[str, object]]:
    return [status.model_dump() for status in current(site)]
