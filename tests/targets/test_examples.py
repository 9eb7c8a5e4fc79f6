"""examples/langchain and examples/http, through the real command."""

import json
import shutil
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.support.cli import ragate
from tests.support.llm_server import Reply
from tests.support.targets import free_port


@pytest.fixture
def example(tmp_path, pytestconfig, monkeypatch):
    def copy(name):
        left_out = shutil.ignore_patterns(".*", "*.baseline.json")
        folder = shutil.copytree(pytestconfig.rootpath / "examples" / name, tmp_path / name, ignore=left_out)
        monkeypatch.chdir(folder)
        return folder

    return copy


def result_in(folder):
    return json.loads((folder / ".ragate/out/result.json").read_text())


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


class Site(BaseHTTPRequestHandler):
    """A web page for the bot to load, and a place for LangSmith's client to send traces."""

    def do_GET(self):
        page = b"<script>var hidden;</script><p>The cafe sells soup.</p>"
        self.reply(page if self.path == "/cafe" else b"{}")

    def do_POST(self):
        upload = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.contacted = True
        time.sleep(1.5)  # longer than a worker gets to exit, so only one that waits for its traces sees this through
        self.server.uploads.append(upload)
        self.reply(b"{}")

    def reply(self, body):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def site(llm, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Site) as server:
        server.uploads, server.contacted = [], False
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        for name, value in {"OPENAI_BASE_URL": llm.url, "LANGSMITH_ENDPOINT": server.url}.items():
            monkeypatch.setenv(name, value)
        for name in ("OPENAI_API_KEY", "LANGSMITH_API_KEY"):
            monkeypatch.setenv(name, "for-loopback-only")
        yield server
        server.shutdown()


def test_the_langchain_bot_is_gated_by_its_evaluator_and_sends_no_traces(example, llm, site, monkeypatch):
    folder = example("langchain")
    monkeypatch.setenv("BOT_SOURCES", f"tickets.md sailings.md on-board.md {site.url}/cafe")
    invented = Reply(content="A monthly pass costs 175 crowns.")
    llm.script = lambda call: invented if call.kind == "chat" and call.prompt.endswith("pass cost?") else None

    ragate("run", exits=1)

    result = result_in(folder)
    cases = {case["id"]: case for case in result["cases"]}
    assert [name for name, case in cases.items() if case["scores"]["figures_sourced"] != 1] == ["monthly-pass"]
    assert result["metrics"]["figures_sourced"]["status"] == "fail"
    assert (result["metrics"]["checks"]["mean"], result["metrics"]["checks"]["scored"]) == (1, 2)
    assert cases["adult-fare"]["contexts"][0]["id"] == "tickets.md"
    assert "The cafe sells soup." in llm.embeddings[0].inputs
    assert not site.contacted


def test_with_tracing_on_the_last_call_of_the_bot_reaches_langsmith(example, site, apps):
    apps.folder = example("langchain")
    [answer] = apps.ask("How long is lost property kept?", python="bot:ferry_bot", env={"LANGSMITH_TRACING": "true"})
    uploaded = b"".join(site.uploads).decode()
    assert "ferry_bot" in uploaded
    assert "ChatOpenAI" in uploaded
    assert f'"answer":"{answer.text}"' in uploaded


def test_the_http_example_passes_as_json_and_as_a_stream_and_fails_without_retrieval(example, monkeypatch):
    folder = example("http")
    monkeypatch.setenv("LIBRARY_TOKEN", "for-loopback-only")
    edit(folder / "ragate.yml", "8321", str(free_port()))
    ragate("baseline", "update")
    edit(folder / "ragate.yml", "/ask ", "/ask/stream ")
    ragate("run")
    result = result_in(folder)
    assert (result["verdict"], result["metrics"]["mrr"]["mean"]) == ("pass", 1)
    assert result["metrics"]["token_f1"]["delta"] == 0
    assert result["cases"][0]["answer"] == "Membership costs 20 pounds a year."

    edit(folder / "ragate.yml", "top_k: 2", "top_k: 0")
    ragate("run", exits=1)
    assert result_in(folder)["cause"] == "retrieval"
