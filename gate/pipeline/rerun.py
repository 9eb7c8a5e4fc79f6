"""The one loop of trials and reruns: which cases are answered how often before the verdict stands.

A live evaluation and a merge of shards both follow `play_trials`, so a merge ends where one whole run would have.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from gate.records.cases import Case
from gate.records.runs import CaseRun, Trial
from gate.verdict import Comparison, can_stop


@dataclass(frozen=True)
class Round:
    """One pass over some cases: a trial, which counts toward the scores, or a rerun, which only confirms a break."""

    index: int = 0
    rerun: bool = False

    @property
    def attempt(self) -> str:
        """Names the round in a finding's key. Stored files hold such keys, so these words must not change."""
        if self.rerun:
            return f"rerun {self.index}"
        return f"trial {self.index}" if self.index else ""

    @property
    def phase(self) -> str:
        """Names the round in the progress display."""
        if self.rerun:
            return "Answering again"
        return f"Trial {self.index + 1}" if self.index else "Evaluating"


class TrialSource(Protocol):
    """Where the trials come from: the app and the judge, or the shards that stored them."""

    async def play(self, round_: Round, cases: Sequence[Case]) -> Mapping[str, Trial]:
        """Returns the round's trials by case id. A source that has none for a case leaves that case out."""

    async def compare(self, played: tuple[CaseRun, ...]) -> Comparison:
        """Sets the answers so far beside the baseline."""

    def cases_to_rerun(self, comparison: Comparison) -> Collection[str]:
        """Returns the ids of the cases to answer once more."""


async def play_trials(source: TrialSource, cases: Sequence[Case], trials: int, *, may_stop: bool) -> Comparison:
    """Plays one trial, and then the others unless `may_stop` is set and the first is clearly clean.

    After the first trial and after the last, cases are rerun for as long as the source names any. The comparison that
    named none is returned, and the verdict is drawn from that very one.
    """
    played = _Played(source, cases)
    await played.add(Round(0), cases)
    comparison = await played.rerun_until_settled()
    if trials == 1 or (may_stop and can_stop(comparison)):
        return comparison
    for index in range(1, trials):
        await played.add(Round(index), cases)
    return await played.rerun_until_settled()


class _Played:
    """The trials and reruns that each case has had."""

    def __init__(self, source: TrialSource, cases: Sequence[Case]) -> None:
        self._source, self._cases = source, cases
        self._entries: dict[str, CaseRun] = {}
        self._exhausted: set[str] = set()

    async def add(self, round_: Round, cases: Sequence[Case]) -> None:
        made = await self._source.play(round_, cases)
        for case in cases:
            trial, entry = made.get(case.id), self._entries.get(case.id)
            if trial is None:
                self._exhausted.add(case.id)
            elif entry is None:
                self._entries[case.id] = CaseRun(case=case, trials=(trial,))
            elif round_.rerun:
                self._entries[case.id] = entry.replace(reruns=(*entry.reruns, trial))
            else:
                self._entries[case.id] = entry.replace(trials=(*entry.trials, trial))

    async def rerun_until_settled(self) -> Comparison:
        while True:
            comparison = await self._source.compare(tuple(self._entries.values()))
            chosen = set(self._source.cases_to_rerun(comparison)) - self._exhausted
            if not chosen:
                return comparison
            counts = {case: len(self._entries[case].reruns) for case in chosen}
            index = min(counts.values())
            await self.add(Round(index, rerun=True), [case for case in self._cases if counts.get(case.id) == index])
