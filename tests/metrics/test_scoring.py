from math import log2

import pytest

from gate.answers.preparation import prepare
from gate.errors import CaseError
from gate.metrics import ON_BY_DEFAULT, Evidence, define, plan_requests, score_answer
from gate.metrics.requests import (
    GroundingFinding,
    Overlap,
    ReferenceFinding,
    RetrievalFinding,
    ReverseFinding,
    SimilarityFinding,
)
from gate.records.cases import Answer, Case, Checks, Context
from gate.records.findings import Claim, Judgement
from gate.records.rules import MetricOptions

YES, NO = Judgement(holds=True), Judgement(holds=False)
CASE = Case(id="ferry", question="When does the ferry leave?", reference=("At noon.",))
ANSWER = Answer(text="It leaves at noon.", contexts=(Context(text="The ferry leaves at noon."),))
RETRIEVAL = ("retrieval_relevance", "context_precision", "context_recall")
ABOUT_THE_ANSWER = ("correctness", "answer_correctness", "relevance", "answer_relevancy")
ABOUT_CLAIMS = ("faithfulness", "groundedness")


def claims(*flags):
    return tuple(Claim(text="a claim", holds=bool(flag)) for flag in flags)


PERFECT = {
    "retrieval": RetrievalFinding(relevant=YES, useful=(YES,), statements=(claims(1),)),
    "grounding": GroundingFinding(refusal=False, claims=claims(1), grounded=YES, relevant=YES),
    "reference": ReferenceFinding(refusal=False, correct=YES, overlaps=(Overlap(both=("noon",)),)),
    "reverse": ReverseFinding(cosines=(0.9999997, 1.0000001)),
    "similarity": SimilarityFinding(cosines=(0.9999996,)),
}


def scored(names=(*ON_BY_DEFAULT, "answered"), case=CASE, answer=ANSWER, k=None, **changes):
    """Scores from perfect findings, but for `changes`; only the findings that were asked for are on hand."""
    metrics = [define(name, MetricOptions(k=k)) for name in names]
    findings = {}
    for slot in plan_requests(case, answer, metrics):
        change = changes.get(slot, {})
        findings[slot] = change if isinstance(change, CaseError) else PERFECT[slot].replace(**change)
    return score_answer(Evidence(case, answer, findings), metrics)


def value(name, **arguments):
    return scored([name], **arguments)[name].value


def values(scores, names):
    return {scores[name].value for name in names}


def asked(names=ON_BY_DEFAULT, case=CASE, answer=ANSWER):
    return set(plan_requests(case, answer, [define(name, MetricOptions()) for name in names]))


def test_a_perfect_score_is_exactly_one():
    assert {score.value for score in scored().values()} == {1.0}


@pytest.mark.parametrize(
    ("flags", "expected"), [((1, 0, 1), (1 + 2 / 3) / 2), ((0, 1), 0.5), ((0, 0), 0), ((1, 1, 0), 1)]
)
def test_context_precision_averages_over_useful_positions(flags, expected):
    useful = tuple(Judgement(holds=bool(flag)) for flag in flags)
    answer = ANSWER.replace(contexts=ANSWER.contexts * len(flags))
    assert value("context_precision", answer=answer, retrieval={"useful": useful}) == pytest.approx(expected)


def test_faithfulness_is_the_share_of_supported_claims():
    assert value("faithfulness", grounding={"claims": claims(1, 0, 1, 1)}) == 0.75


def test_each_yes_no_metric_follows_its_own_judgement():
    scores = scored(grounding={"grounded": NO}, retrieval={"relevant": NO})
    assert values(scores, ["groundedness", "retrieval_relevance"]) == {0}
    assert values(scores, ["relevance", "correctness"]) == {1}
    scores = scored(grounding={"relevant": NO}, reference={"correct": NO})
    assert values(scores, ["groundedness", "retrieval_relevance"]) == {1}
    assert values(scores, ["relevance", "correctness"]) == {0}


