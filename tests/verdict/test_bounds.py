import pytest

from gate.verdict import decide
from tests.support.runs import ERROR, JUDGE, SKIP, crash, entry, make_run, refusal, with_entries
from tests.support.verdicts import codes, ones, reason, said


def floored(scores, floor, baseline=None):
    run = make_run({"token_f1": scores}, limits={"token_f1": {"min": floor}})
    return decide(run, baseline and make_run({"token_f1": baseline}))


@pytest.mark.parametrize(
    ("scores", "floor", "verdict"),
    [([1.0] * 7, 1.0, "pass"), ([0.7] * 3, 0.7, "pass"), ([0.1, 0.7], 0.4, "pass"), ([1.0, 0.999999], 1.0, "fail")],
)
def test_a_mean_at_its_floor_holds(scores, floor, verdict):
    assert floored(scores, floor).verdict == verdict


def test_figures_get_the_decimals_that_tell_them_apart():
    assert "0.8496" in said(floored([0.8496], 0.85), "floor")


def test_with_no_baseline_only_bounds_apply_and_it_says_so():
    assert codes(floored(ones(50), 0.5)) == ["no_baseline"]
    unlimited = decide(make_run({"token_f1": ones(50)}, limits={"token_f1": {"max_drop": 0.1}}), None)
    assert (unlimited.verdict, codes(unlimited)) == ("warn", ["nothing_checked"])


def test_a_floor_that_main_is_under_too():
    decision = floored([0.6] * 20, 0.8, baseline=[0.6] * 20)

    assert decision.verdict == "fail"
    assert [reason(decision, "floor")[key] for key in ("figure", "limit", "baseline")] == [0.6, 0.8, 0.6]
    assert reason(floored([0.79] * 20, 0.8, baseline=[0.8] * 20), "floor")["baseline"] is None


def test_a_floor_within_the_noise_is_flagged_on_either_side():
    assert reason(floored(ones(100, wrong=20), 0.78), "floor_in_noise")["noise"] == pytest.approx(0.08, abs=0.005)
    assert "floor_in_noise" in codes(floored(ones(100, wrong=20), 0.82))
    assert "floor_in_noise" not in codes(floored(ones(100, wrong=20), 0.7))
    assert "floor_in_noise" not in codes(floored(ones(100), 1.0))


def test_a_ceiling_on_latency():
    run = make_run({"mrr": ones(5), "latency_p50": [1, 2, 3, 4, 50]}, limits={"latency_p50": {"max": 2.5}})

    assert [reason(decide(run, None), "ceiling")[key] for key in ("figure", "limit")] == [3, 2.5]


def test_overall_takes_a_floor():
    means = {"context_precision": 0.82, "context_recall": 0.58, "faithfulness": 0.91, "answer_relevancy": 0.87}
    scores = {name: [mean] * 4 for name, mean in {**means, "answer_correctness": 0.64}.items()}

    decision = decide(make_run(scores, limits={"overall": {"min": 0.8}}), None)

    assert (decision.overall.mean, decision.overall.status) == (pytest.approx(0.766), "fail")


def test_unanswered_cases_count_against_a_floor_but_stay_out_of_the_mean():
    run = make_run({"faithfulness": ones(20)}, limits={"faithfulness": {"min": 0.95}})
    run = with_entries(run, entry("q000", refusal("faithfulness")), entry("q001", crash("faithfulness")))

    decision = decide(run, None)

    result = decision.metrics["faithfulness"]
    assert (result.mean, result.scored, result.skipped, result.errors) == (1, 18, 1, 1)
    assert (reason(decision, "floor")["figure"], reason(decision, "floor")["unanswered"]) == (0.9, 2)


def test_a_judges_error_is_never_a_zero():
    assert floored([*ones(19), ERROR], 1.0).verdict == "pass"


def test_a_rightful_refusal_costs_nothing():
    run = make_run({"faithfulness": ones(5)}, limits={"faithfulness": {"min": 1.0}})

    assert decide(with_entries(run, entry("q000", {"faithfulness": SKIP}, unanswerable=True)), None).verdict == "pass"


@pytest.mark.parametrize(("score", "verdict"), [(SKIP, "warn"), (ERROR, "error")])
def test_a_floor_that_could_not_be_checked_is_no_pass(score, verdict):
    run = make_run({"mrr": [score, SKIP], "token_f1": ones(2)}, limits={"mrr": {"min": 0.5}})

    assert (decide(run, None).verdict, codes(decide(run, None))[0]) == (verdict, "unchecked_limit")


def test_a_stand_in_judge_is_not_held_to_the_floors_of_the_real_one():
    scores, stand_in = {"faithfulness": [0.5] * 9, "mrr": [0.5] * 9}, JUDGE.replace(fallback=True)
    judged = {"faithfulness": {"min": 0.9}, "overall": {"min": 0.9}}

    waived = decide(make_run(scores, judge=stand_in, limits=judged), make_run(scores, limits=judged))

    assert waived.verdict == "pass"
    assert reason(waived, "fallback")["metrics"] == ["faithfulness", "overall"]
    assert decide(make_run(scores, judge=stand_in, limits={"mrr": {"min": 0.9}}), make_run(scores)).verdict == "fail"


def test_a_first_run_suggests_floors_that_are_clear_of_the_noise():
    scores = {"correctness": ones(100, wrong=20), "faithfulness": ones(100), "latency_p50": [2] * 100}

    floors = decide(make_run(scores), None).suggested_floors

    assert floors == {"correctness": 0.68, "faithfulness": 0.98, "answered": 0.98}
    limited = decide(make_run(scores, limits={name: {"min": floor} for name, floor in floors.items()}), None)
    assert (codes(limited), limited.suggested_floors) == (["no_baseline"], {})
