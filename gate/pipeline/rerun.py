"""The trial rule: which cases are answered how often before the verdict stands.

A live evaluation and a merge of shards both follow `run_trials`, so a merge ends where one whole run would have.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from gate.records.cases import Case
from gate.records.outcomes import Outcome
from gate.records.runs import CaseRun, Trial
from gate.verdict import can_stop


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

    async def suspects(self, played: tuple[CaseRun, ...]) -> Collection[str]:
        """Returns the ids of the cases whose breaks count toward a limit, and that need another rerun."""

    async def wanted(self, played: tuple[CaseRun, ...]) -> Collection[str]:
        """Returns the ids of the cases that `trials: auto` wants answered once more, and that can be."""

    async def conclude(self, played: tuple[CaseRun, ...]) -> Outcome:
        """Decides on the trials so far."""


async def run_trials(source: TrialSource, cases: Sequence[Case], trials: int, *, may_stop: bool) -> Outcome:
    """Plays one trial, and then the others unless `may_stop` is set and the first is clearly clean.

    After the first trial and after the last, cases are rerun for as long as the source names any.
    """
    played = _Played(source, cases)
    await played.add(Round(0), cases)
    await played.confirm_breaks()
    # A hard rule can be broken by any one answer, so a clean first trial says nothing of it.
    may_stop = may_stop and not any(case.has_access_rules or case.must_pass for case in cases)
    if trials > 1:
        if may_stop and can_stop((first := await source.conclude(played.so_far())).decision):
            return first
        for index in range(1, trials):
            await played.add(Round(index), cases)
        await played.confirm_breaks()
    return await source.conclude(played.so_far())


class _Played:
    """The trials and reruns that each case has had."""

    def __init__(self, source: TrialSource, cases: Sequence[Case]) -> None:
        self._source, self._cases = source, cases
        self._trials: dict[str, list[Trial]] = {case.id: [] for case in cases}
        self._reruns: dict[str, list[Trial]] = {case.id: [] for case in cases}
        self._exhausted: set[str] = set()

    async def add(self, round_: Round, cases: Sequence[Case]) -> None:
        made = await self._source.play(round_, cases)
        for case_id, trial in made.items():
            (self._reruns if round_.rerun else self._trials)[case_id].append(trial)
        self._exhausted |= {case.id for case in cases if round_.rerun and case.id not in made}

    async def confirm_breaks(self) -> None:
        for choose in (self._source.suspects, self._source.wanted):
            while chosen := set(await choose(self.so_far())) - self._exhausted:
                index = min(len(self._reruns[case_id]) for case_id in chosen)
                due = [case for case in self._cases if case.id in chosen and len(self._reruns[case.id]) == index]
                await self.add(Round(index, rerun=True), due)

    def so_far(self) -> tuple[CaseRun, ...]:
        return tuple(
            CaseRun(case=case, trials=tuple(self._trials[case.id]), reruns=tuple(self._reruns[case.id]))
            for case in self._cases
        )
