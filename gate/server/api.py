"""The routes for programs, with their requests and replies. They keep working in later releases.

The classes' names and docstrings appear in the OpenAPI document, from which users generate clients.
"""

import asyncio
import json
from datetime import datetime
from functools import partial
from typing import Annotated, Any, Self

from fastapi import APIRouter, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from gate.answers.replies import ReplyReader
from gate.reading import clean
from gate.records.cases import Answer, Dataset, Speaker
from gate.records.outcomes import Outcome
from gate.records.rules import OVERALL
from gate.records.runs import Run, RunSummary
from gate.report.history import PastRun, history_csv, history_json
from gate.report.view import View
from gate.server.access import Refusal
from gate.server.site import Site, ThisSite, Ticket
from gate.server.uploads import MOST_CASES, read_posted

_TREND_RUNS = 10
_NO_ADVICE = "No failure group is large enough to call for advice."
_EXAMPLE: dict[str, Any] = {
    "evaluation_id": "nightly-42",
    "dataset": [
        {
            "query": "How long is the warranty?",
            "ground_truth": "The warranty lasts two years.",
            "contexts": ["Every kettle comes with a warranty that lasts two years."],
            "answer": "The warranty lasts two years.",
        }
    ],
}


def _cleaned(value: object) -> object:
    return clean(value) if isinstance(value, str) else value


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("must not be blank")
    return text


Text = Annotated[str, BeforeValidator(_cleaned)]
Words = Annotated[Text, AfterValidator(_not_blank)]


class Message(BaseModel):
    model_config = ConfigDict(extra="forbid")

    role: Speaker
    content: Text


class Item(BaseModel):
    # A misspelt `ground_truth` must not pass for an absent one.
    model_config = ConfigDict(extra="forbid")

    query: Words
    history: list[Message] | None = Field(None, description="The turns before `query`, oldest first.")
    ground_truth: Text | None = Field(None, description="Without it, context_recall and answer_correctness are null.")
    contexts: list[Text] = Field(description="What the app retrieved, in rank order.", fail_fast=True)
    answer: Text

    def recorded(self) -> Answer:
        return ReplyReader().read({"answer": self.answer.strip(), "contexts": [text.strip() for text in self.contexts]})


class Evaluation(BaseModel):
    model_config = ConfigDict(extra="forbid", json_schema_extra={"examples": [_EXAMPLE]})

    evaluation_id: Words = Field(max_length=200, description="The run's label. Repeating one makes another run.")
    dataset: list[Item] = Field(min_length=1, max_length=MOST_CASES, fail_fast=True)

    def cases(self) -> Dataset:
        """Makes a dataset of the items.

        The questions are read as a file's would be, so that a case has the same id either way. The answers are not,
        because a blank cell is a missing answer, but an empty `answer` is what the app said.
        """
        rows = [item.model_dump(include={"query", "history", "ground_truth"}) for item in self.dataset]
        dataset = read_posted(json.dumps(rows).encode(), "rows.json", "dataset")
        answers = {case.id: item.recorded() for case, item in zip(dataset.cases, self.dataset, strict=True)}
        return dataset.replace(answers=answers)


class Scores(BaseModel):
    """Each from 0 to 1; null where it was skipped or could not be judged."""

    context_precision: float | None
    context_recall: float | None
    faithfulness: float | None
    answer_relevancy: float | None
    answer_correctness: float | None


class Position(BaseModel):
    index: int = Field(description="In `dataset`, from 0.")
    query: str


class ItemReport(Scores, Position):
    pass


class TrendPoint(BaseModel):
    evaluation_id: str
    timestamp: datetime
    overall_score: float | None
    verdict_overall: float | None


class Report(BaseModel):
    evaluation_id: str
    overall_ragas_score: float | None = Field(description="The weighted mean of the metrics that have a score.")
    metrics: Scores = Field(description="The means, in which a refusal or an empty answer has the worst score.")
    per_item_reports: list[ItemReport]
    failure_analysis: dict[str, list[int]] = Field(description="For each group, the items that scored under 0.5.")
    recommendations: str = Field(description="One piece of advice a line.")
    historical_trend: list[TrendPoint] = Field(description="The last ten earlier posted runs, oldest first.")
    verdict_overall: float | None = Field(description="The same as `overall_ragas_score`.")
    verdict_metrics: Scores = Field(description="The same as `metrics`.")

    @classmethod
    def of(cls, evaluation: Evaluation, outcome: Outcome) -> Self:
        run, view = outcome.run, View(outcome)
        assert run is not None
        positions = {entry.case.id: index for index, entry in enumerate(run.cases)}
        figures = {row.name: row.value for row in view.rows}
        scores = Scores(**{name: figures.get(name) for name in Scores.model_fields})
        errors = [one.text for one in view.statements if one.level == "error"]
        return cls(
            evaluation_id=evaluation.evaluation_id,
            overall_ragas_score=figures.get(OVERALL),
            metrics=scores,
            per_item_reports=_item_reports(evaluation, run),
            failure_analysis={
                group: [positions[one] for one in ids] for group, ids in outcome.diagnosis.failures.items()
            },
            recommendations="\n".join([*errors[:1], *(one.text for one in view.group_advice)]) or _NO_ADVICE,
            historical_trend=[*map(_trend_point, outcome.trend[-_TREND_RUNS:])],
            verdict_overall=figures.get(OVERALL),
            verdict_metrics=scores,
        )


def _trend_point(summary: RunSummary) -> TrendPoint:
    return TrendPoint(
        evaluation_id=summary.label or summary.id,
        timestamp=summary.created_at,
        overall_score=(summary.figures or {}).get(OVERALL),
        verdict_overall=(summary.figures or {}).get(OVERALL),
    )


def _item_reports(evaluation: Evaluation, run: Run) -> list[ItemReport]:
    return [
        ItemReport(index=index, query=item.query, **{name: entry.score(name).value for name in Scores.model_fields})
        for index, (item, entry) in enumerate(zip(evaluation.dataset, run.cases, strict=True))
    ]


router = APIRouter(responses={"4XX": {"model": Refusal}, 503: {"model": Refusal}})


@router.post("/evaluate")
async def evaluate(evaluation: Evaluation, site: ThisSite, response: Response) -> Report:
    """Judge recorded answers and wait for the scores. The `Link` header gives the run's page."""
    dataset = await run_in_threadpool(evaluation.cases)
    label = evaluation.evaluation_id
    result = site.queue.submit(Ticket(label), partial(site.posted_runs.evaluate, dataset, label, None))
    outcome = await asyncio.wrap_future(result)
    assert outcome.run is not None
    response.headers["Link"] = f'</runs/{outcome.run.id}>; rel="alternate"; type="text/html"'
    return await run_in_threadpool(Report.of, evaluation, outcome)


@router.get("/history.json")
def export_json(site: ThisSite, name: str | None = None) -> Response:
    """The runs as `ragate history --all --json` prints them; with `name`, only those of that name."""
    return Response(history_json(_named(site, name)), media_type="application/json")


@router.get("/history.csv", response_class=Response)
def export_csv(site: ThisSite, name: str | None = None) -> Response:
    """The same, for a spreadsheet."""
    return Response(history_csv(_named(site, name)).encode("utf-8-sig"), media_type="text/csv")


def _named(site: Site, name: str | None) -> list[PastRun]:
    return [run for run in site.history() if name in (None, run.summary.name)]
