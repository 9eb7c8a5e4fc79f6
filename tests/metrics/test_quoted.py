import pytest

from gate.datasets import parse_dataset
from gate.metrics import Evidence, define, score_answer
from gate.metrics.catalog import plan_requests
from gate.records.cases import Answer, Context
from gate.records.rules import MetricOptions

QUOTE = "The diesel pump behind the Alder boathouse delivers 102 litres an hour from the first of May to late autumn."


def case(origin):
    text = f"""- question: 'Fuel: what is said about "pump behind the Alder boathouse delivers 102"?'
  evidence: {QUOTE}
  metadata: {{origin: {origin}}}"""
    return parse_dataset(text.encode(), "cases.yaml", live=True).cases[0]


def recall(origin, text):
    evidence = Evidence(case(origin), Answer(text="Yes.", contexts=(Context(text=text),)), {})
    return score_answer(evidence, [define("evidence_recall", MetricOptions())])["evidence_recall"].value


def test_a_question_by_rule_is_a_hit_wherever_its_sentence_was_cut():
    first_half = QUOTE.partition(" delivers")[0]

    assert (recall("rule-generated", first_half), recall("model-generated", first_half)) == (1, pytest.approx(7 / 20))


def test_the_like_sentence_of_another_page_is_no_hit():
    assert recall("rule-generated", QUOTE.replace("Alder", "Birch").replace("102", "112")) < 0.6


def test_a_question_by_rule_is_not_judged_for_relevance():
    names = ("relevance", "retrieval_relevance", "context_precision", "answer_relevancy")
    metrics, answer = (
        [define(name, MetricOptions()) for name in names],
        Answer(text="Yes.", contexts=(Context(text=QUOTE),)),
    )

    assert not plan_requests(case("rule-generated"), answer, metrics)
    assert len(plan_requests(case("model-generated"), answer, metrics)) == 3
