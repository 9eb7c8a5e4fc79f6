import asyncio
import signal
import socket
import subprocess
import sys

import pytest

import gate
from tests.support.git import ENV, Clone
from tests.support.project import invented


def test_a_result_has_the_verdict_and_checks_it(project):
    project.save()
    first = gate.run(project.spec_path, out="first")
    first.check()
    project.spoil(range(9), invented)
    project.save()
    result = gate.run("ragate.yml", baseline="first/run.json")
    assert (result.verdict, result.metrics["token_f1"]["mean"], len(result.cases)) == ("fail", 0.25, 12)
    with pytest.raises(AssertionError, match="elephants"):
        result.check()
    assert result.to_pandas().set_index("id")["token_f1"]["c11"] == 1


def test_it_works_inside_a_running_event_loop(project):
    async def notebook_cell():
        return gate.run(project.spec_path)

    project.save()
    assert asyncio.run(notebook_cell()).metrics["mrr"]["mean"] == 1


def test_bad_input_raises(project):
    with pytest.raises(gate.RagateError, match=r"ragate\.yml"):
        gate.run("ragate.yml")


def test_a_refusal_lowers_the_verdicts_figure_and_not_the_mean_of_the_scored(project, llm):
    project.use_llm(llm)
    project.spec["metrics"] = ["faithfulness"]
    project.replies[0] |= {"answer": "I don't know.", "refused": True}
    project.save()
    result = gate.run()
    assert (result.overall, result.verdict_overall) == pytest.approx((11 / 12, 11 / 12))


def test_sigterm_ends_git_and_then_the_caller(tmp_path):
    clone = Clone.create(tmp_path / "clone")
    (clone.path / "cases.jsonl").write_text('{"question": "Why?", "reference": "So.", "answer": "So."}')
    (clone.path / "ragate.yml").write_text("dataset: cases.jsonl\nbaseline: {branch: runs}\n")
    clone.git("add", "--all")
    clone.git("commit", "--message", "Add the spec")
    (scratch := tmp_path / "scratch").mkdir()
    with socket.create_server(("127.0.0.1", 0)) as silent:
        silent.settimeout(120)
        clone.git("config", "remote.origin.url", f"git://127.0.0.1:{silent.getsockname()[1]}/app.git")
        command = [sys.executable, "-c", "import gate; gate.run()"]
        with subprocess.Popen(command, cwd=clone.path, env=ENV | {"TMPDIR": str(scratch)}) as caller:
            connection, _ = silent.accept()
            with connection:
                connection.settimeout(60)
                assert connection.recv(4096)
                caller.terminate()
                assert caller.wait() == -signal.SIGTERM
                while connection.recv(4096):  # the rest of its request; this times out if git still runs
                    pass
    assert list(scratch.iterdir()) == []
