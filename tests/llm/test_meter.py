import asyncio

import pytest

from gate.errors import RagateError
from gate.llm.meter import BudgetError
from gate.llm.prices import Prices, Tokens
from gate.metrics.requests import GroundingFinding
from gate.pipeline.job import gather
from tests.support.llm_judging import GROUNDING, SIMILARITY, ask, case_requests, groundings, make_judge
from tests.support.llm_server import MODEL, Reply, error

DEAR = {MODEL: {"input": 10, "output": 10}}
LIMITED = {"max_completion_tokens": 4096}


def using(**usage):
    return Reply(fields={"usage": {"prompt_tokens": 1000, "completion_tokens": 200} | usage})


def test_tokens_and_dollars_add_up_over_both_models(llm):
    llm.script = lambda call: using() if call.is_chat else Reply(fields={"usage": {"prompt_tokens": 500}})
    usage = ask(llm, GROUNDING, GROUNDING, SIMILARITY).judge.usage
    assert (usage.requests, usage.embedding_requests, usage.input_tokens, usage.output_tokens) == (3, 1, 2500, 400)
    assert usage.cost_usd == pytest.approx((2000 * 0.10 + 400 * 0.50 + 500 * 0.02) / 1e6)


def test_cache_reads_and_writes_have_their_own_prices(llm):
    llm.queue(using(prompt_tokens_details={"cached_tokens": 600, "cache_write_tokens": 400}))
    assert ask(llm, GROUNDING).judge.usage.cost_usd == pytest.approx((600 * 0.01 + 400 * 0.125 + 200 * 0.5) / 1e6)


def test_the_specs_prices_come_first(llm):
    llm.queue(using(prompt_tokens_details={"cached_tokens": 600}))
    usage = ask(llm, GROUNDING, prices={MODEL: {"input": 2, "cached_input": 1, "output": 5}}).judge.usage
    assert usage.cost_usd == pytest.approx((400 * 2 + 600 * 1 + 200 * 5) / 1e6)


def test_a_model_without_a_price_costs_unknown_and_never_zero(llm):
    llm.queue(error(400))
    assert ask(llm, GROUNDING, model="home-made").judge.usage.cost_usd is None
    judged = ask(llm, GROUNDING, SIMILARITY, model="home-made")
    assert judged.judge.usage.input_tokens > 0
    assert judged.judge.usage.cost_usd is None
    assert judged.judge.estimate([GROUNDING]).cost_usd is None


def test_a_reply_without_token_counts_makes_the_cost_unknown(llm):
    llm.queue(Reply(fields={"usage": None}))
    judge = ask(llm, GROUNDING, GROUNDING).judge
    assert judge.usage.cost_usd is None
    assert "no token counts" in judge.notes[0]


def test_a_local_copy_is_not_given_its_makers_price():
    prices = Prices({}, "http://localhost:11434/v1")
    assert prices.cost("deepseek-r1:8b", Tokens(1000)) is None


def test_an_estimate_sends_nothing_and_is_near_what_is_spent(llm):
    requests = [request for number in range(5) for request in case_requests(number)]
    estimate = make_judge(llm).estimate(requests)
    assert llm.calls == []
    spent = ask(llm, *requests).judge.usage
    assert estimate.requests - estimate.embedding_requests == spent.requests - spent.embedding_requests == 20
    assert spent.cost_usd / 2 < estimate.cost_usd < spent.cost_usd * 3


@pytest.mark.parametrize(("option", "place"), [("model", "judge.model"), ("embeddings", "judge.embeddings")])
def test_a_budget_without_a_price_is_an_error_before_any_request(llm, option, place):
    with pytest.raises(RagateError, match='"home-made" has no known price; add `prices:') as raised:
        make_judge(llm, budget_usd=1, **{option: "home-made"})
    assert raised.value.place == place


def test_the_budget_holds_even_if_every_reply_is_as_long_as_it_may_be(llm):
    llm.script = lambda call: using(completion_tokens=call.body["max_completion_tokens"])
    judged = ask(llm, *groundings(30), budget_usd=0.5, prices=DEAR)
    assert 0.3 < judged.judge.usage.cost_usd <= 0.5
    assert {type(outcome) for outcome in judged.outcomes} == {GroundingFinding, BudgetError}


def test_the_budget_holds_against_an_endpoint_that_ignores_the_limit(llm):
    llm.script = lambda call: using(completion_tokens=9000)
    judged = ask(llm, *groundings(30), budget_usd=0.5, prices=DEAR)
    assert 0.3 < judged.judge.usage.cost_usd <= 0.5


def test_reasoning_that_ends_in_an_error_counts_against_the_budget(llm):
    llm.script = lambda call: error(400, "The model output limit was reached. Try a higher max_tokens.")
    judged = ask(llm, *groundings(30), budget_usd=0.5, prices=DEAR)
    assert 0.2 < sum(call.body["max_completion_tokens"] for call in llm.chats) * 10 / 1e6 <= 0.5
    assert isinstance(judged.outcomes[-1], BudgetError)


@pytest.mark.parametrize("parameters", [{}, {"max_completion_tokens": None}])
def test_under_a_budget_no_request_goes_without_a_limit(llm, parameters):
    llm.script = lambda call: error(400, "Unknown field: max_completion_tokens or max_tokens")
    stop = ask(llm, GROUNDING, budget_usd=1, parameters=parameters).only
    assert stop.place == "budget_usd"
    assert all(call.body.keys() & {"max_completion_tokens", "max_tokens"} for call in llm.chats)


def test_a_budget_that_suffices_slows_the_run_but_does_not_stop_it(llm):
    llm.script = lambda call: error(500) if len(llm.calls) % 5 == 0 else None
    judged = ask(llm, *groundings(20), budget_usd=0.2, prices=DEAR, parameters=LIMITED)
    assert {type(outcome) for outcome in judged.outcomes} == {GroundingFinding}
    assert llm.peak <= 3


def test_a_request_that_may_have_been_billed_counts_against_the_budget(llm):
    llm.script = lambda call: Reply(drop=True)
    assert isinstance(ask(llm, GROUNDING, budget_usd=0.15, prices=DEAR, parameters=LIMITED).only, BudgetError)
    assert len(llm.calls) == 2


def test_all_that_was_paid_for_is_returned_before_the_budget_stops_the_run(llm):
    llm.delay = 0.02
    judge, kept = make_judge(llm, budget_usd=0.1, prices=DEAR), []

    async def run():
        async def keep(request):
            kept.append(await judge.judge(request))

        try:
            await gather(keep(request) for number in range(30) for request in case_requests(number))
        finally:
            await judge.close()

    with pytest.raises(BudgetError, match=r"budget_usd: stopped before overspending the budget of \$0\.1"):
        asyncio.run(run())
    assert any(finding.kind == "reverse" for finding in kept)
    assert sum(finding.kind != "similarity" for finding in kept) == len(llm.chats)
    assert judge.usage.cost_usd <= 0.1
