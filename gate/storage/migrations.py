"""The numbered steps that build the database's schema.

A released step is never edited. To change the schema, add a step and raise `FORMAT` in `database.py`.
"""

from sqlite_utils import Database, Migrations

migrations = Migrations("ragate")


@migrations()
def m001_cache_and_history(db: Database) -> None:
    """Creates the tables. The first release made the same ones without recording a step, so they may exist."""
    db.table("findings").create({"key": str, "finding": str, "used_at": int}, pk="key", if_not_exists=True)
    db.table("baselines").create({"id": str, "run": bytes}, pk="id", if_not_exists=True)
    db.table("runs").create(
        {"id": str, "name": str, "created_at": str, "summary": str, "decision": str, "baseline": str, "run": bytes},
        pk="id",
        if_not_exists=True,
    )
    db.table("runs").create_index(["name", "created_at"], if_not_exists=True)


@migrations()
def m002_decisions_hold_facts(db: Database) -> None:
    """Changes no table. Decisions are stored as facts in this format, so an earlier release must refuse the file.

    Rows of format 1 hold sentences. They stay as they are, and `Decision` reads both kinds.
    """
