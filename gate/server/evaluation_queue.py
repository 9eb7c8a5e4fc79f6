"""Evaluations, one at a time and in the order asked, on a thread of their own.

One at a time means one model in memory, and a judge's `concurrency` that holds for the whole server. The thread
keeps the pages and the progress bar answering while a large run is scored and decided.
"""

import asyncio
import math
import secrets
import threading
import time
from collections import deque
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, field

from gate.pipeline.job import Progress
from gate.records.outcomes import Outcome
from gate.server.refusals import RefusalError

MOST_WAITING = 64
_MOST_TICKETS = 1000
_CURRENT_SECONDS = 600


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
