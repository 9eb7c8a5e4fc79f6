from pathlib import Path

import pytest

from gate.judges.keyless.options import Cutoffs
from gate.metrics import ALWAYS_ON, BUILT_IN, ON_BY_DEFAULT, aggregate, define, definition_of, is_defined
from gate.records.rules import DEFAULT_WEIGHTS, Metric, MetricOptions


def test_the_metrics_that_every_user_gets():
    """Adding to these changes the verdicts and the bills of specs that did not ask for it."""
    assert (
        *("correctness", "relevance", "groundedness", "retrieval_relevance", "context_precision", "context_recall"),
        *("faithfulness", "answer_relevancy", "answer_correctness"),
    ) == ON_BY_DEFAULT
    assert ALWAYS_ON == ("access", "checks", "answered", "tool_recall")  # `answered` alone needs no field of a case
    assert DEFAULT_WEIGHTS.keys() <= set(ON_BY_DEFAULT)


def test_the_manual_names_every_metric():
    manual = (Path(__file__).parents[2] / "docs" / "metrics.md").read_text("utf-8")
    assert [name for name in BUILT_IN if f"`{name}`" not in manual] == []


def test_the_cutoffs_that_labels_can_move_are_the_keyless_judges():
    named = {entry.labelling.cutoff for entry in BUILT_IN.values() if entry.labelling}
    assert named - {None} == set(Cutoffs.model_fields)


def test_a_later_releases_metric_can_be_shown_but_is_not_defined():
    assert is_defined(define("mine", MetricOptions(python="evals:mine")))
    assert not is_defined(Metric(name="later"))
    assert definition_of(Metric(name="later")).unit == ""


@pytest.mark.parametrize(
    ("name", "values", "expected"),
    [
        ("latency_p95", [2.5], 2.5),
        ("latency_p50", [4, 1, 3, 2], 2.5),
        ("latency_p95", [10, 1, 2], 9.2),
        ("mrr", [1, 0, 0, 0], 0.25),
    ],
)
def test_a_percentile_interpolates_between_neighbours(name, values, expected):
    assert aggregate(define(name, MetricOptions()), values) == pytest.approx(expected, abs=1e-12)
