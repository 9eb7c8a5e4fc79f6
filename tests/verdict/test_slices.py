import pytest

from gate.verdict import decide
from tests.support.runs import make_run
from tests.support.verdicts import codes, ones, reason


def tagged(tags, size=20):
    return {index: {"tags": (f"t{index // size}",)} for index in range(tags * size)}


def traded(tags, broken):
    """Cases of the first tag break, and as many of the last are fixed."""
    cases = tagged(tags)
    scores = ones(len(cases), wrong=broken)
    return decide(make_run({"correctness": scores}, cases=cases), make_run({"correctness": scores[::-1]}, cases=cases))


def test_a_slice_that_fell_while_the_mean_held_is_a_warning():
    decision = traded(tags=3, broken=8)

    assert (decision.verdict, decision.metrics["correctness"].delta, decision.cause) == ("warn", 0, "generation")
    assert (reason(decision, "slice")["tag"], reason(decision, "slice")["p"]) == ("t0", pytest.approx(3 / 256))
    rows = [(part.tag, part.cases, part.metrics["correctness"].status) for part in decision.slices]
    assert rows == [("t0", 20, "warn"), ("t1", 20, "pass"), ("t2", 20, "pass")]
    assert decision.slices[2].metrics["correctness"].improved


def test_slices_are_corrected_for_their_number():
    assert traded(tags=3, broken=6).verdict == "warn"
    assert traded(tags=4, broken=6).verdict == "pass"


def test_a_collapsed_slice_is_seen_among_a_hundred():
    assert codes(traded(tags=100, broken=20)) == ["slice"]


def test_a_slice_adds_nothing_to_a_metric_that_failed():
    runs = [make_run({"correctness": ones(60, wrong=wrong)}, cases=tagged(3)) for wrong in (10, 0)]

    assert codes(decide(*runs)) == ["regression", "confirmed_breaks"]


def test_a_floor_by_tag():
    limits = {"correctness": {"min": 0.5, "tags": {"t0": {"min": 0.9}, "t1": {"min": 0.9}}}}

    decision = decide(make_run({"correctness": ones(60, wrong=3)}, cases=tagged(3), limits=limits), None)

    assert (reason(decision, "floor")["tag"], reason(decision, "floor")["figure"]) == ("t0", 0.85)
    assert [part.metrics["correctness"].status for part in decision.slices] == ["fail", "pass", "pass"]
    assert decision.slices[0].metrics["correctness"].limit.min == 0.9


def test_a_floor_on_a_tag_that_no_case_has_is_a_warning_unless_cases_were_left_out():
    run = make_run({"correctness": ones(20)}, limits={"correctness": {"tags": {"biling": {"min": 0.9}}}})

    assert reason(decide(run, None), "unchecked_limit")["tag"] == "biling"
    assert decide(run.replace(subset=True), None).verdict == "pass"


def test_a_tag_for_each_case_does_not_flood_the_report_or_lose_a_floor():
    limits = {"correctness": {"tags": {"t99": {"min": 0.9}}}}
    run = make_run({"correctness": [*ones(99), 0, *ones(50)]}, cases=tagged(150, size=1), limits=limits)

    decision = decide(run, None)

    assert (len(decision.slices), decision.verdict) == (101, "fail")
    assert reason(decision, "slices_left_out")["left_out"] == 49
