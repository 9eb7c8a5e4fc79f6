import asyncio

import pytest

from gate.errors import CaseError
from gate.metrics.requests import SimilarityFinding, SimilarityRequest
from tests.support.llm_judging import SIMILARITY, ask, case_requests, make_judge
from tests.support.llm_server import Reply, error


def similarities(count):
    return [case_requests(number)[4] for number in range(count)]


@pytest.mark.parametrize("concurrency", [1, 16])
def test_texts_are_batched_across_cases_and_each_is_sent_once(llm, concurrency):
    judge = make_judge(llm, concurrency=concurrency)

    async def run():
        in_hand = asyncio.Semaphore(4 * judge.concurrency)  # as the runner holds them

        async def case(number):
            async with in_hand:
                await asyncio.gather(*map(judge.judge, case_requests(number)[3:]))

        await asyncio.gather(*map(case, range(50)))
        await judge.judge(case_requests(0)[4])
        await judge.close()

    asyncio.run(run())
    sent = [text for call in llm.embeddings for text in call.inputs]
    assert len(sent) == len(set(sent)) == 50 * 6
    assert judge.usage.embedding_requests == len(llm.embeddings) <= 0.2 * 50


def test_batches_still_fill_when_the_app_is_slower_than_the_judge(llm):
    judge = make_judge(llm)

    async def run():
        async def case(number):
            await asyncio.sleep(0.05 * number)
            await asyncio.gather(*map(judge.judge, case_requests(number)[3:]))

        await judge.judge(case_requests(0)[0])
        await asyncio.gather(*map(case, range(30)))
        await judge.close()

    asyncio.run(run())
    assert len(llm.embeddings) <= 0.2 * 30


def test_a_blank_text_is_not_sent(llm):
    blank_reference = SIMILARITY.replace(references=(" ", SIMILARITY.answer))
    partly, wholly = ask(llm, blank_reference, SIMILARITY.replace(answer="")).outcomes
    assert (partly.cosines, wholly.cosines) == ((0, pytest.approx(1)), (0,))
    assert [call.inputs for call in llm.embeddings] == [[SIMILARITY.answer]]


def test_one_text_that_is_too_long_fails_only_its_own_case(llm):
    too_long = error(400, "This model's maximum context length is 8192 tokens")
    llm.script = lambda call: too_long if any("f3" in text for text in call.inputs) else None
    outcomes = ask(llm, *similarities(8)).outcomes
    assert [type(outcome) for outcome in outcomes] == [*[SimilarityFinding] * 3, CaseError, *[SimilarityFinding] * 4]


@pytest.mark.parametrize(
    "body",
    [
        {"data": [{"embedding": [1.0]}]},
        {"data": [{"embedding": [1.0]}, {"embedding": [1.0, 0.0], "index": 1}]},
        b'{"data": [{"embedding": [NaN]}, {"embedding": [1.0], "index": 1}]}',
        {"error": {"message": "Upstream broke"}},
    ],
)
def test_vectors_that_do_not_fit_are_an_error_and_never_a_score(llm, body):
    llm.script = lambda call: Reply(body=body)
    assert isinstance(ask(llm, SIMILARITY).only, CaseError)


def test_a_cancelled_caller_leaves_its_texts_to_the_others(llm):
    llm.delay = 0.1
    judge = make_judge(llm)

    async def run():
        leaving, staying = (asyncio.create_task(judge.judge(SIMILARITY)) for _ in range(2))
        while not llm.calls:
            await asyncio.sleep(0.01)
        leaving.cancel()
        finding = await staying
        await judge.close()
        return finding

    assert isinstance(asyncio.run(run()), SimilarityFinding)
    assert len(llm.calls) == 1


def test_local_embeddings_send_nothing(llm):
    request = SimilarityRequest(
        answer="The boat departs at midday.", references=("The ferry leaves at noon.", "Tax law.")
    )
    near, far = ask(llm, request, embeddings="local").only.cosines
    assert near > 0.5 > far
    assert llm.calls == []
