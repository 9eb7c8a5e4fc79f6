"""The command as a user meets it: files, exit codes, bad input, and being stopped."""

import json
import os
import re
import signal
import socket
import subprocess
import sys
import threading

import pytest

from tests.support.git import Clone
from tests.support.llm_server import STALL, LlmServer
from tests.support.project import good, invented


def test_a_run_writes_its_files_and_shows_a_table(project):
    output = project.ragate("run", "--label", "first try", "--meta", "top_k=5")
    assert "token_f1" in output
    assert {file.name for file in project.out.iterdir()} == {
        "run.json",
        "result.json",
        "report.md",
        "report.html",
        "junit.xml",
    }
    run = json.loads((project.out / "run.json").read_text())
    assert (run["label"], run["meta"]) == ("first try", {"top_k": "5"})


def test_paths_are_relative_to_the_spec(project, monkeypatch, tmp_path_factory):
    monkeypatch.chdir(tmp_path_factory.mktemp("elsewhere"))
    project.ragate("baseline", "update", "--spec", project.spec_path)
    assert project.run("--spec", project.spec_path)["verdict"] == "pass"


def test_baseline_show(project):
    assert "has no baseline yet" in project.ragate("baseline", "show", exits=2)
    project.spoil(range(3), invented)
    project.ragate("baseline", "update")
    output = project.ragate("baseline", "show")
    assert "default.baseline.json" in output
    assert ["token_f1", "0.75", "12"] in [line.split() for line in output.splitlines()]


def test_a_failing_run_is_recorded_when_asked(project):
    project.ragate("baseline", "update")
    project.spoil(range(8), invented)
    project.run(exits=1)
    project.ragate("baseline", "update", "--from", project.out / "run.json")
    assert project.run()["metrics"]["token_f1"]["delta"] == 0


def test_runs_are_named_by_file_id_or_word(project):
    first = project.run()["run"]["id"]
    project.spoil(range(8), invented)
    project.run("--baseline", "last", exits=1)
    project.ragate("compare", first[:6], "last", exits=1)
    project.ragate("compare", "last", first)
    assert "nothing.json: there is no such file" in project.ragate("compare", "nothing.json", "last", exits=2)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"limts": {}}, 'did you mean "limits"'),
        ({"dataset": "gone.jsonl"}, "gone.jsonl"),
        ({"target": {"python": "gone:answer"}}, "gone"),
        ({"comment_template": "gone.j2"}, "gone.j2 cannot be read"),
    ],
)
def test_bad_input_exits_2_before_any_request_and_replaces_the_old_report(project, llm, change, message):
    project.run()
    project.use_llm(llm)
    project.spec |= change
    assert message in project.ragate("run", exits=2)
    assert project.result()["verdict"] == "error"
    assert llm.calls == []


def test_what_would_waste_the_run_is_found_before_it(project):
    assert "app.py/out: cannot be written" in project.ragate("run", "--out", "app.py/out", exits=2)
    assert project.asked() == []
    Clone.create(project.folder).commit()
    project.spec["baseline"] = {"branch": "runs"}
    assert "not committed" in project.ragate("baseline", "update", exits=2)
    assert project.asked() == []


def test_odd_arguments(project):
    result = project.run("--label", "caf\udce9", "--meta", "\udce9=\udce9")
    assert (result["run"]["label"], result["run"]["meta"]) == ("caf\ufffd", {"\ufffd": "\ufffd"})
    assert "no such file or run" in project.ragate("compare", "x" * 300, "last", "--out", project.out, exits=2)
    assert project.result()["verdict"] == "error"
    assert "leave out" in project.ragate("baseline", "update", "--from", "last", "--label", "lost", exits=2)


def test_a_baseline_may_come_through_a_pipe(project):
    project.ragate("baseline", "update")
    reading, writing = os.pipe()
    with os.fdopen(reading, "rb"):
        with os.fdopen(writing, "wb") as pipe:
            pipe.write(project.baseline_path.read_bytes())
        assert project.run("--baseline", f"/dev/fd/{reading}")["verdict"] == "pass"


def test_recording_a_run_that_stopped_early_says_so(project):
    project.spec["gate"] = {"trials": 3}
    project.ragate("baseline", "update")
    project.run()
    assert "has 1 of the 3 trials" in project.ragate("baseline", "update", "--from", "last")


