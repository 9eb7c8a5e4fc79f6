"""Fitting one of the judge's logistic regressions to labelled rows."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from benchmarks.judges.data import Row
from gate.judges.keyless.citations import read_citation
from gate.judges.keyless.examiner import Examiner
from gate.judges.keyless.reference_match import read_agreement
from gate.judges.keyless.source import Source
from gate.judges.keyless.terms import read_sentence
from gate.judges.keyless.topic import read_answer_topic, read_context_topic
from gate.judges.keyless.weights import Logistic, Observation

FEATURES = {
    "correctness": ("reference_found", "found_together"),
    "groundedness": ("invention",),
    "context_recall": ("terms_missing", "closeness"),
    "citation_support": ("nearness",),
    "relevance": ("similarity", "question_covered"),
    "retrieval_relevance": ("best_similarity", "covered_together", "wording_shared"),
    "nli_groundedness": ("terms_missing", "entailment"),
    "nli_context_recall": ("terms_missing", "closeness", "entailment"),
}

_RIDGE = 2.0
_ROUNDS = 4
_STEPS = 12

Numbers = NDArray[np.float64]


class Example(NamedTuple):
    """A row has an observation for each claim, where the worst decides, or each reference, where the best does."""

    observations: Sequence[Observation]
    best_decides: bool
    label: bool
    weight: float


def read_example(metric: str, row: Row, examiner: Examiner) -> Example:
    question = read_sentence(row.question)
    if metric == "correctness":
        observations = [read_agreement(text, row.claimed, question, examiner.embed) for text in row.references]
    elif metric == "relevance":
        observations = [read_answer_topic(row.claimed, question, examiner.embed)]
    elif metric == "retrieval_relevance":
        observations = [read_context_topic(text, question, examiner.embed) for text in row.contexts]
    elif metric == "citation_support":
        ranks = range(1, len(row.contexts) + 1)
        observations = read_citation(row.claimed, ranks, row.contexts, question, examiner.embed)
    else:
        text = row.claimed if row.answer else row.references[0]
        observations = [one for _, one in examiner.observe_claims(metric, text, Source(row.contexts), question)]
    return Example(
        observations, metric not in ("groundedness", "context_recall", "citation_support"), row.label, row.weight
    )


def fit_examples(logistic: str, examples: Sequence[Example]) -> Logistic:
    """Fits in turns, since only rows are labelled: it finds each row's deciding observation, and fits to those.

    Rows that a fault decides are left out, as no weight can change them. The two labels weigh the same.
    """
    names = FEATURES[logistic]
    good_share = np.mean([example.label for example in examples])
    rows = [(example, observations) for example in examples if (observations := _open_observations(example))]
    labels = np.array([example.label for example, _ in rows], float)
    weights = np.where(labels == 1, 0.5 / good_share, 0.5 / (1 - good_share)) * [example.weight for example, _ in rows]
    tables = [
        np.array([[observation.features[name] for name in names] for observation in observations])
        for _, observations in rows
    ]
    deciding = np.array([table.mean(axis=0) for table in tables])
    for _ in range(_ROUNDS):
        slopes, bias = fit_logistic(deciding, labels, weights)
        signs = [1 if example.best_decides else -1 for example, _ in rows]
        deciding = np.array(
            [table[np.argmax(sign * table @ slopes)] for table, sign in zip(tables, signs, strict=True)]
        )
    return Logistic(
        bias=round(bias, 2), weights={name: round(float(s), 2) for name, s in zip(names, slopes, strict=True)}
    )


def _open_observations(example: Example) -> list[Observation]:
    sound = [observation for observation in example.observations if not observation.fault]
    return sound if example.best_decides or len(sound) == len(example.observations) else []


def fit_logistic(features: Numbers, labels: Numbers, weights: Numbers) -> tuple[Numbers, float]:
    """Slopes and bias by Newton's method, with a ridge penalty on the standardised features."""
    mean, spread = features.mean(axis=0), features.std(axis=0) + 1e-9
    table = np.column_stack([(features - mean) / spread, np.ones(len(features))])
    penalty = np.diag([*[_RIDGE] * features.shape[1], 0])
    theta = np.zeros(table.shape[1])
    for _ in range(_STEPS):
        chance = 1 / (1 + np.exp(-table @ theta))
        gradient = table.T @ (weights * (chance - labels)) + penalty @ theta
        theta -= np.linalg.solve((table.T * weights * chance * (1 - chance)) @ table + penalty, gradient)
    slopes = theta[:-1] / spread
    return slopes, float(theta[-1] - slopes @ mean)
