"""A judge that goes by rules misreads some answers in a new style, and the test allows for that."""

import pytest

from gate.answers.observing import fixed_keys, observe, sketch_words
from gate.answers.preparation import prepare
from gate.metrics.requests import ReferenceFinding
from gate.records.findings import Judgement
from gate.records.privacy import hide_run
from gate.records.rules import Rules
from gate.verdict import carry_snapshots, decide
from tests.support.runs import OTHER_JUDGE, entry, run_of, trial
from tests.support.verdicts import codes

CASES = 100
SURE, BARELY, FAULT = 0.9, 0.55, 0.03
PLAIN, FORMAL = "Lock {} opens at six.", "Passage through number {} commences early each morning."
COURTEOUS = f"Thanks for asking! {PLAIN} [1] I hope this helps!"


def written(style, confidences=(), *, only=CASES, **options):
    """A run whose first cases are judged with these confidences, and whose first `only` answers are in this style."""
    entries, findings = [], {}
    for n, confidence in enumerate([*confidences, *[SURE] * (CASES - len(confidences))]):
        text, correct = (style if n < only else PLAIN).format(n), Judgement(holds=confidence >= 0.5)
        if "judge" not in options:
            correct = correct.replace(confidence=confidence)
        findings[key := f"{text} {confidence}"] = ReferenceFinding(refusal=False, correct=correct, overlaps=())
        made = trial({"correctness": correct.holds * 1.0}, text=text, findings={"reference": key})
        entries.append(entry(f"q{n:03}", made))
    fixed = fixed_keys(observe([(one.case, one.trials[0].answer) for one in entries], Rules()))
    for place, one in enumerate(entries):
        sketch = sketch_words(prepare(one.trials[0].answer, fixed=fixed).claimed, one.case.question)
        entries[place] = one.replace(trials=(one.trials[0].replace(sketch=sketch),))
    return run_of(entries, findings=findings, **options)


@pytest.mark.parametrize(
    ("style", "only", "wrong", "verdict"),
    [
        pytest.param(FORMAL, CASES, 6, "warn", id="a few, in a new style"),
        pytest.param(FORMAL, CASES, 15, "fail", id="many, in a new style"),
        pytest.param(FORMAL, 6, 6, "fail", id="a few, while the others stay"),
        pytest.param(COURTEOUS, CASES, 6, "fail", id="a few, among courtesies"),
    ],
)
def test_only_a_new_style_excuses_a_few_lost_verdicts(style, only, wrong, verdict):
    main, changed = written(PLAIN), written(style, [FAULT] * wrong, only=only)

    assert decide(changed, main).verdict == verdict
    assert ("improved" in codes(decide(main, changed))) == (verdict == "fail")


@pytest.mark.parametrize(("broken", "verdict"), [(19, "fail"), (16, "warn")])
def test_a_tenth_of_the_right_answers_lost_gets_no_margin_however_many_flip_both_ways(broken, verdict):
    main, changed = written(PLAIN, [FAULT] * 7), written(FORMAL, [SURE] * 7 + [FAULT] * broken)

    assert decide(changed, main).verdict == verdict


def test_a_few_lost_verdicts_among_recorded_answers_in_a_new_style_get_only_the_caveat():
    decision = decide(written(FORMAL, [FAULT] * 3).replace(ran_app=False), written(PLAIN))

    assert [reason.code for reason in decision.reasons if reason.level != "note"] == ["rewritten"]


def test_a_private_run_goes_by_which_answers_changed():
    main = hide_run(written(PLAIN))

    assert decide(hide_run(written(FORMAL, [FAULT] * 6)), main).verdict == "warn"
    assert decide(hide_run(written(FORMAL, [FAULT] * 6, only=6)), main).verdict == "fail"


def test_an_llm_gets_no_allowance():
    main, changed = written(PLAIN, judge=OTHER_JUDGE), written(FORMAL, [FAULT] * 6, judge=OTHER_JUDGE)

    assert decide(changed, main).verdict == "fail"


def test_an_app_that_rewords_itself_on_every_run_has_no_new_style():
    main, changed = written(PLAIN), written(FORMAL, [FAULT] * 6)
    again = written("Boats may enter gate {} from dawn.", [FAULT] * 6)
    cases = tuple(one.replace(reruns=other.trials) for one, other in zip(changed.cases, again.cases, strict=True))

    assert decide(changed.replace(cases=cases), main).verdict == "fail"


def test_plain_breaks_outweigh_fixes_that_the_judge_is_less_sure_of():
    def verdict(was, now):
        return decide(written(PLAIN, [*[FAULT] * 7, now, now]), written(PLAIN, [*[SURE] * 7, was, was])).verdict

    assert (verdict(FAULT, SURE), verdict(0.3, BARELY)) == ("warn", "fail")


def test_a_new_style_is_no_drift_before_or_after_it_is_merged():
    first, changed = written(PLAIN), written(FORMAL, [FAULT] * 6)
    main = first.replace(snapshots=carry_snapshots(first, first))
    merged = changed.replace(snapshots=carry_snapshots(main, changed))

    assert [reason.code for reason in decide(changed, main).reasons if reason.level != "note"] == ["rewritten"]
    assert decide(changed, merged).verdict == "pass"
