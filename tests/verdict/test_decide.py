import ast
import re
from pathlib import Path

import pytest

import gate
from gate.records.decisions import Fact, Reason
from gate.records.runs import Shard
from gate.verdict import Comparison, Rescoring, UncomparableScores, amend, decide, decide_on
from tests.support.runs import make_run
from tests.support.verdicts import codes, ones

MAIN = make_run({"correctness": ones(40)})
BROKEN = make_run({"correctness": ones(40, wrong=12)})


@pytest.mark.parametrize(
    ("reason", "verdict"),
    [
        (Reason.of("input", "error", message="The spec is empty."), "error"),
        (Reason.of("unchanged", seconds=3600), "pass"),
        (Reason.of("no_secrets", from_fork=True, problem="KEY is not set"), "skipped"),
    ],
)
def test_with_no_run_the_reason_sets_the_verdict(reason, verdict):
    decision = decide(None, known=[reason])

    assert (decision.verdict, decision.reasons) == (verdict, (reason,))


def test_a_shard_is_measured_and_neither_passes_nor_fails():
    shard = make_run({"correctness": ones(40, wrong=12)}, limits={"correctness": {"min": 0.9}})
    decision = decide(shard.replace(shard=Shard(index=1, count=2, dataset="d")), MAIN)

    result = decision.metrics["correctness"]
    assert (decision.verdict, codes(decision), result.mean, result.status) == ("warn", ["shard"], 0.7, "skipped")


@pytest.mark.parametrize(
    ("unlike", "verdict"),
    [
        (UncomparableScores({}), "pass"),
        (UncomparableScores({"correctness": 30}), "warn"),
        (UncomparableScores({"correctness": 1}, "timed out"), "warn"),
        (UncomparableScores({"correctness": 30}, "timed out"), "warn"),
    ],
)
def test_a_baseline_that_was_not_scored_alike_is_never_a_plain_pass(unlike, verdict):
    assert decide_on(Comparison(MAIN, MAIN, MAIN, Rescoring(unlike))).verdict == verdict


def test_a_late_error_leads_and_ends_an_acceptance():
    accepted = decide(BROKEN, MAIN, accept=True)
    amended = amend(accepted, Reason.of("input", "error", message="The disk is full."))

    assert (accepted.verdict, accepted.accepted) == ("warn", True)
    assert (amended.verdict, amended.accepted, codes(amended)) == ("error", False, ["input", *codes(accepted)])
    assert amended.metrics == accepted.metrics


def test_edits_of_the_spec_are_told_and_change_no_verdict():
    watch = Fact.of("watch_added", patterns=("app/**",))
    decision = decide(BROKEN, MAIN, accept=True, known=[watch, Reason.of("moved")])

    assert (decision.verdict, decision.accepted) == ("warn", True)
    assert (codes(decision)[-1], decision.loosened) == ("moved", (watch,))


def test_no_other_module_makes_or_alters_a_decision():
    def decides(node):
        called = ast.unparse(node.func) if isinstance(node, ast.Call) and node.keywords else ""
        return called == "Decision" or called.endswith(("decision.replace", "decision.model_copy"))

    root = Path(gate.__file__).parent
    sources = {
        path: text for path in root.rglob("*.py") if re.search(r"Decision\(|decision\.", text := path.read_text())
    }
    makers = [path for path, text in sources.items() if any(map(decides, ast.walk(ast.parse(text))))]

    assert makers == [root / "verdict" / "decide.py"]
