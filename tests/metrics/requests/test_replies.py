import json

import pytest

from gate.metrics import ON_BY_DEFAULT, Evidence, define, plan_requests, score_answer
from gate.metrics.requests.custom import CustomFinding
from gate.metrics.requests.grounding import GroundingRequest
from gate.metrics.requests.reverse import ReverseRequest
from gate.records.cases import Answer, Case, Context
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


def test_a_quote_is_kept_only_if_the_answer_holds_it(llm):
    def quoting(call):
        claims = [
            {"quote": quote, "claim": "Dogs need no ticket.", "reason": "", "supported": False}
            for quote in ("Dogs travel free", "Cats travel free")
        ]
        return Reply(content=json.dumps(example(call.schema) | {"claims": claims}))

    llm.script = quoting
    assert [claim.quote for claim in ask(llm, GROUNDING).only.claims] == ["Dogs travel free", ""]


def test_each_reference_has_its_overlap_and_its_cosine(llm):
    references = ("Trams run hourly.", ANSWER)
    compared, similar = ask(
        llm, AGAINST_REFERENCE.replace(references=references), SIMILARITY.replace(references=references)
    ).outcomes
    assert [len(overlap.both) for overlap in compared.overlaps] == [0, 2]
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
