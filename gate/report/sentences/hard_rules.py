"""The sentences on the hard rules, and on the facts that an answer lacks."""

from collections.abc import Sequence

from gate.records.cases import Breach
from gate.records.facts import causes
from gate.records.facts import hard_rules as facts
from gate.report.sentences.phrases import cases, closed, gist, listed, quoted, words

_FAILED_CHECKS = {"contains": "lacks {}", "not_contains": "has the unwanted {}", "regex": "does not match {}"}
_FIXES = {
    "no_contexts": " Return `contexts` beside `answer`, as an empty list when there are none.",
    "no_id": " Return each context as {id, text}.",
    "no_value": " Return each context with its `metadata`.",
}


@gist.register
def _access_gist(fact: facts.AccessBreached) -> str:
    what = "was breached" if fact.breaches[0].kind in ("forbidden", "other_value") else "cannot be checked"
    return f"The access rule {what} in {cases(len(fact.cases))}:"


@words.register
def _access_breached(fact: facts.AccessBreached) -> str:
    first, is_one = fact.breaches[0], len(fact.cases) == 1
    others = "" if is_one else f" The {'other is' if len(fact.cases) == 2 else 'others are'} {listed(fact.cases[1:])}."
    return (
        f"{gist(fact)} "
        f"{fact.cases[0]} {breach_words(first, is_private=fact.is_private)}.{others}{_FIXES.get(first.kind, '')}"
    )


@words.register
def _access_unchecked(fact: facts.AccessUnchecked) -> str:
    return closed(f"The access rule was not checked in {cases(len(fact.cases))} with no answer: {listed(fact.cases)}")


def breach_words(breach: Breach, *, is_private: bool) -> str:
    """Says what a case did, as in 'retrieved the forbidden "hr/pay"'. A private run names no passage."""
    name = None if is_private or not breach.context else quoted(breach.context)
    required = None if is_private else breach.required
    match breach.kind:
        case "forbidden":
            return f"retrieved the forbidden {name}" if name else "retrieved a forbidden passage"
        case "other_value" if required:
            found, wanted = (" or ".join(map(quoted, values[:3])) for values in (breach.found, required.values))
            return f"retrieved {name or 'a passage'}, whose {required.key} is {found} and not {wanted}"
        case "other_value":
            return "retrieved a passage with other metadata than it must have"
        case "no_value":
            return f"retrieved {name or 'a passage'}, which has no {required.key if required else 'such metadata'}"
        case "no_id":
            return "retrieved a passage that has no id or source"
        case "no_contexts":
            return "got an answer that does not say what was retrieved"
        case "unknown":
            return "retrieved a passage that main did not, and the baseline holds only a hash of the rule"


@gist.register
def _must_pass_gist(fact: facts.MustPassFailed) -> str:
    return "The must-pass case" if len(fact.cases) == 1 else f"{len(fact.cases):,} must-pass cases fail:"


@words.register
def _must_pass_failed(fact: facts.MustPassFailed) -> str:
    doubt = " The keyless judge stood in, so this does not block." if fact.by_stand_in else ""
    first = f"{fact.cases[0]} {miss_words(fact.misses[0])}"
    if len(fact.cases) == 1:
        return closed(f"{gist(fact)} {first}") + doubt
    others = f"{'other is' if len(fact.cases) == 2 else 'others are'} {listed(fact.cases[1:])}"
    return closed(f"{gist(fact)} {first}") + f" The {others}.{doubt}"


def miss_words(miss: facts.Miss) -> str:
    """Says what a case did, as in "fails on correctness in trial 2"."""
    trial = f" in trial {miss.trial + 1}" if miss.trial else ""
    if miss.errored:
        return f"ended in an error{trial}"
    faults = [_check_words(miss.failed_check)] if miss.failed_check else []
    faults += [lacks_words(miss.missing_facts)] if miss.missing_facts else []
    how = f": its answer {' and '.join(faults)}" if faults else ""
    return f"fails on {listed(miss.metrics)}{trial}{how}"


def _check_words(fault: causes.FailsCheck) -> str:
    return _FAILED_CHECKS[fault.check].format(quoted(fault.text))


@words.register
def _fails_check(fact: causes.FailsCheck) -> str:
    return f"the answer {_check_words(fact)}"


def lacks_words(missing: Sequence[str]) -> str:
    return f"lacks the {'fact' if len(missing) == 1 else 'facts'} {listed([*map(quoted, missing)])}"


@words.register
def _lacks_facts(fact: causes.LacksFacts) -> str:
    return f"the answer {lacks_words(fact.facts)}" if fact.facts else "the answer lacks a required fact"


@words.register
def _not_acceptable(fact: facts.NotAcceptable) -> str:
    return "A broken hard rule cannot be accepted. If the rule is wrong, change it in the dataset and accept that."


@words.register
def _only_hard_rules(fact: facts.OnlyHardRules) -> str:
    limits = " and the min and max limits" if fact.has_bounds else ""
    return f"There is no baseline yet, so only the hard rules{limits} were checked."


@words.register
def _hard_rule_dropped(fact: facts.HardRuleDropped) -> str:
    how = "removed" if fact.rule == "must_pass" else "removed or relaxed"
    return f"{fact.rule} was {how} for {cases(len(fact.cases))}: {listed(fact.cases)}."
