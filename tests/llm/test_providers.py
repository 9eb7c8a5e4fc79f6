"""The table of providers, and each one's documented or reported behaviour as the loopback server plays it."""

import json
from collections.abc import Callable
from dataclasses import dataclass

import pytest

from gate.errors import CaseError, MissingSecretError, RagateError
from gate.llm import PROVIDERS, Prices, Tokens
from gate.llm.endpoint import Endpoint
from gate.llm.options import ModelOptions
from gate.metrics.requests import GroundingFinding
from tests.support.llm_answers import embed
from tests.support.llm_judging import GROUNDING, SIMILARITY, ask, case_requests, groundings
from tests.support.llm_server import EMBEDDING_MODEL, MODEL, Reply, error

WITH_KEY = {"api_key_env": "JUDGE_KEY", "env": {"JUDGE_KEY": "the-key"}}
LONG = GROUNDING.replace(contexts=("The pier was painted in spring. " * 2000,))


def gemini_error(status, message, name):
    return Reply(status=status, body=[{"error": {"code": status, "message": message, "status": name}}])


@dataclass(frozen=True)
class Documented:
    """How a provider is reached. `reply` plays what it does differently from the loopback server."""

    model: str
    url: str
    env: dict
    reply: Callable = lambda call: None


def openai(call):
    if "max_tokens" in call.body:
        return error(400, "Use 'max_completion_tokens' instead.", param="max_tokens")
    if "temperature" in call.body and call.body.get("reasoning_effort") != "none":
        return error(400, "Only the default (1) value is supported.", param="temperature")
    return None


def anthropic(call):
    """Its docs say that it ignores `response_format`, and its models then like a code fence."""
    if "temperature" in call.body:
        return error(400, "`temperature` is deprecated for this model.", type="invalid_request_error")
    return Reply(content=f"```json\n{call.content()}\n```")


def gemini(call):
    return Reply(content="Let me see. " * 99, finish_reason="length") if call.body.get("temperature") == 0 else None


def ollama(call):
    written = call.body.get("max_tokens", 99_999) // 100
    return Reply(fields={"usage": {"prompt_tokens": 400, "completion_tokens": written}})


DOCUMENTED = {
    "openai": Documented("gpt-6-luna", "https://api.openai.com/v1", {"OPENAI_API_KEY": "the-key"}, openai),
    "azure": Documented(
        "gpt-6-luna",
        "https://harbour.openai.azure.com/openai/v1",
        {"AZURE_OPENAI_API_KEY": "the-key", "AZURE_OPENAI_ENDPOINT": "https://harbour.openai.azure.com/"},
        openai,
    ),
    "anthropic": Documented(
        "claude-haiku-5-5", "https://api.anthropic.com/v1", {"ANTHROPIC_API_KEY": "the-key"}, anthropic
    ),
    "gemini": Documented(
        "gemini-3.5-flash-lite",
        "https://generativelanguage.googleapis.com/v1beta/openai",
        {"GEMINI_API_KEY": "the-key"},
        gemini,
    ),
    "bedrock": Documented(
        "global.openai.gpt-6-luna",
        "https://bedrock-runtime.eu-west-1.amazonaws.com/openai/v1",
        {"AWS_BEARER_TOKEN_BEDROCK": "the-key", "AWS_REGION": "eu-west-1"},
        openai,
    ),
    "openrouter": Documented("openai/gpt-6-luna", "https://openrouter.ai/api/v1", {"OPENROUTER_API_KEY": "the-key"}),
    "ollama": Documented("qwen3:8b", "http://localhost:11434/v1", {}, ollama),
}
ALL_KEYS = {row.key_variable: f"key-of-{name}" for name, row in PROVIDERS.items() if row.key_variable}


def endpoint_of(env, **options):
    """Works out an address, and sends nothing there."""
    return Endpoint(ModelOptions(**options), env)


