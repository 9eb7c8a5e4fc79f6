"""One event is one statement, however many metrics it moves."""

import pytest

from gate.report import headline, statements
from gate.verdict import decide
from tests.support.runs import make_run, reworded
from tests.support.verdicts import codes, ones

METRICS = ("correctness", "faithfulness", "groundedness", "context_recall", "mrr")


def run(wrong=0, **options):
    return make_run({name: ones(40, wrong=wrong) for name in METRICS}, **options)


def grave(decision):
    return [one.text for one in statements(decision) if one.level != "note"]


def test_three_broken_cases_are_one_statement_and_the_result_keeps_a_reason_for_each_metric():
    decision = decide(reworded(run(3)), run())

    assert codes(decision) == ["possible_regression"] * 5
    assert grave(decision) == [
        "3 questions got worse than on main (q000, q001 and q002), so correctness fell from 1.00 to 0.93. "
        "That is too few to be sure of."
    ]


def test_lesser_losses_are_counted_where_a_mean_fell_and_not_among_breaks():
    def side(*scores):
        return make_run({"mine": [*scores, *[1] * 31]})

    fell = headline(decide(side(*[0] * 12, 0.6, 0.6, 1), side(*[1] * 14, 0)))
    broke = headline(decide(side(0, 0, 0.6, 1), side(1, 1, 1, 0)))

    assert fell.startswith("14 questions got worse than on main (q000, q001, q002 and 11 more), and 1 got better, so")
    assert (
        broke
        == "2 questions got worse than on main (q000 and q001), and 1 got better. That alone does not fail the check."
    )


def test_a_statement_opens_with_one_sentence_on_what_happened():
    lead = statements(decide(run(12), run()))[0]

    assert (lead.level, lead.reason.code, lead.reason.metric) == ("fail", "regression", "correctness")
    assert lead.said.what.startswith("12 questions got worse than on main")
    assert lead.text == f"{lead.said.what} That is too many to be chance."


def test_a_critical_case_is_named_first():
    critical = {9: {"critical": True}}

    assert headline(decide(run(12, cases=critical), run(cases=critical))).startswith(
        "12 questions got worse than on main (q009, q000,"
    )


def test_crossed_limits_share_a_sentence_with_each_figure():
    limits = {"correctness": {"min": 0.9, "max_broken": 2}, "mrr": {"min": 0.8}}

    assert grave(decide(run(12, limits=limits), run(limits=limits)))[1:] == [
        "3 limits are crossed: correctness is 0.70, under its minimum of 0.90; "
        "12 questions broke on correctness, where at most 2 may (max_broken); mrr is 0.70, under its minimum of 0.80."
    ]


def test_a_limit_does_not_name_the_cases_again():
    limits = {"correctness": {"max_broken": 2}}

    assert grave(decide(run(12, limits=limits), run(limits=limits)))[1:] == [
        "12 questions broke on correctness, where at most 2 may (max_broken)."
    ]


def test_failing_by_mains_limits_is_said_once():
    strict = {name: {"min": 0.9} for name in METRICS[:3]}

    (text,) = grave(decide(run(8), run(8, limits=strict)))

    assert "By those, correctness is 0.80" in text
    assert text.endswith("The same goes for faithfulness and groundedness.")


def test_an_accepted_event_says_so_once():
    (text,) = grave(decide(run(12), run(), accept=True))

    assert text.startswith("Accepted as intended: 12 questions got worse")
    assert text.count("Accepted") == 1


def test_a_dip_of_a_hundredth_is_no_worse_case_even_where_the_mean_fell():
    decision = decide(make_run({"mine": [0] * 10 + [0.99] * 5 + [0.95] * 5 + [1] * 20}), make_run({"mine": [1] * 40}))

    assert len(decision.changes) == 10
    assert headline(decision).startswith("10 questions got worse")


@pytest.mark.parametrize(("score", "worse"), [(0.95, 30), (0.99, 0)])
def test_small_moves_count_where_they_are_all_that_moved_the_mean(score, worse):
    decision = decide(make_run({"mine": [score] * 30 + [1] * 10}), make_run({"mine": [1] * 40}))

    assert len(decision.changes) == worse
    assert "mine fell from 1.00" in headline(decision)


def test_seconds_have_their_unit():
    slow = make_run({"latency_p95": [3.5] * 3}, limits={"latency_p95": {"max": 2}})

    assert headline(decide(slow)) == "latency_p95 is 3.50 s, over its maximum of 2.00 s."
