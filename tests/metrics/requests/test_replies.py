import json

import pytest

from gate.errors import CaseError
from gate.metrics import ON_BY_DEFAULT, Evidence, define, plan_requests, score_answer
from gate.metrics.requests import (
    CitationRequest,
    CitedSentence,
    CustomFinding,
    FactsRequest,
    GroundingRequest,
    ReverseRequest,
)
from gate.records.cases import Answer, Case, Context
from gate.records.findings import Claim, Judgement
from gate.records.rules import MetricOptions
from tests.support.llm_answers import example
from tests.support.llm_judging import (
    AGAINST_REFERENCE,
    ANSWER,
    CONTEXTS,
    GROUNDING,
    QUESTION,
    REFERENCE,
    RETRIEVAL,
    REVERSE,
    RUBRIC,
    SIMILARITY,
    ask,
)
from tests.support.llm_server import Reply


def test_retrieval_has_a_verdict_for_each_context_and_statements_for_each_reference(llm):
    finding = ask(llm, RETRIEVAL.replace(references=(REFERENCE, "Boats depart hourly. Ferry leaves."))).only
    assert finding.relevant.holds
    assert [useful.holds for useful in finding.useful] == [True, False]
    assert [[claim.holds for claim in claims] for claims in finding.statements] == [[True], [False, True]]


def test_retrieval_works_without_a_reference(llm):
    finding = ask(llm, RETRIEVAL.replace(references=())).only
    assert ([useful.holds for useful in finding.useful], finding.statements) == ([True, False], ())
    assert "reference" not in llm.chats[0].prompt


def test_grounding_names_the_claim_without_support(llm):
    finding = ask(llm, GROUNDING).only
    assert [claim.text for claim in finding.claims if not claim.holds] == ["Dogs travel free."]
    assert (finding.grounded.holds, finding.relevant.holds, finding.refusal) == (False, True, False)


def replying(llm, **fields):
    llm.script = lambda call: Reply(content=json.dumps(example(call.schema, text="", items=0) | fields))


def fault(number, reason="No context says so."):
    return {"number": number, "reason": reason}


def test_a_sentence_in_neither_list_is_no_claim_and_one_in_both_fails_with_its_reason(llm):
    replying(llm, supported=[2, 3], unsupported=[fault(3, "Dogs are not mentioned.")])
    finding = ask(llm, GROUNDING.replace(answer=f"Good question! {ANSWER}")).only
    assert finding.claims == (
        Claim(text="It leaves at noon from pier four.", holds=True),
        Claim(text="Dogs travel free.", holds=False, reason="Dogs are not mentioned."),
    )
    assert finding.grounded == Judgement(holds=False, reason="Dogs are not mentioned.")


@pytest.mark.parametrize(
    ("asked", "fields"),
    [
        (GROUNDING, {"unsupported": [fault(3)]}),
        (GROUNDING, {"supported": [0, 1]}),
        (RETRIEVAL, {"useful": [3]}),
        (AGAINST_REFERENCE, {"stated": [2]}),
    ],
)
def test_a_reply_that_points_at_nothing_is_asked_for_again_and_never_scored(llm, asked, fields):
    replying(llm, **fields)
    assert isinstance(ask(llm, asked).only, CaseError)
    assert len(llm.chats) == 2


def test_a_fact_that_the_reply_leaves_out_is_not_stated(llm):
    replying(llm, stated=[1], missing=[fault(3)])
    finding = ask(llm, FactsRequest(question=QUESTION, answer=ANSWER, facts=("Noon.", "Pier four.", "Daily."))).only
    assert [fact.holds for fact in finding.facts] == [True, False, False]


def test_a_cited_sentence_is_held_against_its_own_sources(llm):
    cited = tuple(CitedSentence(text="It leaves at noon from pier four.", ranks=(rank,)) for rank in (1, 2))
    finding = ask(llm, CitationRequest(**dict(GROUNDING), cited=cited)).only
    assert [(claim.holds, bool(claim.reason)) for claim in finding.citations] == [(True, False), (False, True)]


