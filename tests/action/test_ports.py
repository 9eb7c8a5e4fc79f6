"""127.0.0.2 stands for the runner, and a routing table written here names it as the gateway."""

import json
import socket
import sys
import threading
from contextlib import ExitStack, contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import pytest
import requests

from gate.action.application import default_gateway, forwarded, local_address
from tests.support.workflow import app, spec

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux has 127.0.0.2, and container actions")

RUNNER = "127.0.0.2"
HEADER = "Iface\tDestination\tGateway \tFlags\tRefCnt\tUse\tMetric\tMask\t\tMTU\tWindow\tIRTT\n"
SUBNET = "lo\t0000007F\t00000000\t0001\t0\t0\t0\t000000FF\t0\t0\t0\n"
DEFAULT = "lo\t00000000\t0200007F\t0003\t0\t0\t0\t00000000\t0\t0\t0\n"


class App(BaseHTTPRequestHandler):
    def do_POST(self):
        question = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["question"]
        module = {}
        exec(app(), module)
        body = json.dumps({"answer": module["answer"](question), "host": self.headers["Host"], "echo": question})
        self.send_response(200)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


@contextmanager
def held(*hosts, port=0):
    """One port on each of these addresses, so that the action probes nobody else's. It refuses until one listens."""
    with ExitStack() as stack:
        for host in hosts:
            holder = stack.enter_context(socket.socket())
            holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            holder.bind((host, port))
            port = holder.getsockname()[1]
        yield port


@contextmanager
def serving(host, *, after=0.0):
    """It refuses connections for `after` seconds."""
    with held("127.0.0.1", RUNNER) as port, ThreadingHTTPServer((host, port), App, bind_and_activate=False) as server:
        server.server_bind()

        def serve():
            server.server_activate()
            server.serve_forever(0.01)

        threading.Timer(after, serve).start()
        try:
            yield port
        finally:
            server.shutdown()


@pytest.fixture
def container(tmp_path):
    (tmp_path / "route").write_text(HEADER + SUBNET + DEFAULT)
    return {"RAGATE_ROUTES": str(tmp_path / "route")}


@pytest.mark.parametrize(
    ("table", "gateway"), [(HEADER + SUBNET + DEFAULT, RUNNER), (HEADER + SUBNET, None), ("", None), ("a\nb", None)]
)
def test_the_gateway_is_that_of_the_default_route(tmp_path, table, gateway):
    (tmp_path / "route").write_text(table)
    assert default_gateway(tmp_path / "route") == gateway


@pytest.mark.parametrize(
    ("url", "address"),
    [
        ("http://LocalHost:8000/ask", ("127.0.0.1", 8000)),
        ("https://user:word@127.0.0.1", ("127.0.0.1", 443)),
        ("http://0.0.0.0", ("127.0.0.1", 80)),
        ("http://[::1]:81/", ("::1", 81)),
        ("http://localhost.example:8000", None),
        ("http://192.0.2.1", None),
        ("http://localhost:port", None),
    ],
)
def test_which_urls_are_local(url, address):
    assert local_address(url) == address


def test_forwarding_waits_for_the_server_keeps_the_host_and_frees_the_port():
    question = "x" * 1_000_000 + " 1?"
    with serving(RUNNER, after=0.3) as port:
        with forwarded(("127.0.0.1", port), RUNNER, wait_seconds=60):
            reply = requests.post(f"http://127.0.0.1:{port}", json={"question": question}, timeout=60).json()
        with pytest.raises(ConnectionRefusedError):
            socket.create_connection(("127.0.0.1", port))
    assert (reply["host"], reply["echo"]) == (f"127.0.0.1:{port}", question)


@pytest.mark.parametrize("host", [RUNNER, "127.0.0.1"])
def test_an_app_that_an_earlier_step_started_is_reached(team, container, host):
    with serving(host) as port:
        trigger = team.pull({"ragate.yml": spec(target={"http": "http://127.0.0.1:${APP_PORT}/ask?q={{question}}"})})
        assert team.run(trigger, container | {"APP_PORT": str(port)}).status == (0, "pass")


def test_an_app_that_listens_only_to_its_own_machine_gets_the_fix(team, container):
    with serving("127.0.0.3") as port:
        target = {"http": f"http://localhost:{port}", "startup_timeout": 0}
        assert team.run(team.pull({"ragate.yml": spec(target=target)}), container).status == (2, "error")
    assert f"port {port}" in team.comment and "listening on 0.0.0.0" in team.comment


def test_a_judge_on_the_runner_is_reached(team, container, llm, tmp_path):
    # The fake LLM binds 127.0.0.1, so here that is the runner, and 127.0.0.2 the container.
    with held("127.0.0.2", port=urlsplit(llm.judge()["base_url"]).port) as port:
        (tmp_path / "route").write_text(HEADER + DEFAULT.replace("0200007F", "0100007F"))
        judge = {"model": "any", "base_url": f"http://127.0.0.2:{port}/v1", "api_key_env": None}
        step = team.run(team.pull({"ragate.yml": spec(metrics=["exact_match", "correctness"], judge=judge)}), container)
    assert step.result["metrics"]["correctness"]["mean"] == 1


def test_a_service_that_ragate_starts_is_not_looked_for_on_the_runner(team, container):
    service = """
import flask
web = flask.Flask(__name__)
web.post("/")(lambda: {"answer": answer(flask.request.json["question"])})
"""
    with held(RUNNER) as port:
        http = {"url": f"http://127.0.0.1:{port}", "start": f"python -m flask --app app:web run --port {port}"}
        trigger = team.pull({"ragate.yml": spec(target={"http": http}), "app.py": app() + service})
        assert team.run(trigger, container).status == (0, "pass")
