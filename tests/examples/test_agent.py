"""The agent example on the real LangGraph, run as its README says."""

import json
import shutil
from pathlib import Path

import pytest

from tests.support.cli import ragate

EXAMPLE = Path(__file__).parents[2] / "examples" / "agent"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    left_out = shutil.ignore_patterns(".*", "*.baseline.json")
    folder = shutil.copytree(EXAMPLE, tmp_path_factory.mktemp("example") / "agent", ignore=left_out)
    ragate("baseline", "update", "--spec", folder / "ragate.yml")
    return folder


@pytest.mark.parametrize(
    ("fault", "failures"),
    [
        ("", []),
        ("eager", [("forbidden_tools", None)]),
        ("loop", [("max_rise", "app_cost"), ("max_rise", "tool_calls")]),
        ("upsize", [("max_rise", "app_cost")]),
    ],
)
def test_a_fault_that_changes_no_answer_is_caught_by_tools_or_cost(folder, monkeypatch, fault, failures):
    monkeypatch.setenv("AGENT_FAULT", fault)
    ragate("run", "--spec", folder / "ragate.yml", exits=int(bool(failures)))
    result = json.loads((folder / ".ragate/out/result.json").read_text())
    assert [(one["code"], one["metric"]) for one in result["reasons"] if one["level"] == "fail"] == failures
    assert [result["metrics"][name]["mean"] for name in ("token_f1", "tool_recall")] == [1, 1]
    assert result["metrics"]["app_tokens"]["mean"] > 600
