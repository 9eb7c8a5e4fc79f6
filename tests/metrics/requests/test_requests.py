import subprocess
import sys
from pathlib import Path

import pytest
from pydantic import TypeAdapter, ValidationError

from gate.answers.preparation import prepare
from gate.judges import LlmOptions, open_judge
from gate.judges.keyless.rules import RULES
from gate.metrics import ON_BY_DEFAULT, define, plan_requests
from gate.metrics.requests import JUDGE_REQUESTS, GroundingRequest
from gate.pipeline.score import Graders
from gate.records.cases import Answer, Case, Context
from gate.records.findings import AnyFinding, Finding
from gate.records.rules import MetricOptions

CASE = Case(id="ferry", question="When does the ferry leave?", reference=("At noon.",))
ANSWER = Answer(text="It leaves at noon.", contexts=(Context(text="The ferry leaves at noon."),), latency=2)
METRICS = [
    *(define(name, MetricOptions()) for name in ON_BY_DEFAULT),
    define("tone", MetricOptions(rubric="It is polite.")),
    define("short", MetricOptions(python="evals:short")),
]


def test_the_keys_of_stored_findings_do_not_move_unnoticed():
    """They rest on each request's fields and prompt. When one moves, users pay for its findings again."""
    options = LlmOptions(
        model="m",
        base_url="http://127.0.0.1:9/v1",
        embeddings="e",
        api_key_env=None,
        guidance={"grounding": "Noon is 12:00."},
    )
    graders = Graders(open_judge(options, {}).identity, evaluators={"evals:short": "source"})
    assert {
        slot: graders.key(request, "trial 2") for slot, request in plan_requests(CASE, ANSWER, METRICS).items()
    } == {
        "reference": "c4f7d142eea15c324d23f47a4ddbe1c8",
        "grounding": "d72c57e959787f8e233210493173c669",
        "retrieval": "42663f5425ba032d4f92632fb8ac9792",
        "reverse": "5e96296de5c531a67ac2604eecaf4aa9",
        "similarity": "8c3ad7a4f7bb3191bae2f93a6c61c1c5",
        "custom:tone": "6aa1f2bcce70941ac5a650f2dc7791e6",
        "custom:short": "fe9c7e25345e6ce46c14bdecaf2f1e8d",
    }


def test_an_optional_field_enters_the_key_only_when_it_is_filled():
    class WithAudience(GroundingRequest):
        audience: tuple[str, ...] = ()

    before = GroundingRequest.about(CASE, prepare(ANSWER), METRICS[0])
    assert WithAudience(**dict(before), audience=()).key("judge", "") == before.key("judge", "")
    assert WithAudience(**dict(before), audience=("Hello.",)).key("judge", "") != before.key("judge", "")


def test_the_keyless_judge_has_a_rule_for_every_request_but_a_rubric():
    assert JUDGE_REQUESTS.keys() - RULES.keys() == {"rubric"}


@pytest.mark.parametrize("kind", Finding.by_kind.values())
def test_every_finding_has_a_field_without_a_default(kind):
    """A run file leaves defaults out, and writes the finding's `kind` before the fields that remain."""
    assert any(field.is_required() for field in kind.model_fields.values())


@pytest.mark.parametrize(
    "stored", [{"kind": "later", "value": 1}, {"value": 1}, {"kind": ["custom"]}, {"kind": "custom"}, 3]
)
def test_a_finding_that_fits_no_kind_is_refused(stored):
    with pytest.raises(ValidationError):
        TypeAdapter(AnyFinding).validate_python(stored)


def test_a_process_that_only_reads_a_run_knows_the_kinds_of_finding():
    script = (
        "import pathlib, sys; from gate.storage.runfile import read_run;"
        "print(*{type(one).__name__ for one in read_run(pathlib.Path(sys.argv[1])).findings.values()})"
    )
    path = Path(__file__).parents[2] / "release" / "0.1.0" / "run.json"
    assert "GroundingFinding" in subprocess.check_output([sys.executable, "-c", script, path], text=True).split()
