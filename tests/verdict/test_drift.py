import pytest

from gate.records.privacy import hide_run
from gate.storage.runfile import dump_run, parse_run
from gate.verdict import carry_snapshots, decide
from tests.support.runs import OTHER_JUDGE, make_run, reworded
from tests.support.verdicts import codes, ones, reason


def scoring(wrong, **options):
    return reworded(make_run({"correctness": ones(60, wrong=wrong)}, **options), f"Version {wrong}.")


def merge_all(*wrongs):
    """Each change's decision, and the last baseline."""
    baseline, decisions = scoring(wrongs[0]), []
    for wrong in wrongs[1:]:
        run = scoring(wrong)
        decisions.append(decide(run, baseline))
        baseline = run.replace(snapshots=carry_snapshots(baseline, run))
    return decisions, baseline


def test_ten_small_drops_do_not_add_up_unseen():
    decisions, _ = merge_all(*range(11))

    assert [decision.verdict for decision in decisions] == ["pass"] * 5 + ["warn"] * 5
    drift = reason(decisions[-1], "drift")
    assert (drift["changes"], drift["movement"]["before"], round(drift["movement"]["after"], 2)) == (10, 1, 0.83)


def test_drift_is_seen_however_slow_and_the_snapshots_stay_few():
    decisions, baseline = merge_all(*(step // 10 for step in range(61)))

    assert codes(decisions[-1]) == ["drift"]
    assert len(baseline.snapshots) <= 4


def test_drift_is_seen_after_an_improvement():
    decisions, _ = merge_all(*[20] * 5, *[0] * 5, *range(9))

    assert codes(decisions[-1]) == ["drift"]


@pytest.mark.parametrize("lost", [6, 8])
def test_a_drift_that_was_merged_stops_warning(lost):
    decisions, _ = merge_all(*range(lost), *[lost] * 25)

    assert (decisions[12].verdict, {decision.verdict for decision in decisions[21:]}) == ("warn", {"pass"})


def test_an_accepted_drop_does_not_warn_and_does_not_hide_the_drift_around_it():
    decisions, _ = merge_all(0, 2, 4, 14, 14, 16, 18)

    assert [decision.verdict for decision in decisions[:4]] == ["pass", "pass", "fail", "pass"]
    assert "drift" not in codes(decisions[2])
    assert codes(decisions[-1]) == ["drift"]


def test_a_recovery_ends_the_warning():
    decisions, _ = merge_all(*range(9), 1)

    assert decisions[-1].verdict == "pass"


def test_snapshots_survive_the_file_and_hold_no_text():
    _, baseline = merge_all(*range(9))

    stored = parse_run(dump_run(hide_run(baseline)), "baseline.json")

    assert codes(decide(hide_run(scoring(9)), stored)) == ["drift"]
    assert b"Question" not in dump_run(stored)


def test_only_like_is_compared_with_a_snapshot():
    _, baseline = merge_all(*range(9))
    new_references = {index: {"reference": ("Another",)} for index in range(9)}

    for run in (scoring(8, judge=OTHER_JUDGE), scoring(8, cases=new_references)):
        assert decide(run, run, baseline).verdict == "pass"
    assert carry_snapshots(baseline, scoring(8, judge=OTHER_JUDGE)) == ()


def test_a_changed_evaluator_leaves_the_snapshots():
    old, new = (make_run({"tone": ones(9)}, evaluators={"evaluators:tone": source}) for source in "ab")

    assert "tone" in carry_snapshots(old, old)[0].scores
    assert "tone" not in carry_snapshots(old, new)[0].scores


def test_while_a_drift_warning_stands_a_change_that_breaks_more_fails():
    def after(broken):
        return make_run({"correctness": [0] * broken + [1] * (100 - broken)}, gate={"trials": "auto"})

    baseline, verdicts = after(0), []
    for broken in range(2, 12, 2):
        decision = decide(after(broken), baseline)
        verdicts.append(decision.verdict)
        baseline = after(broken).replace(snapshots=carry_snapshots(baseline, after(broken)))

    assert verdicts == ["warn", "warn", "fail", "fail", "fail"]
    assert reason(decision, "confirmed_breaks")["why"] == "drift"
    assert decide(after(10), baseline).verdict == "warn"


def test_a_new_judge_keeps_the_earlier_scores_that_needed_none():
    old, new = (
        make_run({"mrr": ones(9), "correctness": ones(9)}, **options) for options in ({}, {"judge": OTHER_JUDGE})
    )

    assert [*carry_snapshots(old, new)[0].scores] == ["mrr"]


def test_rewording_a_question_does_not_clear_its_drop():
    def version(wrong):
        cases = {n: {"question": f"Another way to ask {n}?"} for n in range(wrong)}
        return scoring(wrong, cases=cases)

    baseline = version(0)
    for wrong in range(1, 7):
        baseline = version(wrong).replace(snapshots=carry_snapshots(baseline, version(wrong)))
    assert reason(decide(version(7), baseline), "drift")["movement"]["before"] == 1
