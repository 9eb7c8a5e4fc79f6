import pytest

from gate.metrics.requests import GroundingFinding, RetrievalFinding
from gate.records.cases import Context
from gate.records.findings import Claim, Judgement
from gate.records.privacy import hide_run
from gate.report import sentence
from gate.verdict import decide
from tests.support.runs import crash, entry, refusal, run_of, trial

KEY = Context(id="returns", text="Returns are free for 30 days.")
OTHER, THIRD = Context(id="shipping", text="We ship on Mondays."), Context(id="hours", text="We open at nine.")
INVENTION = "A courier collects the parcel."
YES, NO = Judgement(holds=True), Judgement(holds=False)
FINDINGS = {
    "invented": GroundingFinding(
        refusal=False, claims=(Claim(text=INVENTION, holds=False),), grounded=NO, relevant=YES
    ),
    "useful": RetrievalFinding(relevant=YES, useful=(YES, NO)),
    "useless": RetrievalFinding(relevant=NO, useful=(NO, NO)),
}
METRICS = ("correctness", "faithfulness", "context_precision")


def answer(text="Within 30 days of delivery.", contexts=(KEY, OTHER), *, invents=False, retrieval=None, **scores):
    findings = {slot: key for slot, key in (("grounding", invents and "invented"), ("retrieval", retrieval)) if key}
    scores = {**dict.fromkeys(METRICS, 1), "faithfulness": 0 if invents else 1, **scores}
    return trial(scores, text=text, contexts=contexts, findings=findings)


GOOD = answer()
LOST = answer("On Mondays.", (OTHER, THIRD), correctness=0, context_precision=0)
INVENTED = answer(INVENTION, invents=True)


def decision_on(*changes, private=False, named=(), **case):
    """Each change is a pair of trials, before and after."""
    case = {"reference": ("30 days",), "relevant_ids": ("returns",), **case}
    sides = [
        run_of(
            [entry(f"q{index:03}", change[side], **case) for index, change in enumerate(changes)],
            findings=FINDINGS,
            named=named,
        )
        for side in (1, 0)
    ]
    return decide(*(map(hide_run, sides) if private else sides))


@pytest.mark.parametrize(
    ("after", "cause", "explanation"),
    [
        (LOST, "retrieval", "The passage that answered this (returns) is no longer retrieved."),
        (
            answer(INVENTION, (OTHER,), invents=True),
            "retrieval",
            "The passage that answered this (returns) is no longer retrieved.",
        ),
        (answer("No idea.", (), correctness=0), "retrieval", "Nothing is retrieved any more."),
        (
            answer("They are free.", (KEY.replace(text="Returns are free"),), correctness=0),
            "retrieval",
            "The right source is still retrieved, but no longer the part of it that holds the answer.",
        ),
        (
            answer(contexts=(OTHER, KEY), context_precision=0.5),
            "retrieval",
            "The passage that answers this slipped from rank 1 to rank 2.",
        ),
        (
            answer(INVENTION, (OTHER, KEY), invents=True, context_precision=0.5),
            "both",
            "The passage that answers this slipped from rank 1 to rank 2, "
            f'and the answer has a new unsupported claim: "{INVENTION}"',
        ),
        (INVENTED, "generation", f'Same passages, but the answer has a new unsupported claim: "{INVENTION}"'),
        (
            answer("Within", correctness=0),
            "generation",
            "Same passages, but the answer is cut short, from 5 words to 1.",
        ),
        (
            answer("Never.", correctness=0),
            "generation",
            "Same passages, but the answer no longer agrees with the reference.",
        ),
        (
            answer("I don't know.", correctness=0, answered=0),
            "generation",
            "Same passages, but the app now declines to answer.",
        ),
        (
            answer(INVENTION, (KEY, THIRD), invents=True),
            "generation",
            "The passage that answers this is still retrieved, "
            f'but the answer has a new unsupported claim: "{INVENTION}"',
        ),
        (answer(correctness=0), None, "The same passages and answer were scored differently."),
        (crash(*METRICS), None, 'The app failed: "ValueError: no index".'),
        (
            answer("Never.", None, correctness=0),
            None,
            "The answer no longer agrees with the reference; without contexts, the cause cannot be told.",
        ),
    ],
)
def test_each_worse_case_gets_its_cause(after, cause, explanation):
    (change,) = decision_on((GOOD, after)).changes

    assert (change.direction, change.cause, sentence(change.explanation)) == ("worse", cause, explanation)


