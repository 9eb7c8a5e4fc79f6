import pytest

from gate.records.rules import Limit
from gate.report import statements
from gate.verdict import decide
from tests.support.runs import ERROR, entry, make_run, reworded, with_entries
from tests.support.verdicts import codes, ones, reason, rerun

AUTO = {"trials": "auto"}
RIGHT, WRONG = {"correctness": 1}, {"correctness": 0}
TAGS = {index: {"tags": ("annex",) if index < 3 else ("main hall",)} for index in range(100)}
STEADY = make_run({"correctness": [*ones(95), 0, 0, 0, 0, 0]}, cases=TAGS, gate=AUTO)


def repeated(run, **exceptions):
    """Gives each case three repeats of its own score, or those named for it."""
    return run.replace(
        cases=tuple(
            one.replace(repeats={"correctness": exceptions.get(one.case.id, (one.score("correctness").value,) * 3)})
            for one in run.cases
        )
    )


VARYING = repeated(STEADY, q050=(1, 0, 1))


def changed(indices, first, reruns=(), run=STEADY):
    return with_entries(run, *(entry(f"q{i:03}", first, reruns=reruns, **TAGS[i]) for i in indices))


@pytest.mark.parametrize("main", [STEADY, VARYING])
def test_confirmed_breaks_are_named_once_with_the_tag_that_they_empty(main):
    decision = decide(changed(range(3), WRONG, [WRONG] * 5), main)

    assert (decision.verdict, codes(decision)) == ("warn", ["confirmed_breaks"])
    assert (decision.reasons[0].cases, decision.reasons[0]["emptied"]) == (("q000", "q001", "q002"), ["annex"])
    assert [part.metrics["correctness"].status for part in decision.slices] == ["warn", "pass"]
    assert (decision.metrics["correctness"].status, decision.cause) == ("warn", "generation")


@pytest.mark.parametrize(("fixed", "verdict"), [(1, "warn"), (2, "pass")])
def test_breaks_warn_only_when_they_outnumber_the_fixes(fixed, verdict):
    run = changed(range(95, 95 + fixed), RIGHT, [RIGHT] * 5, changed([10, 11], WRONG, [WRONG] * 5))

    assert decide(run, VARYING).verdict == verdict


def test_five_confirmed_breaks_fail_both_tests():
    decision = decide(changed(range(5), WRONG, [WRONG] * 5), VARYING)

    assert (decision.verdict, codes(decision)) == ("fail", ["regression", "confirmed_breaks"])
    assert [one["p"] for one in decision.reasons] == pytest.approx([1 / 32 / 0.7] * 2)


def test_confirmed_breaks_fail_though_luck_in_other_cases_holds_the_mean_up():
    run = changed(range(95, 100), RIGHT, [WRONG], changed(range(10, 15), WRONG, [WRONG] * 5))
    decision = decide(run, VARYING)

    assert (decision.verdict, decision.metrics["correctness"].delta) == ("fail", 0)
    assert (codes(decision)[0], decision.reasons[0]["why"]) == ("confirmed_breaks", "chance")


def test_cases_of_one_group_break_as_one():
    def grouped(run):
        return run.replace(cases=tuple(e.replace(case=e.case.replace(group=e.case.id[:3])) for e in run.cases))

    assert decide(grouped(changed(range(6), WRONG, [WRONG] * 5)), grouped(VARYING)).verdict == "warn"


def test_a_break_that_a_rerun_or_mains_own_repeats_refute_is_flaky():
    decision = decide(changed([50], WRONG, run=changed([7], WRONG, [WRONG, RIGHT])), VARYING)

    assert decision.verdict == "pass"
    assert (reason(decision, "flaky").cases, decision.changes) == (("q007", "q050"), ())
    assert decision.metrics["correctness"].broken == 0


def test_a_break_that_main_also_has_at_times_is_not_listed_though_a_rerun_repeats_it():
    assert decide(changed([50], WRONG, [WRONG]), VARYING).changes == ()


