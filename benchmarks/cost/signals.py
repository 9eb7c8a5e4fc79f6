"""How soon a run stops when it is told to, with an app in a worker process and requests in flight."""

import os
import signal
import subprocess
import time

import psutil

from benchmarks.cost.bench import Bench, judged_by, table
from benchmarks.cost.endpoint import endpoint, watching
from benchmarks.cost.processes import quiet_environment
from tests.support.llm_server import STALL

_APP = """
import itertools, time
calls = itertools.count()

def answer(question):
    time.sleep(0 if next(calls) < 20 else 3600)
    return {"answer": question, "contexts": [question]}
"""


def signals(bench: Bench) -> str:
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job would pass on that it ignores Ctrl-C
    stops = [_stop(bench, number) for number in (signal.SIGINT, signal.SIGTERM)]
    rows = {
        "Stopped after": [f"{seconds:.2f} s" for seconds, _, _ in stops],
        "Child processes left": [f"{left} of {had}" for _, had, left in stops],
    }
    return table("With the app and the judge both hanging", ["Ctrl-C", "SIGTERM"], rows)


def _stop(bench: Bench, number: signal.Signals) -> tuple[float, int, int]:
    """The seconds that it took, and the run's child processes before and after."""
    with endpoint() as server, watching(server, lambda call: STALL):
        project = bench.project(judged_by(server) | {"target": {"python": "app:answer"}})
        (project.folder / "app.py").write_text(_APP, encoding="utf-8")
        with subprocess.Popen(
            [project.program, "run"],
            cwd=project.folder,
            env=quiet_environment(),
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        ) as run:
            while server.in_flight < 8:
                if run.poll() is not None:
                    raise SystemExit(f"the run ended by itself, with {run.returncode}")
                time.sleep(0.05)
            children = psutil.Process(run.pid).children(recursive=True)
            started = time.perf_counter()
            # A terminal sends Ctrl-C to the whole group; a runner sends SIGTERM to the one process.
            (os.killpg if number == signal.SIGINT else os.kill)(run.pid, number)
            run.wait()
            seconds = time.perf_counter() - started
    left = [child for child in children if child.is_running() and child.status() != psutil.STATUS_ZOMBIE]
    for child in left:
        child.kill()
    return seconds, len(children), len(left)
