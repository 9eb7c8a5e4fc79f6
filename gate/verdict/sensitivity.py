"""The smallest drop that a dataset reliably shows, and what would halve it.

Of all drops of one size, the hardest to show is a few cases that break outright. This asks how many must, on top of
the noise that was seen, for the test to fail four times in five.
"""

from dataclasses import dataclass, replace
from math import ceil, log2, sqrt
from statistics import NormalDist

import numpy as np

from gate.records.decisions import Sensitivity
from gate.records.rules import ANSWERED, AUTO
from gate.verdict.pairs import Pairs
from gate.verdict.scores import ScoreTable
from gate.verdict.statistics import EPSILON, mean_of_present

_POWER = NormalDist().inv_cdf(0.8)
_FEWEST_BROKEN = 5
_MOST_TRIALS = 20
_MOST_GROWTH = 20


@dataclass(frozen=True)
class _Study:
    units: float
    noise: float
    """The sum over units of the squared gain, in steps of one unit that breaks outright."""
    level: float
    """The p-value that the metric must reach by itself."""
    tolerance: float
    bias_margin: float

    @property
    def drop(self) -> float:
        """Solves k = z * sqrt(noise + k) + power * sqrt(noise) for the number k of units that break."""
        z, luck = max(NormalDist().inv_cdf(1 - self.level), 0), _POWER * sqrt(self.noise)
        broken = luck + z * z / 2 + z * sqrt(z * z / 4 + luck + self.noise)
        significant = max(broken, ceil(-log2(self.level)), _FEWEST_BROKEN) / self.units + self.bias_margin
        return min(max(significant, self.tolerance + luck / self.units), 1.0)


def detectable_drops(pairs: Pairs) -> dict[str, float]:
    return {name: study.drop for name, study in _studies(pairs).items()}


def sensitivity(pairs: Pairs, baseline: ScoreTable) -> Sensitivity | None:
    """Reports on correctness, which people know best, or else on the metric that shows drops least well."""
    studies, gate, noisy_judge = _studies(pairs), pairs.new.run.rules.gate, not pairs.new.run.judge.deterministic
    if not studies:
        return None
    name = max(studies, key=lambda n: (n == "correctness", n != ANSWERED, studies[n].units, studies[n].drop))
    study, column = studies[name], pairs.new.names.index(name)
    trials = int(pairs.new.trials.max())
    growth = _growth_to_halve(study)
    repeatable = 0.0 if gate.trials == AUTO else _repeatable(baseline, column, study, trials, noisy_judge)
    return Sensitivity(
        metric=name,
        drop=study.drop,
        cases_to_halve=None if growth is None else ceil(int(pairs.paired[:, column].sum()) * growth - EPSILON),
        trials_to_halve=_trials_to_halve(study, trials, repeatable),
    )


def _studies(pairs: Pairs) -> dict[str, _Study]:
    gate, columns = pairs.new.run.rules.gate, np.flatnonzero(pairs.tested).tolist()
    sizes = pairs.by_unit(pairs.paired.astype(float))
    unit_gains = pairs.by_unit(pairs.gains)
    # A metric on which few units differ cannot reach alpha, and so costs the others nothing.
    competing = np.count_nonzero(unit_gains, axis=0) >= -log2(gate.alpha)
    studies = {}
    for index, column in enumerate(columns):
        units, cases = np.count_nonzero(sizes[:, index]), sizes[:, index].sum()
        noise = float(((unit_gains[:, index] / (cases / units)) ** 2).sum())
        level = gate.alpha / (1 + int(competing.sum()) - int(competing[index]))
        bias_margin = float(pairs.bias.margin[:, column].sum() / cases)
        studies[pairs.new.names[column]] = _Study(int(units), noise, level, gate.tolerance, bias_margin)
    return studies


def _growth_to_halve(study: _Study) -> float | None:
    """Returns the factor by which the dataset must grow to show a drop of half the size."""
    for factor in (tenths / 10 for tenths in range(11, 10 * _MOST_GROWTH + 1)):
        if replace(study, units=study.units * factor, noise=study.noise * factor).drop <= study.drop / 2 + EPSILON:
            return factor
    return None


def _repeatable(baseline: ScoreTable, column: int, study: _Study, trials: int, noisy_judge: bool) -> float:
    """Estimates the part of the noise that comes from answering and judging again, which trials average away."""
    repeated = baseline.given[baseline.trials > 1, :, column]
    counts = np.count_nonzero(~np.isnan(repeated), axis=1)
    if not (counts > 1).any():
        return study.noise if noisy_judge else 0.0
    repeated, counts = repeated[counts > 1], counts[counts > 1]
    variances = np.nansum((repeated - mean_of_present(repeated, axis=1)[:, None]) ** 2, axis=1) / (counts - 1)
    return min(study.noise, 2 * float(variances.mean()) * study.units / trials)


def _trials_to_halve(study: _Study, trials: int, repeatable: float) -> int | None:
    for more in range(trials + 1, _MOST_TRIALS + 1):
        if replace(study, noise=study.noise - repeatable * (1 - trials / more)).drop <= study.drop / 2 + EPSILON:
            return more
    return None
