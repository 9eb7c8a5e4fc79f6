"""An agent's tools, tokens and cost in the verdict, from recorded replies through the command line."""

import json

import pytest

from tests.support.project import Project, codes, good

SEARCH = {"name": "search", "args": {"query": "the harbour master's ledger"}}


@pytest.fixture(params=[True, False], ids=["texts", "hashes"])
def project(tmp_path, monkeypatch, request):
    monkeypatch.chdir(tmp_path)
    project = Project(tmp_path, size=4)
    project.spec |= {"baseline": {"file": "default.baseline.json"}, "store_text": request.param}
    act(project, SEARCH)
    return project


def act(project, *calls, tokens=100, only=range(4)):
    usage = {"model": "gpt-5.5", "input_tokens": tokens, "output_tokens": 0}
    project.spoil(only, lambda number: good(number) | {"tool_calls": calls, "usage": usage})


def test_a_new_tool_and_doubled_spending_warn_and_max_rise_decides_in_their_place(project):
    project.ragate("baseline", "update")
    assert ("ledger" in project.baseline_path.read_text()) == project.spec["store_text"]
    act(project, SEARCH, tokens=199)
    assert project.run()["verdict"] == "pass"

    act(project, SEARCH, {"name": "refund"}, tokens=200)
    result = project.run()
    assert (result["verdict"], codes(result)) == ("warn", ["new_tools", "spending_doubled"])
    assert "refund" in result["reasons"][0]["text"]
    means = {name: result["metrics"][name]["mean"] for name in ("tool_calls", "app_tokens", "app_cost")}
    assert means == {"tool_calls": 2, "app_tokens": 200, "app_cost": pytest.approx(200 * 5 / 1e6)}

    act(project, SEARCH, tokens=200)
    project.spec["limits"] = {"app_tokens": {"max_rise": 1.5}, "app_cost": {"max_rise": 1.5}}
    assert project.run()["verdict"] == "pass"
    project.spec["limits"] = {"app_tokens": {"max_rise": 0.5}}
    assert codes(project.run(exits=1))[0] == "max_rise"


def test_a_forbidden_tool_cannot_be_accepted_nor_hidden_by_dropping_the_rule(project):
    project.cases[1]["forbidden_tools"] = ["delete_*"]
    project.ragate("baseline", "update")
    act(project, SEARCH, {"name": "Delete_Account"}, only=[0, 1])
    result = project.run("--accept", exits=1)
    assert codes(result)[0] == "forbidden_tools"
    assert all(word in result["reasons"][0]["text"] for word in ("Delete_Account", "c1"))

    del project.cases[1]["forbidden_tools"]
    assert codes(project.run(exits=1))[0] == "loosened_to_pass"
    assert project.run("--accept")["verdict"] == "warn"


def test_a_forbidden_call_counts_before_an_error_and_a_crash_does_not_lift_the_rule(project):
    project.cases[1]["forbidden_tools"] = ["refund"]
    project.replies[1] = {"error": "too many steps", "tool_calls": ["refund"]}
    assert codes(project.run(exits=1))[0] == "forbidden_tools"
    project.replies[1] = "crash"
    assert codes(project.run(exits=2))[0] == "tools_unchecked"
    project.replies[1] = ["crash", good(1)]
    assert project.run()["verdict"] == "pass"


def test_an_app_that_leaves_out_an_empty_list_made_no_call_and_one_that_never_reports_is_unchecked(project):
    for case in project.cases:
        case["expected_tools"] = [SEARCH]
    project.ragate("baseline", "update")
    project.spoil([3], good)
    metrics = project.run()["metrics"]
    assert (metrics["tool_recall"]["mean"], metrics["tool_calls"]["mean"]) == (0.75, 0.75)
    project.spoil(range(4), good)
    assert codes(project.run(exits=2))[0] == "tools_unreported"


def test_an_app_that_begins_or_ceases_to_report_passes(project):
    project.spoil(range(4), good)
    project.ragate("baseline", "update")
    assert "tool_calls" not in project.run()["metrics"]
    act(project, SEARCH)
    assert project.run()["verdict"] == "pass"
    project.ragate("baseline", "update")
    project.spoil(range(4), good)
    assert project.run()["verdict"] == "pass"


def test_shards_give_the_figures_of_a_whole_run(project):
    project.ragate("baseline", "update")
    project.spoil([1, 3], good)
    whole = project.run()
    for index in (1, 2):
        project.ragate("run", "--shard", f"{index}/2", "--out", f"shard-{index}")
    project.ragate("merge", "shard-1/run.json", "shard-2/run.json")
    assert whole["metrics"]["tool_calls"]["mean"] == 0.5
    assert json.dumps(project.result()["metrics"]) == json.dumps(whole["metrics"])


def test_cases_that_asked_no_model_on_main_count_when_they_begin_to(project):
    project.spoil([2, 3], good)
    project.ragate("baseline", "update")
    assert project.run()["verdict"] == "pass"
    act(project, SEARCH)
    assert codes(project.run()) == ["spending_doubled"]


def test_a_move_to_a_model_without_a_price_warns(project):
    project.ragate("baseline", "update")
    usage = {"model": "our-largest", "input_tokens": 100, "output_tokens": 0}
    project.spoil(range(4), lambda number: good(number) | {"tool_calls": [SEARCH], "usage": usage})
    result = project.run()
    assert (result["verdict"], codes(result)) == ("warn", ["scores_lost"])
