"""LangSmith reads its variables once a process, so each test starts its own."""

import json
import os
import subprocess
import sys

from tests.support.llm_server import LlmServer, Reply

SCRIPT = """
import asyncio, json, os, sys
from gate.judges import LlmOptions, open_judge
from gate.metrics.requests import ReverseRequest

reached = set()
sys.addaudithook(lambda event, args: reached.add(args[1][1]) if event == "socket.connect" else None)
sys.addaudithook(lambda event, args: reached.add(args[0]) if event == "socket.getaddrinfo" else None)

async def main():
    judge = open_judge(LlmOptions(**json.loads(sys.argv[1])), os.environ)
    await judge.judge(ReverseRequest(answer="The ferry leaves at noon.", question="When?"))
    await judge.close()

asyncio.run(main())
print(json.dumps(list(reached - {"127.0.0.1", b"127.0.0.1"})))
"""


def judge_in_a_process(llm, langsmith, **env):
    """The ports and the names that the process reached for."""
    langsmith.script = lambda call: Reply(body={})
    address = llm.url.replace("//", "//user:url-secret@") + "?code=query-secret"
    options = llm.judge(base_url=address, api_key_env="JUDGE_KEY", headers={"X-Gateway": "header-secret"})
    env |= {"JUDGE_KEY": "judge-secret", "LANGSMITH_ENDPOINT": langsmith.origin, "LANGSMITH_API_KEY": "loopback"}
    return json.loads(
        subprocess.check_output([sys.executable, "-c", SCRIPT, json.dumps(options)], env=os.environ | env)
    )


def test_with_tracing_on_the_calls_are_traced_without_their_secrets(llm):
    with LlmServer() as langsmith:
        judge_in_a_process(llm, langsmith, LANGSMITH_TRACING="true")
    traces = b"".join(call.data for call in langsmith.calls if call.path.startswith("/runs"))
    assert b"ragate reverse" in traces
    assert b"The ferry leaves at noon." in traces
    assert b"question_3" in traces
    assert b"-secret" not in traces


def test_with_tracing_off_only_the_configured_requests_leave(llm):
    with LlmServer() as langsmith:
        reached = judge_in_a_process(llm, langsmith)
    assert langsmith.calls == []
    assert reached == [int(llm.origin.rpartition(":")[2])]
    assert [call.path.partition("?")[0] for call in llm.calls] == ["/v1/chat/completions", "/v1/embeddings"]
