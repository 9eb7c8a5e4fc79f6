import ast
from pathlib import Path

import pytest

import gate
from gate.records.decisions import CaseChange, Fact, Reason
from gate.report.sentences import SENTENCES, explanation, sentence

MOVEMENT = {
    "metric": "mrr",
    "lower_is_better": False,
    "before": 0.9,
    "after": 0.7,
    "paired": 40,
    "worse": 9,
    "better": 1,
}


def test_every_code_in_the_source_has_a_sentence():
    sources = (path.read_text() for path in Path(gate.__file__).parent.rglob("*.py"))
    nodes = (
        node for text in sources if "Fact.of(" in text or "Reason.of(" in text for node in ast.walk(ast.parse(text))
    )
    calls = [
        node for node in nodes if isinstance(node, ast.Call) and ast.unparse(node.func) in ("Fact.of", "Reason.of")
    ]
    unworded = (call for call in calls if not any(one.arg == "text" for one in call.keywords))
    codes = {call.args[0].value for call in unworded if isinstance(call.args[0], ast.Constant)}

    assert len(codes) > 80
    assert codes - SENTENCES.keys() == set()


@pytest.mark.parametrize(
    ("reason", "said"),
    [
        (
            Reason.of("possible_regression", "warn", metric="mrr", movement=MOVEMENT),
            "mrr fell from 0.90 to 0.70: 9 of 40 questions got worse and 1 better. That is too few to be sure of. "
            "Read those answers before you merge.",
        ),
        (
            Reason.of("regression", "fail", metric="mrr", movement=MOVEMENT | {"after": 0.9}),
            "9 of 40 questions got worse and 1 better on mrr. That is too many to be chance.",
        ),
        (
            Reason.of("floor", "fail", metric="mrr", figure=0.9, limit=0.95, unanswered=2, baseline=0.6),
            "mrr is 0.90, under its minimum of 0.95, counting 2 questions with no answer as the worst score. "
            "Main is under it too, at 0.60. Improve the app on main first, or change the limit.",
        ),
        (
            Reason.of("some_errors", errors=1, total=40, commonest="no {key} in {0}"),
            '1 of 40 questions could not be scored, which is allowed: "no {key} in {0}".',
        ),
        (
            Reason.of("ceiling", "fail", metric="app_tokens", figure=2900.4, limit=2000.0),
            "app_tokens is 2,900 tokens, over its maximum of 2,000 tokens.",
        ),
        (Reason.of("long_answers", "fail", text="2 answers are too long."), "2 answers are too long."),
    ],
)
def test_a_reason_says_what_happened_and_then_what_to_do(reason, said):
    assert sentence(reason) == said


def test_a_flaky_case_says_so_once():
    said = "The judge could not score this answer. It is flaky."
    change = CaseChange(id="a", direction="worse", scores={}, flaky=True, explanation=Fact.of("judge_failed"))

    assert explanation(change) == said
    assert explanation(change.replace(explanation=Fact(code="stored", text=said))) == said
