"""`ragate run` and `generate` against a real server. Its tiny model proves the protocol, and nothing of quality."""

import json
import re
import shutil
import socket
import subprocess
import sys
import time
from contextlib import suppress

import pytest
import requests

from tests.support.library import write_library
from tests.support.small_model import small_model

pytestmark = pytest.mark.real

KEY = "llama-loopback-key"
WINDOW = 2048
CASES = [
    {
        "id": "ferry",
        "question": "When does the ferry leave?",
        "reference": "At noon.",
        "answer": "The ferry leaves at noon.",
        "contexts": ["The ferry leaves at noon from pier four."],
    },
    {
        "id": "tram",
        "question": "What does a tram ticket cost?",
        "reference": "Two crowns.",
        "answer": "A ticket costs two crowns.",
        "contexts": ["Tram tickets cost two crowns.", "The museum is closed on Mondays."],
    },
]


@pytest.fixture(scope="module")
def base_url(tmp_path_factory):
    if not (program := shutil.which("llama-server")):
        pytest.skip("llama-server is not on PATH")
    pytest.importorskip("gguf")
    model, log = small_model(), tmp_path_factory.mktemp("llama") / "server.log"
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    command = [program, "--model", model, "--host", "127.0.0.1", "--port", str(port), "--offline", "--api-key", KEY]
    command += ["--ctx-size", str(2 * WINDOW), "--parallel", "2", "--threads", "1"]
    with log.open("wb") as output, subprocess.Popen(command, stdout=output, stderr=output) as process:
        try:
            deadline = time.monotonic() + 120
            while not is_ready(f"http://127.0.0.1:{port}/health"):
                assert process.poll() is None and time.monotonic() < deadline, log.read_text()
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            process.kill()


def is_ready(url):
    with suppress(requests.RequestException):
        return requests.get(url, timeout=5).ok
    return False


@pytest.fixture
def ragate(base_url, tmp_path, monkeypatch):
    monkeypatch.setenv("LLAMA_KEY", KEY)

    def run(cases, *arguments, **spec):
        parameters = {"max_completion_tokens": 400, "repeat_penalty": 1.3}  # so small a model loops without a penalty
        judge = {"model": "smol", "base_url": base_url, "api_key_env": "LLAMA_KEY", "parameters": parameters}
        spec |= {"dataset": cases, "judge": judge | {"concurrency": 2, "timeout": 600}}
        (tmp_path / "ragate.yml").write_text(json.dumps(spec))
        command = [sys.executable, "-c", "from gate.cli import main; main()", "run", "--out", "out", *arguments]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert "Traceback" not in done.stderr
        return done, json.loads((tmp_path / "out" / "result.json").read_text())

    return run


def errors_in(folder):
    run = json.loads((folder / "out" / "run.json").read_text())
    scores = [item for case in run["cases"] for item in case["trials"][0]["scores"].items()]
    return [(name, score["error"]) for name, score in scores if score.get("error")]


def test_a_spec_runs_and_every_whole_reply_is_scored(ragate, tmp_path):
    cases = [*CASES, CASES[0] | {"id": "no-reference", "reference": None}]  # its retrieval reply has no list to loop in
    _, result = ragate(cases)
    assert result["usage"]["requests"] >= 4 * len(CASES) + 1
    assert result["usage"]["output_tokens"] > 0
    assert result["usage"]["cost_usd"] is None
    # It may ramble, or point at a sentence that is not there, but never miss the schema.
    assert all(re.search("cut off|(less|greater) than or equal", error) for _, error in errors_in(tmp_path))
    scores = [score for case in result["cases"] for score in case["scores"].values() if score is not None]
    assert scores  # which replies end in time depends on the processor, and one that is cut costs several metrics
    assert all(0 <= score <= 1 for score in scores)
    findings = json.loads((tmp_path / "out" / "run.json").read_text())["findings"].values()
    assert len({finding["kind"] for finding in findings} - {"similarity"}) >= 2


def test_contexts_beyond_the_window_are_a_named_error(ragate, tmp_path):
    ragate([CASES[0] | {"contexts": ["The pier was painted. " * WINDOW]}], metrics=["context_precision"])
    ((metric, error),) = errors_in(tmp_path)
    assert metric == "context_precision"
    assert "too long for the judge's context window" in error


def test_a_wrong_key_stops_the_run(ragate, monkeypatch):
    monkeypatch.setenv("LLAMA_KEY", "not-the-loopback-key")
    done, result = ragate(CASES)
    assert (done.returncode, result["verdict"]) == (2, "error")
    assert "rejected the key in LLAMA_KEY" in done.stderr


def test_generate_accounts_for_every_reply_and_keeps_only_verbatim_quotes(base_url, tmp_path, monkeypatch):
    monkeypatch.setenv("LLAMA_KEY", KEY)
    write_library(tmp_path, ["Alder"])
    parameters = {"max_completion_tokens": 300, "repeat_penalty": 1.3}
    judge = {"model": "smol", "base_url": base_url, "api_key_env": "LLAMA_KEY", "parameters": parameters}
    (tmp_path / "ragate.yml").write_text(json.dumps({"judge": judge | {"concurrency": 2, "timeout": 600}}))
    command = [sys.executable, "-m", "gate", "generate", "docs", "--count", "3", "--out", "cases.json"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    kept = json.loads((tmp_path / "cases.json").read_text()) if (tmp_path / "cases.json").exists() else []
    assert done.returncode == 0 if kept else "no case passed the checks" in done.stderr, done.stderr
    assert len(kept) + sum(map(int, re.findall(r"Dropped +(\d+)", done.stdout))) == 3
    assert "request failed 3" not in done.stdout
    for quote in (quote for case in kept for quote in case.get("evidence", ())):
        assert quote["text"] in (tmp_path / quote["source"]).read_text()