def test_answer_correctness_blends_claims_and_similarity():
    overlap = Overlap(both=("a", "b"), answer_only=("c",), reference_only=("d", "e", "f"))
    result = value("answer_correctness", reference={"overlaps": (overlap,)}, similarity={"cosines": (0.8,)})
    assert result == pytest.approx(0.7 * 0.5 + 0.3 * 0.8)


def test_negative_cosines_count_as_zero():
    assert value("answer_relevancy", reverse={"cosines": (-0.4, 0.2)}) == 0
    assert value("answer_correctness", similarity={"cosines": (-0.5,)}) == 0.7


def test_the_best_of_several_references_counts():
    scores = scored(
        case=CASE.replace(reference=("Midday.", "it leaves at NOON")),
        names=["context_recall", "answer_correctness", "exact_match"],
        retrieval={"statements": (claims(1, 0, 0, 0), claims(1, 0))},
        reference={"overlaps": (Overlap(answer_only=("a",)), Overlap(both=("a",)))},
        similarity={"cosines": (0.9, 0.5)},
    )
    assert [score.value for score in scores.values()] == [0.5, 0.85, 1]


def test_nothing_to_count_is_a_skip_and_never_a_stand_in():
    scores = scored(grounding={"claims": ()}, retrieval={"statements": ((),)}, reverse={"cosines": ()})
    assert all(scores[name].skipped for name in ("faithfulness", "context_recall", "answer_relevancy"))


def test_without_a_reference_its_metrics_are_skipped():
    case = CASE.replace(reference=())
    skipped = {name for name, score in scored(case=case).items() if score.skipped}
    assert skipped == {"correctness", "answer_correctness", "context_recall"}
    assert asked(case=case) == {"retrieval", "grounding", "reverse"}


@pytest.mark.parametrize("contexts", [(), (Context(text=" \n"),)])
def test_retrieving_nothing_scores_zero_without_a_request(contexts):
    answer = ANSWER.replace(contexts=contexts)
    assert values(scored(answer=answer), RETRIEVAL + ABOUT_CLAIMS) == {0}
    assert "retrieval" not in asked(answer=answer)


def test_an_app_that_returns_no_contexts_gets_a_hint():
    scores = scored(answer=ANSWER.replace(contexts=None))
    assert all("return `contexts`" in scores[name].skipped for name in RETRIEVAL + ABOUT_CLAIMS)
    assert values(scores, ABOUT_THE_ANSWER) == {1}


def test_an_empty_answer():
    answer = ANSWER.replace(text="  ")
    scores = scored(answer=answer)
    assert values(scores, (*ABOUT_THE_ANSWER, "answered")) == {0}
    assert all(scores[name].skipped for name in ABOUT_CLAIMS)
    assert asked(answer=answer) == {"retrieval"}


def test_a_refusal_of_an_answerable_case():
    scores = scored(grounding={"refusal": True})
    assert values(scores, (*ABOUT_THE_ANSWER, "answered")) == {0}
    assert all("refusal" in scores[name].skipped for name in ABOUT_CLAIMS)
    assert values(scores, RETRIEVAL) == {1}


def test_a_refusal_is_found_by_whoever_is_asked_anyway():
    refusing = ANSWER.replace(text="I don't know.")
    assert scored(["correctness", "answered"], reference={"refusal": True})["answered"].value == 0
    assert scored(["relevance", "answered"], answer=refusing)["answered"].value == 0
    assert asked(answer=refusing) == {"retrieval"}
    assert value("answered", answer=refusing) == 0
    assert asked(["answered"]) == set()


def test_a_judge_that_says_refusal_cannot_hide_an_invention():
    invented = {"refusal": True, "claims": claims(0), "grounded": NO}
    scores = scored(case=CASE.replace(reference=(), unanswerable=True), grounding=invented)
    assert values(scores, ("correctness", *ABOUT_CLAIMS)) == {0}
    own = {"refusal": True, "overlaps": (Overlap(answer_only=("It was built in 1998.",)),)}
    assert scored(["correctness", "answered"], reference=own)["answered"].value == 1