def test_with_no_ids_and_no_reference_the_judges_findings_show_the_lost_passage():
    before = answer(retrieval="useful")
    after = answer("On Mondays.", (OTHER, THIRD), retrieval="useless", context_precision=0)

    (change,) = decision_on((before, after), reference=(), relevant_ids=()).changes

    assert sentence(change.explanation) == "The passage that answered this is no longer retrieved."


def test_a_reference_is_found_as_whole_words_only():
    before = answer(contexts=("Returns take 30 days.",))
    after = answer("In 1930.", ("We opened in 1930 days after the flood.",), correctness=0)

    assert decision_on((before, after), relevant_ids=()).changes[0].cause == "retrieval"


def test_cases_that_kept_their_passages_and_answers_clear_the_writer():
    distracted = (GOOD, answer("At nine.", (KEY, THIRD), correctness=0))

    assert decision_on(distracted).changes[0].cause is None
    assert decision_on(distracted, *[(GOOD, GOOD)] * 5).changes[0].cause == "retrieval"


@pytest.mark.parametrize(
    ("lost", "invented", "cause", "text"),
    [
        (
            8,
            0,
            "retrieval",
            "All 8 worse questions got poorer passages; for each, the text with the answer is no longer",
        ),
        (12, 1, "retrieval", "12 of the 13 worse questions got poorer passages"),
        (0, 8, "generation", "All 8 worse questions got a poorer answer from passages as good as before."),
        (8, 6, "both", "Of the 14 worse questions, 8 got poorer passages, and 6 got a poorer answer"),
    ],
)
def test_the_cause_of_the_run(lost, invented, cause, text):
    decision = decision_on(*[(GOOD, LOST)] * lost, *[(GOOD, INVENTED)] * invented, *[(GOOD, GOOD)] * 30)

    assert (decision.verdict, decision.cause) == ("fail", cause)
    assert sentence(decision.cause_evidence).startswith(text)


def test_a_stage_that_only_varies_is_not_blamed():
    noise = [(GOOD, INVENTED)] * 14 + [(INVENTED, GOOD)] * 10

    assert decision_on(*[(GOOD, LOST)] * 8, *noise).cause == "retrieval"


def test_a_fall_in_retrieval_alone_is_not_put_down_to_one_poor_answer():
    demoted = answer(contexts=(OTHER, KEY), context_precision=0.8)

    changes = [*[(GOOD, demoted)] * 20, (LOST, GOOD), (GOOD, INVENTED), *[(GOOD, GOOD)] * 30]

    decision = decision_on(*changes, named=("context_precision",))

    assert [reason.metric for reason in decision.reasons if reason.level == "fail"] == ["context_precision"]
    assert decision.cause == "retrieval"


def test_a_pass_has_no_cause_and_crashes_have_none():
    assert decision_on((GOOD, LOST), (LOST, GOOD), *[(GOOD, GOOD)] * 30).cause is None
    crashes = decision_on(*[(GOOD, crash(*METRICS))] * 5, *[(GOOD, GOOD)] * 95)
    assert (crashes.verdict, crashes.cause) == ("fail", None)
    assert sentence(crashes.cause_evidence) == "All 5 worse questions ended in an error."
    assert crashes.changes[0].new_error == "ValueError: no index"


def test_changes_run_from_the_worst_to_the_best_and_leave_out_slight_ones():
    slight = answer("In 30 days.", faithfulness=0.95)

    changes = decision_on((LOST, GOOD), (GOOD, INVENTED), (GOOD, slight), (INVENTED, GOOD), (GOOD, LOST)).changes

    assert [change.id for change in changes] == ["q004", "q001", "q003", "q000"]
    assert (changes[1].scores, changes[1].broke) == ({"faithfulness": (1, 0)}, ("faithfulness",))
    assert changes[1].unsupported == (INVENTION,)


def test_a_refusal_shows_no_stand_in_score():
    (change,) = decision_on((GOOD, refusal("correctness", "faithfulness", context_precision=1))).changes

    assert change.scores["faithfulness"] == (1, None)


def test_the_explanation_speaks_of_the_worst_trial():
    before, after = (
        run_of([entry("q", *own, critical=True)], findings=FINDINGS)
        for own in ((INVENTED, GOOD, GOOD), (GOOD, INVENTED, INVENTED))
    )

    (change,) = decide(after, before).changes

    assert (change.baseline_trial, change.trial, change.unsupported) == (1, 1, (INVENTION,))


def test_a_private_run_gets_the_same_causes_with_no_text_and_no_digest():
    decision = decision_on((GOOD, LOST), (GOOD, INVENTED), private=True)

    assert [change.cause for change in decision.changes] == ["retrieval", "generation"]
    assert not any(text in decision.model_dump_json() for text in ("courier", "returns", "digest:"))
