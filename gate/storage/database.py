"""Opens `.ragate/ragate.db`, which several processes may use at once.

sqlite-utils is imported only when a database is opened, because it loads numpy, and pandas wherever that is installed.
"""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from tenacity import retry, retry_if_exception, stop_after_delay, wait_fixed

from gate.errors import RagateError
from gate.files import STATE_FOLDER, state_folder

if TYPE_CHECKING:
    from sqlite_utils import Database

FORMAT = 3
"""The number of migrations. It is kept in SQLite's `user_version`, by which every release knows a newer database."""

_NAME = "ragate.db"
_BUSY_SECONDS = 30


def has_database(folder: Path) -> bool:
    return (folder / STATE_FOLDER / _NAME).exists()


def load_library() -> None:
    """Imports sqlite-utils, which a caller with time to spare can have done on another thread."""
    import sqlite_utils  # noqa: F401


@contextmanager
def open_database(folder: Path) -> Iterator[Database]:
    """Opens the database of the spec in `folder` for this thread, and creates or migrates it as needed."""
    from sqlite_utils import Database

    path = state_folder(folder) / _NAME
    try:
        with closing(sqlite3.connect(path, timeout=_BUSY_SECONDS)) as connection:
            db = Database(connection, execute_plugins=False)
            if _read_format(db, path) < FORMAT:
                _migrate(db, path)
            # With the write-ahead log, this survives a kill at any moment, and a commit does not wait for the disk.
            db.execute("PRAGMA synchronous = NORMAL")
            yield db
    except sqlite3.OperationalError as error:
        fix = "check the folder's permissions and free space, and that no other program holds the file"
        raise RagateError(f"cannot be used ({error})", place=str(path), fix=fix) from error
    except sqlite3.DatabaseError as error:
        fix = "move it away; it holds only the local history and the cache, and a new one will be made"
        raise RagateError(f"is damaged ({error})", place=str(path), fix=fix) from error


@contextmanager
def writing(db: Database) -> Iterator[None]:
    """Runs the block as one transaction that takes the write lock first, and so waits its turn behind other writers.

    `db.atomic()` asks for the lock only at its first write. If it has read by then, SQLite fails it without waiting.
    """
    with db.conn:
        db.execute("BEGIN IMMEDIATE")
        yield


def _migrate(db: Database, path: Path) -> None:
    from gate.storage.migrations import migrations

    _enable_write_ahead_log(db)
    with writing(db):
        if _read_format(db, path) < FORMAT:  # another process may have migrated while this one waited
            migrations.apply(db)
            db.execute(f"PRAGMA user_version = {FORMAT}")


def _read_format(db: Database, path: Path) -> int:
    """Returns the database's format, which is 0 for a new one, and refuses one that a newer ragate wrote."""
    version: int = db.execute("PRAGMA user_version").fetchone()[0]
    if version > FORMAT:
        problem = f"has format {version}, and this ragate reads up to {FORMAT}"
        raise RagateError(problem, place=str(path), fix="upgrade ragate")
    return version


def _is_busy(error: BaseException) -> bool:
    return isinstance(error, sqlite3.OperationalError) and error.sqlite_errorcode == sqlite3.SQLITE_BUSY


@retry(retry=retry_if_exception(_is_busy), wait=wait_fixed(0.02), stop=stop_after_delay(_BUSY_SECONDS), reraise=True)
def _enable_write_ahead_log(db: Database) -> None:
    """Lets readers work beside a writer. It is retried, because SQLite does not wait for the lock that it needs."""
    db.enable_wal()
