import pytest

from gate.metrics import lineage, summarize
from gate.report.history import PastRun
from gate.storage.baselines import as_baseline
from gate.verdict import decide
from tests.support.runs import ERROR, crash, entry, refusal, run_of

NAMES = ("faithfulness", "correctness", "toxicity")
GOOD = {"faithfulness": 1, "correctness": 1, "toxicity": 0}


def mixed(*extra, **fields):
    entries = [
        entry("good", GOOD),
        entry("refused", refusal("faithfulness", "correctness", toxicity=0)),
        entry("crashed", crash(*NAMES)),
        entry("unjudged", GOOD | {"faithfulness": ERROR}),
    ]
    return run_of([*entries, *extra], options={"toxicity": {"direction": "lower"}}, **fields)


def test_a_summary_has_the_verdicts_figures():
    run = mixed(entry("wavering", GOOD, crash(*NAMES)))
    decision, summary = decide(run), summarize(run)
    expected = {name: result.counted for name, result in {"overall": decision.overall, **decision.metrics}.items()}
    assert summary.figures == pytest.approx(expected)
    assert (summary.means["faithfulness"], summary.figures["faithfulness"]) == (1, 1.5 / 4)
    assert summary.figures["toxicity"] == 1.5 / 5


def test_means_stand_for_figures_that_were_not_stored_only_if_every_case_was_answered():
    whole, holed = (summarize(run).replace(counted=None) for run in (run_of([entry("good", GOOD)]), mixed()))
    assert (whole.figures["faithfulness"], holed.figures) == (1, None)
    past = PastRun(holed, local=False, recorded=True)
    assert (past.figure("faithfulness"), past.figure("answered")) == ("~1.00", "0.50")


def test_a_baselines_snapshot_gives_back_the_figures_that_its_trend_lacks():
    first = mixed(id="first")
    second = as_baseline(mixed(id="second"), first)
    released = second.replace(trend=tuple(point.replace(counted=None) for point in second.trend))
    assert lineage(released)[0].figures == pytest.approx(summarize(first).figures)
    assert lineage(released.replace(snapshots=()))[0].figures is None


def test_a_latency_has_its_unit():
    summary = summarize(run_of([entry("good", {"latency_p95": 2.5})]))
    assert PastRun(summary, local=True, recorded=False).figure("latency_p95") == "2.50 s"
