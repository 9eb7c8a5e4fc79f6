import pytest

from gate.verdict import decide
from tests.support.runs import ERROR, SKIP, crash, entry, make_run, run_of, with_entries
from tests.support.verdicts import codes, ones, reason


@pytest.mark.parametrize(
    ("cases", "errors", "verdict"), [(5, 1, "warn"), (39, 2, "error"), (40, 2, "warn"), (100, 6, "error")]
)
def test_more_than_one_error_and_more_than_the_share_is_an_error(cases, errors, verdict):
    run = make_run({"correctness": [ERROR] * errors + ones(cases - errors)})

    assert decide(run, make_run({"correctness": ones(cases)})).verdict == verdict


def test_the_reason_quotes_the_commonest_error():
    run = make_run({"mrr": ones(10)})
    errors = ["TimeoutError", "KeyError: 'text'", "KeyError: 'text'"]
    run = with_entries(run, *(entry(f"q00{i}", crash("mrr", error=error)) for i, error in enumerate(errors)))

    found = reason(decide(run, None), "errors")
    assert [found[key] for key in ("of_app", "errors", "total", "commonest")] == [True, 3, 10, "KeyError: 'text'"]


def test_a_judges_errors_are_a_share_of_the_cases_that_the_metric_applies_to():
    run = make_run({"correctness": [ERROR] * 3 + [1] + [SKIP] * 96, "mrr": ones(100)})

    found = reason(decide(run, None), "errors")
    assert (found.metric, found["errors"], found["total"]) == ("correctness", 3, 4)


def test_crashes_are_a_share_of_all_cases():
    run = make_run({"context_recall": [SKIP] * 100, "token_f1": ones(100)})
    crashing = with_entries(run, *(entry(id, crash("context_recall", "token_f1")) for id in ("q000", "q001")))

    assert codes(decide(crashing, run)) == ["confirmed_breaks", "some_errors"]
    assert [reason(decide(crashing, run), "some_errors")[key] for key in ("errors", "total")] == [2, 100]


def test_a_trial_in_error_is_left_out_when_others_were_scored():
    result = decide(make_run({"mrr": [(ERROR, 1, 0)] * 4}), None).metrics["mrr"]

    assert (result.mean, result.errors) == (0.5, 0)


def test_answered_alone_is_nothing_scored_unless_it_is_all_that_was_asked():
    skipped = decide(make_run({"correctness": [SKIP] * 3}), None)

    assert (skipped.verdict, codes(skipped)) == ("error", ["nothing_scored"])
    assert reason(skipped, "nothing_scored")["commonest"] == SKIP.skipped
    assert decide(make_run({"answered": ones(3)}), None).verdict == "warn"


def test_a_run_with_no_cases_is_an_error():
    run = make_run({"faithfulness": ones(3)}, limits={"faithfulness": {"min": 0.5}, "overall": {"min": 0.5}})

    assert decide(run.replace(cases=()), None).verdict == "error"
    assert decide(run.replace(cases=()), run.replace(cases=()), run).verdict == "error"
    assert decide(run_of([]), None).verdict == "error"


def test_an_error_cannot_be_accepted():
    decision = decide(make_run({"mrr": [ERROR] * 5 + [0] * 15}), make_run({"mrr": ones(20)}), accept=True)

    assert (decision.verdict, decision.accepted) == ("error", False)
