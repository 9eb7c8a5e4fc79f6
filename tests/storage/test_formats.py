"""What a release stored opens, whole, in this one. The samples are never edited: a new version adds a folder."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from gate.errors import RagateError
from gate.records.runs import RUN_FORMAT
from gate.storage.cache import Cache
from gate.storage.database import FORMAT, open_database
from gate.storage.history import History
from gate.storage.runfile import dump_run, parse_run, read_run
from tests.support.stored import leaves

HERE = Path(__file__).parent
FIRST = HERE / "format-1"


@pytest.fixture
def stored(project):
    (project.folder / ".ragate").mkdir()
    shutil.copy(FIRST / "ragate.db", project.folder / ".ragate")
    return project


@pytest.mark.parametrize(("name", "newest"), [("run.json", RUN_FORMAT), ("ragate.db", FORMAT)])
def test_every_version_has_a_sample(name, newest):
    sampled = {path.parent.name for path in HERE.parent.glob(f"*/format-*/{name}")}
    assert sampled == {f"format-{version}" for version in range(1, newest + 1)}


@pytest.mark.parametrize("name", ["baseline.json", "run.json", "private-shard.json"])
def test_a_run_file_loses_nothing(name):
    written = set(leaves(json.loads((FIRST / name).read_bytes())))
    read = set(leaves(read_run(FIRST / name).model_dump(mode="json")))
    assert {path for path, _ in written - read} <= {("format",)}


def test_stored_runs_give_their_verdict_without_their_judge(project):
    project.ragate("compare", FIRST / "baseline.json", FIRST / "run.json", "--out", project.out, exits=1)
    result = project.result()
    assert (result["verdict"], result["cause"]) == ("fail", "retrieval")
    assert result["metrics"]["correctness"]["delta"] == -0.5


def test_a_newer_run_is_refused():
    newer = dump_run(read_run(FIRST / "run.json").replace(format=RUN_FORMAT + 1))
    with pytest.raises(RagateError, match=rf"run\.json: has format {RUN_FORMAT + 1}.*upgrade ragate"):
        parse_run(newer, "run.json")


def test_the_database_keeps_its_history(stored):
    run = read_run(FIRST / "run.json")
    with open_database(stored.folder) as db:
        assert [summary.label for summary in History(db).summaries()] == [None, "worse", "second", "first"]
        entry = History(db).find(run.id)
    assert (entry.run, entry.decision.verdict) == (run, "fail")
    assert entry.baseline.run == read_run(FIRST / "baseline.json")
    assert "worse" in stored.ragate("history")


def test_the_database_keeps_every_finding(stored):
    with closing(sqlite3.connect(stored.folder / ".ragate" / "ragate.db")) as connection:
        written = dict(connection.execute("SELECT key, finding FROM findings"))
    with open_database(stored.folder) as db:
        read = {key: Cache(db, now=0).get(key).model_dump(mode="json") for key in written}
    assert len(written) > 20
    assert set(leaves({key: json.loads(text) for key, text in written.items()})) <= set(leaves(read))


@pytest.mark.parametrize("sample", ["format-1", "format-2"])
def test_migrating_the_database_rewrites_only_decisions_and_keeps_their_values(stored, sample):
    def rows(connection):
        columns = {"findings": "*", "baselines": "*", "runs": "id, name, created_at, summary, baseline, run"}
        return [connection.execute(f"SELECT {names} FROM {table}").fetchall() for table, names in columns.items()]

    with closing(sqlite3.connect(shutil.copy(HERE / sample / "ragate.db", stored.folder / ".ragate"))) as connection:
        before, decisions = rows(connection), dict(connection.execute("SELECT id, decision FROM runs"))
    with open_database(stored.folder) as db:
        assert rows(db) == before
        assert db.execute("PRAGMA user_version").fetchone() == (FORMAT,)
        read = {run_id: History(db).find(run_id).decision.model_dump(mode="json") for run_id in decisions}
    assert len(decisions) >= 2
    for run_id, old in decisions.items():
        values = {value for path, value in leaves(json.loads(old)) if path[-1] != "kind" and value != '""'}
        assert values <= {value for _, value in leaves(read[run_id])}