def test_an_improvement_lists_its_better_cases_and_no_flaky_one_as_worse():
    main = repeated(make_run({"correctness": [*ones(80), *[0] * 20]}, cases=TAGS, gate=AUTO), q050=(1, 0, 1))
    run = changed([50], WRONG, run=make_run({"correctness": ones(100)}, cases=TAGS, gate=AUTO))

    assert [change.direction for change in decide(run, main).changes] == ["better"] * 20


def test_a_fault_that_strikes_other_cases_each_time_fails_with_its_cause():
    decision = decide(changed(range(10, 25), WRONG, [RIGHT]), VARYING)

    assert (decision.verdict, codes(decision)[0], decision.cause) == ("fail", "regression", "generation")


def test_reruns_that_the_judge_failed_on_confirm_nothing():
    assert decide(changed([7], WRONG, [{"correctness": ERROR}] * 5), VARYING).verdict == "pass"


def test_breaks_without_reruns_are_confirmed_only_where_most_answers_stayed_the_same():
    run = changed([7, 8], WRONG)

    assert reason(decide(run, STEADY), "confirmed_breaks").cases == ("q007", "q008")
    assert decide(reworded(run), STEADY).verdict == "pass"


def test_a_stored_run_without_reruns_gets_the_plain_test():
    assert decide(changed(range(5), WRONG), VARYING).metrics["correctness"].p == 1 / 32


@pytest.mark.parametrize(
    ("main", "reruns", "again"),
    [
        (VARYING, [], True),
        (VARYING, [WRONG] * 4, True),
        (VARYING, [WRONG] * 5, False),
        (VARYING, [RIGHT], False),
        (STEADY, [WRONG], True),
        (STEADY, [WRONG] * 2, False),
        (STEADY, [WRONG, {"correctness": 0.1}], True),
    ],
)
def test_a_case_is_answered_again_only_while_it_disagrees_with_main(main, reruns, again):
    assert rerun(changed([7], WRONG, reruns), main, main) == ({"q007"} if again else set())


def test_no_rerun_is_wanted_that_cannot_matter():
    def wanted(run):
        return rerun(run, VARYING, VARYING)

    assert wanted(changed([50], WRONG)) == set()
    assert wanted(changed([95], RIGHT)) == set()
    assert wanted(changed([95], RIGHT, run=changed([7], WRONG))) == {"q007", "q095"}
    assert wanted(changed([95], RIGHT, [RIGHT] * 2, changed([7], WRONG, [WRONG] * 2))) == set()
    assert wanted(changed(range(20), WRONG, [WRONG] * 2)) == set()


def test_turning_reruns_off_is_a_loosening_and_turning_them_on_is_not():
    once, thrice = (make_run({"correctness": ones(5)}, gate={"trials": trials}) for trials in (1, 3))
    auto = make_run({"correctness": ones(5)}, gate=AUTO)

    assert [fact.code for fact in decide(once, auto).loosened] == ["reruns_turned_off"]
    assert decide(auto, thrice).loosened == decide(thrice, auto).loosened == ()


def test_wording_is_no_confirmed_break_where_a_rerun_restores_the_substance():
    main = make_run({"faithfulness": ones(30), "answer_relevancy": ones(30)}, gate=AUTO)
    unfaithful, terse = ({"faithfulness": value, "answer_relevancy": 0.4} for value in (0, 1))

    assert decide(with_entries(main, entry("q000", unfaithful, reruns=[terse])), main).verdict == "pass"
    assert decide(with_entries(main, entry("q000", unfaithful, reruns=[unfaithful])), main).verdict == "warn"


def test_a_limit_that_the_breaks_cross_tells_of_them_once():
    def limited(**limit):
        run = changed([7, 8], WRONG, [WRONG] * 2)
        return decide(run.replace(rules=run.rules.replace(limits={"correctness": Limit(**limit)})), STEADY)

    assert [one.reason.code for one in statements(limited(min=0.94))][:2] == ["floor", "confirmed_breaks"]
    assert [one.reason.code for one in statements(limited(max_broken=1))] == ["max_broken"]


def test_an_app_that_varies_in_one_case_gets_every_rerun_in_the_others():
    run = changed([8], WRONG, [RIGHT], changed([7], WRONG, [WRONG] * 2))

    assert rerun(run, STEADY, STEADY) == {"q007"}
