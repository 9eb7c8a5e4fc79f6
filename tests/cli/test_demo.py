import io
import json
import os
import re
import subprocess
import sys

import pytest
from click.testing import CliRunner
from rich.console import Console

from gate.cli import demo, main
from gate.report import render_comment
from tests.support.cli import ragate
from tests.support.llm_server import LlmServer
from tests.support.reports import crowded


@pytest.mark.real  # the keyless judge's models read three whole runs
def test_a_harmless_change_passes_a_worse_retriever_fails_and_a_key_is_not_used(tmp_path, monkeypatch):
    with LlmServer() as server:
        env = os.environ | {"OPENAI_API_KEY": "sk-unused-key", "OPENAI_BASE_URL": server.url, "HANDBOOK_TOP_K": "0"}
        command = [sys.executable, "-c", "from gate.cli import main; main()", "demo", "--keep", "kept"]
        done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, encoding="utf-8", check=False)
    assert done.returncode == 0, done.stderr
    assert server.calls == []
    assert done.stdout.index("Recorded") < done.stdout.index("PASS") < done.stdout.index("FAIL")

    kept = tmp_path / "kept"
    assert (kept / ".ragate/out/report.md").read_text("utf-8") in done.stdout
    result = json.loads((kept / ".ragate/out/result.json").read_text("utf-8"))
    assert (result["verdict"], result["cause"]) == ("fail", "retrieval")

    monkeypatch.chdir(kept)
    rerun = re.search(r"^ragate (run .*)", done.stdout, re.MULTILINE)[1]
    assert "FAIL" in ragate(*rerun.split(), exits=1)


def test_an_unexpected_verdict_is_an_error_and_nothing_is_left_behind(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    monkeypatch.setattr(demo, "_evaluate", lambda folder, baseline: crowded())
    result = CliRunner().invoke(main, ["demo"])
    assert result.exit_code == 2
    assert 'expected "pass" and got "fail"' in result.stderr
    assert list(tmp_path.iterdir()) == []


def test_a_folder_in_use_is_left_alone(tmp_path):
    (tmp_path / "app.py").write_text("mine")
    result = CliRunner().invoke(main, ["demo", "--keep", str(tmp_path)])
    assert result.exit_code == 2
    assert "is not empty; give --keep a new folder" in result.stderr
    assert (tmp_path / "app.py").read_text() == "mine"


def test_a_terminal_gets_the_comment_with_its_sections_folded():
    console = Console(file=io.StringIO(), force_terminal=True, width=100, color_system=None)
    demo._print_comment(console, render_comment(crowded()))
    shown = console.file.getvalue()
    assert "▸ 1 more question got worse" in shown
    assert "report.html" in shown
    assert not any(hidden in shown for hidden in ("<details", "<b>", "\\", "|--"))
