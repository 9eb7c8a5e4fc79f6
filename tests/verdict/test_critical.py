import pytest

from gate.verdict import decide
from tests.support.runs import ERROR, crash, entry, make_run, refusal, with_entries
from tests.support.verdicts import codes, ones, reason, rerun

RIGHT, WRONG = {"correctness": 1}, {"correctness": 0}
MAIN = make_run({"correctness": ones(100)}, cases={0: {"critical": True}})


def critical(first, *reruns):
    return decide(with_entries(MAIN, entry("q000", first, reruns=reruns, critical=True)), MAIN)


def test_a_critical_case_fails_once_reruns_confirm_its_break():
    decision = critical(WRONG, WRONG, WRONG)

    assert decision.verdict == "fail"
    assert reason(decision, "critical").data == {"errored": False, "metrics": ["correctness"], "reruns": 2}
    assert decision.cause == "generation"


@pytest.mark.parametrize("first", [WRONG, crash("correctness"), refusal("correctness"), {"correctness": ERROR}])
def test_a_case_that_passes_a_rerun_is_named_as_flaky_and_not_counted(first):
    decision = critical(first, first, RIGHT)

    assert decision.verdict == "pass"
    assert reason(decision, "flaky").cases == ("q000",)
    assert decision.changes == ()
    assert decision.metrics["correctness"].broken == 0


@pytest.mark.parametrize(
    "trials",
    [
        (WRONG,),
        (crash("correctness"),) * 3,
        ({"correctness": ERROR},) * 3,
        (WRONG, crash("correctness"), refusal("correctness")),
        (crash("correctness"), WRONG, WRONG),
        ({"correctness": ERROR}, WRONG, WRONG),
        (WRONG, {"correctness": ERROR}, {"correctness": ERROR}),
    ],
)
def test_only_a_clean_rerun_clears_a_critical_case(trials):
    assert codes(critical(*trials))[0] == "critical"


@pytest.mark.parametrize(("before", "after", "broke"), [(0.5, 0.49, True), (0.49, 0, False), (1, 0.5, False)])
def test_a_case_breaks_by_crossing_a_half(before, after, broke):
    runs = [make_run({"mrr": [score, *ones(50)]}, cases={0: {"critical": True}}) for score in (after, before)]

    assert (decide(*runs).verdict == "fail") is broke


def test_a_critical_case_does_not_break_on_overall_alone():
    scores = [{"faithfulness": [0.8], "context_recall": [recall]} for recall in (0, 0.4)]

    assert decide(*(make_run(own, cases={0: {"critical": True}}) for own in scores)).verdict == "pass"


def test_a_slow_answer_is_no_break():
    runs = [make_run({"mrr": [1], "latency_p50": [seconds]}, cases={0: {"critical": True}}) for seconds in (9, 0.1)]

    assert decide(*runs).verdict == "pass"


def test_a_new_critical_case_that_errors_fails_but_only_warns_with_no_baseline():
    run = MAIN.replace(cases=(*MAIN.cases, entry("new", crash("correctness"), critical=True)))

    assert rerun(run, MAIN) == {"new"}
    found = reason(decide(run, MAIN), "critical")
    assert (found.level, found.cases, found["errored"]) == ("fail", ("new",), True)
    assert decide(run, None).verdict == "warn"


def test_max_broken_counts_confirmed_breaks_whatever_else_got_better():
    main = make_run({"correctness": [1] * 50 + [0] * 50}, limits={"correctness": {"max_broken": 2}})
    fixed = [entry(f"q{index:03}", RIGHT) for index in range(50, 60)]
    broken = [entry(f"q00{index}", WRONG, reruns=(WRONG, WRONG)) for index in range(3)]
    flaky = entry("q002", WRONG, reruns=(WRONG, RIGHT))

    assert reason(decide(with_entries(main, *fixed, *broken), main), "max_broken").cases == ("q000", "q001", "q002")
    assert decide(with_entries(main, *fixed, *broken, flaky), main).verdict == "pass"


def test_only_breaks_that_count_toward_a_limit_are_rerun():
    main, scores = make_run({"correctness": ones(100)}), {"correctness": ones(100, wrong=3)}
    limited = make_run(scores, limits={"correctness": {"max_broken": 5}})

    assert rerun(make_run(scores), main) == set()
    assert rerun(limited, main) == {"q000", "q001", "q002"}
    assert rerun(make_run(scores, cases={1: {"critical": True}, 9: {"critical": True}}), main) == {"q001"}
    assert rerun(make_run(scores), main, MAIN) == {"q000"}
    assert rerun(limited, None) == set()
