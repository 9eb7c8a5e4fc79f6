"""Sends a request within the limiter, the budget and the timeout, and tries it again where that can help."""

import asyncio
import time
from collections import Counter
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import NoReturn, TypeVar

from tenacity import AsyncRetrying, retry_if_exception_type

from gate.errors import RagateError
from gate.llm.endpoint import Endpoint
from gate.llm.failures import FailureKind, RequestFailure, fatal_error, outage_error
from gate.llm.limiter import Limiter, Slot
from gate.llm.meter import BilledReply, Meter, PlannedRequest
from gate.llm.options import ModelOptions

R = TypeVar("R", bound=BilledReply)
Prepared = tuple[PlannedRequest, Callable[[], Awaitable[R]]]
"""What a request may use, and the function that sends it."""

_TRIES = {
    FailureKind.THROTTLED: 10,
    FailureKind.SERVER: 5,
    FailureKind.DROPPED: 5,
    FailureKind.GARBLED: 5,
    FailureKind.UNREACHABLE: 5,
    FailureKind.TIMEOUT: 3,
}
_TRIES_TO_CONNECT = 2  # to an endpoint that has never answered
_MAY_BE_BILLED = (FailureKind.TIMEOUT, FailureKind.DROPPED, FailureKind.GARBLED, FailureKind.CUT_OFF)
_LONGEST_BACKOFF = 30.0
_LONGEST_WAIT = 180.0
_OUTAGE = 8  # requests that were given up while none succeeded
_QUEUE_TIMEOUTS = 3  # fewer may be chance, and earn no advice


@dataclass(eq=False)
class _Tries:
    """How one request has fared. Each kind of failure has its own count, so a rate limit does not use up the others."""

    failures: Counter[FailureKind] = field(default_factory=Counter)
    wait: float = 0
    """The seconds until the next try."""
    used_up: bool = False
    successes_before: int | None = None
    """How many other requests had succeeded when this one was first sent."""

    def add(self, failure: RequestFailure, backoff: float, *, counts: bool) -> None:
        self.failures[failure.kind] += counts
        count = max(1, self.failures[failure.kind])
        self.wait = min(backoff * 2 ** (count - 1), _LONGEST_BACKOFF) if failure.wait is None else failure.wait
        self.used_up = count >= _TRIES.get(failure.kind, 1)


