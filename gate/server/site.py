"""What the routes of one server share: the spec, the history and the queue of evaluations."""

import asyncio
import math
import os
import re
import secrets
import threading
import time
from collections import deque
from collections.abc import Awaitable, Callable, Mapping
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Annotated

from fastapi import Depends, Request

from gate.errors import RagateError
from gate.pipeline import Job
from gate.pipeline.job import Progress
from gate.pipeline.lookup import baseline_summaries, join_history, local_summaries, stored_run
from gate.records.findings import Finding
from gate.records.outcomes import Baseline, Outcome
from gate.records.runs import Run, RunSummary
from gate.report.history import POSTED, PastRun
from gate.report.text import one_line
from gate.secrets import Redactor
from gate.server.access import NoSuchRunError, RefusalError
from gate.server.posted import PostedRuns, RunPair
from gate.spec import Spec

MOST_WAITING = 64
_MOST_TICKETS = 1000
_CURRENT_SECONDS = 600
_RUN_ID = re.compile(r"[0-9a-f]{4,64}")
_FRESH_SECONDS = 60
_MOST_PAIRS = 20


@dataclass
class Ticket:
    """The progress and the result of one evaluation. It is kept for long, so of an outcome it holds only the id."""

    label: str
    compared_with: str | None = None
    """The run that its result is to be shown beside, if that is not its baseline."""
    id: str = field(default_factory=lambda: secrets.token_hex(8))
    progress: tuple[str, int, int] = ("Waiting for its turn", 0, 0)
    """The phase, the cases done and the cases in all."""
    run: str | None = None
    error: Exception | None = None
    ended_at: float = math.inf
    is_cancelled: bool = False
    task: asyncio.Task[object] | None = None

    def advance(self, phase: str, done: int, total: int) -> None:
        self.progress = (phase, done, total)


