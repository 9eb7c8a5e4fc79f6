"""Finds the answers that overrides were written for, and gives them their scores.

It goes by hashes alone, so it does the same for a run that stores no texts.
"""

from collections.abc import Iterator, Sequence

from gate.metrics.catalog import definition_of, is_affected, reads_contexts
from gate.records.base import digest
from gate.records.cases import Answer, Case
from gate.records.digests import question_digest
from gate.records.privacy import hide
from gate.records.rules import Metric
from gate.records.runs import CaseRun, Override, Run, Score, Trial

DIGEST_PATTERN = "[0-9a-f]{8}-[0-9a-f]{16}"


def can_override(metric: Metric) -> bool:
    """Tells whether the metric is somebody's judgement. What is only counted or matched cannot be misjudged."""
    return metric.judged or bool(metric.options.python)


def answer_digest(metric: Metric, case: Case, answer: Answer) -> str:
    """Hashes the question, and then all of the case and the answer that the metric's judge was shown.

    Users commit these digests, so the recipe must never change.
    """
    fields = {name for name in Case.uses if name != "metadata" and is_affected(metric, {name})}
    hidden = hide(answer)
    said = None if metric.stage == "retrieval" else (hidden.text, hidden.refused)
    shown = (
        hide(case).model_dump(mode="json", include=fields, exclude_defaults=True),
        metric.options.model_dump(mode="json", exclude={"direction"}, exclude_defaults=True),
        said,
        [context.text for context in hidden.contexts or ()] if reads_contexts(metric) else None,
        [turn.content for turn in hidden.history],
    )
    cited: list[object] = []
    if definition_of(metric).reads_citations:
        ids = [context.id for context in hidden.contexts or ()]
        cited = [ids, [hidden.model_dump(mode="json", include={"citations", "source_names"}, exclude_defaults=True)]]
    return f"{_question_part(case)}-{digest(*shown, *cited)[:16]}"


def _question_part(case: Case) -> str:
    return question_digest(case)[:8]


def written_for(case: Case, overrides: Sequence[Override]) -> list[Override]:
    """Picks the overrides of some answer to this case's question, whatever id the case has by now."""
    part = _question_part(case) if overrides else ""
    return [one for one in overrides if one.digest.startswith(part)]


def holds_for(override: Override, metric: Metric | None, case: Case, answer: Answer) -> bool:
    if metric is None or not can_override(metric) or answer.error is not None:
        return False
    return answer_digest(metric, case, answer) == override.digest


def overridden_trials(run: Run, overrides: Sequence[Override]) -> Iterator[tuple[Override, Case, Trial]]:
    """Yields each answer of the run that one of the overrides was written for."""
    for entry in run.cases:
        for one in written_for(entry.case, overrides):
            for trial in (*entry.trials, *entry.reruns):
                if holds_for(one, run.metrics.get(one.metric), entry.case, trial.answer):
                    yield one, entry.case, trial


def best_value(metric: Metric) -> float:
    return definition_of(metric).range[metric.direction == "higher"]


def with_overrides(run: Run, overrides: Sequence[Override]) -> Run:
    """Returns the run under these overrides and no others. A skip or an error stays what it is."""
    if not (overrides or run.overrides):
        return run
    cases = tuple(_overridden(entry, run, written_for(entry.case, overrides)) for entry in run.cases)
    return run.replace(cases=cases, overrides=tuple(overrides))


def without_stale_repeats(compared: Run, recorded_with: Sequence[Override]) -> Run:
    """Drops main's repeat scores where an override has come or gone since. They have no texts to tell it by."""
    changed = [*({*compared.overrides} ^ {*recorded_with})]
    changed = [one for one in changed if sum(is_same(one, other) for other in changed) == 1]
    if not changed:
        return compared
    stale = {(case.id, one.metric) for one, case, _ in overridden_trials(compared, changed)}
    cases = (
        entry.replace(repeats={name: own for name, own in entry.repeats.items() if (entry.case.id, name) not in stale})
        for entry in compared.cases
    )
    return compared.replace(cases=tuple(cases))


def is_same(one: Override, other: Override) -> bool:
    """Tells whether two overrides have the same effect, whatever reasons they give."""
    return (one.subject, one.value) == (other.subject, other.value)


def _overridden(entry: CaseRun, run: Run, own: Sequence[Override]) -> CaseRun:
    def rescored(trial: Trial) -> Trial:
        values = {name: score.overridden for name, score in trial.scores.items() if score.overridden is not None}
        for one in own:
            if holds_for(one, run.metrics.get(one.metric), entry.case, trial.answer):
                values[one.metric] = one.value
        scores = {name: _set(trial.scores[name], value) for name, value in values.items() if name in trial.scores}
        return trial.replace(scores=trial.scores | scores) if scores else trial

    return entry.replace(trials=tuple(map(rescored, entry.trials)), reruns=tuple(map(rescored, entry.reruns)))


def _set(score: Score, value: float) -> Score:
    judged = score.judged
    return score if judged is None else Score(value=value, overridden=None if judged == value else judged)
