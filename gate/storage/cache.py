"""The cache of findings, so that no request to a judge is paid for twice."""

from __future__ import annotations

from collections.abc import Collection
from typing import TYPE_CHECKING

from pydantic import TypeAdapter, ValidationError

import gate.metrics.requests  # noqa: F401 (it defines the kinds of finding that the cache holds)
from gate.records.findings import AnyFinding, Finding
from gate.records.privacy import hide_finding
from gate.storage.database import writing

if TYPE_CHECKING:
    from sqlite_utils import Database

_FINDING: TypeAdapter[Finding] = TypeAdapter(AnyFinding)

_BEYOND_LIMIT = """
key IN (
    SELECT key FROM (
        SELECT key, sum(length(key) + length(CAST(finding AS BLOB))) OVER (ORDER BY used_at DESC, rowid DESC) AS total
        FROM findings
    ) WHERE total > ?
)
"""


class Cache:
    """Findings by the key of their request. Each is committed as it arrives, so a killed run loses none."""

    def __init__(self, db: Database, *, now: int, store_text: bool = True, refresh: bool = False) -> None:
        """With `refresh` nothing is read, and what is written replaces what was there."""
        self._db = db
        self._findings = db.table("findings")
        self._now = now
        self._store_text = store_text
        self._refresh = refresh
        # A finding without its texts must not serve a run that shows them.
        self._prefix = "" if store_text else "hidden:"
        self._used: list[str] = []

    def get(self, key: str) -> Finding | None:
        """Returns the stored finding. One that cannot be read counts as missing, so the judge is asked again."""
        if self._refresh:
            return None
        row = self._db.execute("SELECT finding FROM findings WHERE key = ?", [self._prefix + key]).fetchone()
        if row is None:
            return None
        self._used.append(self._prefix + key)
        try:
            return _FINDING.validate_json(row[0])
        except ValidationError:
            return None

    def put(self, key: str, finding: Finding) -> None:
        stored = finding if self._store_text else hide_finding(finding)
        row = [self._prefix + key, stored.model_dump_json(), self._now]
        with writing(self._db):  # `insert` would inspect the table for each row, between a reply and the next request
            self._db.execute("INSERT OR REPLACE INTO findings (key, finding, used_at) VALUES (?, ?, ?)", row)

    def trim(self, limit_bytes: int) -> None:
        """Marks the findings that were read as used, then drops those used longest ago until the rest fit."""
        with writing(self._db):
            for key in self._used:
                self._db.execute("UPDATE findings SET used_at = ? WHERE key = ?", [self._now, key])
            self._findings.delete_where(_BEYOND_LIMIT, [limit_bytes])
        self._used.clear()


def forget(db: Database, keys: Collection[str]) -> None:
    """Deletes findings that quote a withheld passage, and overwrites their bytes."""
    if keys:
        db.execute("PRAGMA secure_delete = ON")
        with writing(db):
            db.conn.executemany("DELETE FROM findings WHERE key = ?", [(key,) for key in keys])
