"""Tells a change of substance from one that wording alone explains. Only the first can block.

Every rule here treats both sides alike, so what is not held against a change is not credited to one either.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gate.metrics import definition_of
from gate.metrics.scoring import CLEAR, TOTAL, doubt_of
from gate.records.findings import Claim
from gate.records.rules import ANSWERED
from gate.verdict.scores import DECIMALS, DUST, Flags, Floats, ScoreTable, Statements, mean_of_present

_MANY_REFUSALS = 0.25
_ARTICLES = {"a", "an", "the", ""}
_MARKUP = "*_`\"'“”‘’()[].,;:!?"


class RealGains(NamedTuple):
    """The changes that count, by case and metric. They are negative where the case got worse."""

    own: Floats
    """Those that are evidence by themselves."""
    following: Floats
    """Those of a metric of wording, in cases whose substance went the same way.

    They are not tested, because a change of style would lend them every chance loss of substance and no chance gain.
    """


def real_gains(old: ScoreTable, new: ScoreTable) -> RealGains:
    gains = _clear_gains(old, new)
    gains = np.where(_trades_wrong_for_none(old, new, gains), 0.0, gains)
    if not new.lenient.any():
        return RealGains(gains, np.zeros_like(gains))
    moved = np.nan_to_num(gains)
    is_right = _is_still_right(old, new)
    doubts = np.fmax(mean_of_present(old.doubts, axis=1), mean_of_present(new.doubts, axis=1))
    collapsed = (_mean_collapsed(old, new, np.where(is_right, 0.0, moved)) | (doubts >= TOTAL)) & ~is_right
    is_wording = new.lenient & ~_turns_on_refusal(new) & ~collapsed & (moved != 0)
    substance = np.sum(moved, axis=1, where=new.blocking & ~is_wording, keepdims=True)
    follows = is_wording & (moved * substance > DUST)
    return RealGains(np.where(is_wording, 0.0, gains), np.where(follows, moved, 0.0))


def _clear_gains(old: ScoreTable, new: ScoreTable) -> Floats:
    """Compares the answers trial by trial, and takes back each move that the judge's findings do not bear out."""
    width = min(old.given.shape[1], new.given.shape[1])
    before, after = old.filled[:, :width], new.filled[:, :width]
    moves = (after - before) * new.signs
    doubt_lost = old.doubts[:, :width] - new.doubts[:, :width]
    of_claims = (np.abs(moves) > 0) & ~np.isnan(doubt_lost) & new.where(lambda one: one.needs_claims)
    for row, trial in np.argwhere(of_claims.any(axis=2)).tolist():
        if (was := old.statements[row, trial]) and (now := new.statements[row, trial]):
            doubt_lost[row, trial, of_claims[row, trial]] = _own_doubt(was, now) - _own_doubt(now, was)
    is_unclear = np.sign(moves) * doubt_lost < CLEAR - DUST
    settled = mean_of_present(np.where(is_unclear, before, after), axis=1)
    return np.round((settled - old.counted) * new.signs, DECIMALS)


def _trades_wrong_for_none(old: ScoreTable, new: ScoreTable, gains: Floats) -> Flags:
    """Marks `answered` where a wrong answer became a refusal, or the reverse, since neither gives the asker anything.

    When refusals spread over a large share of the cases, they count whatever the references say.
    """
    is_wrong = ((old.counted == 0) & (new.counted == 0))[:, new.where(lambda one: one.shows_right)].any(axis=1)
    is_slight = np.abs(np.nansum(gains, axis=0)) < _MANY_REFUSALS * len(gains)
    has_crashed = (old.errored | new.errored).any(axis=(1, 2))
    of_answered = np.array([metric.name == ANSWERED for metric in new.metrics], dtype=bool)
    return np.asarray(np.outer(is_wrong & ~has_crashed, of_answered & is_slight) & ~np.isnan(gains))


def _is_still_right(old: ScoreTable, new: ScoreTable) -> Flags:
    """Marks the metrics of the answer in cases that are right on both sides, since a right answer is on its topic."""
    vouches = new.where(lambda one: one.shows_right)
    is_right = ((old.counted == 1) & (new.counted == 1))[:, vouches].any(axis=1, keepdims=True)
    return np.asarray(is_right & new.where(lambda one: one.stage == "generation"))


def _turns_on_refusal(scores: ScoreTable) -> Flags:
    """Marks the scores that say only whether an unanswerable case was refused, which is no matter of wording."""
    rewards = scores.where(lambda one: one.rewards_refusal)
    return np.outer([case.unanswerable for case in scores.cases], rewards).astype(bool)


def _mean_collapsed(old: ScoreTable, new: ScoreTable, gains: Floats) -> Flags:
    """Marks the metrics whose mean moved by a larger share than wording can account for."""
    paired = ~np.isnan(old.counted + new.counted)
    higher = np.maximum(*(np.sum(side.counted, axis=0, where=paired) for side in (old, new)))
    wordings = (definition_of(metric).wording for metric in new.metrics)
    shares = np.array([wording.collapse if wording else 1.0 for wording in wordings])
    return np.asarray(np.abs(gains.sum(axis=0)) >= shares * higher - DUST)


def _own_doubt(side: Statements, other: Statements) -> float:
    """Returns the doubt of an answer's claims, less those that the other answer makes too.

    A shared claim that only this side fails still counts when the contexts differ, since it has lost its support.
    """
    same_contexts = {context.text for context in side.contexts} == {context.text for context in other.contexts}
    shared = {_words(claim) for claim in other.claims if same_contexts or not claim.holds} - {()}
    settled = Claim(text="", holds=True)
    return doubt_of([settled if _words(claim) in shared else claim for claim in side.claims])


def _words(claim: Claim) -> Sequence[str]:
    """Returns a claim's words in order. Nothing looser is safe: one "not", number or swapped name makes a new claim."""
    words = (word.strip(_MARKUP) for word in claim.text.casefold().split())
    return tuple(word for word in words if word not in _ARTICLES)
