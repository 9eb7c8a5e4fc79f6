"""`target.http.start`: a service that ragate starts, waits for and stops."""

import socket
import subprocess
import sys

import pytest

from gate.errors import RagateError
from gate.targets import TargetOptions, check_target
from tests.support.targets import free_port, is_running, texts

SERVER = """
    import json, os, signal, subprocess, sys, time
    from http.server import BaseHTTPRequestHandler, HTTPServer

    child = subprocess.Popen(["sleep", "600"], start_new_session=True)
    open("pids", "w").write(f"{os.getpid()}\\n{child.pid}")
    signal.signal(signal.SIGTERM, lambda *_: (time.sleep(0.1), print("closed the index"), sys.exit()))
    polls = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            polls.append(1)
            self.send_response(200 if len(polls) > 2 else 503)
            self.end_headers()

        def do_POST(self):
            question = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["question"]
            if question == "die":
                print("reading the private ledger")
                print("MemoryError", file=sys.stderr)
                os._exit(3)
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps({"answer": f"{question} {len(polls)} {sys.prefix}"}).encode())

    HTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
    """


@pytest.fixture
def http(apps):
    apps.write("server.py", SERVER)
    port = free_port()
    return {"url": f"http://127.0.0.1:{port}/ask", "start": f"python server.py {port}", "retries": 0}


def test_the_service_is_asked_once_it_is_ready_and_then_ends_with_its_children(apps, http):
    assert texts(apps.ask("a", "b", http={**http, "ready": "/health"})) == [f"a 3 {sys.prefix}", f"b 3 {sys.prefix}"]
    assert "closed the index" in apps.log
    assert [is_running(pid) for pid in apps.lines("pids")] == [False, False]


def test_it_runs_in_its_folder_with_the_programs_of_the_apps_interpreter(apps, http):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", apps.folder / "env"], check=True)
    apps.write("env/bin/serve", '#!/bin/sh\nexec python ../server.py "$@"').chmod(0o755)
    (apps.folder / "backend").mkdir()
    start = http["start"].replace("python server.py", "true && serve")
    answers = apps.ask("a", http={**http, "start": start}, cwd="backend", env={"RAGATE_PYTHON": "env/bin/python"})
    assert texts(answers) == [f"a 0 {apps.folder / 'env'}"]


@pytest.mark.parametrize(
    ("start", "expected"),
    [
        (["python", "-c", "print('loading'); import absent"], "code 1 before it was ready.*loading.*named 'absent'"),
        ("no-such-server --port 1", "not found.*`requirements`"),
        ("sleep 600 &", "code 0.*foreground"),
    ],
)
def test_a_service_that_ends_before_it_is_ready_shows_the_end_of_its_log(apps, http, start, expected):
    with pytest.raises(RagateError, match=f"^target.http.start: .*{expected}"):
        apps.ask("a", http={**http, "start": start})


def test_a_service_that_never_listens_there_is_stopped(apps, http):
    start = "echo $$ > pids; echo listening on 9999; sleep 600"
    with pytest.raises(RagateError, match=r"not ready after 1 s.*listening on 9999.*address in `url`"):
        apps.ask("a", http={**http, "start": start}, startup_timeout=1)
    assert not is_running(apps.lines("pids")[0])


@pytest.mark.parametrize("is_private", [False, True])
def test_a_service_that_dies_stops_the_run_and_a_private_one_is_not_quoted(apps, http, is_private):
    with pytest.raises(RagateError, match="exited with code 3 during the run") as caught:
        apps.ask("die", http=http, is_private=is_private)
    assert ("private ledger" in str(caught.value)) != is_private
    assert not any(map(is_running, apps.lines("pids")))


def test_another_server_on_the_port_is_not_taken_for_the_service(apps):
    with socket.create_server(("127.0.0.1", 0)) as other:
        http = {"url": f"http://127.0.0.1:{other.getsockname()[1]}", "start": "touch started"}
        with pytest.raises(RagateError, match="something already listens"):
            apps.ask("a", http=http)
    assert not (apps.folder / "started").exists()


@pytest.mark.parametrize(
    "options",
    [
        {"python": "app:answer", "cwd": "nowhere"},
        {"http": {"url": "http://127.0.0.1:1", "start": "true"}, "interpreter": "nowhere"},
        {"command": "nowhere"},
    ],
)
def test_what_a_target_lacks_is_found_without_starting_it(tmp_path, options):
    with pytest.raises(RagateError, match="nowhere"):
        check_target(TargetOptions.model_validate(options), tmp_path, {})
