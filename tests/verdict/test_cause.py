import pytest

from gate.metrics.requests import GroundingFinding, RetrievalFinding
from gate.records.cases import Context
from gate.records.findings import Claim, Judgement
from gate.records.privacy import hide_run
from gate.verdict import decide
from tests.support.runs import crash, entry, refusal, run_of, trial
from tests.support.verdicts import told

KEY = Context(id="returns", text="Returns are free for 30 days.")
OTHER, THIRD = Context(id="shipping", text="We ship on Mondays."), Context(id="hours", text="We open at nine.")
INVENTION = "A courier collects the parcel."
UNSUPPORTED = ("unsupported_claim", INVENTION)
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
        (LOST, "retrieval", ("passage_lost", ["returns"])),
        (answer(INVENTION, (OTHER,), invents=True), "retrieval", ("passage_lost", ["returns"])),
        (answer("No idea.", (), correctness=0), "retrieval", ("nothing_retrieved",)),
        (
            answer("They are free.", (KEY.replace(text="Returns are free"),), correctness=0),
            "retrieval",
            ("part_of_source_lost",),
        ),
        (answer(contexts=(OTHER, KEY), context_precision=0.5), "retrieval", ("passage_slipped", 1, 2)),
        (
            answer(INVENTION, (OTHER, KEY), invents=True, context_precision=0.5),
            "both",
            ("passage_slipped", 1, 2, UNSUPPORTED),
        ),
        (INVENTED, "generation", ("answer_got_worse", UNSUPPORTED, "same")),
        (answer("Within", correctness=0), "generation", ("answer_got_worse", ("cut_short", 5, 1), "same")),
        (answer("Never.", correctness=0), "generation", ("answer_got_worse", ("disagrees_with_reference",), "same")),
        (
            answer("I don't know.", correctness=0, answered=0),
            "generation",
            ("answer_got_worse", ("declines", False), "same"),
        ),
        (
            answer(INVENTION, (KEY, THIRD), invents=True),
            "generation",
            ("answer_got_worse", UNSUPPORTED, "hold_the_answer"),
        ),
        (answer(correctness=0), None, ("scored_differently", "both")),
        (crash(*METRICS), None, ("app_failed", "ValueError: no index")),
        (answer("Never.", None, correctness=0), None, ("answer_got_worse", ("disagrees_with_reference",), "unknown")),
    ],
)
def test_each_worse_case_gets_its_cause(after, cause, explanation):
    (change,) = decision_on((GOOD, after)).changes

    assert (change.direction, change.cause, told(change.explanation)) == ("worse", cause, explanation)


def test_with_no_ids_and_no_reference_the_judges_findings_show_the_lost_passage():
    before = answer(retrieval="useful")
    after = answer("On Mondays.", (OTHER, THIRD), retrieval="useless", context_precision=0)

    (change,) = decision_on((before, after), reference=(), relevant_ids=()).changes

    assert told(change.explanation) == ("passage_lost",)


def test_a_reference_is_found_as_whole_words_only():
    before = answer(contexts=("Returns take 30 days.",))
    after = answer("In 1930.", ("We opened in 1930 days after the flood.",), correctness=0)

    assert decision_on((before, after), relevant_ids=()).changes[0].cause == "retrieval"


def test_cases_that_kept_their_passages_and_answers_clear_the_writer():
    distracted = (GOOD, answer("At nine.", (KEY, THIRD), correctness=0))

    assert decision_on(distracted).changes[0].cause is None
    assert decision_on(distracted, *[(GOOD, GOOD)] * 5).changes[0].cause == "retrieval"


@pytest.mark.parametrize(
    ("lost", "invented", "cause", "evidence"),
    [
        (8, 0, "retrieval", ("poorer_passages", 8, 8, 8)),
        (12, 1, "retrieval", ("poorer_passages", 13, 12, 12)),
        (0, 8, "generation", ("poorer_answers", 8, 8)),
        (8, 6, "both", ("poorer_passages_and_answers", 14, 8, 6)),
    ],
)
def test_the_cause_of_the_run(lost, invented, cause, evidence):
    decision = decision_on(*[(GOOD, LOST)] * lost, *[(GOOD, INVENTED)] * invented, *[(GOOD, GOOD)] * 30)

    assert (decision.verdict, decision.cause) == ("fail", cause)
    assert told(decision.cause_evidence) == evidence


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
    assert told(crashes.cause_evidence) == ("mostly_errors", 5, 5)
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
        run_of([entry(f"q{n}", *own) for n in range(5)], findings=FINDINGS)
        for own in ((INVENTED, GOOD, GOOD), (GOOD, INVENTED, INVENTED))
    )

    change = decide(after, before).changes[0]

    assert (change.baseline_trial, change.trial, change.unsupported) == (1, 1, (INVENTION,))


def test_a_private_run_gets_the_same_causes_with_no_text_and_no_digest():
    decision = decision_on((GOOD, LOST), (GOOD, INVENTED), private=True)

    assert [change.cause for change in decision.changes] == ["retrieval", "generation"]
    assert not any(text in decision.model_dump_json() for text in ("courier", "returns", "digest:"))
