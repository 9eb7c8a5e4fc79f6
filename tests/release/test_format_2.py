"""Files of format 2, which `record_format.py` wrote with the fields that it added, open whole and gate a change."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import gate
from gate.records.runs import RUN_FORMAT
from gate.storage.cache import Cache
from gate.storage.database import FORMAT, open_database
from gate.storage.history import History
from gate.storage.runfile import read_run
from tests.release.interface import json_keys, ragate
from tests.support.stored import leaves

HERE = Path(__file__).parent
SAMPLES = HERE / "format-2"
BASELINES = {"file.yml": "baseline.json", "private.yml": "private.json"}
ADDED_FIELDS = {
    *("history", "conversation", "evidence", "grades", "facts", "forbidden_ids", "contexts_must", "must_pass"),
    *("citations", "refused", "repeats", "overridden", "overrides", "corpus"),
}


def load(path):
    return json.loads(Path(path).read_bytes())


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """Enters a copy of the app, with its baselines and its overrides."""
    shutil.copytree(HERE / "app-2", tmp_path, dirs_exist_ok=True)
    for name in (*BASELINES.values(), "ferry.overrides.yml"):
        shutil.copy(SAMPLES / name, tmp_path)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def database(folder):
    (folder / ".ragate").mkdir()
    return shutil.copy(SAMPLES / "ragate.db", folder / ".ragate")


@pytest.mark.parametrize("name", [*BASELINES.values(), "run.json"])
def test_a_run_file_loses_nothing(name):
    written = set(leaves(load(SAMPLES / name)))
    assert {key for path, _ in written for key in path} >= ADDED_FIELDS - ({"repeats"} if name == "run.json" else set())
    read = set(leaves(read_run(SAMPLES / name).model_dump(mode="json")))
    assert {path for path, _ in written - read} <= {("format",)}


@pytest.mark.parametrize("spec", BASELINES)
def test_a_baseline_passes_the_same_app_and_fails_a_broken_one(folder, spec, monkeypatch):
    same = gate.run(spec)
    assert (same.verdict, load(".ragate/out/result.json")["baseline"]["label"]) == ("pass", "second")
    paired = {"correctness": 10, "citation_validity": 10, "evidence_recall": 1, "fact_recall": 1, "ndcg": 1}
    assert {name: same.metrics[name]["paired"] for name in paired} == paired
    assert [same.metrics[name]["delta"] for name in paired] == [0] * len(paired)
    assert same.metrics["correctness"]["mean"] == 1  # the override still finds its answer

    monkeypatch.setenv("APP_STATE", "broken")
    ragate("run", "--spec", spec, exits=1)
    broken = load(".ragate/out/result.json")
    assert {"must_pass", "regression"} <= {reason["code"] for reason in broken["reasons"]}
    assert broken["metrics"]["correctness"]["delta"] == pytest.approx(-0.9)


def test_a_new_baseline_inherits_the_trend_and_the_repeats(folder):
    ragate("baseline", "update", "--spec", "file.yml", "--label", "third")
    new = read_run(folder / "baseline.json")
    assert [summary.label for summary in new.trend] == ["first", "second"]
    assert [entry.repeats["correctness"] for entry in new.cases] == [(1, 1, 1)] * 10


def test_two_stored_runs_give_the_stored_result(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ragate("compare", SAMPLES / "baseline.json", SAMPLES / "run.json", "--out", "out", exits=1)
    stored, result = load(SAMPLES / "result.json"), load("out/result.json")
    for key in ("format", "verdict", "exit_code", "cause"):
        assert result[key] == stored[key]
    assert [case["scores"] for case in result["cases"]] == [case["scores"] for case in stored["cases"]]
    assert set(json_keys(stored)) <= set(json_keys(result))


def test_the_database_keeps_its_decisions_and_findings(folder, database):
    with closing(sqlite3.connect(database)) as connection:
        decisions = {id_: json.loads(text) for id_, text in connection.execute("SELECT id, decision FROM runs")}
        findings = {key: json.loads(text) for key, text in connection.execute("SELECT key, finding FROM findings")}
    with open_database(folder) as db:
        entries = {id_: History(db).find(id_) for id_ in decisions}
        cached = {key: Cache(db, now=0).get(key).model_dump(mode="json") for key in findings}
    read = {id_: entry.decision.model_dump(mode="json") for id_, entry in entries.items()}
    for id_, old in decisions.items():
        # A fact's details have moved under `data`, and its class has become a code.
        lost = set(leaves(old)) - set(leaves(read[id_]))
        assert all({*path} & {"reasons", "loosened", "cause_evidence", "explanation"} for path, _ in lost)
        assert {value for path, value in lost if path[-1] != "kind"} <= {value for _, value in leaves(read[id_])}
    assert len(findings) > 20
    assert set(leaves(findings)) <= set(leaves(cached))

    labelled = {entry.run.label: entry for entry in entries.values()}
    assert labelled["leaking"].decision.reasons[0].code == "access"
    assert labelled["broken"].run == read_run(SAMPLES / "run.json")
    assert labelled["broken"].baseline.run == read_run(SAMPLES / "baseline.json")


def test_a_run_in_the_database_serves_as_a_baseline(database, monkeypatch):
    stored = json.loads(ragate("history", "--spec", "file.yml", "--json", "--local"))
    first = stored[-1]["id"]
    assert gate.run("file.yml", baseline=first).verdict == "pass"
    monkeypatch.setenv("APP_STATE", "broken")
    assert gate.run("file.yml", baseline=first).verdict == "fail"


def test_a_newer_baseline_is_refused_and_left_alone(folder):
    newer = json.dumps(load("baseline.json") | {"format": RUN_FORMAT + 1})
    Path("baseline.json").write_text(newer)
    with pytest.raises(gate.RagateError, match=rf"baseline\.json: has format {RUN_FORMAT + 1}.*upgrade ragate"):
        gate.run("file.yml")
    ragate("baseline", "update", "--spec", "file.yml", exits=2)
    assert Path("baseline.json").read_text() == newer


def test_a_newer_database_is_refused_and_left_alone(database):
    with closing(sqlite3.connect(database)) as connection:
        connection.execute(f"PRAGMA user_version = {FORMAT + 1}")
    newer = Path(database).read_bytes()
    with pytest.raises(gate.RagateError, match=rf"ragate\.db: has format {FORMAT + 1}.*upgrade ragate"):
        gate.run("file.yml")
    assert Path(database).read_bytes() == newer
