import pytest

from gate.records.privacy import hide_run
from gate.report import sentence
from gate.verdict import decide
from tests.support.runs import ERROR, OTHER_JUDGE, SKIP, entry, make_run, with_entries
from tests.support.verdicts import codes, ones, reason, told

FIRST_TEN = {index: {"tags": ("billing",)} for index in range(10)}


def limit(**fields):
    return {"limits": {"faithfulness": fields}, "cases": FIRST_TEN}


def change(old, new, wrong=0, **options):
    main = make_run({"faithfulness": ones(100), "context_recall": ones(100)}, **old)
    return decide(
        make_run({"faithfulness": ones(100, wrong=wrong), "context_recall": ones(100)}, **new), main, **options
    )


RELAXED = "setting_relaxed"
LOOSENINGS = [
    (limit(min=0.99), limit(min=0.9), 2, (RELAXED, "min", 0.99, 0.9, "faithfulness")),
    (limit(min=0.99), {}, 2, (RELAXED, "min", 0.99, "faithfulness")),
    (limit(max_drop=0.02), limit(), 2, (RELAXED, "max_drop", 0.02, 0.25, "faithfulness")),
    (limit(max_broken=1), limit(max_broken=2), 2, (RELAXED, "max_broken", 1, 2, "faithfulness")),
    (limit(tags={"billing": {"min": 0.9}}), limit(), 2, (RELAXED, "min", 0.9, "faithfulness", "billing")),
    ({}, {"gate": {"alpha": 0.001}}, 6, (RELAXED, "alpha", 0.05, 0.001)),
    ({}, {"gate": {"tolerance": 0.1}}, 6, (RELAXED, "tolerance", 0.02, 0.1)),
    ({"cases": {0: {"critical": True}}}, {}, 1, ("no_longer_critical", ["q000"])),
]


def loosened(decision):
    assert all(map(sentence, decision.loosened))
    return tuple(map(told, decision.loosened))


@pytest.mark.parametrize(("old", "new", "wrong", "fact"), LOOSENINGS)
def test_a_loosening_is_called_out_and_fails_only_when_it_is_what_passes(old, new, wrong, fact):
    harmless, hiding, accepted = change(old, new), change(old, new, wrong), change(old, new, wrong, accept=True)

    assert (harmless.verdict, loosened(harmless)) == ("pass", (fact,))
    assert (hiding.verdict, codes(hiding)[0]) == ("fail", "loosened_to_pass")
    assert (accepted.verdict, accepted.accepted) == ("warn", True)


@pytest.mark.parametrize(("old", "new"), [case[:2] for case in LOOSENINGS])
def test_tightening_is_not_called_out(old, new):
    assert loosened(change(new, old)) == ()


def test_the_reason_says_what_mains_spec_would_have_failed():
    floor = reason(change(limit(min=0.99), {}, wrong=2), "loosened_to_pass").inner

    assert (floor.code, floor.metric, floor["figure"], floor["limit"]) == ("floor", "faithfulness", 0.98, 0.99)


def test_weights_that_lift_overall_over_its_floor():
    floor = {"limits": {"overall": {"min": 0.995}}}

    decision = change(floor, {**floor, "weights": {"faithfulness": 0.01}}, wrong=2)

    lifted = pytest.approx(0.99, abs=0.005), pytest.approx(1, abs=0.005)
    assert (decision.verdict, loosened(decision)) == ("fail", (("weights_lift_overall", *lifted),))


def test_allowing_more_errors_to_get_past_them():
    run = make_run({"mrr": [ERROR] * 5 + ones(15)}, gate={"max_errors": 0.5})

    assert codes(decide(run, make_run({"mrr": ones(20)})))[0] == "loosened_to_pass"


def test_a_metric_removed_or_redefined_and_fewer_trials():
    main = make_run({"mrr": ones(9), "ndcg": ones(9)}, limits={"ndcg": {"min": 0.9}}, gate={"trials": 3})
    run = make_run({"mrr": ones(9)}, options={"mrr": {"k": 50}})

    assert loosened(decide(run, run, main)) == (
        ("metric_redefined", "mrr", ["k"]),
        ("metric_removed", "ndcg", True),
        (RELAXED, "trials", 3, 1),
    )


