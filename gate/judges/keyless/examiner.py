"""Holds the judge's models, and weighs what a rule observed with a logistic regression.

`benchmarks/judges` fits the regressions, and writes weights.json and small_talk.npy.
"""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from gate.judges.keyless.entailment import Inference
from gate.judges.keyless.options import Cutoffs
from gate.judges.keyless.text import Term
from gate.llm.minilm import Vectors
from gate.records.base import Record
from gate.records.findings import Judgement

Features = Mapping[str, float]

CERTAIN = Inference(entailment=1.0, contradiction=0.0)
"""Stands for the model's reading of a text that is copied, and so need not be read."""
UNREAD = Inference(entailment=0.0, contradiction=0.0)
"""Stands for its reading of a text that fails whatever the model would say."""
CONTRADICTED = 0.8
"""The probability from which a contradiction is a plain fault."""

_FAULT_FACTOR = 0.04  # keeps a faulty text under any cut-off that is fitted, and in order among its like
_UNSURE_FACTOR = 0.35  # still far enough under the default cut-off to show one answer worse than another
_SHARPNESS = 4
_UNRELATED, _SYNONYMS = 0.4, 0.8  # cosines of single words


class Observation(NamedTuple):
    """What a rule saw in a text before it is weighed, with the reason to give for either verdict."""

    features: Features
    if_holds: str
    if_not: str
    fault: str | None = None
    """A plain error, such as a wrong number, which no other evidence makes up for."""
    ceiling: float = 1.0
    """The most confidence that it can get, whatever the weights."""
    is_sure: bool = True
    """If not, its fault may be the model's mistake, and counts for less in the verdict."""


class Logistic(Record):
    bias: float
    weights: dict[str, float]

    def confidence(self, features: Features) -> float:
        logit = self.bias + sum(weight * features[name] for name, weight in self.weights.items())
        return 0.5 + 0.5 * math.tanh(logit / 2)


class Weights(Record):
    metrics: dict[str, Logistic]
    """A regression for each of the cut-offs."""
    small_talk: float
    """The bias of the regression for small talk, whose features are a sentence's `likeness` to typical sentences."""


@cache
def load_weights() -> Weights:
    return Weights.model_validate_json((files(__package__) / "weights.json").read_bytes())


@cache
def load_typical_sentences() -> Vectors:
    """Returns a row for each kind of pleasantry or claim: its embedding, and last its weight in the regression."""
    with (files(__package__) / "small_talk.npy").open("rb") as stored:
        return np.asarray(np.load(stored), np.float32)


def likeness(vectors: Vectors, typical: Vectors) -> Vectors:
    """Gives 1 for a pair of equal embeddings, and nearly 0 for unrelated ones."""
    return np.asarray(np.exp(_SHARPNESS * (vectors @ typical.T - 1)))


@dataclass(frozen=True)
class Examiner:
    """The models, weights and cut-offs for one request. Its methods block, and are deterministic."""

    embed: Callable[[Sequence[str]], Vectors]
    infer: Callable[[str, str], Inference]
    """Reads a premise and a hypothesis."""
    weights: Weights
    cutoffs: Cutoffs
    is_english: bool = True
    """If not, the embeddings and the weights do not apply, and the entailment model alone decides."""

    def weigh(self, metric: str, observation: Observation) -> Judgement:
        features = observation.features
        if self.is_english:
            confidence = self.weights.metrics[metric].confidence(features)
        else:
            confidence = max(features["entailment"] - features["contradiction"], 0)
        factor = (_FAULT_FACTOR if observation.is_sure else _UNSURE_FACTOR) if observation.fault else 1
        confidence = round(min(confidence, observation.ceiling) * factor, 4)
        holds = confidence >= getattr(self.cutoffs, metric)
        reason = observation.if_holds if holds else observation.fault or observation.if_not
        return Judgement(holds=holds, reason=reason, confidence=confidence)

    def cosines(self, text: str, others: Sequence[str]) -> list[float]:
        """Returns the text's cosine with each of the others, rounded because processors differ in the last bits."""
        vectors = self.embed([text, *others])
        return [round(float(cosine), 4) for cosine in (vectors[1:] * vectors[0]).sum(axis=1)]

    def odds_of_small_talk(self, texts: Sequence[str]) -> float:
        """Returns the log odds that a text is a pleasantry, for the least likely of these."""
        typical = load_typical_sentences()
        odds = likeness(self.embed(texts), typical[:, :-1]) @ typical[:, -1] + self.weights.small_talk
        return float(odds.min())

    def synonymy(self, terms: Sequence[Term], others: Sequence[Term], *, with_names: bool = False) -> dict[str, float]:
        """Scores from 0 to 1, by key, how near each word comes to a synonym among `others`. Other terms score 0."""
        kinds = ("word", "name") if with_names else ("word",)
        words = {term.key: term.text.casefold() for term in terms if term.kind in kinds}
        candidates = sorted({term.text.casefold() for term in others if term.kind in kinds})
        nearness = dict.fromkeys((term.key for term in terms), 0.0)
        if words and candidates and self.is_english:
            best = (self.embed(list(words.values())) @ self.embed(candidates).T).max(axis=1)
            scaled = np.clip((best - _UNRELATED) / (_SYNONYMS - _UNRELATED), 0, 1)
            nearness |= {key: round(float(value), 3) for key, value in zip(words, scaled, strict=True)}
        return nearness


def fails(reason: str) -> Judgement:
    return Judgement(holds=False, reason=reason, confidence=0.0)


def confidence(judgement: Judgement) -> float:
    return judgement.confidence or 0.0


def most_confident(judgements: Iterable[Judgement], otherwise: str) -> Judgement:
    return max(judgements, key=confidence, default=fails(otherwise))
