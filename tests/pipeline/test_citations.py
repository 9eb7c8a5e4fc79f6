"""The citation metrics through the command line, under both judges."""

import csv
import json

import pytest

from tests.support.project import Project

METRICS = ["citation_validity", "citation_support", "citation_coverage"]
MOORING = "Moorings at the north quay cost nine crowns."


def cited(number, first="[1]", second="[2]"):
    mooring = MOORING.replace("north quay", f"quay{number}")  # the same sentence in every answer would be fixed text
    contexts = [
        {"id": f"doc{number}", "text": f"Barge{number} does carry cargo{number}."},
        {"id": "quay", "text": mooring},
    ]
    answer = f"Barge{number} does carry cargo{number} {first}. {mooring[:-1]} {second}."
    return {"answer": answer.replace(" .", "."), "contexts": contexts}


@pytest.fixture(params=["keyless", "llm"])
def citing(request, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    project = Project(tmp_path, size=8)
    if request.param == "llm":
        project.use_llm(request.getfixturevalue("llm"))
    project.spec["metrics"] = ["groundedness", *METRICS]
    project.spoil(range(8), cited)
    return project


def means(result):
    return [result["metrics"][name]["mean"] for name in ("groundedness", *METRICS)]


def test_each_fault_fails_the_gate_and_is_named(citing):
    citing.ragate("baseline", "update")
    assert means(citing.run()) == [1, 1, 1, 1]
    for marks, expected, said in [
        (("[1]", "[fees.pdf#page=4]"), [1, 0.5, 0.5, 1], "fees.pdf#page=4"),
        (("[1]", "[1]"), [1, 1, 0.5, 1], "does not say"),
        (("[1]", ""), [1, 1, 1, 0.5], "cites no source"),
    ]:
        citing.spoil(range(8), lambda number, marks=marks: cited(number, *marks))
        result = citing.run(exits=1)
        assert means(result) == expected
        assert result["cause"] == "generation"
        assert said in (citing.out / "report.md").read_text().replace("&#8203;", "")


def test_a_made_up_source_fails_a_floor_without_a_baseline_and_is_named(citing):
    citing.spec["limits"] = {"citation_validity": {"min": 1}}
    citing.replies[3] = cited(3, second="(Source: tariff.md)")
    citing.run(exits=1)
    assert 'The answer cites "tariff.md", which was not retrieved.' in (citing.out / "report.md").read_text()


def test_another_style_of_mark_changes_no_score(citing):
    citing.ragate("baseline", "update")
    citing.spec["citation_pattern"] = r"\{\{(.+?)\}\}"
    citing.spoil(range(8), lambda number: cited(number, f"(Source: doc{number})", "{{quay}}"))
    assert means(citing.run()) == [1, 1, 1, 1]


def test_the_llm_gets_no_further_request_and_nothing_new_unless_support_is_named(llm, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    project = Project(tmp_path, size=2)
    project.use_llm(llm)
    project.spoil(range(2), cited)
    sent = []
    for metrics in (["groundedness"], ["groundedness", *METRICS], [*METRICS, "groundedness"]):
        project.spec["metrics"], before = metrics, len(llm.chats)
        project.run("--no-cache")
        sent.append([json.dumps(request.body) for request in llm.chats[before:]])
    assert [*map(len, sent)] == [2, 2, 2]
    assert [sum("cited_2" in body for body in bodies) for bodies in sent] == [0, 2, 2]


@pytest.mark.parametrize("cell", ['["quay", "fees"]', "['quay', 'fees']", '[{"id": "quay"}, {"id": "fees"}]'])
def test_a_recorded_column_of_citations_is_read(tmp_path, monkeypatch, cell):
    monkeypatch.chdir(tmp_path)
    project = Project(tmp_path, size=0)
    with (tmp_path / "log.csv").open("w", newline="") as file:
        row = ["What does a mooring cost?", MOORING, json.dumps([{"id": "quay", "text": MOORING}]), cell]
        csv.writer(file).writerows([["question", "answer", "contexts", "Citations"], row])
    project.spec = {"dataset": "log.csv", "metrics": ["citation_validity"]}
    assert project.run()["metrics"]["citation_validity"]["mean"] == 0.5


@pytest.mark.parametrize(("pattern", "message"), [("<ref", "has no group"), ("(<ref", "not a regular expression")])
def test_a_bad_pattern_is_refused_with_its_line(tmp_path, monkeypatch, pattern, message):
    monkeypatch.chdir(tmp_path)
    project = Project(tmp_path, size=1)
    project.spec["citation_pattern"] = pattern
    output = " ".join(project.ragate("validate", exits=2).split())
    assert message in output
    assert "ragate.yml line" in output
