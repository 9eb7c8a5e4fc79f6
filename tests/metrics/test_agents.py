import pytest

from gate.metrics import Evidence, define, score_answer
from gate.records.cases import Answer, AppUsage, Case, ToolCall
from gate.records.rules import MetricOptions


def score(name, answer, **fields):
    evidence = Evidence(Case(id="1", question="Where?", **fields), answer, {})
    return score_answer(evidence, [define(name, MetricOptions())])[name]


def call(name="find", **args):
    return ToolCall(name=name, args=args)


@pytest.mark.parametrize(
    ("expected", "made", "recall"),
    [
        ([call("pay"), call()], [call(k=3), call("log"), call("pay")], 1),
        ([call(order=7, filter={"paid": True})], [call(order="7", filter={"paid": True, "year": 2020}, k=1)], 1),
        ([call(order=7)], [call(order=8), call("pay", order=7)], 0),
        ([call(ids=[1])], [call(ids=[1, 2])], 0),
        ([call(), call()], [call()], 0.5),
        ([call(), call(order=7)], [call(order=7), call(order=8)], 1),
    ],
)
def test_tool_recall(expected, made, recall):
    assert score("tool_recall", Answer(text="A", tool_calls=made), expected_tools=expected).value == recall


def test_a_cost_is_unknown_if_any_model_has_no_price():
    priced = AppUsage(model="a", total_tokens=10, cost_usd=0.25)
    answer = Answer(text="A", usage=[priced, AppUsage(model="ours", input_tokens=5, total_tokens=5)])
    assert (score("app_tokens", answer).value, score("app_cost", answer).value) == (15, None)
    assert '"ours"' in score("app_cost", answer).skipped
    assert score("app_cost", Answer(text="A", usage=[priced, priced])).value == 0.5
