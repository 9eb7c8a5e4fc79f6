"""Fits the judge's logistic regressions to labelled rows."""

import random
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from benchmarks.judges.data import Corpus, Row, load_sentences
from gate.answers.sentences import split_sentences
from gate.judges.keyless import rules
from gate.judges.keyless.correctness import observe_agreement
from gate.judges.keyless.examiner import Examiner, Logistic, Observation, likeness
from gate.judges.keyless.relevance import observe_answer_topic, observe_context_topic
from gate.judges.keyless.source import Source
from gate.judges.keyless.support import observe_claims
from gate.judges.keyless.text import read_sentence
from gate.llm.minilm import Vectors
from gate.metrics.requests import CitedSentence, ReferenceRequest

_WORST_DECIDES = ("groundedness", "context_recall", "citation_support")
_RIDGE = 2.0
_SMALL_TALK_RIDGE = 0.1
_TYPICAL = 120  # sentences of either label
_ROWS_A_SOURCE = 300  # what each source counts for, however many rows it has
_ROUNDS = 4
_STEPS = 12

Numbers = NDArray[np.float64]


class Example(NamedTuple):
    """A row has an observation for each claim, where the worst decides, or each reference, where the best does."""

    observations: Sequence[Observation]
    label: bool
    weight: float


def read_examples(metric: str, rows: Sequence[Row], examiner: Examiner) -> list[Example]:
    """Observes the rows of one source. Its two labels weigh the same."""
    counts = {label: sum(row.label == label for row in rows) for label in (True, False)}
    return [
        Example(_observe(metric, row, examiner), row.label, row.weight * _ROWS_A_SOURCE / 2 / counts[row.label])
        for row in rows
    ]


def _observe(metric: str, row: Row, examiner: Examiner) -> list[Observation]:
    question, source, answer = read_sentence(row.question), Source(row.contexts, row.question), row.claimed
    match metric:
        case "correctness":
            request = ReferenceRequest(question=row.question, references=row.references, answer=answer)
            return [observe_agreement(one, answer, question, examiner) for one in rules.likeliest_references(request)]
        case "relevance":
            return [observe_answer_topic(answer, question, examiner)]
        case "retrieval_relevance":
            return [observe_context_topic(text, question, examiner) for text in row.contexts]
        case "citation_support":
            cited = CitedSentence(text=answer, ranks=tuple(range(1, len(row.contexts) + 1)))
            return rules.cited_claims(cited, row.contexts, question, examiner)
        case "context_recall":
            return [one for _, one in observe_claims(row.references[0], source, question, examiner, is_reference=True)]
    observed = observe_claims(answer, source, question, examiner)
    return [one for _, one in [one for one in observed if rules.asserts(*one, question, examiner)] or observed]


def fit_metric(metric: str, names: Sequence[str], examples: Sequence[Example]) -> Logistic:
    """Fits in turns, since only rows are labelled: it finds each row's deciding observation, and fits to those.

    Rows that a fault decides are left out, as no weight can change them.
    """
    sign = -1 if metric in _WORST_DECIDES else 1
    rows, tables = [], []
    for example in examples:
        sound = [one for one in example.observations if not one.fault]
        if sound and (sign > 0 or len(sound) == len(example.observations)):
            rows.append(example)
            tables.append(np.array([[one.features[name] for name in names] for one in sound]))
    labels, weights = np.array([[row.label, row.weight] for row in rows], float).T
    deciding = np.array([table.mean(axis=0) for table in tables])
    for _ in range(_ROUNDS):
        mean, spread = deciding.mean(axis=0), deciding.std(axis=0) + 1e-9
        *standard, bias = _newton((deciding - mean) / spread, labels, weights, _RIDGE)
        slopes = standard / spread
        deciding = np.array([table[np.argmax(sign * table @ slopes)] for table in tables])
    return Logistic(bias=round(bias - slopes @ mean, 2), weights=dict(zip(names, slopes.round(2), strict=True)))


def fit_small_talk(corpus: Corpus, examiner: Examiner) -> tuple[Numbers, float]:
    """Returns the table of typical sentences, and the bias.

    It adds claims that open as small talk does and, for unknown subjects, the corpus's sentences and bare answers.
    """
    talk, claims = load_sentences("small_talk.yml")
    chance, long = random.Random(0), [claim.split() for claim in claims if len(claim.split()) >= 5]
    blends = []
    for words in (one.split() for one in talk * 8 if len(one.split()) >= 3):
        opening = " ".join(words[: chance.randint(1, 4)]).rstrip(".!?,:")
        blends.append(" ".join([opening, *chance.choice(long)[-chance.randint(3, 4) :]]))
    sentences = [sentence for passage in corpus.passages for sentence in split_sentences(passage.text)]
    claims += [" ".join(sentence.split()[: 5 + number % 8]) + "." for number, sentence in enumerate(sentences[::2])]
    claims += [*sentences[1::2], *(question.reference for question in corpus.questions[::2])]
    labels = np.array([1.0] * len(talk) + [0.0] * (len(claims) + len(blends)))
    weights = np.repeat([2.25, 1.25, 0.25], [len(talk), len(claims), len(blends)])  # to offset their numbers
    vectors = examiner.embed([*talk, *claims, *blends])
    typical = np.vstack([_centres(vectors[labels == label]) for label in (1, 0)])
    *slopes, bias = _newton(likeness(vectors, typical), labels, weights, _SMALL_TALK_RIDGE)
    return np.column_stack([typical, slopes]), round(float(bias), 2)


def _centres(vectors: Vectors) -> Vectors:
    """Clusters embeddings by k-means, from evenly spaced ones."""
    centres = vectors[np.linspace(0, len(vectors) - 1, _TYPICAL).astype(int)]
    for _ in range(_STEPS):
        sums = np.eye(_TYPICAL)[(vectors @ centres.T).argmax(axis=1)].T @ vectors + 1e-6 * centres
        centres = sums / np.linalg.norm(sums, axis=1, keepdims=True)
    return centres


def _newton(features: NDArray[np.floating], labels: Numbers, weights: Numbers, ridge: float) -> Numbers:
    """Returns the slopes, and last the bias, of a logistic regression with a ridge penalty."""
    table = np.column_stack([features, np.ones(len(features))])
    penalty = np.diag([*[ridge] * features.shape[1], 0])
    theta = np.zeros(table.shape[1])
    for _ in range(_STEPS):
        chance = 1 / (1 + np.exp(-table @ theta))
        gradient = table.T @ (weights * (chance - labels)) + penalty @ theta
        theta -= np.linalg.solve((table.T * weights * chance * (1 - chance)) @ table + penalty, gradient)
    return theta