@pytest.mark.parametrize("name", PROVIDERS)
def test_a_provider_has_its_documented_address_and_its_suggested_model_has_a_price(name):
    documented = DOCUMENTED[name]
    env = documented.env | ({} if name == "openai" else {"OPENAI_BASE_URL": "http://127.0.0.1:9/v1"})
    assert endpoint_of(env, provider=name, model=documented.model).public_url == documented.url
    assert PROVIDERS[name].model in (None, documented.model)
    assert bool(Prices({}, documented.url).cost(documented.model, Tokens(1000, 100))) is (name != "ollama")


@pytest.mark.parametrize("is_as_init_writes_it", [False, True])
@pytest.mark.parametrize("name", PROVIDERS)
def test_a_provider_judges_with_its_own_key_and_no_other(llm, name, is_as_init_writes_it):
    documented, clean = DOCUMENTED[name], ask(llm, GROUNDING).only
    llm.calls.clear()
    llm.script, llm.key = documented.reply, "the-key" if documented.env else None
    parameters = dict(PROVIDERS[name].parameters) if is_as_init_writes_it else {}
    options = {"provider": name, "model": documented.model, "api_key_env": "", "parameters": parameters}
    judged = ask(llm, GROUNDING, GROUNDING, in_turn=True, env=ALL_KEYS | documented.env, **options)
    assert judged.outcomes == [clean, clean]
    assert sum(call.status == 200 for call in llm.chats) == 2
    assert "key-of" not in str([call.headers for call in llm.calls])
    assert all(("max_tokens" in call.body) is (name == "ollama") for call in llm.chats)
    if is_as_init_writes_it and PROVIDERS[name].model:
        assert (len(llm.chats), judged.judge.notes) == (2, ())


@pytest.mark.parametrize(
    ("model", "name"),
    [
        ("gpt-6-luna", "openai"),
        ("ft:gpt-4.1-mini:harbour::a1b2", "openai"),
        ("claude-sonnet-5", "anthropic"),
        ("models/gemini-3.8-flash", "gemini"),
        ("openai.gpt-oss-20b-1:0", "bedrock"),
        ("us.openai.gpt-6-luna", "bedrock"),
        ("llama3.2:3b", "ollama"),
    ],
)
def test_a_models_name_shows_its_provider(model, name):
    assert endpoint_of(ALL_KEYS | {"AWS_REGION": "eu-west-1"}, model=model).provider is PROVIDERS[name]


@pytest.mark.parametrize(
    ("options", "env", "host"),
    [
        ({"base_url": "http://127.0.0.1:9/v1"}, {}, "127.0.0.1:9"),
        ({}, {"OPENAI_BASE_URL": "http://127.0.0.1:9/v1"}, "127.0.0.1:9"),
        ({"api_key_env": "OPENAI_API_KEY"}, {}, "api.openai.com"),
    ],
)
def test_the_name_decides_nothing_once_an_address_or_a_key_is_given(options, env, host):
    endpoint = endpoint_of(ALL_KEYS | env, model="claude-sonnet-5", **options)
    assert (endpoint.host, endpoint.headers) == (host, {"authorization": "Bearer key-of-openai"})


@pytest.mark.parametrize(
    ("options", "env", "is_secret", "words"),
    [
        ({"model": "claude-sonnet-5"}, {"OPENAI_API_KEY": "k"}, True, "ANTHROPIC_API_KEY, is not set"),
        ({"model": "us.openai.gpt-6-luna"}, ALL_KEYS, False, "AWS_REGION: is not set"),
        ({"model": "prod", "provider": "azure"}, ALL_KEYS, False, "AZURE_OPENAI_ENDPOINT: is not set"),
        ({"model": "prod", "provider": "azure"}, {}, True, "AZURE_OPENAI_API_KEY, is not set"),
        ({"model": "qwen/qwen3.8-flash"}, ALL_KEYS, False, "provider: openrouter"),
    ],
)
def test_what_a_provider_lacks_is_named_and_only_a_missing_key_allows_the_fallback(options, env, is_secret, words):
    with pytest.raises(RagateError, match=words) as raised:
        endpoint_of(env, **options)
    assert isinstance(raised.value, MissingSecretError) is is_secret


