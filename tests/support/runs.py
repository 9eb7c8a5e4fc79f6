"""Runs made from per-case scores, with no app and no judge.

make_run({"correctness": [1, 1, 0], "faithfulness": [0.5, SKIP, ERROR]}, limits={"correctness": {"min": 0.8}})
run_of([entry("q1", {"correctness": 1}, tags=("billing",)), entry("q2", crash("correctness"))])
"""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime

from gate.metrics import BUILT_IN, define
from gate.records.base import digest
from gate.records.cases import Answer, Case, Context
from gate.records.findings import JudgeIdentity
from gate.records.rules import ANSWERED, MetricOptions, Rules
from gate.records.runs import CaseRun, Run, Score, Trial

SKIP = Score(skipped="the case has no reference")
ERROR = Score(error="the judge timed out")
JUDGE = JudgeIdentity(kind="local", label="keyless", fingerprints={"grounding": "one"}, deterministic=True)
OTHER_JUDGE = JudgeIdentity(kind="llm", label="some-model", fingerprints={"grounding": "two"}, deterministic=False)
NOON = datetime(2026, 1, 15, 12, tzinfo=UTC)


def trial(scores, *, text=None, contexts=("A passage.",), error=None, findings=None) -> Trial:
    """`scores` maps names to numbers or `Score`s; `answered` is 1 unless given. Other scores, another answer text."""
    scores = {n: s if isinstance(s, Score) else Score(value=s) for n, s in {**scores}.items()}
    scores.setdefault(ANSWERED, Score(value=1.0))
    if text is None:
        text = f"An answer worth {sum(score.value or 0 for score in scores.values()):g}."
    if contexts is not None:
        contexts = tuple(c if isinstance(c, Context) else Context(text=c) for c in contexts)
    return Trial(answer=Answer(text=text, contexts=contexts, error=error), scores=scores, findings=findings or {})


def crash(*metrics: str, error: str = "ValueError: no index") -> Trial:
    """As the runner scores an app that raised."""
    scores = dict.fromkeys(metrics, Score(error=f"the app failed: {error}"))
    return trial({**scores, ANSWERED: 0}, text="", contexts=None, error=error)


def refusal(*metrics: str, **scores) -> Trial:
    """As the runner scores a refusal: 0 on `metrics`, but no score on those that need claims."""
    skipped = Score(skipped="the answer is a refusal, so it makes no claims")
    own = {name: skipped if name in ("faithfulness", "groundedness") else 0 for name in metrics}
    return trial({**own, **scores, ANSWERED: 0}, text="I don't know.")


def entry(id: str, *trials, reruns=(), **case) -> CaseRun:
    """Each trial and rerun is a `Trial` or a mapping of scores. `case` holds fields of the `Case`."""

    def as_trials(given):
        return tuple(one if isinstance(one, Trial) else trial(one) for one in given)

    case = {"question": f"Question {id}?", "reference": (f"Reference {id}",), **case}
    return CaseRun(case=Case(id=id, **case), trials=as_trials(trials), reruns=as_trials(reruns))


def run_of(
    entries: Sequence[CaseRun], *, limits=None, gate=None, weights=None, options=None, named=(), **fields
) -> Run:
    """`limits`, `gate`, `weights`, `options` (by metric) and `named` are as a spec has them. `fields` are the `Run`'s.

    The metrics are those that the entries score. One that is not built in is a user's Python metric. Nothing
    reruns these cases, so `trials` is 1 unless `gate` says otherwise.
    """
    names = dict.fromkeys(name for one in entries for own in one.trials for name in own.scores)
    metrics = {}
    for name in names:
        own = {} if name in BUILT_IN else {"python": f"evaluators:{name}"}
        metrics[name] = define(name, MetricOptions(**{**own, **(options or {}).get(name, {})}))
    rules = Rules.model_validate({"limits": limits or {}, "gate": {"trials": 1, **(gate or {})}, "named": named})
    rules = rules.replace(weights={**rules.weights, **(weights or {})})
    run_id = digest([[one.case.id, [s.value for s in one.trials[0].scores.values()]] for one in entries])
    defaults = {"id": run_id, "name": "default", "created_at": NOON, "judge": JUDGE, "metrics": metrics}
    return Run(**{**defaults, "rules": rules, "cases": tuple(entries), **fields})


def make_run(scores: Mapping[str, Sequence], *, cases: Mapping[int, dict] | None = None, **options) -> Run:
    """For each metric, a score for each case: a number, `SKIP`, `ERROR`, or a tuple of those, one for each trial.

    Ids are q000, q001 and so on. `cases` gives `entry`'s keywords by position, and `options` are `run_of`'s.
    """
    entries = []
    for index, row in enumerate(zip(*scores.values(), strict=True)):
        count = max(len(cell) if isinstance(cell, tuple) else 1 for cell in row)
        cells = [cell if isinstance(cell, tuple) else (cell,) * count for cell in row]
        trials = [dict(zip(scores, values, strict=True)) for values in zip(*cells, strict=True)]
        entries.append(entry(f"q{index:03}", *trials, **(cases or {}).get(index, {})))
    return run_of(entries, **options)


def with_entries(run: Run, *entries: CaseRun) -> Run:
    """The run with these in place of its cases of the same id."""
    by_id = {one.case.id: one for one in entries}
    return run.replace(cases=tuple(by_id.get(one.case.id, one) for one in run.cases))


def first_trial(run):
    return run.replace(cases=tuple(entry.replace(trials=entry.trials[:1]) for entry in run.cases))


def reworded(run: Run, words: str = "In other words.") -> Run:
    """The run with other texts and the same scores. No break is then certain, so only the paired test decides."""

    def other(one: Trial) -> Trial:
        return one.replace(answer=one.answer.replace(text=f"{one.answer.text} {words}"))

    return run.replace(cases=tuple(one.replace(trials=tuple(map(other, one.trials))) for one in run.cases))
