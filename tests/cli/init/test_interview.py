"""`ragate init` at a real terminal."""

import os
import pty
import subprocess
import sys

from gate.spec import load_spec
from tests.support.starter import ANSWER, CASES, PAGE

GERMAN = "Frage,Antwort\nWie weit reicht es?,Vierzig Meter.\n"


def test_the_user_picks_among_the_candidates(tmp_path):
    files = {"one.py": ANSWER, "two.py": f"from openai import AzureOpenAI\n{ANSWER}", "a.csv": CASES, "b.csv": GERMAN}
    (tmp_path / "docs").mkdir()
    for name, text in (files | {"docs/range.md": PAGE}).items():
        (tmp_path / name).write_text(text)
    answers = {
        "dataset": "2",
        "reference": "",
        "no such app": "9",
        "app": "2",
        "overlap": "y",
        "documents": "2",
        "judge": "",
    }
    keyboard, terminal = pty.openpty()
    try:
        os.write(keyboard, "\n".join([*answers.values(), "judge-eu", ""]).encode())
        command = [sys.executable, "-c", "from gate.cli import main; main(['init'])"]
        subprocess.run(command, cwd=tmp_path, stdin=terminal, stdout=terminal, check=True, timeout=300)
    finally:
        os.close(keyboard)
        os.close(terminal)

    spec = load_spec(tmp_path / "ragate.yml")
    assert (spec.dataset.path, spec.target.python, spec.target.concurrency) == ("b.csv", "two:answer", 8)
    assert spec.dataset.columns == {"reference": "Antwort"}
    assert (spec.judge.provider, spec.judge.model, spec.store_text) == ("azure", "judge-eu", None)
