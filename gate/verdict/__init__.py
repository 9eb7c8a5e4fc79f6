"""Decides on a run, as a pure function of the run and its baseline. It returns figures and facts, and no sentence.

Start at `rules.py`, which holds all that can block. The rules read the one `Comparison` of `compare.py`, and
`decide.py` turns their reasons into a decision. `grades.py` defines a break. docs/verdict.md has the method.
"""

from gate.verdict.compare import (
    Comparison,
    Counted,
    CountedScores,
    Rescoring,
    Sides,
    UncomparableScores,
    counted_scores,
)
from gate.verdict.decide import amend, can_stop, decide, decide_on, with_acceptance
from gate.verdict.edits import follow_ids
from gate.verdict.reruns import MOST_RERUNS, REPEATS, carry_snapshots, cases_to_rerun, probe_size, with_repeats

__all__ = [
    "MOST_RERUNS",
    "REPEATS",
    "Comparison",
    "Counted",
    "CountedScores",
    "Rescoring",
    "Sides",
    "UncomparableScores",
    "amend",
    "can_stop",
    "carry_snapshots",
    "cases_to_rerun",
    "counted_scores",
    "decide",
    "decide_on",
    "follow_ids",
    "probe_size",
    "with_acceptance",
    "with_repeats",
]