class Sender:
    """Sees every request to one endpoint, and so can tell one request's bad luck from an outage that stops the run."""

    def __init__(self, options: ModelOptions, endpoint: Endpoint, meter: Meter, backoff: float) -> None:
        """`backoff` is the seconds before a second try. It doubles with each further one."""
        self._timeout, self._endpoint, self.meter, self._backoff = options.timeout, endpoint, meter, backoff
        self._concurrency = options.concurrency
        self._limiter = Limiter(options.concurrency)
        self._successes = 0
        self._given_up = 0
        self._queue_timeouts = 0
        self._unanswered: set[_Tries] = set()
        """The requests that timed out since the last success."""
        self._lone_timeouts = 0
        """The timeouts since the last success of requests that were sent one at a time."""
        self._throttled_since: float | None = None
        self._stopped: RagateError | None = None

    @property
    def notes(self) -> tuple[str, ...]:
        if self._queue_timeouts < _QUEUE_TIMEOUTS:
            return ()
        return (
            f"{self._queue_timeouts} requests to the judge timed out beside others, so fewer were sent at once. If its "
            "server queues requests, set `judge.concurrency` to its number of slots to save that wait.",
        )

    async def send(self, prepare: Callable[[], Prepared[R]], *, first: bool = False) -> R:
        """Returns the reply. Raises the last `RequestFailure`, or a `RagateError` when the run must stop.

        `prepare` is called once a slot is free, so that a request follows what was learned while it queued. `first`
        puts the request at the head of the queue.
        """
        tries = _Tries()
        retrying = AsyncRetrying(
            retry=retry_if_exception_type(RequestFailure),
            stop=lambda _: tries.used_up,
            wait=lambda _: tries.wait,
            reraise=True,
        )
        return await retrying(self._try, prepare, tries, first)

    def rejected(self, failure: RequestFailure) -> None:
        """Notes a rejection that the caller could not mend. Many in a row are an outage, such as a spending cap.

        Once the endpoint has answered, it takes more than the requests in flight, since rejections come back first.
        """
        if failure.kind is FailureKind.REJECTED:
            self._give_up(failure, _OUTAGE + (2 * self._concurrency if self._successes else 0))

    async def _try(self, prepare: Callable[[], Prepared[R]], tries: _Tries, first: bool) -> R:
        """Makes one try in a slot of the limiter. The slot is free again during the wait for the next."""
        slot = await self._limiter.acquire(first=first or bool(tries.failures))
        if tries.successes_before is None:
            tries.successes_before = self._successes
        try:
            hold, planned, request = await self._reserve(prepare)
            reply = await self._send_reserved(hold, planned, request)
        except RequestFailure as failure:
            queued = failure.kind is FailureKind.TIMEOUT and self._after_timeout(failure, slot, tries)
            tries.add(failure, self._backoff, counts=not queued)
            self._stop_if_hopeless(failure, planned, tries)
            if failure.kind is FailureKind.THROTTLED:
                self._limiter.throttled(slot, tries.wait)
            if tries.used_up and failure.kind in _TRIES and self._successes == tries.successes_before:
                self._give_up(failure)
            raise
        else:
            self._successes += 1
            self._given_up, self._lone_timeouts, self._throttled_since = 0, 0, None
            self._unanswered.clear()
            self._limiter.succeeded(slot)
            return reply
        finally:
            self._limiter.release()

    async def _reserve(
        self, prepare: Callable[[], Prepared[R]]
    ) -> tuple[float, PlannedRequest, Callable[[], Awaitable[R]]]:
        """Waits until the budget has room for the request, which is prepared afresh after each wait."""
        while True:
            if self._stopped:
                raise self._stopped
            planned, request = prepare()
            if (hold := self.meter.reserve(planned)) is not None:
                return hold, planned, request
            await self.meter.next_settlement()

    async def _send_reserved(self, hold: float, planned: PlannedRequest, request: Callable[[], Awaitable[R]]) -> R:
        """Sends the request. If it may have been billed unseen, the budget is charged all that was held for it."""
        charge = hold
        self.meter.count(planned)
        try:
            reply = await self._within_deadline(request)
            cost = self.meter.record(planned, reply)
            charge = hold if cost is None else cost
            return reply
        except RequestFailure as failure:
            charge = hold if failure.kind in _MAY_BE_BILLED else 0.0
            raise
        finally:
            self.meter.settle(hold, charge)

    async def _within_deadline(self, request: Callable[[], Awaitable[R]]) -> R:
        try:
            async with asyncio.timeout(self._timeout):
                return await request()
        except TimeoutError:
            raise RequestFailure(FailureKind.TIMEOUT, f"no reply in {self._timeout:g} s") from None

    def _after_timeout(self, failure: RequestFailure, slot: Slot, tries: _Tries) -> bool:
        """Tells whether the request may only have waited in the server's queue, which uses up none of its tries.

        The run stops if sending one at a time does not help either. An endpoint that has answered before gets longer,
        because it may still be working through the requests that were given up.
        """
        queued = self._limiter.timed_out(slot)
        self._queue_timeouts += queued
        self._unanswered.add(tries)
        self._lone_timeouts += slot.limit == 1
        if len(self._unanswered) >= _OUTAGE and self._lone_timeouts >= (_OUTAGE if self._successes else 1):
            self._stop(outage_error(failure, self._endpoint))
        return queued

    def _stop_if_hopeless(self, failure: RequestFailure, planned: PlannedRequest, tries: _Tries) -> None:
        """Stops the run after a fatal failure, a wrong address, or a wait that is too long to be worth it."""
        if fatal := fatal_error(failure, self._endpoint, planned.model, planned.model_key):
            self._stop(fatal)
        wait = tries.wait
        if failure.kind is FailureKind.THROTTLED:
            self._throttled_since = self._throttled_since or time.monotonic()
            wait += time.monotonic() - self._throttled_since
        never_reached = not self._successes and tries.failures[FailureKind.UNREACHABLE] >= _TRIES_TO_CONNECT
        if never_reached or (failure.kind in _TRIES and wait > _LONGEST_WAIT):
            self._stop(outage_error(failure, self._endpoint))

    def _give_up(self, failure: RequestFailure, most: int = _OUTAGE) -> None:
        self._given_up += 1
        if self._given_up >= most:
            self._stop(outage_error(failure, self._endpoint))

    def _stop(self, error: RagateError) -> NoReturn:
        self._stopped = self._stopped or error
        raise self._stopped from None
