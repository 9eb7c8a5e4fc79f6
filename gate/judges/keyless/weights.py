"""Weighs what the rules observed, by a few logistic regressions over named features.

`benchmarks/judges` fits them and writes weights.json.
"""

import math
from collections.abc import Mapping
from importlib.resources import files
from typing import NamedTuple

from gate.records.base import Record
from gate.records.findings import Judgement

Features = Mapping[str, float]

_FAULT_FACTOR = 0.04  # keeps a faulty text under any cut-off that is fitted, and in order among its like


class Observation(NamedTuple):
    """What the rules saw in a text before it is weighed, with the reason to give for either verdict."""

    features: Features
    if_holds: str
    if_not: str
    fault: str | None = None
    """A plain error, such as a wrong number, which no other evidence makes up for."""


class Logistic(Record):
    bias: float
    weights: dict[str, float]

    def confidence(self, features: Features) -> float:
        logit = self.bias + sum(weight * features[name] for name, weight in self.weights.items())
        return 0.5 + 0.5 * math.tanh(logit / 2)

    def weigh(self, observation: Observation, cutoff: float) -> Judgement:
        confidence = round(self.confidence(observation.features) * (_FAULT_FACTOR if observation.fault else 1), 4)
        holds = confidence >= cutoff
        reason = observation.if_holds if holds else observation.fault or observation.if_not
        return Judgement(holds=holds, reason=reason, confidence=confidence)


class Weights(Record):
    correctness: Logistic
    groundedness: Logistic
    relevance: Logistic
    retrieval_relevance: Logistic
    context_recall: Logistic
    citation_support: Logistic
    nli_groundedness: Logistic
    nli_context_recall: Logistic


def load_weights() -> Weights:
    return Weights.model_validate_json((files(__package__) / "weights.json").read_bytes())
