"""What the judge does about a reply that it cannot use, and about parameters that an endpoint rejects."""

import json

import pytest

from gate.errors import CaseError, RagateError
from gate.metrics.requests import GroundingFinding
from tests.support.llm_judging import GROUNDING, ask, case_requests, groundings
from tests.support.llm_server import BROKEN_JSON, Reply, error


def forms(llm):
    return [call.body.get("response_format", {}).get("type") for call in llm.chats]


def all_found(judged):
    return all(isinstance(outcome, GroundingFinding) for outcome in judged.outcomes)


def test_a_request_is_strict_and_has_no_field_beyond_these(llm):
    ask(llm, GROUNDING)
    body = llm.chats[0].body
    assert body.keys() == {"model", "messages", "stream", "temperature", "max_completion_tokens", "response_format"}
    assert (body["temperature"], body["response_format"]["json_schema"]["strict"]) == (0, True)


@pytest.mark.parametrize("model", ["gpt-5.5", "gpt-5.6-sol", "o1", "local"])
def test_parameters_pass_through_whatever_the_model_is_called(llm, model):
    given = {"reasoning_effort": "low", "temperature": 0.3, "max_tokens": 700, "reasoning": {"exclude": True}}
    ask(llm, GROUNDING, model=model, parameters=given)
    (call,) = llm.chats
    assert call.path == "/v1/chat/completions"
    assert given.items() <= call.body.items()
    assert "max_completion_tokens" not in call.body


def test_null_leaves_a_default_out(llm):
    ask(llm, GROUNDING, model="o1", parameters={"temperature": None, "max_completion_tokens": None})
    assert llm.chats[0].body.keys() == {"model", "messages", "stream", "response_format"}


@pytest.mark.parametrize("name", ["temperature", "top_p", "seed"])
@pytest.mark.parametrize("in_param", [True, False])
def test_a_rejected_parameter_is_dropped_and_stays_dropped(llm, name, in_param):
    rejection = (
        error(400, "Unsupported value.", param=name)
        if in_param
        else error(400, f"For this model `{name}` is deprecated.")
    )
    llm.script = lambda call: rejection if name in call.body else None
    judged = ask(llm, *groundings(6), concurrency=2, parameters={"temperature": 0, "top_p": 0.9, "seed": 7})
    assert all_found(judged)
    assert sum(call.status == 400 for call in llm.chats) <= 3
    assert {"temperature", "top_p", "seed"} - llm.chats[-1].body.keys() == {name}
    assert f"`{name}`" in judged.judge.notes[0]


def test_a_rejected_token_limit_goes_by_its_other_name_and_then_not_at_all(llm):
    def no_limits(call):
        name = next((name for name in call.body if name.startswith("max_")), None)
        return name and error(400, f"Unrecognized request argument supplied: {name}")

    llm.script = no_limits
    assert all_found(ask(llm, *groundings(2), in_turn=True))
    limits = [[name for name in call.body if name.startswith("max_")] for call in llm.chats]
    assert limits == [["max_completion_tokens"], ["max_tokens"], [], []]


def test_any_other_rejected_parameter_stops_the_run(llm):
    llm.queue(error(400, "Unsupported value: 'minimal'.", param="reasoning_effort"))
    stop = ask(llm, GROUNDING, parameters={"reasoning_effort": "minimal"}).only
    assert isinstance(stop, RagateError)
    assert stop.place == "judge.parameters.reasoning_effort"


def test_a_parameter_that_has_been_accepted_is_not_blamed_for_one_cases_rejection(llm):
    llm.queue(Reply(), error(400, "Provider returned error"))
    outcomes = ask(llm, *groundings(3), in_turn=True, parameters={"provider": {"sort": "price"}}).outcomes
    assert [type(outcome) for outcome in outcomes] == [GroundingFinding, CaseError, GroundingFinding]


