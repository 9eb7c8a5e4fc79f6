"""Faults on the way to the endpoint: which pass, which cost a case, and which stop the run."""

import asyncio
import random
import socket

import pytest

from gate.errors import CaseError, RagateError
from gate.metrics.requests import GroundingFinding
from tests.support.llm_judging import GROUNDING, SIMILARITY, ask, case_requests, groundings, make_judge
from tests.support.llm_server import BROKEN_JSON, STALL, Reply, error

KEY = "sk-loopback-0123456789"
WITH_KEY = {"api_key_env": "JUDGE_KEY", "env": {"JUDGE_KEY": KEY}}


@pytest.mark.parametrize("asked", [GROUNDING, SIMILARITY], ids=["chat", "embeddings"])
@pytest.mark.parametrize(
    "fault",
    [
        error(429, code="rate_limit_exceeded"),
        error(429, code="slow_down"),
        error(500),
        error(408),
        Reply(body={"error": {"code": 429, "message": "Upstream is busy"}}),
        Reply(body={"error": {"code": "502", "message": "Upstream broke"}}),
        Reply(body={"error": {"code": None, "type": "server_error", "message": "Upstream broke"}}),
        error(402, code=402, headers={"Retry-After": "0"}, metadata={"limit_source": "openrouter_in_flight_budget"}),
        Reply(status=502, body=b"<html>Bad gateway</html>"),
        Reply(drop=True),
        Reply(body=b'{"choices": [{"mess'),
        Reply(body=b"<html>Sign in</html>", headers={"Content-Type": "text/html"}),
        Reply(body={"choices": [], "data": []}),
        Reply(body={"choices": None}),
        Reply(body=[1]),
    ],
)
def test_a_passing_fault_is_retried_and_counted(llm, asked, fault):
    clean = ask(llm, asked).only
    llm.queue(fault, fault)
    judged = ask(llm, asked)
    assert judged.only == clean
    assert judged.judge.usage.requests == 3


@pytest.mark.parametrize(
    ("fault", "words", "tries"),
    [
        (error(500, "Overloaded"), "failed (HTTP 500: Overloaded)", 5),
        (Reply(drop=True), "dropped", 5),
        (Reply(body={"error": {"code": 502, "message": "Upstream broke"}}), "Upstream broke", 5),
        (Reply(content="", finish_reason="error"), "mid-reply", 5),
        (error(429, headers={"Retry-After": "0"}), "rate limit", 10),
        (STALL, "timed out (no reply in 0.1 s)", 3),
    ],
)
def test_a_lasting_fault_is_a_named_error(llm, fault, words, tries):
    llm.script = lambda call: fault
    judged = ask(llm, GROUNDING, timeout=0.1 if fault is STALL else 60)
    assert isinstance(judged.only, CaseError)
    assert words in str(judged.only)
    assert judged.judge.usage.requests == tries


def test_under_mixed_faults_each_finding_is_the_clean_one_or_a_named_error(llm):
    requests = [request for number in range(20) for request in case_requests(number)]
    clean = ask(llm, *requests).outcomes
    faults, chance = [error(429), error(500), Reply(drop=True), STALL, BROKEN_JSON], random.Random(1)
    llm.script = lambda call: chance.choice(faults) if chance.random() < 0.2 else None

    judged = ask(llm, *requests, timeout=1)
    assert judged.judge.usage.requests > 90
    assert all(got == want or isinstance(got, CaseError) for got, want in zip(judged.outcomes, clean, strict=True))
    assert sum(isinstance(outcome, CaseError) for outcome in judged.outcomes) <= 5


def test_time_in_the_queue_is_not_in_the_deadline(llm):
    llm.delay = 0.1
    judged = ask(llm, *groundings(14), concurrency=1, timeout=1)
    assert judged.judge.usage.requests == 14
    assert llm.peak == 1


def test_against_half_the_concurrency_nothing_fails_and_few_requests_are_refused(llm):
    llm.delay, llm.capacity = 0.05, 4
    judged = ask(llm, *groundings(100), concurrency=8)
    assert all(isinstance(outcome, GroundingFinding) for outcome in judged.outcomes)
    assert sum(call.status == 429 for call in llm.calls) <= 20


def test_retry_after_is_obeyed(llm):
    llm.queue(error(429, headers={"retry-after-ms": "300", "Retry-After": "3000"}))
    ask(llm, *groundings(2), concurrency=1)
    refused, *later = llm.calls
    assert len(later) == 2
    assert all(call.at >= refused.at + 0.3 for call in later)


