"""The runs made on this machine, each with its decision and the baseline that it was compared with."""

from __future__ import annotations

import gzip
import json
import shutil
from datetime import UTC
from tempfile import TemporaryFile
from typing import TYPE_CHECKING, Any, NamedTuple

from gate.errors import RagateError
from gate.metrics import as_decided, summarize
from gate.records.decisions import Decision
from gate.records.outcomes import Baseline
from gate.records.runs import Run, RunSummary
from gate.storage.database import writing
from gate.storage.runfile import parse_run, run_chunks

if TYPE_CHECKING:
    from sqlite_utils import Database
    from sqlite_utils.db import Table

MOST_RUNS = 200
"""How many runs of one spec name are kept."""
FEWEST_RUNS = 5
"""So many of the newest are kept whatever their size."""

_BEYOND_LIMITS = """
id IN (
    SELECT id FROM (
        SELECT id, row_number() OVER (PARTITION BY name ORDER BY created_at DESC) AS place,
            sum(length(run) + length(decision)) OVER (ORDER BY created_at DESC) AS total
        FROM runs
    ) WHERE place > :most OR (place > :fewest AND total > :bytes)
)
"""
# A summary of format 1 lacks the verdict's figures, which its decision has.
_SUMMARY = "summary, CASE WHEN json_extract(summary, '$.counted') IS NULL THEN decision END AS decision"
_UNUSED = "id NOT IN (SELECT json_extract(baseline, '$.run') FROM runs WHERE baseline IS NOT NULL)"


class StoredRun(NamedTuple):
    """A run as the history keeps it."""

    run: Run
    decision: Decision
    baseline: Baseline | None


class History:
    """The runs in the database. A baseline is stored once, however many runs were compared with it."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self._runs = db.table("runs")
        self._baselines = db.table("baselines")

    def add(self, run: Run, decision: Decision, baseline: Baseline | None) -> None:
        row = {
            "id": run.id,
            "name": run.name,
            "created_at": run.created_at.astimezone(UTC).isoformat(timespec="microseconds"),
            "summary": as_decided(summarize(run), decision).model_dump_json(),
            "decision": decision.model_dump_json(),
            "baseline": baseline and json.dumps({**baseline.model_dump(exclude={"run"}), "run": _key(baseline.run)}),
        }
        with writing(self._db):
            if baseline and not self._baselines.count_where("id = ?", [_key(baseline.run)]):
                self._insert(self._baselines, {"id": _key(baseline.run)}, baseline.run)
            self._insert(self._runs, row, run)

    def _insert(self, table: Table, row: dict[str, Any], run: Run) -> None:
        """Adds a row, and streams the run into it. Bound as a value, a large run would be in memory three times."""
        with TemporaryFile() as packed:
            with gzip.GzipFile(fileobj=packed, mode="wb", compresslevel=1) as file:
                file.writelines(run_chunks(run))
            table.insert({**row, "run": packed.tell()}, replace=True, conversions={"run": "zeroblob(?)"})
            (rowid,) = self._db.execute(f"SELECT rowid FROM {table.name} WHERE id = ?", [row["id"]]).fetchone()
            packed.seek(0)
            with self._db.conn.blobopen(table.name, "run", rowid) as blob:
                shutil.copyfileobj(packed, blob)

    def trim(self, limit_bytes: int) -> None:
        """Drops the oldest runs until the rest are few and small enough, and the baselines that only they used."""
        with writing(self._db):
            self._runs.delete_where(_BEYOND_LIMITS, {"most": MOST_RUNS, "fewest": FEWEST_RUNS, "bytes": limit_bytes})
            self._baselines.delete_where(_UNUSED)

    def summaries(self, name: str | None = None, limit: int | None = None) -> list[RunSummary]:
        """Lists the runs of one spec name, or of all, with the newest first."""
        rows = self._runs.rows_where(
            ":name IS NULL OR name = :name", {"name": name}, select=_SUMMARY, order_by="created_at DESC", limit=limit
        )
        return [_read_summary(row["summary"], row["decision"]) for row in rows]

    def find(self, run_id: str) -> StoredRun | None:
        """Finds a run by its id, or by a start of it that only one run has."""
        rows = list(self._runs.rows_where("substr(id, 1, length(:id)) = :id", {"id": run_id}, limit=2))
        if len(rows) > 1:
            raise RagateError(f'more than one run starts with "{run_id}"', fix="give more of its id")
        if not rows:
            return None
        row = rows[0]
        baseline = self._read_baseline(row["baseline"]) if row["baseline"] else None
        return StoredRun(_unpack(row["run"]), Decision.model_validate_json(row["decision"]), baseline)

    def _read_baseline(self, stored: str) -> Baseline:
        fields = json.loads(stored)
        return Baseline(**{**fields, "run": _unpack(self._baselines.get(fields["run"])["run"])})


def _read_summary(stored: str, decision: str | None) -> RunSummary:
    summary = RunSummary.model_validate_json(stored)
    return as_decided(summary, Decision.model_validate_json(decision)) if decision else summary


def _key(run: Run) -> str:
    """Returns the id under which a baseline is stored. A run and its copy without texts share their own id."""
    return run.id if run.store_text else f"hidden:{run.id}"


def _unpack(packed: bytes) -> Run:
    return parse_run(gzip.decompress(packed), "the local history")
