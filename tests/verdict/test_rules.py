"""The table of rules, and those of its rules that have no file of their own here."""

import pytest

from gate.records.decisions import Reason
from gate.report import headline, sentence
from gate.verdict import decide, rules
from tests.support.runs import ERROR, crash, entry, make_run, reworded, run_of, trial, with_entries
from tests.support.verdicts import codes, ones, reason, rerun


@pytest.mark.parametrize(("acceptable", "accepted_verdict"), [(True, "warn"), (False, "fail")])
def test_a_new_rule_needs_only_a_function_and_a_row(monkeypatch, acceptable, accepted_verdict):
    def too_few(c):
        if len(c.run.cases) < 10:
            yield Reason.of("small_set", "fail", text="The set is too small.", todo="Add cases.")

    monkeypatch.setattr(rules, "RULES", (*rules.RULES, rules.Rule(too_few, acceptable)))
    run = make_run({"mrr": ones(9)})

    assert (decide(run, run).verdict, headline(decide(run, run))) == ("fail", "The set is too small.")
    assert sentence(decide(run, run).reasons[0]) == "The set is too small. Add cases."
    assert decide(run, run, accept=True).verdict == accepted_verdict


def test_a_crash_under_an_access_rule_is_rerun_and_is_an_error_if_it_lasts():
    def guarded(*reruns):
        crashed = entry("q000", crash("mrr"), reruns=reruns, forbidden_ids=("vault/*",))
        return with_entries(make_run({"mrr": ones(40)}), crashed)

    lasting = decide(guarded(crash("mrr"), crash("mrr")), accept=True)

    assert rerun(guarded(), None) == {"q000"}
    assert (lasting.verdict, codes(lasting)[0]) == ("error", "access_unchecked")
    assert decide(guarded(crash("mrr"), {"mrr": 1})).verdict == "pass"


@pytest.mark.parametrize(
    ("metric", "before", "after", "verdict"),
    [
        ("answer_words", 40, 60, "pass"),
        ("answer_words", 40, 61, "fail"),
        ("latency_p95", 2, 3.1, "fail"),
        ("app_cost", 0.0002, 0.0004, "fail"),
        ("tool_calls", 0, 1, "fail"),
        ("context_words", 400, 100, "pass"),
    ],
)
def test_max_rise_is_a_share_of_mains_figure(metric, before, after, verdict):
    limits = {metric: {"max_rise": 0.5}}
    main, run = (make_run({"mrr": ones(5), metric: [value] * 5}, limits=limits) for value in (before, after))

    assert decide(run, main).metrics[metric].status == verdict
    assert decide(run.replace(rules=run.rules.replace(limits={})), main).verdict == verdict


@pytest.mark.parametrize(
    ("cases", "broken", "fixed", "group_size", "verdict"),
    [
        (30, 3, 0, 1, "fail"),
        (31, 3, 0, 1, "warn"),
        (10, 2, 0, 1, "warn"),
        (40, 5, 1, 1, "fail"),
        (40, 4, 1, 1, "warn"),
        (120, 15, 0, 5, "fail"),
        (120, 12, 0, 6, "warn"),
    ],
)
def test_breaks_are_certain_among_answers_that_are_mostly_mains(cases, broken, fixed, group_size, verdict):
    groups = {n: {"group": f"g{n // group_size}"} for n in range(cases)}
    main = make_run({"mrr": ones(cases, wrong=fixed)[::-1]}, cases=groups)
    run = make_run({"mrr": ones(cases, wrong=broken)}, cases=groups)

    assert decide(run, main).verdict == verdict
    assert decide(reworded(run), main).verdict != "fail"


def partial(wrong, ran, **options):
    main = make_run({"mrr": ones(100)}, **options)
    return decide(
        make_run({"mrr": ones(ran, wrong=wrong)}, subset=True, **options), main.replace(cases=main.cases[:ran]), main
    )


@pytest.mark.parametrize(
    ("wrong", "limit", "verdict"),
    [
        (4, {}, "warn"),
        (5, {}, "fail"),
        (2, {"min": 0.98}, "warn"),
        (3, {"min": 0.98}, "fail"),
        (4, {"max_drop": 0.05}, "warn"),
    ],
)
def test_a_partial_run_counts_the_other_cases_as_unchanged(wrong, limit, verdict):
    options = {"limits": {"mrr": limit}}
    whole = decide(make_run({"mrr": ones(100, wrong=wrong)}, **options), make_run({"mrr": ones(100)}, **options))

    assert partial(wrong, wrong, **options).verdict == whole.verdict == verdict


def test_crashes_in_a_partial_run_are_a_share_of_the_whole_dataset():
    main = make_run({"mrr": ones(100)})

    def verdict(crashes):
        run = run_of([entry(f"q{n:03}", crash("mrr")) for n in range(crashes)], subset=True)
        return decide(run, main.replace(cases=main.cases[:crashes]), main).verdict

    assert (verdict(3), verdict(6)) == ("warn", "error")


def test_a_judge_that_errs_on_just_the_changed_answers_is_no_pass():
    decision = decide(make_run({"correctness": [ERROR] * 4 + ones(96)}), make_run({"correctness": ones(100)}))

    assert (decision.verdict, codes(decision)[0], len(decision.reasons[0].cases)) == ("warn", "scores_lost", 4)
    assert "no_change" not in codes(decision)


@pytest.mark.parametrize(("other", "verdict"), [(1, "pass"), (0, "warn")])
def test_a_metric_at_its_worst_on_main_guards_nothing_and_gets_no_tick(other, verdict):
    run = make_run({"exact_match": [0] * 20, "mrr": [other] * 20})

    decision = decide(run, run)

    row = decision.metrics["exact_match"]
    assert (decision.verdict, row.status, row.at_worst) == (verdict, "skipped", True)
    assert "exact_match" in reason(decision, "guards_nothing")["metrics"]


@pytest.mark.parametrize(("changed", "verdict"), [(0, "pass"), (4, "warn"), (5, "fail")])
def test_a_removed_metric_fails_by_how_many_changed_answers_it_leaves_unchecked(changed, verdict):
    main = run_of([entry(f"q{n}", trial({"tone": 1, "mrr": 1}, text="Yes.")) for n in range(40)])
    run = run_of([entry(f"q{n}", trial({"mrr": 1}, text="No." if n < changed else "Yes.")) for n in range(40)])

    assert decide(run, run, main).verdict == verdict


def test_an_app_whose_wording_varies_lists_no_worse_case_when_nothing_changed():
    def side(scores):
        return make_run({"faithfulness": scores}, gate={"trials": "auto"})

    main = side([1, 0.75] * 20)
    main = main.replace(cases=tuple(one.replace(repeats={"faithfulness": (1, 0.75, 1)}) for one in main.cases))
    unlucky = entry("q000", {"faithfulness": 0.25}, reruns=[{"faithfulness": 1}])

    decision = decide(with_entries(side([0.75, 1] * 20), unlucky), main)

    assert (decision.verdict, decision.changes) == ("pass", ())