@pytest.mark.parametrize(
    ("reply", "place", "words"),
    [
        (error(401, f"Incorrect API key provided: {KEY}"), "judge.api_key_env", "rejected the key in JUDGE_KEY"),
        (error(401, "x" * 290 + KEY), "judge.api_key_env", "rejected the key"),
        (error(403, "Project has no access"), "judge.api_key_env", "permissions"),
        (error(404, "The model `m` does not exist", code="model_not_found"), "judge.model", "is unknown"),
        (error(404, "The model `m` has been deprecated", code="model_not_found"), "judge.model", "has been retired"),
        (error(429, type="insufficient_quota"), "judge", "no quota"),
        (error(429, code="credit_balance_exhausted"), "judge", "no quota"),
        (error(429, code="organization_spend_limit_exceeded"), "judge", "no quota"),
        (error(429, code="project_spend_limit_exceeded"), "judge", "no quota"),
        (error(429, code="organization_usage_limit_exceeded"), "judge", "no quota"),
        (error(429, "Daily limit", headers={"Retry-After": "7200"}), "judge", "rate limit"),
        (Reply(status=404, body=b"404 page not found"), "judge.base_url", "ends in /v1"),
        (Reply(status=307, body=b"", headers={"Location": "/elsewhere"}), "judge.base_url", "HTTP 307"),
    ],
)
def test_what_every_request_would_meet_stops_the_run_at_once(llm, reply, place, words):
    llm.script = lambda call: reply
    for stop in ask(llm, *groundings(20), concurrency=2, **WITH_KEY).outcomes:
        assert isinstance(stop, RagateError)
        assert (stop.place, bool(stop.fix)) == (place, True)
        assert words in str(stop)
        assert KEY[:8] not in str(stop)
    assert len(llm.calls) <= 2


def test_an_unknown_embedding_model_is_placed(llm):
    llm.queue(error(404, code="model_not_found"))
    assert ask(llm, SIMILARITY).only.place == "judge.embeddings"


def test_an_unreachable_endpoint_stops_the_run(llm):
    with socket.socket() as bound:  # it never listens, and no other program can take its port
        bound.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{bound.getsockname()[1]}/v1"
        judged = ask(llm, *groundings(50), concurrency=2, base_url=f"http://me:hunter2hunter2@{address}")
    assert all(isinstance(stop, RagateError) for stop in judged.outcomes)
    assert f"judge.base_url: the judge's endpoint http://{address} cannot be reached" in str(judged.outcomes[0])


@pytest.mark.parametrize("reply", [error(503, "Down"), error(400, "Down")])
def test_an_outage_stops_the_run_instead_of_failing_every_case(llm, reply):
    llm.script = lambda call: reply
    last = ask(llm, *groundings(40), in_turn=True).outcomes[-1]
    assert isinstance(last, RagateError)
    assert "no request gets through" in str(last)
    assert len(llm.calls) <= 40


def test_cases_that_always_fail_do_not_stop_the_others(llm):
    llm.script = lambda call: error(500) if "poison" in call.prompt else None
    poisoned = GROUNDING.replace(answer="poison")
    outcomes = ask(llm, *[poisoned, GROUNDING] * 9, in_turn=True).outcomes
    assert [type(outcome) for outcome in outcomes] == [CaseError, GroundingFinding] * 9


def test_cancelling_ends_every_call_and_sends_nothing_more(llm):
    llm.script = lambda call: STALL
    judge = make_judge(llm, concurrency=2)

    async def run():
        calls = [asyncio.create_task(judge.judge(asked)) for number in range(30) for asked in case_requests(number)]
        while len(llm.calls) < 2:
            await asyncio.sleep(0.01)
        for call in calls:
            call.cancel()
        await asyncio.wait(calls)
        await judge.close()
        assert all(call.cancelled() for call in calls)
        assert len(asyncio.all_tasks()) == 1

    asyncio.run(run())
    assert len(llm.calls) == 2


def test_an_endpoint_that_starts_to_reject_everything_stops_the_run(llm):
    llm.script = lambda call: error(400, "This month's allowance is gone.") if len(llm.calls) > 5 else None
    stop = ask(llm, *groundings(60), concurrency=2).outcomes[-1]
    assert isinstance(stop, RagateError) and "allowance is gone" in str(stop)
    assert len(llm.calls) < 25
