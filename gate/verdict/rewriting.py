"""Measures how far a change rewrites the answers, beyond the app's own variation. It needs no texts."""

from collections.abc import Sequence
from math import sqrt
from statistics import fmean, pstdev
from typing import NamedTuple

from gate.answers.observing import word_distance
from gate.records.runs import CaseRun, Trial
from gate.verdict.scores import ScoreTable

_SLIGHT = 0.1  # a change to this share of the words, such as a lead-in, rewrites nothing
_ANEW = 0.5  # answers that differ in this share of their words are written anew


class Rewriting(NamedTuple):
    changed: list[bool]
    """For each case, whether the judge read other words than main's."""
    extent: float
    """From 0, when most answers are main's or differ from them no more than from each other, to 1 for a new writer."""


def measure_rewriting(old: ScoreTable, new: ScoreTable) -> Rewriting:
    distances = [_distance(was.trials[0], now.trials[0]) for was, now in zip(old.entries, new.entries, strict=True)]
    changed = [distance > 0 for distance in distances]
    if 2 * sum(changed) <= len(changed):
        return Rewriting(changed, 0.0)
    known = [one for one in (old.run.variation, variation(new.entries)) if one is not None]
    usual = max(known, default=float(any(entry.repeats for entry in old.entries)))
    # An app that varies gets two standard errors as well, since a few answers may differ more by chance.
    noise = 2 * pstdev(distances) / sqrt(len(distances)) if usual else 0.0
    if usual >= 1 or (beyond := fmean(distances) - usual) <= _SLIGHT + noise:
        return Rewriting(changed, 0.0)
    return Rewriting(changed, min(beyond / (1 - usual) / _ANEW, 1.0))


def variation(entries: Sequence[CaseRun]) -> float | None:
    """Returns the mean share of words in which the app's answers to one case differ, if any was answered twice."""
    again = [_distance(one.trials[0], other) for one in entries for other in (*one.trials[1:], *one.reruns)]
    return round(fmean(again), 4) if again else None


def _distance(one: Trial, other: Trial) -> float:
    """Before release 0.3.0 no sketch was stored, so there any answer that was judged anew counts as wholly new."""
    if one.answer.text == other.answer.text:
        return 0.0
    if one.sketch is None or other.sketch is None:
        return float(one.findings != other.findings)
    return word_distance(one.sketch, other.sketch)