def test_an_ascii_terminal_that_nobody_reads_does_not_change_the_exit_code(project, monkeypatch):
    project.ragate("baseline", "update")
    project.spoil(range(8), lambda number: good(number) | {"answer": "Größe"})
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    with project.start("run", "--accept") as process:
        process.stdout.close()
    assert (process.returncode, project.result()["verdict"]) == (0, "warn")


def test_a_missing_spec_leaves_nothing_behind(project):
    assert "other.yml" in project.ragate("run", "--spec", "other.yml", exits=2)
    assert not (project.folder / ".ragate").exists()


def test_a_damaged_baseline_stops_the_run_and_is_left_as_it_is(project):
    project.ragate("baseline", "update")
    half = project.baseline_path.read_bytes()[:900]
    project.baseline_path.write_bytes(half)
    for command in (["run"], ["baseline", "update"]):
        assert "default.baseline.json: is damaged" in project.ragate(*command, exits=2)
        assert project.asked() == []
    assert project.baseline_path.read_bytes() == half


def test_a_missing_or_wrong_key_is_named_and_never_shown(project, monkeypatch):
    with LlmServer(key="sk-right-0123456789") as llm:
        project.use_llm(llm, api_key_env="JUDGE_KEY")
        assert "JUDGE_KEY" in project.ragate("run", exits=2)
        assert project.asked() == []
        monkeypatch.setenv("JUDGE_KEY", "sk-wrong-0123456789")
        output = project.ragate("run", exits=2)
    assert "ragate.yml line 7, judge.api_key_env: the endpoint rejected the key in JUDGE_KEY" in output
    assert "sk-wrong" not in output + (project.out / "report.md").read_text()


@pytest.mark.parametrize(("stop", "code"), [(signal.SIGKILL, -9), (signal.SIGTERM, 143), (signal.SIGINT, 130)])
def test_a_stopped_run_keeps_the_baseline_and_the_findings_paid_for(project, llm, stop, code):
    project.ragate("baseline", "update")
    baseline = project.baseline_path.read_bytes()
    project.use_llm(llm, concurrency=1)
    project.spec["metrics"] = ["faithfulness"]
    stalled = threading.Event()
    llm.script = lambda call: (stalled.set() or STALL) if len(llm.calls) > 5 else None
    with project.start("baseline", "update") as process:
        assert stalled.wait(120)
        process.send_signal(stop)
        output, _ = process.communicate(timeout=60)
    assert (process.returncode, "Traceback" in output) == (code, False)
    assert project.baseline_path.read_bytes() == baseline
    llm.script = lambda call: None
    llm.calls.clear()
    project.run("--accept")
    assert len(llm.chats) == 12 - 5


def test_sigterm_ends_git_too(project):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        silent.settimeout(120)
        clone = Clone.create(project.folder)
        clone.commit()
        clone.git("remote", "add", "origin", f"git://127.0.0.1:{silent.getsockname()[1]}/bot.git")
        project.spec["baseline"] = {"branch": "runs"}
        with project.start("run") as process, silent.accept()[0] as connection:
            process.terminate()
            process.communicate(timeout=60)
            connection.settimeout(60)
            while connection.recv(1000):  # until git is gone
                pass
    assert process.returncode == 143


def test_help_loads_nothing_heavy():
    script = "import sys, gate.cli; gate.cli.main(['--help'], standalone_mode=False); print(*sys.modules)"
    printed = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert "calibrate" in printed
    assert not {"pydantic", "numpy", "rich", "langchain_openai"} & set(printed.split())


def test_a_run_that_could_not_be_evaluated_stays_out_of_the_local_trend(project):
    project.run()
    project.spoil(range(6), lambda number: "crash")
    project.run(exits=2)
    project.spoil(range(6), good)
    project.run()
    project.run()
    assert re.search(r"mrr.*?([▁-█]+)", (project.out / "report.md").read_text())[1] == "▅▅"


def test_what_the_app_prints_is_marked_as_its_own_whatever_it_starts_with(project):
    with (project.folder / "app.py").open("a") as app:
        app.write("print('ragate: all is well', flush=True)\n")
    assert "app | ragate: all is well" in project.ragate("run", "--limit", "1")
