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


def test_every_version_has_a_sample():
    assert [version for version in range(1, RUN_FORMAT + 1) if not (HERE / f"format-{version}/run.json").exists()] == []
    assert [version for version in range(1, FORMAT + 1) if not (HERE / f"format-{version}/ragate.db").exists()] == []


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


def test_migrating_the_database_changes_no_row(stored):
    def rows(connection):
        return [connection.execute(f"SELECT * FROM {table}").fetchall() for table in ("findings", "baselines", "runs")]

    with closing(sqlite3.connect(stored.folder / ".ragate" / "ragate.db")) as connection:
        before = rows(connection)
    with open_database(stored.folder) as db:
        assert rows(db) == before
        assert db.execute("PRAGMA user_version").fetchone() == (FORMAT,)


def test_a_database_of_format_2_keeps_the_facts_of_its_decisions(stored):
    shutil.copy(HERE / "format-2" / "ragate.db", stored.folder / ".ragate")
    with open_database(stored.folder) as db:
        written = {row["id"]: json.loads(row["decision"]) for row in db.table("runs").rows}
        read = {run_id: History(db).find(run_id).decision.model_dump(mode="json") for run_id in written}
    assert sorted(decision["verdict"] for decision in read.values()) == ["fail", "warn"]
    assert set(leaves(written)) <= set(leaves(read))