def test_openai_reasoning_models_reject_the_default_temperature_and_the_report_says_so(llm):
    rejection = error(400, "Unsupported value: 'temperature' does not support 0.", param="temperature")
    llm.script = lambda call: rejection if "temperature" in call.body else None
    judged = ask(llm, *groundings(2), in_turn=True)
    assert [call.status for call in llm.chats] == [400, 200, 200]
    (note,) = judged.judge.notes
    assert "`temperature`" in note and "samples" in note
    assert ask(llm, GROUNDING, parameters={"temperature": None}).judge.notes == ()


def test_openai_refuses_the_older_name_of_the_token_limit(llm):
    llm.queue(error(400, "'max_tokens' is not supported. Use 'max_completion_tokens' instead.", param="max_tokens"))
    ask(llm, GROUNDING, parameters={"max_tokens": 900})
    assert llm.chats[1].body["max_completion_tokens"] == 900


def test_openai_says_429_to_a_request_that_is_over_a_minutes_tokens(llm):
    llm.queue(error(429, "Request too large for m on tokens per min (TPM)", code="rate_limit_exceeded"))
    assert isinstance(ask(llm, GROUNDING).only, CaseError)
    assert len(llm.calls) == 1


def test_azures_newer_api_is_a_plain_endpoint_and_its_reply_names_the_model_to_price(llm):
    llm.queue(Reply(fields={"model": MODEL}))
    judged = ask(llm, GROUNDING, model="prod-judge", base_url=f"{llm.origin}/openai/v1/", **WITH_KEY)
    (call,) = llm.calls
    assert (call.path, call.body["model"]) == ("/openai/v1/chat/completions", "prod-judge")
    assert call.headers["authorization"] == "Bearer the-key"
    assert judged.judge.usage.cost_usd > 0


@pytest.mark.parametrize(
    ("path", "version"),
    [
        ("", "2024-10-21"),
        ("/openai/", "2024-10-21"),
        ("/openai/deployments/prod-judge/chat/completions?api-version=2024-10-21", None),
    ],
)
def test_azures_older_api_has_an_address_for_each_deployment(llm, path, version):
    options = {"model": "prod-judge", "base_url": llm.origin + path, "api_version": version}
    ask(llm, GROUNDING, SIMILARITY, in_turn=True, **options, **WITH_KEY)
    assert [call.path for call in llm.calls] == [
        "/openai/deployments/prod-judge/chat/completions?api-version=2024-10-21",
        f"/openai/deployments/{EMBEDDING_MODEL}/embeddings?api-version=2024-10-21",
    ]
    assert all(call.headers["api-key"] == "the-key" and "authorization" not in call.headers for call in llm.calls)


@pytest.mark.parametrize(("path", "version"), [("", "2024-10-21"), ("/openai/v1", None)])
def test_an_entra_id_token_is_a_bearer_token_on_both_of_azures_apis(llm, path, version):
    token = "eyJ0eXAiOiJKV1QifQ.eyJhdWQiOiJ0ZXN0In0.c2ln-bmF_0dXJl"
    options = {"base_url": llm.origin + path, "api_version": version, "api_key_env": "AD", "env": {"AD": token + "\n"}}
    ask(llm, GROUNDING, SIMILARITY, **options)
    sent = [(call.headers["authorization"], call.headers.get("api-key")) for call in llm.calls]
    assert sent == [(f"Bearer {token}", None)] * 2


def test_ollama_is_given_the_only_limit_that_it_knows(llm):
    llm.script = lambda call: Reply(fields={"system_fingerprint": "fp_ollama"})
    ask(llm, *groundings(2), in_turn=True)
    assert "max_tokens" in llm.chats[1].body and "max_completion_tokens" not in llm.chats[1].body


def test_ollama_cutting_a_prompt_is_an_error_and_a_warning(llm):
    llm.queue(Reply(fields={"usage": {"prompt_tokens": 4096, "completion_tokens": 90}}))
    judged = ask(llm, LONG)
    assert isinstance(judged.only, CaseError)
    assert "read only 4096 tokens" in str(judged.only)
    assert "OLLAMA_CONTEXT_LENGTH" in judged.judge.notes[0]


