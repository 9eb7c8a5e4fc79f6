"""Normalizes a run and its baseline, so that a difference in their scores is a difference in what the app did.

A passage under a new id is the same passage, a deeper top-k with the same top passages is no worse, and an answer
that gives a metric nothing to score is no better than a wrong one.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property, partial

from gate.metrics import Evidence, definition_of, score_answer
from gate.metrics.definition import NO_CONTEXT_IDS, NO_CONTEXTS, NO_SCORE, needs_context_ids
from gate.metrics.summary import COUNTED_AS_WORST
from gate.records.cases import Answer, Case, Context
from gate.records.rules import Metric
from gate.records.runs import CaseRun, Run, Score, Trial
from gate.verdict.pairs import Pairs
from gate.verdict.scores import ScoreTable, may_block, tabulate

_FEWEST_WORDS_OF_A_PART = 5
_Adjust = Callable[[CaseRun, Trial], Trial]


def plain(text: str) -> str:
    """Drops the differences of spacing and letter case, which make no other passage of a text."""
    return " ".join(text.split()).casefold()


@dataclass(frozen=True)
class Passages:
    """All the passages that one run retrieved, over all its cases."""

    run: Run

    @cached_property
    def ids_of(self) -> dict[str, set[str | None]]:
        """Gives the ids under which each text came."""
        entries = self.run.cases
        found = {c for entry in entries for trial in entry.trials for c in _ids_and_texts(trial.answer.contexts)}
        ids: dict[str, set[str | None]] = defaultdict(set)
        for passage_id, text in found:
            if text.strip():
                ids[plain(text)].add(passage_id)
        return dict(ids)

    @cached_property
    def texts_of(self) -> dict[str, set[str]]:
        """Gives the texts that came under each id. An id that names a whole document has several."""
        texts: dict[str, set[str]] = defaultdict(set)
        for text, ids in self.ids_of.items():
            for passage_id in filter(None, ids):
                texts[passage_id].add(text)
        return dict(texts)

    def id_in(self, other: "Passages", context: Context, wanted: tuple[str, ...]) -> str | None:
        """Returns the id that one of this run's contexts has in the other run, or its own if it has no other.

        A chunk stands for a `wanted` passage that this run has cut in other places, if the two are mostly one text.
        """
        text = plain(context.text)
        own, theirs = self.ids_of.get(text, set()), other.ids_of.get(text, set())
        if own & theirs:
            return context.id
        if theirs:
            return min(filter(None, theirs), key=lambda name: (name not in wanted, name), default=context.id)
        if context.id in wanted:
            return context.id
        gone = ((name, old) for name in wanted for old in other.texts_of.get(name, ()) if old not in self.ids_of)
        return next((name for name, old in gone if _is_recut(old, text)), context.id)


def _ids_and_texts(contexts: tuple[Context, ...] | None) -> list[tuple[str | None, str]]:
    return [(context.id, context.text) for context in contexts or ()]


def _is_recut(old: str, new: str) -> bool:
    """Tells whether one text holds the other, or one ends as the other begins, over half of the shorter or more."""
    shorter, longer = sorted((old, new), key=len)
    if old in new or len(shorter.split()) < _FEWEST_WORDS_OF_A_PART:
        return old in new
    head, tail = shorter[: len(shorter) // 2], shorter[len(shorter) // 2 :]
    runs_on = head in longer and shorter.startswith(longer[longer.rindex(head) :])
    leads_in = tail in longer and shorter.endswith(longer[: longer.index(tail) + len(tail)])
    return shorter in longer or runs_on or leads_in


@dataclass(frozen=True)
class NormalizedRuns:
    """A run and the cases that it is compared with, and what had to be adjusted in them."""

    run: Run
    compared: Run
    renamed: Mapping[str, str | None]
    """Each of the `relevant_ids` that the run retrieved under another id, with that id."""
    dropped: Mapping[str, set[str]]
    """For each metric, the cases that main scored and that count as the worst in the run."""
    regained: Mapping[str, set[str]]
    """For those metrics, the cases that went the other way."""

    @cached_property
    def scores(self) -> ScoreTable:
        return tabulate(self.run)

    @cached_property
    def baseline_scores(self) -> ScoreTable:
        return tabulate(self.compared, self.scores.metrics)

    @cached_property
    def pairs(self) -> Pairs:
        """The shared cases. Only here are both sides at equal depth."""
        now, was = _at_depth_of(self.run, self.compared), _at_depth_of(self.compared, self.run)
        old = self.baseline_scores if was is self.compared else tabulate(was, self.scores.metrics)
        return Pairs.of(old, self.scores if now is self.run else tabulate(now))


def normalize(run: Run, compared: Run | None, baseline: Run | None) -> NormalizedRuns:
    """Matches passages by their text where their ids changed, and counts the scores that the run dodges as worst."""
    if compared is None:
        return NormalizedRuns(run, run.replace(cases=()), {}, {}, {})
    renamed: dict[str, str | None] = {}
    labels = {entry.case.id: entry.case.relevant_ids for entry in (baseline or compared).cases}
    if any(entry.case.relevant_ids for entry in compared.cases):
        # Labels that this change left alone speak of main's ids, and those that it edited speak of the run's.
        kept = {entry.case.id for entry in compared.cases if labels.get(entry.case.id) == entry.case.relevant_ids}
        edited = {entry.case.id for entry in compared.cases} - kept
        now, was = Passages(run), Passages(compared)
        run = _adjusted(run, kept, _translation(now, was, renamed))
        compared = _adjusted(compared, edited, _translation(was, now, {}))
    dropped, regained, abstentions = {}, {}, _abstentions(run)
    mains_abstentions = _abstentions(compared) if abstentions else {}
    for metric in (metric for name, metric in run.metrics.items() if name in abstentions and may_block(metric)):
        if cases := _scored_among(abstentions[metric.name], metric, compared):
            # The cases that went the other way count too, or an evaluator that abstains at random would seem a drop.
            dropped[metric.name] = cases
            regained[metric.name] = _scored_among(mains_abstentions.get(metric.name, set()), metric, run)
            compared = _adjusted(compared, regained[metric.name], _as_worst(metric))
            run = _adjusted(run, cases, _as_worst(metric))
    return NormalizedRuns(run, compared, dict(sorted(renamed.items())), dropped, regained)


def _at_depth_of(run: Run, other: Run) -> Run:
    """Scores each answer on no more passages than the other run has for its case, where further ones lower a score.

    The better of the two scores counts, so a passage that only the deeper side found still tells against the other.
    """
    metrics = [metric for metric in run.metrics.values() if definition_of(metric).diluted and not metric.options.k]
    if not metrics:
        return run
    depths = {entry.case.id: depth for entry in other.cases if (depth := len(entry.trials[0].answer.contexts or ()))}

    def cut(entry: CaseRun, trial: Trial) -> Trial:
        contexts, depth = trial.answer.contexts or (), depths[entry.case.id]
        if len(contexts) <= depth:
            return trial
        scored = [metric for metric in metrics if _value(trial, metric) is not None]
        scored = [metric for metric in scored if trial.scores[metric.name].overridden is None]
        shallow = _scores(run, entry.case, trial, trial.answer.replace(contexts=contexts[:depth]), scored)
        better = {name: s for name, s in shallow.items() if (s.value or 0) > (trial.scores[name].value or 0)}
        return trial.replace(scores=trial.scores | better) if better else trial

    def is_deeper(entry: CaseRun) -> bool:
        return any(len(one.answer.contexts or ()) > depths[entry.case.id] for one in entry.every_trial)

    return _adjusted(run, {entry.case.id for entry in run.cases if entry.case.id in depths and is_deeper(entry)}, cut)


def _adjusted(run: Run, ids: set[str], adjust: _Adjust) -> Run:
    """Applies `adjust` to every answer to these cases, and returns the run itself if that changes none."""
    cases = tuple(one.with_trials(partial(adjust, one)) if one.case.id in ids else one for one in run.cases)
    return run if all(a is b for a, b in zip(cases, run.cases, strict=True)) else run.replace(cases=cases)


def _translation(own: Passages, other: Passages, renamed: dict[str, str | None]) -> _Adjust:
    """Makes the adjustment that gives contexts the other run's ids, and adds the relevant ones to `renamed`."""
    metrics = [metric for metric in own.run.metrics.values() if needs_context_ids in definition_of(metric).guards]

    def translate(entry: CaseRun, trial: Trial) -> Trial:
        wanted, contexts = entry.case.relevant_ids, trial.answer.contexts or ()
        if not any(name in other.texts_of for name in wanted):
            return trial
        ids = [own.id_in(other, context, wanted) for context in contexts]
        moved = {name: context.id for name, context in zip(ids, contexts, strict=True) if name != context.id}
        if not moved:
            return trial
        renamed.update({name: moved[name] for name in wanted if name in moved})
        answer = trial.answer.replace(contexts=tuple(c.replace(id=i) for c, i in zip(contexts, ids, strict=True)))
        return trial.replace(answer=answer, scores=trial.scores | _scores(own.run, entry.case, trial, answer, metrics))

    return translate


