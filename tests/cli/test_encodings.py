"""Whichever file was not Unicode, the user is told."""

from pathlib import Path

import pytest
from click.testing import CliRunner

from gate.cli import main

QUESTION = "Ile kosztuje żółta łódź?"
FILES = {
    "ragate.yml": "# Łódź\ndataset: {path: cases.csv, qrels: qrels.tsv}\n"
    "target: {recorded: answers.csv}\nmetrics: [mrr]\n",
    "cases.csv": f"id,question\n1,{QUESTION}\n",
    "qrels.tsv": "1\tłódź\t1\n",
    "answers.csv": 'id,answer,contexts\n1,Łódź kosztuje sześć złotych.,"[{""id"": ""a"", ""text"": ""Sto.""}]"\n',
    "labels.csv": f"question,answer,label: answered\n{QUESTION},Sto złotych.,true\n",
}


@pytest.fixture
def ragate(tmp_path, monkeypatch):
    """Runs a command with one of the files saved in the Polish code page, and gives its output as one line."""
    monkeypatch.chdir(tmp_path)

    def ragate(polish, *arguments):
        for name, text in FILES.items():
            Path(name).write_text(text, "cp1250" if name == polish else "utf-8")
        result = CliRunner().invoke(main, arguments)
        assert result.exit_code == 0, result.output
        return " ".join(result.output.split())

    return ragate


def note(name):
    return f"{name} is not Unicode, so it was read as Windows-1250. If letters look wrong, save it as UTF-8."


@pytest.mark.parametrize("name", ["ragate.yml", "cases.csv", "qrels.tsv", "answers.csv"])
def test_validate_the_terminal_and_the_comment_have_the_note(ragate, name):
    for command in ("validate", "run"):
        output = ragate(name, command)
        assert (output.count(note(name)), output.count("Unicode")) == (1, 1), output
    assert "is not Unicode, so it was read as Windows-1250" in Path(".ragate/out/report.md").read_text()


@pytest.mark.parametrize("name", ["ragate.yml", "labels.csv"])
def test_calibrate_has_the_note(ragate, name):
    assert note(name) in ragate(name, "calibrate", "labels.csv")


def test_init_has_the_note(ragate):
    assert note("cases.csv") in ragate("cases.csv", "init", "--spec", "new.yml", "--dataset", "cases.csv")