def test_a_count_too_small_to_be_a_window_is_only_a_warning(llm):
    llm.queue(Reply(fields={"usage": {"prompt_tokens": 10, "completion_tokens": 10}}))
    judged = ask(llm, LONG)
    assert isinstance(judged.only, GroundingFinding)
    assert "far fewer prompt tokens" in judged.judge.notes[0]


def test_an_honest_count_gives_no_warning(llm):
    assert ask(llm, LONG, GROUNDING.replace(contexts=("渡し船は正午に出ます" * 2000,))).judge.notes == ()


def test_vllm_may_spend_the_whole_limit_on_reasoning(llm):
    llm.queue(Reply(message={"content": None, "reasoning": "Let me see"}, finish_reason="length"))
    assert isinstance(ask(llm, GROUNDING).only, GroundingFinding)


def test_vllm_counts_the_limit_against_a_small_window(llm):
    said = "The maximum context length is 4096. You requested 4500 (404 in the messages, 4096 in the completion)."
    rejection = Reply(status=400, body={"object": "error", "message": said, "type": "BadRequestError", "code": 400})
    llm.script = lambda call: rejection if any(name.startswith("max_") for name in call.body) else None
    assert isinstance(ask(llm, GROUNDING).only, GroundingFinding)


def test_one_overflowing_case_changes_nothing_for_the_others(llm):
    said = "Over the context length: 9000 in the messages, 200 in the response_format schemas, 4096 in the completion."
    llm.script = lambda call: error(400, said) if "painted" in call.prompt else None
    judged = ask(llm, LONG, GROUNDING, in_turn=True)
    assert [type(outcome) for outcome in judged.outcomes] == [CaseError, GroundingFinding]
    assert ("max_completion_tokens" in llm.chats[-1].body, judged.judge.notes) == (True, ())


def test_gemini_rejects_unknown_fields_in_an_array_body(llm):
    rejection = gemini_error(400, 'Invalid JSON payload received. Unknown name "seed".', "INVALID_ARGUMENT")
    llm.script = lambda call: rejection if "seed" in call.body else None
    assert isinstance(ask(llm, GROUNDING, parameters={"seed": 1}).only, GroundingFinding)


def test_gemini_calls_a_passing_rate_limit_a_quota(llm):
    llm.queue(gemini_error(429, "You exceeded your current quota, please check your plan.", "RESOURCE_EXHAUSTED"))
    assert isinstance(ask(llm, GROUNDING).only, GroundingFinding)


def test_gemini_counts_thinking_only_in_the_total(llm):
    llm.queue(Reply(fields={"usage": {"prompt_tokens": 300, "completion_tokens": 50, "total_tokens": 950}}))
    assert ask(llm, GROUNDING).judge.usage.output_tokens == 650


def test_gemini_takes_100_texts_a_batch_and_leaves_out_index_0(llm):
    requests = [SIMILARITY.replace(references=tuple(f"noon n{n} pier" + " four" * (n % 2) for n in range(250)))]
    clean = ask(llm, *requests).outcomes

    def batched(call):
        if len(call.inputs) > 100:
            return gemini_error(400, "At most 100 requests can be in one batch", "INVALID_ARGUMENT")
        rows = [{"embedding": embed(text, 64)} | ({"index": n} if n else {}) for n, text in enumerate(call.inputs)]
        return Reply(body={"data": rows[::-1]})

    llm.script = batched
    assert ask(llm, *requests).outcomes == clean
    assert {call.status for call in llm.calls} == {200}


def test_openrouter_has_no_upstream_for_a_schema(llm):
    rejection = error(404, "No endpoints found that can handle the requested parameters.", code=404)
    llm.script = lambda call: rejection if "json_schema" in call.body.get("response_format", {}) else None
    assert isinstance(ask(llm, GROUNDING).only, GroundingFinding)


def test_openrouter_wraps_an_upstreams_complaint(llm):
    raw = json.dumps({"error": {"message": "`temperature` is deprecated for this model."}})
    rejection = error(400, "Provider returned error", code=400, metadata={"raw": raw})
    llm.script = lambda call: rejection if "temperature" in call.body else None
    assert isinstance(ask(llm, GROUNDING).only, GroundingFinding)


