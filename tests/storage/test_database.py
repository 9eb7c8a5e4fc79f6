import multiprocessing
import sqlite3
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from gate.errors import RagateError
from gate.metrics.requests import CustomFinding
from gate.storage.cache import Cache
from gate.storage.database import FORMAT, open_database
from gate.storage.migrations import migrations

FINDING = CustomFinding(value=0.5, reason="x" * 1000)


def test_the_cache_drops_what_was_used_longest_ago(tmp_path):
    with open_database(tmp_path) as db:
        for now, key in enumerate("abc"):
            Cache(db, now=now).put(key, FINDING)
        cache = Cache(db, now=9)
        cache.get("a")
        cache.trim(2500)
        assert [cache.get(key) for key in "abc"] == [FINDING, None, FINDING]


def test_a_private_cache_holds_no_text_and_serves_no_public_run(tmp_path):
    with open_database(tmp_path) as db:
        private = Cache(db, now=0, store_text=False)
        private.put("a", FINDING)
        assert private.get("a") == CustomFinding(value=0.5)
        assert Cache(db, now=0).get("a") is None


def test_many_first_runs_at_once_lose_nothing(tmp_path):
    def write(number):
        with open_database(tmp_path) as db:
            Cache(db, now=0).put(str(number), FINDING)

    with ThreadPoolExecutor(12) as threads:
        list(threads.map(write, range(24)))
    with open_database(tmp_path) as db:
        assert db.execute("SELECT count(*) FROM findings").fetchone() == (24,)


def fill(folder, name, start):
    start.wait(60)
    with open_database(folder) as db:
        cache = Cache(db, now=0)
        for number in range(100):
            cache.put(f"{name}{number}", FINDING)
            cache.get(f"{name}{number}")
            cache.trim(10**9)


def test_two_processes_create_and_fill_one_database(tmp_path):
    context = multiprocessing.get_context("spawn")
    start = context.Barrier(2)
    processes = [context.Process(target=fill, args=(tmp_path, name, start)) for name in "ab"]
    for process in processes:
        process.start()
    for process in processes:
        process.join()
    assert [process.exitcode for process in processes] == [0, 0]
    with open_database(tmp_path) as db:
        assert (db.table("findings").count, db.journal_mode) == (200, "wal")


def test_a_database_that_a_newer_ragate_migrates_meanwhile_is_refused(tmp_path):
    (tmp_path / ".ragate").mkdir()
    with closing(sqlite3.connect(tmp_path / ".ragate" / "ragate.db", check_same_thread=False)) as newer:
        newer.executescript(f"PRAGMA journal_mode = WAL; BEGIN IMMEDIATE; PRAGMA user_version = {FORMAT + 1}")
        commit = threading.Timer(0.2, newer.commit)
        commit.start()
        with pytest.raises(RagateError, match="upgrade ragate"), open_database(tmp_path):
            pass
        commit.join()


def test_the_format_counts_the_migrations(tmp_path):
    with open_database(tmp_path) as db:
        assert [step.name[:4] for step in migrations.applied(db)] == [f"m{number + 1:03}" for number in range(FORMAT)]


def test_sqlite_utils_loads_only_when_a_database_is_opened():
    script = "import sys, gate.pipeline, gate.storage.cache, gate.storage.history; print('sqlite_utils' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "False"


def test_a_newer_database_is_refused(tmp_path):
    with open_database(tmp_path) as db:
        db.execute(f"PRAGMA user_version = {FORMAT + 1}")
    with pytest.raises(RagateError, match=rf"has format {FORMAT + 1}.*upgrade ragate"), open_database(tmp_path):
        pass
    with closing(sqlite3.connect(tmp_path / ".ragate" / "ragate.db")) as connection:
        assert connection.execute("PRAGMA user_version").fetchone() == (FORMAT + 1,)


def test_a_damaged_database_is_named_and_kept(tmp_path):
    path = tmp_path / ".ragate" / "ragate.db"
    path.parent.mkdir()
    path.write_text("not a database " * 20)
    with pytest.raises(RagateError, match=r"ragate\.db: is damaged.*move it away"), open_database(tmp_path):
        pass
    assert path.read_text().startswith("not a database")
