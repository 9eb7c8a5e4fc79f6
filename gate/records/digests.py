"""Telling whether two runs asked the same questions, and scored the answers in the same way.

A case and its hidden copy have the same digests. Stored files hold these digests, so their recipes must not change.
"""

from collections.abc import Iterable

from gate.records.base import digest
from gate.records.cases import Case
from gate.records.findings import JudgeIdentity
from gate.records.privacy import hide
from gate.records.runs import Run


def question_digest(case: Case) -> str:
    """Hashes all that the app is told of a case. Answers to cases that differ in this cannot be compared."""
    hidden = hide(case)
    further = hidden.further_inputs()
    return digest(hidden.question, hidden.inputs, *([further] if further else []))


def same_question(one: Case, other: Case) -> bool:
    return one == other or question_digest(one) == question_digest(other)


def case_digest(case: Case) -> str:
    """Hashes all in a case that can move its scores. Stored scores serve only a case with the same digest."""
    names = {name for name, use in case.uses.items() if use.sent or use.shapes}
    return digest(hide(case).model_dump(include=names, exclude_defaults=True))


def dataset_digest(cases: Iterable[Case], *, as_listed: bool = False) -> str:
    """Hashes a set of cases, so that a trend can mark where the set changed.

    With `as_listed` their ids and their order count too, as they must for shards, which are dealt by position.
    """
    digests = [(case.id, case_digest(case)) for case in cases]
    return digest(digests if as_listed else sorted(content for _, content in digests))


def judge_digest(judge: JudgeIdentity) -> str:
    """Hashes all about a judge that can move its findings."""
    return digest(judge.fingerprints)


def defined_alike(old: Run, new: Run) -> set[str]:
    """Names the metrics that have the same options and evaluator in both runs. A `direction` moves no score."""
    return {
        name
        for name, metric in new.metrics.items()
        if name in old.metrics
        and old.metrics[name].options.replace(direction=metric.options.direction) == metric.options
        and old.evaluators.get(function := metric.options.python or "") == new.evaluators.get(function)
    }


def measured_alike(old: Run, new: Run) -> set[str]:
    """Names the metrics that have the same definition and judge in both runs, so that their scores compare.

    A kind of request that only one of the judges knows is passed over, since no metric of both runs can depend on it.
    """
    before, after = old.judge.fingerprints, new.judge.fingerprints
    same_judge = all(before[kind] == after[kind] for kind in before.keys() & after.keys())
    return {name for name in defined_alike(old, new) if same_judge or not new.metrics[name].judged}
