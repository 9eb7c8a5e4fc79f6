"""What the verdict finds about the hard rules, which need no statistics and no baseline."""

from typing import Literal

from pydantic import Field

from gate.records.base import Record
from gate.records.cases import Breach
from gate.records.facts.causes import FailsCheck
from gate.records.facts.loosenings import Loosening
from gate.records.facts.reasons import Level, Reason
from gate.records.rules import ACCESS


class HardRuleBroken(Reason):
    """The base of the failures that neither `--accept` nor the label lets through."""

    level: Level = "fail"
    code: str = "hard_rule"
    cases: tuple[str, ...] = Field(min_length=1)


class AccessBreached(HardRuleBroken):
    code: str = "access"
    metric: str | None = ACCESS
    breaches: tuple[Breach, ...]
    """One for each of `cases`: the gravest that any of its answers has."""
    is_private: bool = False
    """The ids and the metadata in `breaches` are digests."""


class AccessUnchecked(Reason):
    """These cases have an access rule and got no answer, so nothing shows that the app keeps it."""

    level: Level = "warn"
    code: str = "access_unchecked"
    metric: str | None = ACCESS
    cases: tuple[str, ...] = Field(min_length=1)


class Miss(Record):
    """Why a `must_pass` case does not pass."""

    trial: int
    """The index of the first trial in which it does not."""
    metrics: tuple[str, ...]
    """Those on which it lacks a full score."""
    errored: bool = False
    missing_facts: tuple[str, ...] = ()
    failed_check: FailsCheck | None = None


class MustPassFailed(HardRuleBroken):
    code: str = "must_pass"
    misses: tuple[Miss, ...]
    """One for each of `cases`."""
    by_stand_in: bool = False
    """Only the keyless judge objects, standing in for the spec's."""

    @property
    def about(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for miss in self.misses for name in miss.metrics))


class NotAcceptable(Reason):
    """`--accept` or the label was given, and a hard rule is broken."""

    code: str = "not_acceptable"


class OnlyHardRules(Reason):
    """There is no baseline, so only the hard rules were checked, and any `min` or `max`."""

    code: str = "no_baseline"
    has_bounds: bool


class HardRuleDropped(Loosening):
    """These cases have lost the rule or a part of it, or were removed with it."""

    rule: Literal["forbidden_ids", "contexts_must", "must_pass"]
    cases: tuple[str, ...]
