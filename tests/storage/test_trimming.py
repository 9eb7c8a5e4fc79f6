from datetime import timedelta

import pytest

from gate.records.outcomes import Baseline
from gate.storage.database import open_database
from gate.storage.history import FEWEST_RUNS, History
from gate.verdict import decide
from tests.support.runs import NOON, make_run


@pytest.mark.parametrize(("limit_bytes", "kept"), [(10**9, 8), (0, FEWEST_RUNS)])
def test_the_oldest_runs_go_with_the_baselines_that_only_they_used(tmp_path, monkeypatch, limit_bytes, kept):
    monkeypatch.setattr("gate.storage.history.MOST_RUNS", 8)
    run = make_run({"mrr": [1]})
    decision = decide(run)
    with open_database(tmp_path) as db:
        history = History(db)
        history.add(run.replace(id="other", name="nightly"), decision, None)
        for day in range(10):
            baseline = Baseline(run=run.replace(id=f"main{day}"), source="a file")
            history.add(run.replace(id=f"run{day}", created_at=NOON + timedelta(days=day)), decision, baseline)
        history.trim(limit_bytes)
        assert [one.id for one in history.summaries()] == [*(f"run{9 - n}" for n in range(kept)), "other"]
        assert (db.table("baselines").count, history.find("run9").baseline.run.id) == (kept, "main9")
