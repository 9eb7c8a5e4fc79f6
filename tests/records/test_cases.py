import pytest

from gate.metrics import BUILT_IN, define, definition_of
from gate.metrics.catalog import plan_requests, score_answer
from gate.metrics.definition import Evidence
from gate.records.cases import Answer, Case, Context
from gate.records.rules import MetricOptions

ANSWER = Answer(text="Noon.", contexts=(Context(id="a.md", text="It is noon."),), latency=1)
METRICS = [
    *(define(name, MetricOptions()) for name in BUILT_IN),
    define("polite", MetricOptions(rubric="It is polite.")),
]


def test_the_app_gets_the_question_and_the_inputs_and_nothing_else(full_case):
    assert full_case.app_inputs() == {"lang": "de", "question": "Wie spät?"}
    assert full_case.app_inputs("query") == {"lang": "de", "query": "Wie spät?"}


def made_from(case):
    """Each request to a judge by its kind, and each score that needs no request by its metric."""
    requests = {request.kind: request for request in plan_requests(case, ANSWER, METRICS).values()}
    direct = [metric for metric in METRICS if not definition_of(metric).requests]
    return requests | score_answer(Evidence(case, ANSWER, {}), direct)


@pytest.mark.parametrize("field", [name for name, use in Case.uses.items() if use.shapes != "everything"])
def test_a_field_declares_all_that_it_shapes(full_case, field):
    case = full_case.replace(unanswerable=False, facts=("It is noon.",), forbidden_ids=("b.md",))
    without = case.replace(**{field: Case.model_fields[field].get_default(call_default_factory=True)})
    before, after = made_from(case), made_from(without)
    moved = {name for name in before if before[name] != after.get(name)}
    assert moved <= set(Case.uses[field].shapes) <= {*before, "function"}