class EvaluationQueue:
    """Runs evaluations one at a time, in the order asked, on a thread of their own.

    So there is one model in memory, the judge's `concurrency` holds for the whole server, and the pages keep answering.
    """

    def __init__(self) -> None:
        self._loop = asyncio.new_event_loop()
        self._one_at_a_time = asyncio.Lock()
        self._stopping = asyncio.Event()
        self._free_slots = threading.BoundedSemaphore(MOST_WAITING)
        self._tickets: deque[Ticket] = deque(maxlen=_MOST_TICKETS)
        self._thread = threading.Thread(target=self._work, name="ragate-evaluations", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        """Cancels the unfinished evaluations. Their findings so far stay in the cache."""
        self._loop.call_soon_threadsafe(self._stopping.set)
        self._thread.join()

    def submit(self, ticket: Ticket, evaluation: Callable[[Progress], Awaitable[Outcome]]) -> Future[Outcome]:
        """Queues an evaluation, or refuses it with 429 when too many are waiting."""
        if not self._free_slots.acquire(blocking=False):
            problem = f"{MOST_WAITING} evaluations are under way or waiting; send this one again later"
            raise RefusalError(429, None, problem, {"Retry-After": "30"})

        async def in_turn() -> Outcome:
            ticket.task = asyncio.current_task()
            with suppress(asyncio.CancelledError):
                async with self._one_at_a_time:
                    if not ticket.is_cancelled:
                        ticket.advance("Starting", 0, 0)
                        return await evaluation(ticket.advance)
            raise RefusalError(503, None, "The evaluation was cancelled. What was judged by then stays in the cache.")

        def settle(result: Future[Outcome]) -> None:
            self._free_slots.release()
            ticket.task = None  # it holds the whole outcome
            try:
                run = result.result().run
                ticket.run = run.id if run else None
            except Exception as error:
                ticket.error = error
            ticket.ended_at = time.monotonic()

        self._tickets.append(ticket)
        result = asyncio.run_coroutine_threadsafe(in_turn(), self._loop)
        result.add_done_callback(settle)
        return result

    def cancel(self, ticket: Ticket) -> None:
        """Stops an evaluation that is waiting or under way. It then ends with an error that says so."""
        ticket.is_cancelled = True
        if task := ticket.task:
            self._loop.call_soon_threadsafe(task.cancel)

    def find(self, ticket_id: str) -> Ticket | None:
        return next((ticket for ticket in self._tickets.copy() if ticket.id == ticket_id), None)

    def current(self) -> list[Ticket]:
        """Lists the tickets that have not ended, or did so in the last minutes, in the order asked."""
        return [ticket for ticket in self._tickets.copy() if time.monotonic() - ticket.ended_at < _CURRENT_SECONDS]

    def _work(self) -> None:
        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            runner.run(self._stopping.wait())


class Site:
    """The spec, the history and the queue of evaluations of one running server."""

    def __init__(self, spec: Spec, env: Mapping[str, str], max_body_mb: int) -> None:
        self.spec, self.env, self.max_body_mb = spec, env, max_body_mb
        self.posted_runs = PostedRuns(spec, env)
        self.queue = EvaluationQueue()
        self.redact = Redactor(env, spec.judge.secret_names)
        self.warnings: list[str] = []
        """What went wrong when the recorded baselines were last read."""
        self._recorded: list[RunSummary] = []
        self._findings: dict[tuple[str, str], Mapping[str, Finding]] = {}
        self._stale_at = time.monotonic()
        self._fetching = threading.Lock()

    def history(self) -> list[PastRun]:
        """Lists the local runs and the recorded baselines, which it fetches at most once a minute."""
        with self._fetching:
            if time.monotonic() >= self._stale_at:
                warnings: list[str] = []
                self._recorded = baseline_summaries(self.spec, self.env, warnings.append)
                self.warnings, self._stale_at = [*map(self.redact, warnings)], time.monotonic() + _FRESH_SECONDS
        return join_history(local_summaries(self.spec.folder), self._recorded)

    def run(self, run_id: str, field: str) -> Run:
        if run := stored_run(self.spec, self.env, self.whole_id(run_id, field)):
            return run
        raise NoSuchRunError.of(field, run_id)

    def whole_id(self, typed: str, field: str) -> str:
        """Takes an id, or its start, as it was typed or pasted. Nothing but an id is ever looked up."""
        start = typed.strip().lower()
        if not _RUN_ID.fullmatch(start):
            problem = (
                f'"{one_line(typed, 70)}" is not a run id. Give a whole id, or at least its first four characters.'
            )
            raise NoSuchRunError(field, problem if start else "The address names no run. Choose one in the history.")
        matches = [summary.id for summary in local_summaries(self.spec.folder) if summary.id.startswith(start)]
        if len(matches) > 1:
            raise NoSuchRunError(field, f'More than one run starts with "{start}": {", ".join(matches)}.')
        return matches[0] if matches else start

    def baseline(self, run_id: str, field: str) -> Baseline:
        run = self.run(run_id, field)
        if run.shard:
            raise RefusalError(422, field, "is one shard of a run; choose the merged run", subject="That")
        return Baseline(run=run, source=f"run {run.id}", name=run.id)

    def pair(self, old: str, new: str) -> RunPair:
        baseline = self.baseline(old, "old")
        pair = RunPair.of(self.run(new, "new"), baseline)
        return pair.knowing(self._findings.get((pair.baseline.run.id, pair.run.id), {}))

    def keep_findings(self, pair: RunPair, findings: Mapping[str, Finding]) -> None:
        """Keeps what judging a pair again found, for its page. The cache has it for longer, at no further cost."""
        self._findings[pair.baseline.run.id, pair.run.id] = findings
        if len(self._findings) > _MOST_PAIRS:
            del self._findings[next(iter(self._findings))]

    def with_spec(self, outcome: Outcome) -> Outcome:
        """Names the server's spec in an outcome of that spec, for the commands on its page."""
        path = self.spec.path if outcome.name == self.spec.name else None
        return outcome.replace(spec=os.path.relpath(path)) if path else outcome

    def job(self, progress: Progress = lambda *_: None) -> Job:
        return Job(self.posted_runs.spec_named(POSTED), self.env, progress=progress)

    def explain(self, error: BaseException) -> str:
        """Words an error for the client, with secrets masked."""
        if isinstance(error, RefusalError):
            return self.redact(error.for_person)
        fault = f"ragate itself failed ({type(error).__name__}: {error})"
        return self.redact(str(error) if isinstance(error, RagateError) else fault)


async def _site_of(request: Request) -> Site:
    site: Site = request.app.state.site
    return site


ThisSite = Annotated[Site, Depends(_site_of)]