def test_openrouter_names_the_wait_inside_an_error_with_http_200(llm):
    llm.queue(Reply(body={"error": {"code": 429, "message": "Busy", "metadata": {"headers": {"Retry-After": "0.3"}}}}))
    assert isinstance(ask(llm, GROUNDING).only, GroundingFinding)
    assert llm.calls[1].at >= llm.calls[0].at + 0.3


def test_openrouter_wraps_a_rejected_parameter_in_http_200(llm):
    rejection = Reply(body={"error": {"code": 400, "message": "temperature is not supported"}})
    llm.script = lambda call: rejection if "temperature" in call.body else None
    assert isinstance(ask(llm, GROUNDING).only, GroundingFinding)


def test_content_may_come_as_blocks(llm):
    llm.script = lambda call: Reply(message={"content": [{"type": "text", "text": call.content()}]})
    assert isinstance(ask(llm, GROUNDING).only, GroundingFinding)


COSTS_A_CASE = {
    "gemini filter": (
        Reply(fields={"choices": [{"index": 0, "finish_reason": "content_filter: PROHIBITED_CONTENT"}]}),
        "content filter blocked the reply (content_filter: prohibited_content)",
    ),
    "anthropic refusal": (Reply(content="", finish_reason="refusal"), "content filter"),
    "anthropic overflow": (error(400, "prompt is too long: 250000 tokens > 200000 maximum"), "context window"),
    "azure filter": (error(400, "The prompt was filtered.", code="content_filter", param="prompt"), "content filter"),
    "llama.cpp overflow": (error(400, "request is too big", type="exceed_context_size_error"), "context window"),
    "openrouter moderation": (error(403, "Your input was flagged for violence", code=403), "content filter"),
}
STOPS_THE_RUN = {
    "anthropic spend limit": (error(400, "You have reached your specified API usage limits."), "no quota or credit"),
    "anthropic workspace": (error(400, "You have reached your specified workspace API usage limits."), "no quota"),
    "anthropic credit": (error(400, "Your credit balance is too low."), "no quota or credit"),
    "anthropic model": (error(404, "model: claude-x", code="not_found_error", type="invalid_request_error"), "unknown"),
    "bedrock model": (error(400, "The provided model identifier is invalid.", code="validation_error"), "is unknown"),
    "bedrock key": (Reply(status=403, body={"Message": "Authentication failed: check your API Key."}), "rejected a"),
    "azure deployment": (error(404, "The API deployment is missing.", code="DeploymentNotFound"), "is unknown"),
    "azure retirement": (error(410, "Gone", code="ModelDeprecated"), "has been retired"),
    "ollama model": (Reply(status=404, body={"error": 'model "m" not found, try pulling it first'}), "is unknown"),
    "llama.cpp embeddings": (error(501, "This server does not support embeddings."), "does not serve"),
    "gemini key": (gemini_error(400, "API key not valid. Please pass a valid API key.", "INVALID_ARGUMENT"), "key"),
    "gemini model": (gemini_error(404, "models/m is not found for API version v1main", "NOT_FOUND"), "is unknown"),
    "openrouter model": (error(400, "m is not a valid model ID", code=400), "is unknown"),
    "openrouter credit": (error(402, "Insufficient credits", code=402), "no quota or credit"),
    "openrouter key limit": (error(403, metadata={"limit_source": "openrouter_key_limit"}), "no quota or credit"),
    "openrouter credit with 200": (Reply(body={"error": {"code": 402, "message": "No"}}), "no quota or credit"),
}


@pytest.mark.parametrize("name", COSTS_A_CASE | STOPS_THE_RUN)
def test_each_providers_wording_is_understood(llm, name):
    reply, words = (COSTS_A_CASE | STOPS_THE_RUN)[name]
    llm.queue(reply)
    outcome = ask(llm, case_requests(0)[4] if "embeddings" in name else GROUNDING).only
    assert isinstance(outcome, CaseError if name in COSTS_A_CASE else RagateError)
    assert words in str(outcome)
    assert len(llm.calls) == 1
