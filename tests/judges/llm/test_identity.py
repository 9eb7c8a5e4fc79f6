import pytest

from gate.judges import LlmOptions, open_judge
from gate.metrics.asking import ChatRequest
from gate.metrics.requests import JUDGE_REQUESTS

CHATS = {kind for kind, request in JUDGE_REQUESTS.items() if issubclass(request, ChatRequest)}
BASE = {"model": "m", "base_url": "http://127.0.0.1:9/v1", "embeddings": "e", "headers": {"X-Team": "${TEAM}"}}
ENV = {"OPENAI_API_KEY": "first-secret-key", "OTHER_KEY": "second-secret-key", "TEAM": "search"}


def identity(env=ENV, **changes):
    return open_judge(LlmOptions(**BASE | changes), env).identity


@pytest.mark.parametrize(
    ("changes", "moved"),
    [
        ({"model": "other"}, CHATS),
        ({"parameters": {"reasoning_effort": "high"}}, CHATS),
        ({"guidance": "Doses must match."}, CHATS),
        ({"guidance": {"grounding": "Doses must match."}}, {"grounding"}),
        ({"embeddings": "local"}, {"reverse", "similarity"}),
        ({"base_url": "http://127.0.0.1:10/v1"}, CHATS | {"similarity"}),
        ({"base_url": "http://me:secret@127.0.0.1:9/v1/"}, set()),
        ({"concurrency": 2, "timeout": 5, "fallback": "local", "prices": {"m": {"input": 1}}}, set()),
        ({"api_key_env": "OTHER_KEY", "env": ENV | {"TEAM": "billing"}}, set()),
    ],
)
def test_a_fingerprint_moves_with_what_shapes_its_findings_and_nothing_else(changes, moved):
    before, after = identity().fingerprints, identity(**changes).fingerprints
    assert before.keys() == CHATS | {"similarity"}
    assert {kind for kind in before if before[kind] != after[kind]} == moved


def test_the_identity_holds_no_secret():
    shown = identity(base_url="http://me:url-password@127.0.0.1:9/v1?key=query-secret").model_dump_json()
    assert not any(secret in shown for secret in ("first-secret-key", "url-password", "query-secret"))
