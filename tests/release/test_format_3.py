"""Files of format 3, with an agent's tools, fixed text and a fallback judge's scores, open whole and gate a change."""

import json
import shutil
from pathlib import Path

import pytest

import gate
from gate.storage.database import open_database
from gate.storage.history import History
from gate.storage.runfile import read_run
from tests.release.interface import ragate
from tests.support.stored import leaves

HERE = Path(__file__).parent
SAMPLES = HERE / "format-3"
ADDED_FIELDS = {
    "expected_tools",
    "forbidden_tools",
    "tool_calls",
    "cost_usd",
    "observations",
    "boilerplate",
    "max_rise",
}


def load(path):
    return json.loads(Path(path).read_bytes())


def blocking_codes():
    return {reason["code"] for reason in load(".ragate/out/result.json")["reasons"] if reason["level"] == "fail"}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    shutil.copytree(HERE / "app-3", tmp_path, dirs_exist_ok=True)
    for name in ("baseline.json", "private.json"):
        shutil.copy(SAMPLES / name, tmp_path)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.mark.parametrize(
    ("name", "own_fields"), [("baseline.json", {"sketch"}), ("private.json", {"fallback_judge"}), ("run.json", set())]
)
def test_a_run_file_loses_nothing(name, own_fields):
    written = set(leaves(load(SAMPLES / name)))
    assert {key for path, _ in written for key in path} >= ADDED_FIELDS | own_fields
    assert {path for path, _ in written - set(leaves(read_run(SAMPLES / name).model_dump(mode="json")))} <= {
        ("format",)
    }


@pytest.mark.parametrize("spec", ["file.yml", "private.yml"])  # the second has no key here, so its fallback judges
def test_a_baseline_passes_the_same_app_and_fails_a_changed_one(folder, spec, monkeypatch):
    same = gate.run(spec)
    assert same.verdict == "pass"
    assert [(same.metrics[name]["paired"], same.metrics[name]["delta"]) for name in ("correctness", "app_tokens")] == [
        (6, 0),
        (6, 0),
    ]
    for state, codes in (("rogue", {"forbidden_tools", "max_rise"}), ("advertising", {"new_fixed_text"})):
        monkeypatch.setenv("APP_STATE", state)
        ragate("run", "--spec", spec, exits=1)
        assert blocking_codes() == codes


def test_the_database_gives_the_stored_run_and_its_verdict(folder):
    (folder / ".ragate").mkdir()
    shutil.copy(SAMPLES / "ragate.db", folder / ".ragate")
    run = read_run(SAMPLES / "run.json")
    with open_database(folder) as db:
        stored = History(db).find(run.id)
    assert (stored.run, stored.baseline.run) == (run, read_run(SAMPLES / "baseline.json"))
    shown = [reason["code"] for reason in load(SAMPLES / "result.json")["reasons"]]
    assert "forbidden_tools" in shown
    assert set(shown) <= {reason.code for reason in stored.decision.reasons}
