"""What the judge does about a reply that it cannot use, and about parameters that an endpoint rejects."""

import pytest

from gate.errors import CaseError, RagateError
from gate.metrics.requests.grounding import GroundingFinding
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


def test_a_cut_reply_is_asked_for_again_with_a_higher_limit_then_is_an_error(llm):
    cut = Reply(content='{"refusal_reason": "The', finish_reason="length")
    llm.queue(cut, Reply(), cut, cut, cut)
    mended, failed = ask(llm, *groundings(2), in_turn=True).outcomes
    assert isinstance(mended, GroundingFinding)
    assert "cut off" in str(failed)
    first, second, learned, *later = limits(llm)
    assert first < learned < 4096
    assert [second, *later] == [4096, 4096, 16384]


def limits(llm):
    return [call.body["max_completion_tokens"] for call in llm.chats]


def test_the_first_limit_is_sized_to_the_request(llm):
    long = GROUNDING.replace(answer="The ferry leaves at noon. " * 150)
    ask(llm, *case_requests(0)[:4], long, in_turn=True)
    *short, longest = limits(llm)
    assert sum(short) < 3000
    assert 2 * long.reply_tokens() <= longest < 16384


def test_a_model_that_reasons_is_cut_off_once_and_then_has_room(llm):
    def reasoning(call):
        limit = call.body["max_completion_tokens"]
        usage = {"prompt_tokens": 500, "completion_tokens": min(1500, limit)}
        return Reply(finish_reason="length" if limit < 1500 else "stop", fields={"usage": usage})

    llm.script = reasoning
    assert all_found(ask(llm, *groundings(5), in_turn=True))
    assert len(llm.chats) == 6


def test_a_model_that_is_told_to_reason_has_room_at_once(llm):
    ask(llm, GROUNDING, parameters={"reasoning_effort": "high"})
    assert limits(llm) == [4096]


def test_the_users_own_limit_is_never_raised(llm):
    llm.queue(Reply(finish_reason="length"))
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