def test_a_disclaimer_that_a_judge_lists_as_a_claim_is_no_invention():
    listed = (Claim(text="The context does not say when the ferry leaves.", holds=False),)
    assert scored(grounding={"refusal": True, "claims": listed})["answered"].value == 0


@pytest.mark.parametrize(("text", "refused"), [("It leaves at noon.", True), ("", True), ("I don't know.", False)])
def test_the_word_of_the_app_decides_over_the_wording_and_the_judge(text, refused):
    answer, judged = ANSWER.replace(text=text, refused=refused), {"refusal": not refused}
    assert scored(answer=answer, grounding=judged)["answered"].value == (not refused)
    assert scored(case=CASE.replace(unanswerable=True), answer=answer, grounding=judged)["correctness"].value == refused


@pytest.mark.parametrize("refusal", [True, False])
def test_an_unanswerable_case_wants_a_refusal(refusal):
    case = CASE.replace(reference=(), unanswerable=True)
    scores = scored((*ON_BY_DEFAULT, "answered", "token_f1"), case=case, grounding={"refusal": refusal})
    assert values(scores, (*ABOUT_THE_ANSWER, "token_f1")) == {float(refusal)}
    assert all(scores[name].skipped for name in RETRIEVAL)
    assert scores["answered"].value == 1
    assert asked(case=case) == {"grounding"}


def test_a_failed_app_is_an_error_everywhere_and_unanswered():
    answer = Answer(error="TimeoutError")
    scores = scored(answer=answer)
    assert all("TimeoutError" in scores[name].error for name in ON_BY_DEFAULT)
    assert scores["answered"].value == 0
    assert asked(answer=answer) == set()


def test_a_failed_request_errors_only_the_scores_that_rest_on_it():
    scores = scored(retrieval=CaseError("the reply was cut"))
    assert {name for name, score in scores.items() if score.error == "the reply was cut"} == set(RETRIEVAL)
    assert values(scores, ABOUT_THE_ANSWER + ABOUT_CLAIMS) == {1}


def test_a_failed_refusal_check_is_not_guessed():
    scores = scored(grounding=CaseError("filtered"))
    assert all(scores[name].error for name in (*ABOUT_THE_ANSWER, "answered"))


def test_only_the_requests_that_the_metrics_need_are_made():
    assert asked() == {"retrieval", "grounding", "reference", "reverse", "similarity"}
    assert asked(["faithfulness", "relevance", "token_f1"]) == {"grounding"}
    assert asked(["correctness"]) == {"reference"}


@pytest.mark.parametrize(
    ("name", "k", "expected"),
    [
        ("recall_at_k", None, 2 / 3),
        ("recall_at_k", 3, 1 / 3),
        ("precision_at_k", None, 3 / 4),
        ("precision_at_k", 10, 3 / 10),
        ("mrr", None, 1 / 2),
        ("mrr", 1, 0),
        ("ndcg", None, (1 / log2(3) + 1 / log2(5)) / (1 + 1 / log2(3) + 1 / 2)),
        ("ndcg", 2, (1 / log2(3)) / (1 + 1 / log2(3))),
    ],
)
def test_ranking_metrics_with_two_chunks_of_one_document(name, k, expected):
    answer = ANSWER.replace(contexts=tuple(Context(id=id_, text="text") for id_ in "xaab"))
    case = CASE.replace(relevant_ids=("a", "b", "c"))
    assert value(name, case=case, answer=answer, k=k) == pytest.approx(expected)


def test_ranking_needs_ids_on_both_sides():
    case = CASE.replace(relevant_ids=("a",))
    assert "relevant_ids" in scored(["mrr"])["mrr"].skipped
    assert "no ids" in scored(["mrr"], case=case)["mrr"].skipped
    assert value("mrr", case=case, answer=ANSWER.replace(contexts=())) == 0