@pytest.mark.filterwarnings("ignore:This model does not support")  # pytest resets the judge's own filter
@pytest.mark.parametrize(
    ("rejected", "expected"),
    [
        (["json_schema"], ["json_schema", "json_object", "json_object"]),
        (["json_schema", "json_object"], ["json_schema", "json_object", None, None]),
    ],
)
def test_a_rejected_schema_falls_back_and_the_prompt_carries_it(llm, rejected, expected):
    rejection = error(400, "'response_format' of type 'json_schema' is not supported with this model.")
    llm.script = lambda call: rejection if forms(llm)[-1] in rejected else None
    judged = ask(llm, *groundings(2), in_turn=True)
    assert all_found(judged)
    assert forms(llm) == expected
    assert "JSON Schema" in llm.chats[-1].prompt
    assert "does not enforce" in judged.judge.notes[0]


def test_an_ignored_schema_falls_back(llm):
    llm.script = lambda call: None if "JSON Schema" in call.prompt else Reply(content="The answer seems fine.")
    assert all_found(ask(llm, *groundings(2), in_turn=True))
    assert forms(llm) == ["json_schema", "json_schema", "json_object", "json_object"]


def test_broken_json_from_an_endpoint_that_enforces_the_schema_changes_nothing(llm):
    llm.queue(BROKEN_JSON, Reply(), BROKEN_JSON, BROKEN_JSON)
    judged = ask(llm, *groundings(3), in_turn=True)
    assert all_found(judged)
    assert (set(forms(llm)), judged.judge.notes) == ({"json_schema"}, ())


def test_a_model_that_never_writes_json_is_an_error(llm):
    llm.script = lambda call: Reply(content="Let me tell you about ferries.")
    outcome = ask(llm, GROUNDING).only
    assert isinstance(outcome, CaseError)
    assert "not JSON" in str(outcome)
    assert forms(llm) == ["json_schema", "json_schema", "json_object", None, None]


def test_wrong_keys_are_retried_once_with_the_complaint(llm):
    wrong = Reply(content='{"score": 1}')
    llm.queue(wrong, Reply(), wrong, wrong)
    mended, failed = ask(llm, *groundings(2), in_turn=True).outcomes
    assert isinstance(mended, GroundingFinding)
    assert "unsupported: Field required" in llm.chats[1].prompt
    assert isinstance(failed, CaseError)
    assert "wrong keys" in str(failed)
    assert len(llm.chats) == 4


@pytest.mark.parametrize(
    ("refusals", "bounded"), [([], [False, True, True]), ([error(400, "not supported")], [False, True, False, False])]
)
def test_after_a_number_that_points_at_nothing_the_schema_has_limits_unless_they_are_refused(llm, refusals, bounded):
    astray = {"unsupported": [], "supported": [7], "refusal": False, "relevant_reason": "", "relevant": True}
    llm.queue(Reply(content=json.dumps(astray)), *refusals)
    assert all_found(ask(llm, *groundings(2), in_turn=True))
    supported = [call.schema["properties"]["supported"] for call in llm.chats]
    assert [(one.get("maxItems"), one["items"].get("maximum")) == (2, 2) for one in supported] == bounded


def limits(llm):
    return [call.body["max_completion_tokens"] for call in llm.chats]


CUT = Reply(content='{"unsupported": [', finish_reason="length")
CUT_WITH_AN_ERROR = error(400, "Could not finish the message because max_tokens or model output limit was reached.")


@pytest.mark.parametrize("cut", [CUT, CUT_WITH_AN_ERROR])
def test_a_cut_reply_is_asked_for_again_with_a_higher_limit_then_is_an_error(llm, cut):
    llm.queue(Reply(), cut, Reply(), cut, cut)
    judged = ask(llm, *groundings(3), in_turn=True)
    _, mended, failed = judged.outcomes
    assert isinstance(mended, GroundingFinding)
    assert "cut off" in str(failed)
    _, small, *later = limits(llm)
    assert small < 500 and later == [4096, 4096, 16384]
    assert judged.judge.notes == ()


def test_limits_shrink_to_the_request_once_the_model_is_seen_not_to_reason(llm):
    long = GROUNDING.replace(answer="The ferry leaves at noon. " * 150)
    ask(llm, GROUNDING, *case_requests(0)[:4], long, in_turn=True)
    _, *short, longest = limits(llm)
    assert sum(short) < 2000
    assert 2 * long.reply_tokens() <= longest < 16384


