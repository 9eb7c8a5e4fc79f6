"""Checks a job before a run: by its files alone, or by trying one case and estimating the rest from it."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import datetime
from statistics import median

from gate.errors import MissingSecretError, RagateError
from gate.judges import Judge
from gate.metrics import plan_requests
from gate.metrics.asking import JudgeRequest
from gate.pipeline.answer import open_answering
from gate.pipeline.job import Job
from gate.pipeline.plan import Plan, expectations, make_plan
from gate.pipeline.rerun import Round
from gate.pipeline.score import Scorer, open_judging
from gate.records.cases import Answer, Case
from gate.records.findings import Finding, JudgeIdentity, Usage
from gate.records.runs import Trial
from gate.storage.baselines import baseline_file
from gate.storage.runfile import read_run
from gate.targets import check_python_name, check_secrets, check_target


@dataclass(frozen=True)
class Preflight:
    """One tried case, and what a full run is likely to cost."""

    plan: Plan
    judge: JudgeIdentity
    case: Case
    trial: Trial
    notes: tuple[str, ...]
    usage: Usage
    """The estimate for a full run with every trial and an empty cache, if its answers are the size of this one."""
    seconds: float


async def check_files(job: Job, plan: Plan) -> None:
    """Raises the errors of a run that show without the app, the judge or the network. A missing secret only warns."""
    spec, target = job.spec, job.spec.target
    evaluators = {metric.options.python: name for name, metric in plan.metrics.items() if metric.options.python}
    with spec.naming_lines():
        if target:
            check_target(target, spec.folder, job.env)
        if target and target.python:
            check_python_name(target.python, "target.python", target, spec.folder, job.env)
        for function, metric in evaluators.items():
            check_python_name(function, f"metrics.{metric}", target, spec.folder, job.env)
    if target is None or target.recorded:
        await _check_recorded_answers(job, plan)
    if baseline_file(spec).exists():
        read_run(baseline_file(spec))
    try:
        async with open_judging(job, [metric for metric in plan.metrics.values() if not metric.options.python]):
            if target:
                check_secrets(target, job.env)
    except MissingSecretError as error:
        job.warn(f"A run would stop here: {error.problem}.")


async def _check_recorded_answers(job: Job, plan: Plan) -> None:
    async with open_answering(job, plan) as answering:
        answers = {case.id: await answering.ask(case, Round()) for case in plan.cases}
    errors = {case: answer.error for case, answer in answers.items() if answer.error}
    if len(errors) > job.spec.gate.max_errors * len(answers):
        case, error = next(iter(errors.items()))
        problem = f'{len(errors)} of {len(answers)} cases have no answer, such as "{case}"'
        raise RagateError(problem, place=job.spec.where("target" if job.spec.target else "dataset")).quoting(error)
    expectations(job.spec, plan, None).check(list(answers.values()))


async def preflight(job: Job) -> Preflight:
    """Answers and judges one case, and raises if that fails. It skips the cache, so that the judge is really tried."""
    spec, plan = job.spec, make_plan(job)
    case = max(plan.cases, key=lambda each: (bool(each.history), not each.unanswerable, bool(each.reference)))
    async with open_judging(job, plan.metrics.values()) as judging, open_answering(job, plan) as answering:
        answer = await answering.ask(case, Round())
        if answer.error:
            problem = f'the case "{case.id}" got no answer'
            fix = "mend the app, or the target's options"
            raise RagateError(problem, place=spec.where("target"), fix=fix).quoting(answer.error)
        expectations(spec, plan, None).check([answer])
        judge, timed = judging.judge, _TimedJudge(judging.judge, job.clock)
        graders = replace(judging.graders, judge=timed.judge)
        trial = await Scorer(plan.metrics.values(), graders, rules=spec.rules).score(case, answer)
        for name, score in trial.scores.items():
            if score.error:
                problem = f'"{name}" could not be scored on the case "{case.id}"'
                fix = "check the judge, or the metric's evaluator"
                raise RagateError(problem, place=spec.where("judge"), fix=fix).quoting(score.error)
        requests = _requests(plan, answer, judge.identity) * spec.gate.full_trials
        app_seconds = (answer.latency or 0) * len(plan.cases) * spec.gate.full_trials / answering.concurrency
        notes = (*plan.notes, *answering.notes, *judging.notes)
        seconds = max(app_seconds, timed.seconds_for(requests))
        return Preflight(plan, judge.identity, case, trial, notes, judge.estimate(requests), seconds)


def _requests(plan: Plan, sample: Answer, judge: JudgeIdentity) -> list[JudgeRequest]:
    return [
        request
        for case in plan.cases
        for request in plan_requests(case, plan.dataset.answers.get(case.id, sample), plan.metrics.values()).values()
        if isinstance(request, JudgeRequest) and request.kind in judge.fingerprints
    ]


class _TimedJudge:
    """Passes requests on one at a time, so that only the first of them waits for a model or a library to load."""

    def __init__(self, judge: Judge, clock: Callable[[], datetime]) -> None:
        self._judge, self._clock = judge, clock
        self._turn = asyncio.Lock()
        self._seconds: list[float] = []

    async def judge(self, request: JudgeRequest) -> Finding:
        async with self._turn:
            started = self._clock()
            finding = await self._judge.judge(request)
            self._seconds.append((self._clock() - started).total_seconds())
            return finding

    def seconds_for(self, requests: list[JudgeRequest]) -> float:
        if not self._seconds:
            return 0.0
        first, *later = self._seconds
        return first + median(later or [first]) * len(requests) / self._judge.concurrency