def _scores(run: Run, case: Case, trial: Trial, answer: Answer, metrics: Iterable[Metric]) -> dict[str, Score]:
    """Scores another form of the trial's answer from the findings that the trial has, if it has those it needs."""
    findings = {slot: found for slot in trial.findings if (found := run.finding(trial, slot))}
    able = [m for m in metrics if all(request.slot(m) in findings for request in definition_of(m).requests)]
    return score_answer(Evidence(case, answer, findings), able)


def _value(trial: Trial, metric: Metric) -> float | None:
    score = trial.scores.get(metric.name)
    return score.value if score else None


def _abstentions(run: Run) -> dict[str, set[str]]:
    """Gives, for each metric, the cases that have an answer which gives it nothing to score."""
    found: dict[str, set[str]] = {}
    for entry in run.cases:
        for name in (name for trial in entry.trials for name, score in trial.scores.items() if score.skipped):
            if any(_abstains(trial, name) for trial in entry.trials):
                found.setdefault(name, set()).add(entry.case.id)
    return found


def _scored_among(ids: set[str], metric: Metric, run: Run) -> set[str]:
    return {one.case.id for one in run.cases if one.case.id in ids and one.score(metric.name).value is not None}


def _abstains(trial: Trial, metric: str) -> bool:
    return trial.scores.get(metric) in (NO_SCORE, NO_CONTEXTS, NO_CONTEXT_IDS)


def _as_worst(metric: Metric) -> _Adjust:
    def as_worst(entry: CaseRun, trial: Trial) -> Trial:
        scores = trial.scores | {metric.name: COUNTED_AS_WORST}
        return trial.replace(scores=scores) if _abstains(trial, metric.name) else trial

    return as_worst
