"""What makes up for a break, what makes one certain, and which moves are only chance."""

import pytest

from gate.verdict import decide
from tests.support.runs import ERROR, entry, make_run, reworded, run_of, trial
from tests.support.verdicts import codes, ones, reason


def test_better_retrieval_does_not_make_up_for_a_wrong_answer():
    main = make_run({"exact_match": ones(50, wrong=20), "mrr": ones(50, wrong=20)})
    run = make_run({"exact_match": ones(50, wrong=22), "mrr": [1.0, 1.0, *ones(48, wrong=18)]})
    decision = decide(run, main)
    assert (decision.verdict, reason(decision, "confirmed_breaks")["fixed"]) == ("warn", 0)


def test_better_retrieval_makes_up_for_worse_retrieval():
    main, run = (
        make_run({"exact_match": ones(50), "mrr": mrr}) for mrr in (ones(50, wrong=2), ones(50, wrong=2)[::-1])
    )
    assert decide(run, main).verdict == "pass"


def test_breaks_are_certain_when_the_other_answers_are_the_same_from_other_passages():
    def version(wrong, passages):
        scores = enumerate(ones(20, wrong=wrong))
        return run_of([entry(f"q{n}", trial({"exact_match": score}, contexts=passages)) for n, score in scores])

    decision = decide(version(4, ("One.",)), version(0, ("One.", "Two.")))
    assert (decision.verdict, reason(decision, "confirmed_breaks")["why"]) == ("fail", "certain")


@pytest.mark.parametrize(("score", "verdict"), [(0.0, "warn"), (ERROR, "warn"), (1.0, "pass")])
def test_a_new_answer_is_not_vouched_for_where_mains_could_not_be_scored(score, verdict):
    others = [entry(f"q{n}", {"correctness": 1}) for n in range(39)]
    main = run_of([entry("a", trial({"correctness": ERROR}, text="Old.")), *others])
    decision = decide(run_of([entry("a", trial({"correctness": score}, text="New.")), *others]), main)
    assert (decision.verdict, "main_unjudged" in codes(decision)) == (verdict, verdict == "warn")


def test_without_reruns_an_app_that_gains_as_much_as_it_loses_lists_no_worse_case():
    main = make_run({"exact_match": ones(30, wrong=8)}, ran_app=True)
    run = reworded(make_run({"exact_match": ones(30, wrong=7)[::-1]}, ran_app=True), "In other words.")
    assert decide(run, main).changes == ()
    run = reworded(make_run({"exact_match": ones(30, wrong=10)}, ran_app=True), "In other words.")
    assert [change.direction for change in decide(run, main).changes] == ["worse"] * 2


def test_new_cases_that_score_badly_are_named():
    main, run = make_run({"exact_match": ones(6)}), make_run({"exact_match": [*ones(7), 0.0]})
    decision = decide(run, main)
    assert (decision.verdict, reason(decision, "new_cases_poor").cases) == ("pass", ("q007",))


def test_without_reruns_the_breaks_of_a_steady_app_are_listed_beside_its_fixes():
    main = make_run({"exact_match": ones(20, wrong=12)}, ran_app=True)
    run = make_run({"exact_match": ones(20, wrong=3)[::-1]}, ran_app=True)
    assert [change.direction for change in decide(run, main).changes].count("worse") == 3


def test_a_new_case_with_a_right_answer_is_not_called_poor_for_its_rank():
    main, run = (make_run({"exact_match": ones(len(mrr)), "mrr": mrr}) for mrr in (ones(6), [*ones(6), 0.3]))
    assert "new_cases_poor" not in codes(decide(run, main))
