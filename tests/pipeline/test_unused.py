import json

import pytest

from gate.datasets import parse_dataset
from gate.pipeline.unused import unsent_columns, unused_rules


def dataset(**cells):
    return parse_dataset(json.dumps({"question": "Who?", **cells}).encode(), "cases.jsonl", live=True)


@pytest.mark.parametrize(
    ("cells", "named"),
    [
        ({"expected_tone": "warm"}, 'Nothing checks "expected_tone"'),
        ({"expectations": {"guidelines": ["Be kind."]}}, 'Nothing checks "outputs.guidelines"'),
        ({"expected": {"answer": "Ada", "tone": "warm"}}, 'Nothing checks "expected.tone"'),
        ({"rubric": "Be kind."}, "`metrics`"),
        ({"max_words": 50}, "`limits`"),
    ],
)
def test_a_column_that_looks_like_a_rule_gets_a_note(cells, named):
    (note,) = unused_rules(dataset(**cells), ())
    assert named in note


def test_used_and_unrelated_columns_get_none():
    cells = {"facts": ["a"], "forbidden_ids": ["a"], "must_pass": False, "factory": "x"}
    assert [*unused_rules(dataset(**cells), ["fact_recall"])] == []


def test_an_evaluator_may_be_what_checks_a_column():
    assert [*unused_rules(dataset(expected_tone="warm"), (), has_evaluators=True)] == []


def test_facts_that_no_metric_reads_get_a_note():
    assert "fact_recall" in next(unused_rules(dataset(facts=["a"]), ["correctness"]))


def test_who_asks_counts_only_under_access_rules_where_the_app_does_not_say_what_it_takes():
    assert [*unsent_columns(dataset(tenant="a").cases, None)] == []
    assert "inputs.tenant" in next(unsent_columns(dataset(tenant="a", forbidden_ids=["b"]).cases, None))


def test_a_column_with_the_name_of_a_parameter_gets_a_note_whose_advice_works(project):
    (project.folder / "app.py").write_text("def answer(question, user_role='admin'):\n    return user_role")
    project.spec |= {"dataset": "cases.csv", "metrics": ["exact_match"]}
    sheet = project.folder / "cases.csv"
    sheet.write_text("question,reference,User Role,author\nWho?,intern,intern,Bo\n")
    (note,) = project.run()["run"]["notes"]
    assert '"User Role"' in note
    assert '"inputs.user_role"' in note

    sheet.write_text(sheet.read_text().replace("User Role", "inputs.user_role"))
    result = project.run()
    assert (result["run"]["notes"], result["cases"][0]["answer"]) == ([], "intern")
