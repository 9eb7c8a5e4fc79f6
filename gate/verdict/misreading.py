"""Allows for the mistakes of a judge that goes by rules.

Such a judge misreads some right answers, and more of them in one style of writing than in another. The regression
test takes a harmless change to be as likely to raise a score as to lower it, which a new style therefore breaks.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean

import numpy as np

from gate.answers.observing import fixed_keys
from gate.answers.preparation import prepare
from gate.metrics import definition_of
from gate.metrics.scoring import judgements_behind, weakest_of
from gate.records.runs import CaseRun, Run, Trial
from gate.verdict.pairs import Pairs
from gate.verdict.scores import Floats

STYLE_BIAS = 0.05
"""The share of its verdicts that the judge may lose, or gain, when every answer is written in another style."""

_REWRITTEN = 0.5  # answers that differ in this share of their words count as written anew
_WORD = re.compile(r"\w+")


def with_misreading(pairs: Pairs, run: Run, compared: Run) -> Pairs:
    """Gives the pairs the weight of each verdict that flipped, and an allowance for the answers that were rewritten."""
    if not (run.judge.deterministic and run.findings and pairs.new.cases):
        return pairs
    old, new = ([by_id[case.id] for case in pairs.new.cases] for by_id in map(_by_id, (compared, run)))
    rewritten = _rewritten(old, new, fixed_keys(run.observations) | fixed_keys(compared.observations))
    caps, allowance = np.full_like(pairs.moves, np.inf), np.zeros_like(pairs.moves)
    for column, metric in enumerate(pairs.metrics):
        definition = definition_of(metric)
        if definition.rests_on is None:
            continue
        for row in np.flatnonzero((rewritten > 0) | (np.abs(pairs.moves[:, column]) > 0)).tolist():
            count = pairs.new.trials[row]
            was = [*filter(None, judgements_behind(metric, compared, old[row].trials[:count]))]
            now = [*filter(None, judgements_behind(metric, run, new[row].trials[:count]))]
            if not len(was) == len(now) == count:
                continue
            if definition.binary:
                caps[row, column] = fmean(abs(weakest_of(a) - weakest_of(b)) for a, b in zip(was, now, strict=True))
            if definition.stage == "generation":
                step = 1 if definition.binary else 1 / len(now[0])
                allowance[row, column] = STYLE_BIAS * rewritten[row] * step
    return Pairs(pairs.old, replace(pairs.new, allowance=allowance), caps)


def _by_id(run: Run) -> dict[str, CaseRun]:
    return {entry.case.id: entry for entry in run.cases}


def _rewritten(old: Sequence[CaseRun], new: Sequence[CaseRun], fixed: frozenset[str]) -> Floats:
    """Tells for each case, from 0 to 1, how far its answer is in a new style.

    That takes a change in its own words, and one in the others' too: a writer that leaves most answers as they were
    has kept its style, and so has one whose answers differ from main's no more than from each other.
    """
    distances = np.array([_distance(was.trials[0], now.trials[0], fixed) for was, now in zip(old, new, strict=True)])
    again = (_distance(entry.trials[0], other, fixed) for entry in new for other in (*entry.trials[1:], *entry.reruns))
    by_chance = fmean([*filter(None, again)] or [float(any(entry.repeats for entry in old))])
    if distances.mean() <= by_chance:
        return np.zeros_like(distances)
    beyond = (distances.mean() - by_chance) / (1 - by_chance)
    return np.asarray(np.minimum(distances / _REWRITTEN, 1) * min(beyond / _REWRITTEN, 1))


def _distance(one: Trial, other: Trial, fixed: frozenset[str]) -> float:
    """Returns the share of the words in two answers' claims that only one of them has."""
    if one.answer.text == other.answer.text or one.findings == other.findings:
        return 0.0
    first, second = ({*_WORD.findall(prepare(trial.answer, fixed=fixed).claimed.casefold())} for trial in (one, other))
    return len(first ^ second) / max(len(first | second), 1)
