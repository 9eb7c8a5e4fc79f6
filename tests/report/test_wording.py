from datetime import timedelta

import pytest

from gate.records.findings import Usage
from gate.records.rules import Limit, Metric
from gate.report import wording
from tests.support.reports import KEYLESS, LLM, entry, run_of

LATENCY = Metric(name="latency_p95", direction="lower", percentile=95)


@pytest.mark.parametrize(
    ("value", "limit", "text"),
    [
        (0.8149, None, "0.81"),
        (1.0, None, "1.00"),
        (0.997, None, "0.997"),
        (0.848, Limit(min=0.85), "0.848"),
        (0.8499, Limit(min=0.85), "0.8499"),
        (0.85, Limit(min=0.85), "0.85"),
        (3e300, None, "3e+300"),
        (None, None, "–"),
    ],
)
def test_rounding_never_hides_a_missed_limit(value, limit, text):
    assert wording.score(value, limit=limit) == text


@pytest.mark.parametrize(("value", "text"), [(0.1, "+0.10"), (-0.003, "-0.003"), (0.0, "0.00"), (-1e-17, "0.00")])
def test_a_change_has_a_sign_only_when_it_is_one(value, text):
    assert wording.change(value) == text


def test_grades():
    assert [wording.grade(value) for value in (0.8, 0.799, 0.6, 0.599, 7)] == ["good", "fair", "fair", "poor", None]
    assert wording.grade(0.9, LATENCY) is None


def test_limits_keep_their_digits_and_units():
    assert wording.limit(Limit(min=0.875, max_drop=0.1, max_broken=0)) == "min 0.875, max_drop 0.10, max_broken 0"
    assert wording.limit(Limit(max_rise=0.5)) == "max_rise 0.5"
    assert wording.limit(Limit(max=2), LATENCY.name) == "max 2.00 s"


@pytest.mark.parametrize(
    ("judge", "usd", "text"),
    [
        (LLM, None, "unknown"),
        (LLM, 0.0, "$0"),
        (LLM, 0.00002, "under $0.0001"),
        (LLM, 0.0042, "$0.0042"),
        (LLM, 1234.5, "$1,234.50"),
        (KEYLESS, None, "free"),
    ],
)
def test_cost(judge, usd, text):
    assert wording.cost(run_of(entry("a", mrr=1), judge=judge, usage=Usage(requests=1, cost_usd=usd))) == text


def test_times():
    assert [wording.duration(s) for s in (0.44, 12.3, 59.7, 3725)] == ["0.4 s", "12 s", "1 min 0 s", "1 h 2 min"]
    spans = [timedelta(seconds=5), timedelta(minutes=61), timedelta(days=3, hours=23)]
    assert list(map(wording.age, spans)) == ["under a minute old", "1 hour old", "3 days old"]