@pytest.mark.parametrize(
    "answer",
    ["👍", "# Fares\n\n| Pier | Fare |\n|---|---|\n| 4 | 2 |\n\n1. Pay first.\n2. Board.\n```sh\nferry --book\n```"],
)
def test_the_model_sees_the_whole_answer_and_each_claim_is_its_own_words(llm, answer):
    finding = ask(llm, GROUNDING.replace(answer=answer)).only
    assert llm.chats[0].texts["answer"] == answer
    assert finding.claims and all(claim.text in answer for claim in finding.claims)


def test_each_reference_has_its_overlap_and_its_cosine(llm):
    references = ("Trams run hourly.", ANSWER)
    compared, similar = ask(
        llm, AGAINST_REFERENCE.replace(references=references), SIMILARITY.replace(references=references)
    ).outcomes
    assert [len(overlap.both) for overlap in compared.overlaps] == [0, 2]
    assert compared.overlaps[0].reference_only == ("Trams run hourly.",)
    assert [len(overlap.answer_only) for overlap in compared.overlaps] == [2, 0]
    assert compared.correct.holds
    assert similar.cosines[0] < 0.5
    assert similar.cosines[1] == pytest.approx(1)


def test_reverse_questions_are_held_against_the_real_one(llm):
    near, far = ask(llm, REVERSE, REVERSE.replace(question="Who painted blue horses?")).outcomes
    assert len(near.questions) == len(near.cosines) == 3
    assert min(near.cosines) > max(far.cosines)


def test_a_rubric_is_graded_yes_or_no(llm):
    outcomes = ask(llm, RUBRIC, RUBRIC.replace(answer="Bananas.")).outcomes
    assert outcomes == [CustomFinding(value=1.0, reason="Because."), CustomFinding(value=0.0, reason="Because.")]
    assert RUBRIC.rubric in llm.chats[0].body["messages"][0]["content"]


def test_text_without_spaces_or_full_stops_is_judged_like_any_other(llm):
    answer = "渡し船は正午に出ます"
    grounding, reverse = ask(
        llm,
        GroundingRequest(question="渡し船はいつ出ますか", contexts=(answer + "毎日",), answer=answer),
        ReverseRequest(answer=answer, question="渡し船はいつ出ますか"),
    ).outcomes
    assert [(claim.text, claim.holds) for claim in grounding.claims] == [(answer, True)]
    assert min(reverse.cosines) > 0.5
    assert "in the answer's language" in next(call.prompt for call in llm.chats if call.kind == "reverse")


@pytest.mark.parametrize("text", ["", "Something."])
@pytest.mark.parametrize("verdict", [False, True])
@pytest.mark.parametrize("items", [0, 2])
def test_any_reply_that_fits_the_schema_can_be_scored(llm, text, verdict, items):
    def fitting(call):
        return call.schema and Reply(content=json.dumps(example(call.schema, text=text, verdict=verdict, items=items)))

    llm.script = fitting
    case = Case(id="ferry", question=QUESTION, reference=(REFERENCE, "At midday."))
    answer = Answer(text=ANSWER, contexts=tuple(Context(text=context) for context in CONTEXTS))
    metrics = [define(name, MetricOptions()) for name in ON_BY_DEFAULT]
    requests = plan_requests(case, answer, metrics)
    findings = dict(zip(requests, ask(llm, *requests.values()).outcomes, strict=True))

    scores = score_answer(Evidence(case, answer, findings), metrics)
    assert len(llm.chats) == 4
    assert not any(score.error for score in scores.values())
    unscored = {name for name, score in scores.items() if score.value is None}
    assert unscored <= {"faithfulness", "groundedness", "context_recall"}  # a refusal, or no claim to check
    assert all(0 <= scores[name].value <= 1 for name in scores.keys() - unscored)
