"""Logging in, against git's own HTTP server behind a password."""

import shutil
import socket
import subprocess
import threading
from base64 import b64encode
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from gate.errors import RagateError
from gate.metrics import summarize
from gate.storage.git import Remote, find_checkout
from gate.storage.repository import FetchError, Repository
from tests.support.baselines import Team, branch_store, find, record, run_of
from tests.support.git import ENV

TOKEN = "ghs_0123456789abcdef"
BASIC = b64encode(f"x-access-token:{TOKEN}".encode()).decode()
READER = "job:may-only-read"


class Backend(BaseHTTPRequestHandler):
    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        logins = [BASIC] if "receive-pack" in self.path else [BASIC, b64encode(READER.encode()).decode()]
        if self.headers.get_all("Authorization") not in ([f"Basic {login}"] for login in logins):
            self.wfile.write(b'HTTP/1.0 401 Unauthorized\r\nWWW-Authenticate: Basic realm="git"\r\n\r\n')
            return
        path, _, query = self.path.partition("?")
        env = {f"HTTP_{name.upper().replace('-', '_')}": value for name, value in self.headers.items()}
        env |= {"REQUEST_METHOD": self.command, "PATH_INFO": path, "QUERY_STRING": query, "REMOTE_USER": "bot"}
        env |= {"CONTENT_TYPE": self.headers.get("Content-Type", ""), "GIT_HTTP_EXPORT_ALL": "1"}
        env |= {"GIT_PROJECT_ROOT": str(self.server.root)}
        reply = subprocess.run(["git", "http-backend"], env=ENV | env, input=body, capture_output=True, check=True)
        self.wfile.write(b"HTTP/1.0 200 OK\r\n" + reply.stdout)

    do_POST = do_GET


@pytest.fixture
def team(tmp_path):
    return Team.create(tmp_path)


@pytest.fixture
def url(team):
    with ThreadingHTTPServer(("127.0.0.1", 0), Backend) as server:
        server.root = team.folder
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/server.git"
        server.shutdown()


def script(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return str(path)


@pytest.mark.parametrize("in_url", [False, True])
def test_the_token_is_on_no_command_line_and_in_no_file(team, url, tmp_path, in_url):
    # Git's own trace lists the arguments of every process that it starts.
    trace = tmp_path / "trace"
    script(tmp_path / "bin/git", f'GIT_TRACE="{trace}" exec {shutil.which("git")} "$@"')
    remote = Remote(url.replace("://", f"://x-access-token:{TOKEN}@")) if in_url else Remote(url, TOKEN)
    run = run_of(team.first)
    with Repository(None, remote, ENV | {"PATH": f"{tmp_path}/bin:{ENV['PATH']}"}) as repository:
        branch_store(repository).record(run, summarize(run))
        folder = repository.mirror.git.folder
        seen = b"".join(path.read_bytes() for path in (trace, *folder.rglob("*")) if path.is_file())
    assert b"remote-http" in seen
    assert TOKEN.encode() not in seen + repr(remote).encode()
    assert BASIC.encode() not in seen
    assert not folder.exists()
    assert find(remote, team.first).run == run


def test_a_header_left_by_another_step_is_replaced(team, url, tmp_path):
    (tmp_path / "config").write_text(f'[http "{url.rpartition("/")[0]}/"]\nextraheader = AUTHORIZATION: basic b2xk\n')
    assert find(Remote(url, TOKEN), team.first, env=ENV | {"GIT_CONFIG_GLOBAL": str(tmp_path / "config")}) is None


@pytest.mark.parametrize("token", [None, "ghs_expired_token"])
def test_a_refused_login_is_an_error_and_nobody_is_asked(team, url, tmp_path, token):
    ask = script(tmp_path / "ask", f'touch "{tmp_path}/asked"')
    with pytest.raises(FetchError) as caught:
        find(Remote(url, token), team.first, env=ENV | {"GIT_ASKPASS": ask, "SSH_ASKPASS": ask})
    assert "ghs_" not in str(caught.value)
    assert not (tmp_path / "asked").exists()


def test_a_token_in_place_of_a_user_name_is_in_no_error(team, url):
    with pytest.raises(FetchError, match="refused the login") as caught:
        find(Remote(url.replace("://", f"://{TOKEN}@")), team.first)
    assert TOKEN not in f"{caught.value} {caught.value.__cause__}"


def test_a_token_that_the_server_repeats_is_masked(team):
    team.server.protect("ragate-baselines", f"bad token {TOKEN} in {BASIC}")
    with pytest.raises(RagateError, match=r"bad token \*\*\* in \*\*\*"):
        record(Remote(team.server.url, TOKEN), run_of(team.first))


def test_a_laptop_logs_in_as_its_checkout_does(team, url):
    team.clone.git("config", f"url.{url}.insteadOf", "forge:app")
    team.clone.git("remote", "set-url", "origin", "forge:app")
    team.clone.git("config", "credential.helper", f"!echo username=x-access-token; echo password={TOKEN}; :")
    remote = find_checkout(team.clone.path, ENV).remote()
    record(remote, run_of(team.first))
    assert find(remote, team.first).run == run_of(team.first)


def test_a_push_url_logs_in_by_itself(team, url):
    """As on GitLab, whose runner puts a token that cannot push into the remote's URL."""
    team.clone.git("remote", "set-url", "origin", url.replace("://", f"://{READER}@"))
    with pytest.raises(RagateError, match="credentials that may write"):
        record(find_checkout(team.clone.path, ENV).remote(), run_of(team.first))
    team.clone.git("remote", "set-url", "--push", "origin", url.replace("://", f"://x-access-token:{TOKEN}@"))
    remote = find_checkout(team.clone.path, ENV).remote()
    record(remote, run_of(team.first))
    assert find(remote, team.first).run == run_of(team.first)


def test_a_server_that_never_answers_is_given_up_on():
    with socket.create_server(("127.0.0.1", 0)) as silent:
        remote = Remote(f"http://127.0.0.1:{silent.getsockname()[1]}/app.git")
        with Repository(None, remote, ENV) as repository, pytest.raises(FetchError, match=r"no answer within 0\.5 s"):
            repository.mirror.tip("main", timeout=0.5)
