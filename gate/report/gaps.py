"""Collects where a run has no score, and why."""

from collections import Counter, defaultdict

from gate.metrics.definition import WITHHELD
from gate.records.runs import Run


def errors_by_message(run: Run) -> list[tuple[str, list[str]]]:
    """Groups the ids of cases by the error of the app or the judge, the most frequent error first."""
    ids: defaultdict[str, list[str]] = defaultdict(list)
    for entry in run.cases:
        messages = (score.error for trial in entry.trials for score in trial.scores.values() if score.error)
        failures = [trial.answer.error for trial in entry.trials if trial.answer.error]
        for message in dict.fromkeys(failures or messages):
            ids[message].append(entry.case.id)
    return sorted(ids.items(), key=lambda pair: -len(pair[1]))


def why_unscored(run: Run, metric: str) -> str | None:
    """Returns the most frequent reason for which cases have no score on the metric."""
    scores = (entry.score(metric) for entry in run.cases)
    reasons = Counter(score.error or score.skipped for score in scores if score.value is None)
    if WITHHELD.skipped in reasons:  # the other cases may only lack the metric's field
        return WITHHELD.skipped
    return reasons.most_common(1)[0][0] if reasons else None
