"""The numbered steps that build the database's schema.

A released step is never edited. To change the schema, add a step and raise `FORMAT` in `database.py`.
"""

import json
import re
from datetime import timedelta
from typing import Any

from pydantic import TypeAdapter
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
    """Changes no table. Decisions are stored as facts in this format, so an earlier release must refuse the file."""


@migrations()
def m003_facts_have_codes(db: Database) -> None:
    """Rewrites each decision so that its facts are codes with data. Format 1 held sentences, and format 2 classes."""
    for (run_id,) in db.execute("SELECT id FROM runs").fetchall():
        decision = json.loads(db.execute("SELECT decision FROM runs WHERE id = ?", [run_id]).fetchone()[0])
        db.execute("UPDATE runs SET decision = ? WHERE id = ?", [json.dumps(_with_codes(decision)), run_id])


_Json = dict[str, Any]


def _with_codes(decision: _Json) -> _Json:
    # Format 2 kept the confirmed breaks inside the first drop that failed.
    reasons = [one for reason in decision["reasons"] for one in (reason, reason.pop("breaks", None)) if one]
    return decision | {
        "reasons": [*map(_reason, reasons)],
        "cause_evidence": _fact(decision.get("cause_text") or decision.get("cause_evidence")),
        "loosened": [*map(_fact, decision.get("loosened", ()))],
        "changes": [one | {"explanation": _fact(one.get("explanation"))} for one in decision.get("changes", ())],
    }


def _fact(old: _Json | str | None) -> _Json | None:
    """Makes the code of a class's name, as in `passage_lost`. A sentence of format 1 stays the fact's own text."""
    if not old:
        return None
    if isinstance(old, str) or old["kind"].startswith("Stored"):
        return {"code": "stored", "text": old if isinstance(old, str) else old["text"]}
    return {"code": re.sub("(?<!^)(?=[A-Z])", "_", old["kind"]).lower(), "data": _data(old)}


def _data(old: _Json) -> _Json:
    data = {key: value for key, value in old.items() if key != "kind"}
    if not isinstance(data.get("cases", []), list):
        data["total"] = data.pop("cases")
    return data | {
        key: _fact(data[key]) for key in ("fault", "failed_check", "example") if isinstance(data.get(key), dict)
    }


def _reason(old: _Json) -> _Json:
    data, kind = _data(old), old.get("kind")
    own = {key: data.pop(key) for key in ("code", "level", "metric", "accepted", "text", "cases") if key in data}
    if kind == "FailsByOldRules":
        data["reason"] = _reason(data["reason"])
    elif kind == "Unchanged":
        data["seconds"] = TypeAdapter(timedelta).validate_python(data["age"]).total_seconds()
    elif kind == "ConfirmedBreaks":
        why = "drift" if data["adds_to_drift"] else "chance" if data["p"] is not None else None
        data |= {"why": why, "sets_status_of": data.pop("metrics")}
    elif kind == "MustPassFailed":
        data["misses"] = [*map(_data, data["misses"])]
        data["sets_status_of"] = [name for miss in data["misses"] for name in miss["metrics"]]
    elif kind in ("NoBaseline", "OnlyHardRules"):
        data = {"has_bounds": data.get("has_bounds", True), "has_hard_rules": kind == "OnlyHardRules"}
    return own | {"acceptable": own["code"] not in ("access", "must_pass"), "data": data}
