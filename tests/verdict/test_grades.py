"""An answer is right, declined or wrong, and only one that became right offsets a break."""

import pytest

from gate.verdict import decide
from tests.support.runs import crash, entry, refusal, reworded, run_of, trial
from tests.support.verdicts import codes, reason

METRICS = ("correctness", "groundedness", "relevance")
RIGHT = trial(dict.fromkeys(METRICS, 1))
WRONG = trial({"correctness": 0, "groundedness": 0, "relevance": 1})
DECLINED = refusal(*METRICS)
CRASHED = crash(*METRICS)


def change(*steps, size=60, **options):
    """Each step is a count, main's answer and the change's. The other cases stay right."""
    pairs = [(old, new) for count, old, new in steps for _ in range(count)]
    pairs += [(RIGHT, RIGHT)] * (size - len(pairs))
    main, run = (run_of([entry(f"q{n:02}", pair[side]) for n, pair in enumerate(pairs)], **options) for side in (0, 1))
    return run, main


@pytest.mark.parametrize(
    ("old", "new", "direction"),
    [
        (RIGHT, DECLINED, "worse"),
        (RIGHT, WRONG, "worse"),
        (DECLINED, WRONG, "worse"),
        (DECLINED, CRASHED, "worse"),
        (WRONG, CRASHED, "worse"),
        (WRONG, DECLINED, "better"),
        (DECLINED, RIGHT, "better"),
        (CRASHED, WRONG, "better"),
    ],
)
def test_a_step_down_is_a_break_and_a_step_up_is_not(old, new, direction):
    decision = decide(*change((1, old, new)))

    assert [(one.direction, bool(one.broke)) for one in decision.changes] == [(direction, direction == "worse")]
    assert ("confirmed_breaks" in codes(decision)) == (direction == "worse")


@pytest.mark.parametrize("style", [lambda run: run, reworded], ids=["same words", "other words"])
def test_refusals_that_become_inventions_fail_though_no_mean_falls(style):
    run, main = change((7, DECLINED, WRONG))

    decision = decide(style(run), main)

    assert (decision.verdict, decision.metrics["correctness"].delta) == ("fail", 0)
    assert not any(result.improved for result in decision.metrics.values())
    assert {one.explanation.fault.code for one in decision.changes} == {"guesses"}


def test_without_a_reference_an_unsupported_answer_is_wrong():
    grounded, invented = (trial({"groundedness": value}) for value in (1, 0))
    steps = (7, refusal("groundedness"), invented), (53, grounded, grounded)

    assert decide(*change(*steps)).verdict == "fail"


def test_a_refusal_that_becomes_right_by_the_reference_is_no_break():
    from_memory = trial({"correctness": 1, "groundedness": 0, "relevance": 1})

    assert decide(*change((7, DECLINED, from_memory))).verdict == "pass"


@pytest.mark.parametrize("count", [8, 25])
def test_wrong_answers_may_become_refusals(count):
    assert decide(*change((count, WRONG, DECLINED))).verdict == "pass"


@pytest.mark.parametrize("broken", [(RIGHT, WRONG), (RIGHT, DECLINED), (DECLINED, WRONG)])
def test_refusing_more_offsets_no_break(broken):
    decision = decide(*change((6, *broken), (9, WRONG, DECLINED)))

    assert (decision.verdict, reason(decision, "confirmed_breaks")["fixed"]) == ("fail", 0)


def test_inventions_offset_no_new_refusal_but_right_answers_do():
    assert decide(*change((6, RIGHT, DECLINED), (6, DECLINED, WRONG))).metrics["answered"].status == "fail"
    assert decide(*change((6, RIGHT, DECLINED), (6, DECLINED, RIGHT))).verdict == "pass"


def test_a_metric_that_main_mostly_fails_does_not_call_an_answer_wrong():
    long, declined = trial({"token_f1": 0.3}), refusal("token_f1")

    assert decide(*change((10, long, declined), (50, long, long))).verdict == "fail"
    assert decide(*change((10, declined, long), (50, long, long))).verdict == "pass"
