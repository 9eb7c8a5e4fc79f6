"""Defines the metrics, and computes scores from findings. It does no I/O, and serves every judge alike."""

from gate.metrics.catalog import (
    ALWAYS_ON,
    BUILT_IN,
    ON_BY_DEFAULT,
    ON_WITH_FIELD,
    define,
    definition_of,
    is_defined,
    plan_requests,
    score_answer,
)
from gate.metrics.definition import Evidence
from gate.metrics.summary import aggregate, as_decided, diagnose, lineage, means, overall, summarize

__all__ = [
    "ALWAYS_ON",
    "BUILT_IN",
    "ON_BY_DEFAULT",
    "ON_WITH_FIELD",
    "Evidence",
    "aggregate",
    "as_decided",
    "define",
    "definition_of",
    "diagnose",
    "is_defined",
    "lineage",
    "means",
    "overall",
    "plan_requests",
    "score_answer",
    "summarize",
]
