import os
import subprocess
import sys
import threading
from concurrent.futures import CancelledError
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from gate.llm import hub
from gate.llm.hub import HubModel, unless_stopped

REVISION = "a" * 40
WEIGHTS = b"weights " * 1000


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.send_response(200 if self.path.endswith("/weights.bin") else 403)
        for name, value in {"X-Repo-Commit": REVISION, "ETag": '"1"', "Content-Length": len(WEIGHTS)}.items():
            self.send_header(name, str(value))
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        self.wfile.write(WEIGHTS)

    def log_message(self, *arguments):
        pass


def test_a_download_shows_its_progress_in_a_log_and_a_refused_one_says_what_to_do(tmp_path):
    code = (
        f"from gate.llm.hub import HubModel; model = HubModel('yard/ferry', '{REVISION}', ());"
        "print(model.fetch('weights.bin').stat().st_size); model.fetch('secret.bin')"
    )
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        env = os.environ | {"HF_HOME": str(tmp_path), "HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}"}
        env |= {"HF_HUB_CACHE": str(tmp_path / "hub"), "HF_HUB_OFFLINE": "0", "HF_HUB_DISABLE_PROGRESS_BARS": "0"}
        done = subprocess.run([sys.executable, "-c", code], env=env, capture_output=True, text=True, timeout=120)
        server.shutdown()
    assert done.stdout.strip() == str(len(WEIGHTS))
    assert "Downloading yard/ferry: 100%" in done.stderr
    error = done.stderr.splitlines()[-1]
    assert "RagateError: secret.bin of the model yard/ferry could not be downloaded" in error
    assert "HF_HUB_CACHE" in error


def test_a_bundled_model_is_found_without_the_hub(tmp_path, monkeypatch):
    monkeypatch.setattr(hub, "_BUNDLED", tmp_path / "bundled")
    (tmp_path / "weights.bin").write_bytes(WEIGHTS)
    HubModel(str(tmp_path), REVISION, ("weights.bin",)).bundle()
    assert HubModel("yard/ferry", REVISION, ()).fetch("weights.bin").read_bytes() == WEIGHTS


def test_a_stop_does_not_wait_for_a_download():
    stop, finish = threading.Event(), threading.Event()
    stop.set()
    with pytest.raises(CancelledError):
        unless_stopped(finish.wait, stop)
    finish.set()
