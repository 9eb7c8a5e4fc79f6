"""Decides on a run, as a pure function of the run, a baseline and the rules. docs/verdict.md has the method.

It returns figures and the typed facts of `gate.records.facts`, and writes no sentence.
"""

from gate.metrics.summary import FORFEIT
from gate.verdict.breaks import suspects
from gate.verdict.casewise import Counted, counted_scores
from gate.verdict.coverage import Unlike
from gate.verdict.decision import amend, can_stop, decide, with_acceptance
from gate.verdict.drift import carry_snapshots
from gate.verdict.pairing import follow_ids
from gate.verdict.redefinition import ByMain
from gate.verdict.repeats import REPEATS, probe_size, with_repeats
from gate.verdict.reruns import MOST_RERUNS, unconfirmed_suspects, wanted_reruns

__all__ = [
    "FORFEIT",
    "MOST_RERUNS",
    "REPEATS",
    "ByMain",
    "Counted",
    "Unlike",
    "amend",
    "can_stop",
    "carry_snapshots",
    "counted_scores",
    "decide",
    "follow_ids",
    "probe_size",
    "suspects",
    "unconfirmed_suspects",
    "wanted_reruns",
    "with_acceptance",
    "with_repeats",
]