@pytest.mark.parametrize(("budget_usd", "wasted"), [(None, 0), (1, 1)])
@pytest.mark.parametrize("cut", [CUT, CUT_WITH_AN_ERROR])
def test_a_model_that_reasons_unasked_does_not_waste_a_wave_of_requests(llm, cut, budget_usd, wasted):
    reasoned = Reply(fields={"usage": {"prompt_tokens": 500, "completion_tokens": 1500}})
    llm.script = lambda call: cut if call.body["max_completion_tokens"] < 1500 else reasoned
    assert all_found(ask(llm, *groundings(20), budget_usd=budget_usd))
    assert len(llm.chats) == 20 + wasted


def test_a_model_that_is_told_to_reason_has_room_at_once(llm):
    ask(llm, *groundings(2), in_turn=True, budget_usd=1, parameters={"reasoning_effort": "high"})
    assert limits(llm) == [4096, 4096]


def test_the_users_own_limit_is_never_dropped(llm):
    llm.script = lambda call: error(400, "max_tokens must be at least 100")
    stop = ask(llm, GROUNDING, parameters={"max_completion_tokens": 50}).only
    assert stop.place == "judge.parameters.max_completion_tokens"
    assert [call.body.get("max_completion_tokens", call.body.get("max_tokens")) for call in llm.chats] == [50, 50]


def test_a_limit_that_has_worked_is_not_dropped_for_one_error_that_names_it(llm):
    llm.queue(Reply(), error(400, "The model ran out of max_completion_tokens"))
    outcomes = ask(llm, *groundings(3), in_turn=True).outcomes
    assert [type(outcome) for outcome in outcomes] == [GroundingFinding, CaseError, GroundingFinding]
    assert len(limits(llm)) == 3


@pytest.mark.parametrize("field", ["reasoning_content", "reasoning"])
def test_a_reply_at_the_end_of_the_reasoning_is_read(llm, field):
    clean = ask(llm, GROUNDING).only
    draft = '{"unsupported": [], "supported": [1, 2], "refusal": false, "relevant_reason": "", "relevant": true}'
    llm.script = lambda call: Reply(message={"content": None, field: f"Perhaps {draft}. No, dogs: {call.content()}"})
    assert ask(llm, GROUNDING).only == clean
    assert len(llm.chats) == 2

    llm.script = lambda call: Reply(message={"content": None, field: f"Perhaps {draft}. But the dogs"})
    assert "all reasoning" in str(ask(llm, GROUNDING).only)


def test_a_damaged_reply_costs_no_further_request(llm):
    clean = ask(llm, GROUNDING).only
    llm.script = lambda call: Reply(content=repr(json.loads(call.content())))
    assert ask(llm, GROUNDING).only == clean
    assert len(llm.chats) == 2


@pytest.mark.parametrize("cut", [CUT, CUT_WITH_AN_ERROR])
def test_the_users_own_limit_is_never_raised(llm, cut):
    llm.queue(cut)
    assert "50 tokens" in str(ask(llm, GROUNDING, parameters={"max_completion_tokens": 50}).only)
    assert len(llm.chats) == 1


@pytest.mark.parametrize("reason", ["eos", "end_turn", None])
def test_an_unknown_finish_reason_is_accepted(llm, reason):
    llm.queue(Reply(finish_reason=reason))
    assert all_found(ask(llm, GROUNDING))
    assert len(llm.chats) == 1


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        (Reply(message={"content": None, "refusal": "I cannot help."}), "refused: I cannot help."),
        (Reply(content="", finish_reason="content_filter"), "content filter"),
        (Reply(body={"error": {"message": "Upstream broke", "code": 404}}), "Upstream broke"),
        (Reply(body={"error": "Upstream broke"}), "Upstream broke"),
        (error(400, "Your input exceeds the context window.", code="context_length_exceeded"), "context window"),
        (error(413, "Payload too large"), "context window"),
    ],
)
def test_what_a_retry_cannot_mend_is_a_named_error_after_one_request(llm, reply, words):
    llm.queue(reply)
    outcome = ask(llm, GROUNDING).only
    assert isinstance(outcome, CaseError)
    assert words in str(outcome)
    assert len(llm.chats) == 1