def test_regrouping_and_untagging_are_called_out():
    old = limit(tags={"billing": {"min": 0.9}})

    decision = change(old, {**old, "cases": {**FIRST_TEN, 0: {"group": "g"}}})

    assert loosened(decision) == (
        ("cases_edited", "regrouped", ["q000"]),
        ("cases_edited", "untagged", ["q000"]),
    )


@pytest.mark.parametrize("stored", [lambda run: run, hide_run])
def test_added_removed_and_edited_cases_are_listed(stored):
    main = make_run({"mrr": ones(10)})
    edits = entry("q001", {"mrr": 0}, question="Another?"), entry("q002", {"mrr": 1}, reference=("Another",))
    run = with_entries(main, *edits)
    run = run.replace(cases=(*run.cases[1:], entry("new", {"mrr": 0})))

    decision = decide(run, run.replace(cases=run.cases[1:-1]), stored(main))

    assert decision.dataset.model_dump() == {
        "added": ("new",),
        "removed": ("q000",),
        "edited": ("q001",),
        "rejudged": ("q002",),
    }
    assert (decision.verdict, decision.metrics["mrr"].paired, len(loosened(decision))) == ("warn", 8, 3)


@pytest.mark.parametrize(
    ("cases", "kept", "partial", "verdict"),
    [
        (10, 6, False, "warn"),
        (10, 5, False, "fail"),
        (6, 2, False, "fail"),
        (100, 90, False, "warn"),
        (100, 89, False, "fail"),
        (10, 1, True, "pass"),
    ],
)
def test_removing_over_a_tenth_of_the_cases_fails_unless_the_run_is_partial(cases, kept, partial, verdict):
    main, run = make_run({"mrr": ones(cases)}), make_run({"mrr": ones(kept)}, subset=partial)

    decision = decide(run, run, main)

    assert decision.verdict == verdict
    assert bool(loosened(decision)) is not partial


def test_a_baseline_that_shares_no_case_is_the_headline():
    main = make_run({"mrr": ones(10)})
    run = main.replace(cases=(entry("other", {"mrr": 1}),))

    for subset, verdict in ((False, "fail"), (True, "warn")):
        decision = decide(run.replace(subset=subset), main.replace(cases=()), main)
        assert (decision.verdict, codes(decision)[0]) == (verdict, "no_shared_cases")


def test_accept_lets_an_intended_regression_through_and_says_so():
    decision = change({}, {}, wrong=10, accept=True)

    assert (decision.verdict, decision.accepted, decision.cause) == ("warn", True, "generation")
    assert (reason(decision, "regression").level, reason(decision, "regression").accepted) == ("warn", True)
    assert not change({}, {}, accept=True).accepted


def test_mains_means_under_the_old_judge_are_shown_and_not_compared():
    main = make_run({"faithfulness": ones(20), "mrr": ones(20)})
    run = make_run({"faithfulness": [0.5] * 20, "mrr": ones(20)}, judge=OTHER_JUDGE)

    decision = decide(run, run, main)

    result = decision.metrics["faithfulness"]
    assert (decision.verdict, result.recorded, result.baseline, decision.overall.recorded) == ("pass", 1, 0.5, 1)
    assert decision.metrics["mrr"].recorded is None
    assert reason(decision, "judge_changed")["was"] == "keyless"


def test_a_comparison_with_nothing_in_it_is_no_plain_pass():
    scored, unscored = (make_run({"mrr": [score] * 9, "ndcg": [score] * 9}) for score in (1, SKIP))
    lost = make_run({"mrr": [SKIP] * 8 + [1], "ndcg": ones(9)})

    assert (decide(scored, unscored).verdict, codes(decide(scored, unscored))) == ("warn", ["not_compared"])
    assert (decide(lost, scored).verdict, codes(decide(lost, scored))) == ("warn", ["scores_lost"])
