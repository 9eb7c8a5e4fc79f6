"""Ranks three or more runs, by testing each pair as the gate tests a change against main.

One run beats another when it is ahead on some metric and behind on none. The best one beats all the others, each at
half of `alpha`, since either of two equal runs could be the lucky one. To rule a run out, `alpha` is shared among all
ordered pairs, because any of them could be the one that is reported.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations, compress

import numpy as np

from gate.metrics import definition_of
from gate.records.decisions import UNCHECKED_RULES
from gate.records.outcomes import DifferingCase, Lead, Standings
from gate.records.rules import OVERALL
from gate.records.runs import Run
from gate.verdict.compare import NOTABLE, Comparison
from gate.verdict.figures import Results, drop, measure, measure_overall
from gate.verdict.rules import could_not_evaluate, hard_rule
from gate.verdict.statistics import EPSILON, or_none

_Pair = tuple[int, int]


def rank_runs(runs: Sequence[Run], sizes: Sequence[int], unlike: Sequence[str] = ()) -> Standings:
    """The runs must have the same cases, metrics and rules. `unlike` names the metrics that not all could be given."""
    gate, positions = runs[0].rules.gate, range(len(runs))
    pairs = {(old, new): Comparison(runs[new], runs[old]) for old, new in ((0, 0), *combinations(positions, 2))}
    tested = {pair: measure(one.scores, one.pairs, one.pairs.test()) for pair, one in pairs.items()}
    unjudged = tuple(run for run in positions if _has_error(pairs[0, run], "errors"))
    fair = {pair: {n: one for n, one in results.items() if n not in unlike} for pair, results in tested.items()}
    barred = tuple(run for run in positions if _may_break_a_hard_rule(pairs[0, run]))
    field = [run for run in positions if run not in barred]
    leads = _leads(fair, runs[0], gate.alpha / 2)
    won = _wins(leads, leads, (*unjudged, *barred))
    best = next((run for run in field if all((run, other) in won for other in field if other != run)), None)
    if best is None or unlike:
        best, firm = None, _leads(fair, runs[0], gate.alpha / (len(runs) * (len(runs) - 1)))
        won, leads = _wins(firm, leads, (*unjudged, *barred)), leads | firm
    beaten = {behind for _, behind in won}
    return Standings(
        runs=tuple(runs),
        sizes=tuple(sizes),
        results=tuple(_with_overall(tested[0, run], pairs[0, run]) for run in positions),
        best=best,
        contenders=tuple(run for run in field if run not in beaten) or tuple(field),
        leads=tuple(
            Lead(ahead=ahead, behind=behind, metrics=names) for (ahead, behind), names in sorted(leads.items())
        ),
        differing=tuple(_differing([*pairs.values()], [pairs[0, run] for run in positions])),
        unlike=tuple(unlike),
        barred=barred,
        unjudged=unjudged,
    )


def _has_error(c: Comparison, *codes: str) -> bool:
    return any(one.level == "error" and one.code in codes for one in could_not_evaluate(c))


def _may_break_a_hard_rule(c: Comparison) -> bool:
    return _has_error(c, *UNCHECKED_RULES) or any(one.level == "fail" for one in hard_rule(c))


def _leads(tested: dict[_Pair, Results], run: Run, alpha: float) -> dict[_Pair, tuple[str, ...]]:
    """Gives, for a run and one that it is ahead of, the metrics on which it is. Correctness and wide gaps go first."""
    leads: dict[_Pair, tuple[str, ...]] = {}
    for (old, new), results in tested.items():
        drops = {name: drop(run.metrics[name], result) for name, result in results.items()}
        for name in sorted(drops, key=lambda n: (not definition_of(run.metrics[n]).shows_right, -abs(drops[n]))):
            p, pair = (results[name].p, (old, new)) if drops[name] > 0 else (results[name].p_better, (new, old))
            if p is not None and p <= alpha + EPSILON and abs(drops[name]) > run.rules.gate.tolerance + EPSILON:
                leads[pair] = (*leads.get(pair, ()), name)
    return leads


def _wins(leads: dict[_Pair, tuple[str, ...]], against: dict[_Pair, tuple[str, ...]], out: Sequence[int]) -> set[_Pair]:
    return {(ahead, behind) for ahead, behind in leads if (behind, ahead) not in against and ahead not in out}


def _with_overall(results: Results, comparison: Comparison) -> Results:
    ordered = {name: results[name] for name in comparison.run.metrics}
    overall = measure_overall(results, comparison.pairs, comparison.run.rules.weights)
    return {**ordered, OVERALL: overall} if overall else ordered


def _differing(every_pair: Sequence[Comparison], by_run: Sequence[Comparison]) -> Iterator[DifferingCase]:
    """Yields the cases on which some two runs differ in substance, the widest gaps first."""
    table = by_run[0].pairs.new
    gaps = np.max([np.abs(np.nan_to_num(one.pairs.gains)) for one in every_pair], axis=0)
    gaps = np.where(table.blocking & (gaps >= NOTABLE - EPSILON), gaps, 0.0)
    interest = gaps + table.where(lambda one: one.shows_right)
    for row in np.argsort(-gaps.sum(axis=1), kind="stable").tolist():
        columns = sorted(compress(range(len(table.metrics)), gaps[row]), key=lambda column: -interest[row, column])
        scores = {
            table.metrics[column].name: tuple(or_none(one.scores.counted[row, column]) for one in by_run)
            for column in columns
        }
        if scores:
            yield DifferingCase(id=table.ids[row], scores=scores)
