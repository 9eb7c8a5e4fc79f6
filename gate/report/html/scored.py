"""Heads an upload that was held against nothing with its scores, since it has no verdict worth the name."""

from dataclasses import dataclass

from gate.metrics.summary import FAILING
from gate.records.outcomes import Outcome
from gate.report import wording
from gate.report.history import POSTED
from gate.report.table import metric_rows

_MOST_NAMED = 3


@dataclass(frozen=True)
class ScoresHeading:
    headline: str
    lead: str
    grade: wording.Rating | None


def scores_heading(outcome: Outcome, failing: int) -> ScoresHeading | None:
    """Returns `None` for a run that has a verdict. `failing` counts the cases with a failing score."""
    run, decision = outcome.run, outcome.decision
    if run is None or run.name != POSTED or not decision.checked_nothing:
        return None
    overall = decision.overall.counted if decision.overall else None
    grade = wording.grade(overall)
    weak = [row for row in metric_rows(outcome) if row.name in decision.metrics and row.after_grade in ("fair", "poor")]
    weak.sort(key=lambda row: decision.metrics[row.name].counted or 0)
    weakest = ", ".join(f"{row.name} {row.after}" for row in weak[:_MOST_NAMED])
    share = f"{failing:,} of {wording.count(len(run.cases), 'case')} {'has' if failing == 1 else 'have'}"
    return ScoresHeading(
        headline=(f"Overall {wording.score(overall)}, {grade}. " if grade else "")
        + f"{share if failing else 'No case has'} a score under {FAILING}.",
        lead=f"Weakest: {weakest}." if weakest else f"Every metric that was scored is at {wording.GOOD} or above.",
        grade=grade,
    )
