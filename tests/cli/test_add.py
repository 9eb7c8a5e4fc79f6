import json
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from click.testing import CliRunner

from gate.cli import main
from gate.cli.add import command
from gate.datasets import appending, load_dataset
from gate.spec import load_spec

TARGET = "target: {python: app:answer}\n"


pytestmark = pytest.mark.usefixtures("in_an_empty_folder")


def add(*arguments, code=0):
    result = CliRunner().invoke(main, ["add", *arguments])
    assert result.exit_code == code, result.output
    return result.output


def cases():
    spec = load_spec("ragate.yml")
    return load_dataset(spec.dataset, spec.folder, live=True).cases


@pytest.mark.parametrize(
    "dataset",
    [
        "dataset: {path: a.csv, columns: {question: Frage, reference: Antwort}}",
        "dataset: {path: ['*.csv'], columns: {question: Frage, reference: Antwort}}",
        "dataset:\n  - question: Why?\n    reference: So.  # checked\n\n# The app.",
    ],
)
def test_by_hand_and_only_once(dataset):
    Path("ragate.yml").write_text(f"{dataset}\n{TARGET}")
    Path("a.csv").write_text("Frage,Antwort\nWhy?,So.\n")
    assert "Added 1 case" in add("--question", "How?", "--reference", "Thus.")
    assert "Skipped 1 question" in add("--question", " how? ")
    assert [(case.question, case.reference) for case in cases()] == [("Why?", ("So.",)), ("How?", ("Thus.",))]


def test_the_first_case_creates_the_file():
    Path("ragate.yml").write_text(f"dataset: evals/cases.yml\n{TARGET}")
    assert "Write a `reference`" in add("--question", "Why?")
    assert Path("evals/cases.yml").read_text() == "- question: Why?\n"


def test_a_log_gives_questions_and_turns_and_no_references():
    Path("ragate.yml").write_text(f"dataset: a.csv\n{TARGET}")
    Path("a.csv").write_text("question,answer\nWhy?,So.\n")
    lines = [{"session_id": "s", "question": question, "answer": "Wrong."} for question in ("Why?", "Why?", "When?")]
    Path("log.jsonl").write_text("\n".join(map(json.dumps, lines)))
    assert 'no column "history"' in add("--from", "log.jsonl", code=2)

    said = add("--from", "log.jsonl", "--out", "added.jsonl")
    assert "Added 2 cases to added.jsonl, 2 with earlier turns.\nSkipped 1 question" in said
    Path("ragate.yml").write_text(f"dataset:\n  {said.partition('write this line: ')[2]}{TARGET}")
    assert [(case.question, len(case.history), case.reference) for case in cases()] == [
        ("Why?", 0, ("So.",)),
        ("Why?", 2, ()),
        ("When?", 4, ()),
    ]
    assert "Added no case" in add("--from", "log.jsonl")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((), "give --question"),
        (("--question", " "), "give --question"),
        (("--from", "a.jsonl", "--reference", "So."), "takes neither"),
        (("--from", "gone.jsonl"), "no such file"),
        (("--from", "a.jsonl"), "also the file to add to"),
    ],
)
def test_mistakes_change_nothing(arguments, message):
    Path("ragate.yml").write_text("dataset: a.jsonl")
    Path("a.jsonl").write_text('{"question": "Why?"}')
    assert message in add(*arguments, code=2)
    assert Path("a.jsonl").read_text() == '{"question": "Why?"}'


@pytest.mark.parametrize("dataset", ["dataset: a.jsonl", "dataset:\n  - question: Why?"])
def test_writers_at_once_lose_no_case_and_add_none_twice(monkeypatch, dataset):
    Path("ragate.yml").write_text(f"{dataset}\n{TARGET}")
    Path("a.jsonl").write_text('{"question": "Why?"}\n')
    write = appending.write_atomically
    # Every writer would have read the file by the time that the first one saves it.
    monkeypatch.setattr(appending, "write_atomically", lambda *arguments: (time.sleep(0.1), write(*arguments)))
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda question: command.main(["--question", question], standalone_mode=False), "ABCA"))
    assert sorted(case.question for case in cases()) == ["A", "B", "C", "Why?"]
