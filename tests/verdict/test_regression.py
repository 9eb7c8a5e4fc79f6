import pytest

from gate.verdict import Comparison, can_stop, decide
from tests.support.runs import SKIP, entry, make_run, refusal, reworded, run_of, with_entries
from tests.support.verdicts import codes, ones, reason

LOWER = {"toxicity": {"direction": "lower"}}


def against_perfect(scores, **options):
    run, main = (make_run({"correctness": own}, **options) for own in (scores, ones(len(scores))))
    return decide(reworded(run), main)


@pytest.mark.parametrize(
    ("cases", "wrong", "verdict", "code"),
    [
        (100, 0, "pass", "no_change"),
        (100, 2, "pass", "no_regression"),
        (100, 3, "warn", "possible_regression"),
        (100, 4, "warn", "possible_regression"),
        (100, 5, "fail", "regression"),
        (250, 5, "warn", "small_regression"),  # exactly the tolerance, though 1 - 0.98 > 0.02 in floats
        (249, 5, "fail", "regression"),
        (16, 4, "fail", "max_drop"),
        (17, 4, "warn", "possible_regression"),
        (10, 3, "fail", "max_drop"),
        (5, 2, "pass", "no_regression"),
        (3, 3, "fail", "max_drop"),
        (2, 2, "pass", "too_few_cases"),
    ],
)
def test_the_default_rules(cases, wrong, verdict, code):
    decision = against_perfect(ones(cases, wrong=wrong))

    assert (decision.verdict, codes(decision)[0]) == (verdict, code)
    assert decision.metrics["correctness"].status == verdict
    assert decision.metrics["answered"].status == "pass"


def test_a_regression_carries_its_numbers():
    before = make_run({"correctness": [*ones(99), 0]})

    decision = decide(make_run({"correctness": ones(100, wrong=9)}), before)

    found = reason(decision, "regression")
    assert [found["movement"][key] for key in ("before", "after", "worse", "better")] == [0.99, 0.91, 9, 1]
    assert found["p"] == pytest.approx(11 / 1024)


def test_alpha_and_tolerance_are_settable():
    assert against_perfect(ones(100, wrong=4), gate={"alpha": 0.0625}).verdict == "fail"
    assert against_perfect(ones(100, wrong=9), gate={"tolerance": 0.1}).verdict == "warn"


def test_max_drop_fails_from_exactly_its_value_and_replaces_the_default():
    assert against_perfect(ones(10, wrong=1), limits={"correctness": {"max_drop": 0.1}}).verdict == "fail"
    assert against_perfect(ones(11, wrong=1), limits={"correctness": {"max_drop": 0.1}}).verdict == "pass"
    assert against_perfect(ones(10, wrong=3), limits={"correctness": {"max_drop": 0.5}}).verdict == "warn"


def test_cases_of_one_group_flip_together():
    groups = {index: {"group": f"g{index // 5}"} for index in range(100)}

    assert against_perfect(ones(100, wrong=10)).verdict == "fail"
    assert against_perfect(ones(100, wrong=10), cases=groups).metrics["correctness"].p == 0.25


def test_a_group_is_not_confused_with_a_case_of_the_same_name():
    assert against_perfect(ones(100, wrong=2), cases={0: {"group": "q001"}}).metrics["correctness"].p == 0.25


def test_a_metric_where_lower_is_better():
    clean, toxic = (make_run({"toxicity": [1] * bad + [0] * (50 - bad)}, options=LOWER) for bad in (0, 8))

    moved = reason(decide(toxic, clean), "regression")["movement"]
    assert [moved[key] for key in ("lower_is_better", "before", "after", "worse")] == [True, 0, 0.16, 8]
    assert decide(toxic, clean).metrics["toxicity"].broken == 8
    assert decide(clean, toxic).verdict == "pass"
    assert decide(clean, toxic).metrics["toxicity"].improved


def test_latency_gets_no_test_and_no_default_max_drop():
    quick, slow = ({"correctness": ones(21), "latency_p95": [seconds * i for i in range(21)]} for seconds in (0.1, 1))

    decision = decide(make_run(slow), make_run(quick))

    result = decision.metrics["latency_p95"]
    assert (decision.verdict, result.p, result.interval, decision.changes) == ("pass", None, None, ())
    assert (result.baseline, result.current) == pytest.approx((1.9, 19))
    assert decide(make_run(slow, limits={"latency_p95": {"max_drop": 5}}), make_run(quick)).verdict == "fail"


def test_an_improvement_needs_the_same_evidence():
    def after_fixing(fixed, cases=100):
        return decide(make_run({"correctness": ones(cases)}), make_run({"correctness": ones(cases, wrong=fixed)}))

    assert not after_fixing(4).metrics["correctness"].improved
    assert not after_fixing(5, cases=250).metrics["correctness"].improved
    assert reason(after_fixing(5), "improved")["p"] == 1 / 32


def test_only_cases_scored_on_both_sides_are_compared():
    decision = decide(
        make_run({"mrr": [1, 1, 0, SKIP], "ndcg": ones(4)}), make_run({"mrr": [1, 1, SKIP, 0], "ndcg": ones(4)})
    )

    result = decision.metrics["mrr"]
    assert (result.mean, result.scored, result.skipped) == (pytest.approx(2 / 3), 3, 1)
    assert (result.baseline, result.current, result.delta, result.paired) == (1, 1, 0, 2)


def test_overall_takes_max_drop_and_max_broken():
    before = reworded(make_run({"faithfulness": ones(20), "context_recall": ones(20)}))
    scores = {"faithfulness": ones(20, wrong=2), "context_recall": ones(20)}

    assert decide(make_run(scores), before).verdict == "pass"
    assert codes(decide(make_run(scores, limits={"overall": {"max_drop": 0.05}}), before)) == ["max_drop"]
    assert decide(make_run(scores, limits={"overall": {"max_broken": 1}}), before).overall.status == "fail"


def test_correctness_leads_unless_refusals_explain_the_drop():
    before = make_run({"mrr": ones(50), "correctness": ones(50)})
    refusing = with_entries(before, *(entry(f"q{i:03}", refusal("correctness", mrr=1)) for i in range(8)))

    assert (
        decide(make_run({"mrr": ones(50, wrong=20), "correctness": ones(50, wrong=8)}), before).reasons[0].metric
        == "correctness"
    )
    assert decide(refusing, before).reasons[0].metric == "answered"


def test_trials_are_averaged_over_the_same_number_on_both_sides():
    three = make_run({"correctness": [(1, 0, 0)] * 30})

    stopped_early = decide(make_run({"correctness": ones(30)}), three)
    in_full = decide(make_run({"correctness": [(0, 0, 0)] * 30}), three)

    assert (stopped_early.metrics["correctness"].delta, stopped_early.trials) == (0, 1)
    assert (in_full.metrics["correctness"].delta, in_full.trials) == (pytest.approx(-1 / 3), 3)
    assert decide(three, make_run({"correctness": ones(30)})).metrics["correctness"].delta == 0


def test_a_run_stops_early_only_when_it_is_clearly_clean():
    perfect = make_run({"correctness": ones(100)})
    floored = run_of(perfect.cases, limits={"correctness": {"min": 0.5}})

    assert can_stop(Comparison(perfect, perfect))
    assert not can_stop(Comparison(make_run({"correctness": ones(100, wrong=1)}), perfect))  # p is 0.5
    assert not can_stop(Comparison(floored, None))
    assert not can_stop(Comparison(run_of(perfect.cases, limits={"correctness": {"max": 0.5}}), perfect))
