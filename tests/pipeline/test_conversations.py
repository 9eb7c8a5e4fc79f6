"""Conversations through the command line: played whole, judged in their light, and kept private."""

import json
import sys
from collections import defaultdict

import pytest

from tests.support.project import Project, invented

APP = """
import json, os, pathlib, sys

asked = {}

def answer(question, conversation_id):
    turns = asked.setdefault(conversation_id, [])
    turns.append(question)
    with open("turns.log", "a") as log:
        log.write(json.dumps([conversation_id, question]) + "\\n")
    if question == "crash":
        raise RuntimeError("the index is gone")
    return question if pathlib.Path("forgetful").exists() else " ".join(turns)

if __name__ == "__main__":
    for line in map(json.loads, sys.stdin):
        print(json.dumps({"answer": answer(line["question"], line["conversation_id"])}), flush=True)
"""


class Talks(Project):
    """An app with a memory of its own, whose answer is all that it was asked in the conversation."""

    def __init__(self, folder):
        super().__init__(folder, size=0)
        (folder / "app.py").write_text(APP)
        self.spec["metrics"] = ["exact_match"]
        self.cases = [
            {"id": name, "turns": [{"question": f"{name}{n}", "reference": self.whole(name, n)} for n in range(size)]}
            for name, size in zip("abcde", (3, 1, 2, 3, 2), strict=True)
        ]

    @staticmethod
    def whole(name, last):
        return " ".join(f"{name}{n}" for n in range(last + 1))

    def save(self):
        cases, self.cases = self.cases, []
        super().save()
        self.cases = cases
        (self.folder / "cases.jsonl").write_text("".join(json.dumps(row) + "\n" for row in cases))
        (self.folder / "turns.log").write_text("")

    def played(self):
        """The questions of each conversation that the app had."""
        by_id = defaultdict(list)
        for name, question in map(json.loads, (self.folder / "turns.log").read_text().splitlines()):
            by_id[name].append(question)
        return sorted(" ".join(questions) for questions in by_id.values())

    def stored(self):
        return {entry["case"]["id"]: entry for entry in json.loads((self.out / "run.json").read_text())["cases"]}


@pytest.fixture
def talks(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Talks(tmp_path)


WHOLE = ["a0 a1 a2", "b0", "c0 c1", "d0 d1 d2", "e0 e1"]


@pytest.mark.parametrize("target", [{"python": "app:answer"}, {"command": [sys.executable, "app.py"], "reuse": True}])
def test_conversations_run_side_by_side_each_in_one_memory(talks, target):
    talks.spec["target"] = target | {"concurrency": 3}
    assert talks.run()["metrics"]["exact_match"]["mean"] == 1
    assert talks.played() == WHOLE
    history = talks.stored()["a-3"]["trials"][0]["answer"]["history"]
    assert [turn["content"] for turn in history] == ["a0", "a0", "a1", "a0 a1"]


def test_a_rerun_and_a_single_turn_start_the_conversation_afresh(talks):
    talks.ragate("baseline", "update")
    (talks.folder / "forgetful").touch()
    talks.ragate("run", exits=1)
    assert talks.played().count("a0 a1 a2") > 1
    assert set(talks.played()) == set(WHOLE)
    (talks.folder / "forgetful").unlink()
    talks.run("--only", "a-2,c")
    assert (talks.played(), list(talks.stored())) == (["a0 a1", "c0 c1"], ["a-2", "c-1", "c-2"])


def test_shards_keep_conversations_whole_and_merge_to_the_whole_run(talks):
    played = []
    for index in (1, 2):
        talks.ragate("run", "--shard", f"{index}/2", "--out", f"shard{index}")
        played += talks.played()
    talks.ragate("merge", "shard1/run.json", "shard2/run.json")
    assert sorted(played) == WHOLE
    assert list(talks.stored())[:5] == ["a-1", "a-2", "a-3", "b-1", "c-1"]


def test_the_turns_after_a_crash_are_not_asked(talks):
    talks.cases[0]["turns"][1]["question"] = "crash"
    talks.spec["gate"] = {"trials": 1}
    talks.ragate("run", exits=2)
    assert "a0 crash" in talks.played()
    assert 'earlier turn "a-2"' in talks.stored()["a-3"]["trials"][0]["answer"]["error"]


def test_a_private_baseline_holds_no_turn_and_still_compares(talks):
    talks.spec["store_text"] = False
    talks.ragate("baseline", "update")
    assert "a0 a1" not in talks.baseline_path.read_text()
    assert talks.run()["verdict"] == "pass"
    (talks.folder / "forgetful").touch()
    talks.ragate("run", exits=1)


def test_an_app_that_cannot_take_a_history_stops_the_run_and_the_fix_works(talks):
    talks.cases = [{"question": "How much?", "reference": "How much?", "history": [["Which one?", "The Wren."]]}]
    for command in ("validate", "run"):
        said = " ".join(talks.ragate(command, exits=2).split())
        assert "has earlier turns" in said
        assert "a parameter `history`" in said
    assert talks.played() == []
    talks.spec["dataset"] = {"path": "cases.jsonl", "columns": {"history": None}}
    assert talks.run()["metrics"]["exact_match"]["mean"] == 1


def test_a_conversation_that_must_pass_needs_something_to_check_in_one_turn_only(project):
    talk = {"id": "talk", "turns": ["Hello", "Which cargo?"], "must_pass": True}
    project.spec = {"dataset": [talk], "target": {"python": "chat:answer"}, "metrics": ["answer_words"]}
    (project.folder / "chat.py").write_text("def answer(question, history):\n    return 'Sand.'")
    assert '"talk-2" is `must_pass`, but nothing says' in project.ragate("run", exits=2)
    talk["contains"] = "coal"
    first = project.run(exits=1)["reasons"][0]
    assert (first["code"], "talk-2" in first["text"]) == ("must_pass", True)


@pytest.mark.parametrize("store_text", [True, False])
def test_a_baseline_from_before_histories_were_read_still_serves(tmp_path, monkeypatch, store_text):
    monkeypatch.chdir(tmp_path)
    project = Project(tmp_path)
    app = tmp_path / "app.py"
    app.write_text(app.read_text().replace("def answer(question)", "def answer(question, history=())"))
    project.spec["store_text"] = store_text
    project.ragate("baseline", "update")
    project.baseline_path.write_text(json.dumps(json.loads(project.baseline_path.read_text()) | {"format": 1}))
    for row in project.cases:
        row["history"] = [["Which barges sail today?", "All of them."]]
    assert project.run()["verdict"] == "pass"
    project.spoil(range(8), invented)
    assert project.run(exits=1)["metrics"]["token_f1"]["status"] == "fail"


def test_one_slip_in_a_first_turn_is_one_error_and_blocks_nothing(project):
    talks = [[{"question": f"Stop {n} of tour {tour}?", "reference": "Quay."} for n in range(5)] for tour in range(3)]
    project.spec |= {"dataset": [{"turns": turns} for turns in talks], "metrics": ["exact_match"]}
    (project.folder / "app.py").write_text(
        "import os\n"
        "def answer(question, history):\n"
        "    if question == 'Stop 0 of tour 0?' and os.path.exists('slip'):\n"
        "        os.remove('slip')\n"
        "        raise TimeoutError\n"
        "    return 'Quay.'\n"
    )
    project.ragate("baseline", "update")
    (project.folder / "slip").touch()
    result = project.run()
    assert (result["verdict"], result["metrics"]["exact_match"]["errors"]) == ("pass", 1)
