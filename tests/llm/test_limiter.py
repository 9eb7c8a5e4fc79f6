"""The limiter on a simulated clock, so that minutes of traffic take no time and no timing can flake."""

import asyncio
import selectors
from types import SimpleNamespace

import pytest

from gate.errors import RagateError
from gate.llm.endpoint import Endpoint
from gate.llm.limiter import Limiter
from gate.llm.meter import Meter, PlannedRequest
from gate.llm.options import ModelOptions
from gate.llm.prices import Prices, Tokens
from gate.llm.sender import Sender


class _SkippingSelector(selectors.DefaultSelector):
    now = 0.0

    def select(self, timeout=None):
        assert timeout is not None, "everything is waiting, and nothing is scheduled"
        self.now += timeout + 1e-6
        return super().select(0)


def simulate(main):
    selector = _SkippingSelector()
    loop = asyncio.SelectorEventLoop(selector)
    loop.time = lambda: selector.now
    with asyncio.Runner(loop_factory=lambda: loop) as runner:
        return runner.run(main)


async def traffic(limiter, count, refuses, *, latency=0.2, retry_after=1.0):
    """The time that `count` requests take, and when each refusal came."""
    now, refusals, in_flight = asyncio.get_running_loop().time, [], set()

    async def send(number):
        tried = False
        while True:
            slot = await limiter.acquire(first=tried)
            if not refuses(now(), len(in_flight)):
                break
            await asyncio.sleep(0.005)
            refusals.append(now())
            limiter.throttled(slot, retry_after)
            limiter.release()
            await asyncio.sleep(retry_after)
            tried = True
        in_flight.add(number)
        await asyncio.sleep(latency)
        in_flight.remove(number)
        limiter.succeeded(slot)
        limiter.release()

    await asyncio.gather(*map(send, range(count)))
    return now(), refusals


@pytest.mark.parametrize("capacity", [8, 3, 1])
@pytest.mark.parametrize("retry_after", [0, 1, 2])
def test_a_cap_on_concurrent_requests_is_found_and_used(capacity, retry_after):
    seconds, refusals = simulate(traffic(Limiter(16), 400, lambda now, busy: busy >= capacity, retry_after=retry_after))
    assert seconds <= 1.25 * 400 * 0.2 / capacity
    assert len(refusals) <= 0.2 * 400


def test_a_cap_on_the_rate_pauses_everyone():
    _, refusals = simulate(traffic(Limiter(16), 400, lambda now, busy: 1 < now < 11, retry_after=10))
    assert 0 < len(refusals) <= 16


def test_the_limit_recovers_when_the_refusals_end():
    limiter = Limiter(16)
    simulate(traffic(limiter, 600, lambda now, busy: now < 3 and busy >= 2))
    assert limiter.limit == 16


def test_a_caller_that_is_cancelled_as_its_turn_comes_passes_the_slot_on():
    async def main():
        limiter = Limiter(1)
        await limiter.acquire()
        waiting, chosen, last = (asyncio.create_task(limiter.acquire()) for _ in range(3))
        await asyncio.sleep(0)
        waiting.cancel()
        limiter.release()
        chosen.cancel()
        await last
        return waiting.cancelled() and chosen.cancelled()

    assert simulate(main())


def send_all(count, serve, **options):
    """Sends requests that `serve(number)` works on. Returns the seconds, the failures and the sender's notes."""
    options = ModelOptions(model="m", base_url="http://judge.invalid/v1", api_key_env=None, timeout=120, **options)
    sender = Sender(options, Endpoint(options, {}), Meter(Prices({}, ""), {}, None), backoff=0.5)

    async def send(number):
        async def request():
            await serve(number)
            return SimpleNamespace(tokens=None, model="m")

        await sender.send(lambda: (PlannedRequest("m", Tokens()), request))

    async def main():
        outcomes = await asyncio.gather(*map(send, range(count)), return_exceptions=True)
        return asyncio.get_running_loop().time(), list(filter(None, outcomes)), sender.notes

    return simulate(main())


@pytest.mark.parametrize("concurrency", [16, 64])
@pytest.mark.parametrize(("slots", "seconds"), [(1, 10), (1, 30), (1, 55), (1, 100), (2, 30), (4, 50)])
def test_a_server_that_queues_answers_everything_and_is_kept_busy(slots, seconds, concurrency):
    free = asyncio.Semaphore(slots)

    async def serve(number):
        async with free:
            await asyncio.sleep(seconds * (0.8, 1, 1.15)[number % 3])

    took, failures, (note,) = send_all(100, serve, concurrency=concurrency)
    assert failures == []
    assert took <= 1.25 * 100 * seconds / slots
    assert "judge.concurrency" in note


def test_a_server_that_works_through_abandoned_requests_answers_everything():
    free = asyncio.Lock()

    async def work():
        async with free:
            await asyncio.sleep(30)

    assert send_all(40, lambda number: asyncio.shield(work()))[1] == []


def test_a_server_that_shares_its_time_among_all_requests_answers_everything():
    working = set()

    async def serve(number):
        working.add(number)
        try:
            for _ in range(40):
                await asyncio.sleep(len(working))
        finally:
            working.remove(number)

    assert send_all(40, serve)[1] == []


def test_a_few_stalls_slow_nothing_down():
    stalling = {3, 50, 120, 300}

    async def serve(number):
        stalls = number in stalling
        stalling.discard(number)
        await asyncio.sleep(3600 if stalls else 5)

    took, failures, notes = send_all(1600, serve)
    assert (failures, notes) == ([], ())
    assert took <= 1.1 * 1600 * 5 / 16


@pytest.mark.parametrize(("answered", "timeouts"), [(0, 3), (50, 11)])
def test_a_server_that_hangs_stops_the_run(answered, timeouts):
    took, failures, _ = send_all(400, lambda number: asyncio.sleep(1 if number < answered else 3600))
    assert len(failures) == 400 - answered
    assert isinstance(failures[-1], RagateError)
    assert took <= 120 * timeouts + 10
