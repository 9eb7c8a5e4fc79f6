import pytest
from langchain_core.utils._gateway import langsmith_gateway

from gate.errors import MissingSecretError, RagateError
from gate.metrics.requests import GroundingFinding
from tests.support.llm_judging import GROUNDING, SIMILARITY, ask, make_judge
from tests.support.llm_server import LlmServer, error


def test_the_key_and_headers_reach_both_operations(llm):
    llm.key = "the-key"
    env = {"JUDGE_KEY": "the-key\n", "TEAM": "search"}
    ask(llm, GROUNDING, SIMILARITY, api_key_env="JUDGE_KEY", headers={"X-Team": "team ${TEAM}"}, env=env)
    assert [(call.status, call.headers["x-team"]) for call in llm.calls] == [(200, "team search")] * 2


def test_an_endpoint_that_takes_no_key_is_never_sent_the_ambient_one(llm, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-ambient")
    ask(llm, GROUNDING, SIMILARITY, env={"OPENAI_API_KEY": "sk-ambient"})
    assert ["authorization" in call.headers for call in llm.calls] == [False, False]


@pytest.mark.parametrize("variable", ["OPENAI_API_BASE", "OPENAI_BASE_URL", "OPENAI_PROXY", "LANGSMITH_GATEWAY"])
def test_no_setting_of_langchains_takes_the_key_elsewhere(llm, monkeypatch, variable):
    llm.key = "the-key"
    with LlmServer() as other:
        monkeypatch.setenv(variable, other.url)
        ask(llm, GROUNDING, SIMILARITY, api_key_env="JUDGE_KEY", env={"JUDGE_KEY": "the-key"})
    assert ([call.status for call in llm.calls], other.calls) == ([200, 200], [])


APPS_ACCOUNT = {
    "OPENAI_ORG_ID": "org-of-app",
    "OPENAI_ORGANIZATION": "langchain-of-app",
    "OPENAI_PROJECT_ID": "project-of-app",
    "OPENAI_CUSTOM_HEADERS": "X-Gateway-Token: token-of-app\nX-Route: eu:west-of-app",
}


@pytest.mark.parametrize("is_the_apps_endpoint", [False, True])
def test_the_apps_openai_headers_go_only_to_the_apps_own_endpoint(llm, monkeypatch, is_the_apps_endpoint):
    env = APPS_ACCOUNT | ({"OPENAI_BASE_URL": llm.url} if is_the_apps_endpoint else {})
    for name, value in env.items():
        monkeypatch.setenv(name, value)
    ask(llm, GROUNDING, SIMILARITY, env=env)
    expected = {
        "openai-organization": "org-of-app",
        "openai-project": "project-of-app",
        "x-gateway-token": "token-of-app",
        "x-route": "eu:west-of-app",
    }
    sent = [{name: value for name, value in call.headers.items() if "of-app" in value} for call in llm.calls]
    assert sent == [expected if is_the_apps_endpoint else {}] * 2


def test_a_gateway_that_the_caller_uses_does_not_get_the_key(llm):
    llm.key = "the-key"
    with LlmServer() as other, langsmith_gateway(api_key="gateway-key", base_url=other.origin):
        ask(llm, GROUNDING, SIMILARITY, api_key_env="JUDGE_KEY", env={"JUDGE_KEY": "the-key"})
    assert ([call.status for call in llm.calls], other.calls) == ([200, 200], [])


def test_a_redirect_does_not_carry_the_key_on(llm):
    with LlmServer() as other:
        llm.queue(error(307, headers={"Location": f"{other.url}/chat/completions"}))
        stop = ask(llm, GROUNDING, api_key_env="JUDGE_KEY", env={"JUDGE_KEY": "the-key"}).only
    assert (stop.key, other.calls) == ("judge.base_url", [])


def test_a_password_and_a_query_in_the_address_reach_both_operations(llm):
    ask(llm, GROUNDING, SIMILARITY, base_url=llm.url.replace("//", "//ann:p%40ss@") + "?code=a%2Bb")
    sent = [(call.headers["authorization"], call.path.partition("?")[2]) for call in llm.calls]
    assert sent == [("Basic YW5uOnBAc3M=", "code=a%2Bb")] * 2


def test_a_wrong_address_in_the_environment_is_not_blamed_on_the_spec(llm):
    with pytest.raises(RagateError) as raised:
        make_judge(llm, base_url=None, env={"OPENAI_BASE_URL": "localhost"})
    assert (raised.value.place, raised.value.key) == ("OPENAI_BASE_URL", None)


def test_a_header_can_be_the_authorization_and_is_masked(llm):
    llm.queue(error(401, "Token gateway-token-1 is wrong"))
    stop = ask(llm, GROUNDING, headers={"Authorization": "Token ${GW}"}, env={"GW": "gateway-token-1"}).only
    assert llm.calls[0].headers["authorization"] == "Token gateway-token-1"
    assert "gateway-token-1" not in str(stop)


@pytest.mark.parametrize("written", ["{url}/", "{url}/chat/completions", "${{JUDGE_URL}}", None])
def test_the_address_is_taken_as_people_write_it(llm, written):
    env = {"JUDGE_URL": llm.url, "OPENAI_BASE_URL": llm.url}
    judge = make_judge(llm, base_url=written and written.format(url=llm.url), env=env)
    assert judge.identity.fingerprints == make_judge(llm).identity.fingerprints
    finding = ask(llm, GROUNDING, base_url=written and written.format(url=llm.url), env=env).only
    assert isinstance(finding, GroundingFinding)
    assert llm.calls[0].path == "/v1/chat/completions"


@pytest.mark.parametrize(
    "address", ["localhost:11434/v1", "ftp://localhost", "http://", "http://localhost:port", "http://a b"]
)
def test_a_wrong_address_is_an_early_error(llm, address):
    with pytest.raises(RagateError, match=r"judge\.base_url: is not an http or https address"):
        make_judge(llm, base_url=address)


def test_an_unset_variable_is_a_missing_secret(llm):
    with pytest.raises(MissingSecretError, match=r"judge\.headers\.X-Team: TEAM is not set"):
        make_judge(llm, headers={"X-Team": "${TEAM}"})


@pytest.mark.parametrize("key", ["first-half\nsecond-half", "first-half…"])
def test_a_key_that_cannot_be_sent_is_an_early_error_that_does_not_show_it(llm, key):
    with pytest.raises(RagateError, match="JUDGE_KEY: holds a line break") as raised:
        make_judge(llm, api_key_env="JUDGE_KEY", env={"JUDGE_KEY": key})
    assert "first-half" not in str(raised.value)


def test_a_broken_certificate_setting_is_named(llm, monkeypatch, tmp_path):
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "absent.pem"))
    assert "check SSL_CERT_FILE" in str(ask(llm, GROUNDING).only)
