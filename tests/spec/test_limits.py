import re
from pathlib import Path

import pytest

from gate.errors import RagateError
from gate.metrics import define
from gate.spec import parse_spec
from gate.spec.metrics import idle_settings

METRICS = "metrics: {mrr: , latency_p95: , mine: {python: 'evals:mine'}, tone: {rubric: Is polite.}}\n"


def notes(text):
    spec = parse_spec(METRICS + text, Path("ragate.yml"))
    return list(idle_settings(spec, {name: define(name, own) for name, own in spec.metrics.items()}, cases=12))


@pytest.mark.parametrize(
    ("limits", "message"),
    [
        ("mine: {max: 5}", 'line 2: `max` is 5, but "mine" runs from 0 to 1'),
        ("mine: {min: -1}", '`min` is -1, but "mine" runs from 0 to 1'),
        ("mine: {max_drop: 2}", '`max_drop` is 2, but "mine" runs from 0 to 1'),
        ("mine: {tags: {billing: {max: 5}}}", '`max` is 5, but "mine" runs from 0 to 1'),
        ("tone: {max: 5}", '`max` is 5, but "tone" runs from 0 to 1'),
        ("overall: {max: 5}", '`max` is 5, but "overall" runs from 0 to 1'),
        ("latency_p95: {min: -2}", '`min` is -2, but "latency_p95" runs from 0 up'),
        ("latency_p95: {max_broken: 1}", "so no case breaks on it; give it a `max` in seconds"),
    ],
)
def test_a_limit_that_its_metric_cannot_reach_is_refused(limits, message):
    with pytest.raises(RagateError, match=re.escape(message)):
        notes(f"limits: {{{limits}}}")


@pytest.mark.parametrize(
    ("text", "key"),
    [
        ("limits: {mrr: {min: 0}}", "limits.mrr.min"),
        ("limits: {mine: {max: 1}}", "limits.mine.max"),
        ("limits: {latency_p95: {min: 0, max: 8}}", "limits.latency_p95.min"),
        ("limits: {overall: }", "limits.overall"),
        ("limits: {mrr: {tags: {billing: }}}", "limits.mrr.tags.billing"),
        ("limits: {mrr: {tags: {billing: {max: 1}}}}", "limits.mrr.tags.billing.max"),
        ("limits: {mrr: {max_broken: 12}}", "limits.mrr.max_broken"),
        ("weights: {token_f1: 1}", "weights.token_f1"),
    ],
)
def test_a_setting_that_does_nothing_gets_a_note(text, key):
    (note,) = notes(text)
    assert note.startswith(f"ragate.yml line 2: `{key}` does nothing, since ")


def test_settings_that_can_act_get_none():
    limits = "limits: {mrr: {min: 1, max_broken: 11}, mine: {max: 0}, latency_p95: {max: 1}, tone: }"
    assert notes(f"{limits}\nweights: {{mrr: 1, faithfulness: 0}}") == []


def test_the_note_reaches_the_run_and_leaves_its_verdict_alone(project):
    project.spec["limits"] = {"mrr": {"max": 1}}
    assert "`limits.mrr.max` does nothing" in project.ragate("run")
    assert project.result()["verdict"] == "pass"
