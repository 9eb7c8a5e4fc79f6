"""When `ragate baseline update` replaces a baseline with a run that fails."""

import json

import pytest

from tests.support.cli import ragate
from tests.support.git import Clone
from tests.support.workflow import answers, project


@pytest.fixture
def clone(tmp_path, monkeypatch):
    """A repository with a baseline. Git does not track the answers, so they can change while the commit stays."""
    clone = Clone.create(tmp_path / "clone")
    clone.commit({**project(), ".gitignore": "answers.jsonl\n", "notes.md": "First."})
    monkeypatch.chdir(clone.path)
    ragate("baseline", "update")
    return clone


def break_answers(clone):
    clone.write({"answers.jsonl": answers(wrong=8)})


def baseline_id(clone):
    return json.loads((clone.path / "default.baseline.json").read_bytes())["id"]


@pytest.mark.parametrize("file_is_committed", [False, True])
def test_a_drop_on_the_same_code_fails_until_it_is_accepted(clone, file_is_committed):
    if file_is_committed:
        clone.commit({"default.baseline.json": (clone.path / "default.baseline.json").read_bytes()})
        ragate("baseline", "update")  # the file now differs from the commit's
    recorded = baseline_id(clone)
    break_answers(clone)
    for _ in range(2):
        assert "add --accept" in ragate("baseline", "update", exits=1)
    assert baseline_id(clone) == recorded
    ragate("baseline", "update", "--accept")
    assert baseline_id(clone) != recorded
    ragate("run")


def test_a_stored_run_is_held_to_the_same_rule(clone):
    recorded = baseline_id(clone)
    break_answers(clone)
    ragate("run", exits=1)
    assert "add --accept" in ragate("baseline", "update", "--from", "last", exits=1)
    assert baseline_id(clone) == recorded
    ragate("baseline", "update", "--from", "last", "--accept")
    assert baseline_id(clone) != recorded


@pytest.mark.parametrize("change", [Clone.commit, Clone.write])
def test_new_code_is_recorded_even_if_it_fails(clone, change):
    recorded = baseline_id(clone)
    change(clone, {"notes.md": "Second."})
    break_answers(clone)
    ragate("baseline", "update")
    assert baseline_id(clone) != recorded