@pytest.mark.parametrize(
    ("text", "reference", "exact", "f1"),
    [("The Noon Ferry!", "noon ferry", 1, 1), ("noon or later", "at noon", 0, 0.4), ("A", "A", 1, 1), ("?", "A", 0, 0)],
)
def test_text_match(text, reference, exact, f1):
    arguments = {"case": CASE.replace(reference=(reference,)), "answer": Answer(text=text)}
    assert (value("exact_match", **arguments), value("token_f1", **arguments)) == (exact, f1)


@pytest.mark.parametrize(
    ("checks", "expected"),
    [
        (Checks(contains=("NOON",), not_contains=("night",), regex=(r"^It\b",)), 1),
        (Checks(contains=("noon", "pier")), 0),
        (Checks(not_contains=("Leaves",)), 0),
        (Checks(regex=(r"\d",)), 0),
        (None, None),
    ],
)
def test_text_checks(checks, expected):
    assert value("checks", case=CASE.replace(checks=checks)) == expected


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("faithfullness", {}, 'did you mean "faithfulness"'),
        ("zzz", {}, "use one of correctness"),
        ("faithfulness", {"k": 3}, "takes no `k`"),
        ("mrr", {"direction": "lower"}, "fixed direction"),
        ("correctness", {"rubric": "Be right."}, "built-in"),
        ("tone", {"rubric": "Be kind.", "python": "checks:tone"}, "keep one"),
        ("overall", {}, "under `limits`"),
    ],
)
def test_a_bad_metric_is_explained(name, options, message):
    with pytest.raises(ValueError, match=message):
        define(name, MetricOptions(**options))


def test_what_the_keyless_judge_cannot_measure_outside_english_is_left_unscored():
    scores = scored(**{slot: {"not_english": True} for slot in PERFECT})
    assert {name for name, score in scores.items() if score.value is not None} == {
        *("correctness", "groundedness", "faithfulness", "context_recall", "answered")
    }
    assert "only in English" in scores["relevance"].skipped


@pytest.mark.parametrize(
    ("text", "reference", "pastes"),
    [
        ("{0}\n\n{1}", "At noon.", True),
        ("Here is what I found: {1} {0} {2}", "At noon.", True),
        ("Document 1 (score 0.9): {0}\nDocument 2 (score 0.8): {1}", "At noon.", True),
        ("{0}", "At noon.", False),
        ("The ferry leaves at noon. Bicycles travel free.", "At noon.", False),
        ("{0} {1}", "{0} {1}", False),
    ],
)
def test_an_answer_that_only_pastes_several_passages_is_marked_for_the_judge(text, reference, pastes):
    passages = (
        "The ferry leaves at noon. It is back before the harbour closes.",
        "Bicycles travel free. They are kept on the lower deck.",
        "The kiosk sells soup.",
    )
    answer = Answer(text=text.format(*passages), contexts=tuple(Context(text=one) for one in passages))
    case = CASE.replace(reference=(reference.format(*passages),))
    assert plan_requests(case, answer, [define("correctness", MetricOptions())])["reference"].pastes_contexts is pastes
    fixed = [sentence.key for sentence in prepare(Answer(text="They are kept on the lower deck.")).sentences]
    without_fixed = prepare(answer, case=case, fixed=fixed)
    request = plan_requests(case, without_fixed, [define("correctness", MetricOptions())])["reference"]
    assert request.pastes_contexts is pastes


@pytest.mark.parametrize(
    ("reference", "tail", "pastes"),
    [("A ticket, a vest", "", False), ("A ticket", "", True), ("A ticket", "Ask the crew if you lack one.", False)],
)
def test_sentences_that_each_give_a_part_of_the_reference_are_no_paste(reference, tail, pastes):
    passages = ("Everyone must bring a ticket.", "A vest is needed on deck too.")
    answer = Answer(text=" ".join((*passages, tail)), contexts=tuple(Context(text=one) for one in passages))
    requests = plan_requests(CASE.replace(reference=(reference,)), answer, [define("correctness", MetricOptions())])
    assert requests["reference"].pastes_contexts is pastes
