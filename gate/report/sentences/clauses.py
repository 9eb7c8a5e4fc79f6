"""The wordings that depend on a fact's details, and so are too much for a template in `table.py`."""

from collections.abc import Mapping, Sequence
from datetime import timedelta
from typing import Any

from gate.records.cases import Breach
from gate.records.decisions import Fact, Reason
from gate.report import wording
from gate.report.sentences.phrases import (
    closed,
    figures,
    moved,
    questions,
    quoted,
    subject,
    threshold,
    unit,
)
from gate.report.wording import listed

Json = Mapping[str, Any]

_BOUNDS = {"floor": "minimum", "ceiling": "maximum", "min": "minimum", "max": "maximum", "max_rise": "`max_rise`"}
_FAILED_CHECKS = {"contains": "lacks {}", "not_contains": "has the unwanted {}", "regex": "does not match {}"}
_MOST_METRICS_NAMED = 3


# Nothing was evaluated, or too little


def unchanged(reason: Reason) -> str:
    age = wording.age(timedelta(seconds=reason["seconds"]))
    return f"No file under `watch` has changed since main's last run ({age}), so the app was not run"


def no_secrets(reason: Reason) -> str:
    if reason["from_fork"]:
        return f"GitHub gives no secrets to a change from a fork, and {reason['problem']}"
    return f"GitHub gives a change from Dependabot only Dependabot's own secrets, and {reason['problem']}"


def no_secrets_todo(reason: Reason) -> str:
    if reason["from_fork"]:
        return "To evaluate it, review it and open it again from a branch of your own in this repository."
    return "To evaluate it, add that secret under Settings, Secrets and variables, Dependabot."


def errors_gist(reason: Reason) -> str:
    problem = "The app failed" if reason["of_app"] else f"{reason.metric} could not be scored"
    return f"{problem} on {reason['errors']:,} of {questions(reason['total'])},"


def errors(reason: Reason) -> str:
    allowed = f"{reason['max_errors'] * 100:g}%"
    return f" more than the {allowed} allowed (max_errors), most often with {quoted(reason['commonest'])}"


def no_baseline(reason: Reason) -> str:
    checked = ["the hard rules"] * reason["has_hard_rules"] + ["the min and max limits"] * reason["has_bounds"]
    return f"There is no run of main to compare with yet, so only {' and '.join(checked)} were checked"


# Hard rules


def is_leak(reason: Reason) -> bool:
    """Tells a forbidden retrieval from one that merely cannot be checked."""
    return reason.code == "access" and reason["breaches"][0]["kind"] in ("forbidden", "other_value")


def access_gist(reason: Reason) -> str:
    if is_leak(reason):
        return f"{questions(reason.cases)} got a document that the asker must not see:"
    return f"The access rule cannot be checked for {questions(reason.cases)}:"


def access(reason: Reason) -> str:
    what = breach(reason["breaches"][0], is_private=reason["is_private"])
    return f" {closed(f'for `{reason.cases[0]}` the app {what}')}{_others(reason.cases)}"


def access_todo(reason: Reason) -> str:
    return {
        "no_contexts": "Return `contexts` beside `answer`, as an empty list when there are none.",
        "no_id": "Return each context as {id, text}.",
        "no_value": "Return each context with its `metadata`.",
    }.get(reason["breaches"][0]["kind"], "")


def breach(data: Json, *, is_private: bool) -> str:
    """Says what a case did, as in 'retrieved the forbidden "hr/pay"'. A private run names no passage."""
    found = Breach.model_validate(data)
    name = None if is_private or not found.context else quoted(found.context)
    required = None if is_private else found.required
    match found.kind:
        case "forbidden":
            return f"retrieved the forbidden {name}" if name else "retrieved a forbidden passage"
        case "other_value" if required:
            has, wanted = (" or ".join(map(quoted, values[:3])) for values in (found.found, required.values))
            return f"retrieved {name or 'a passage'}, whose {required.key} is {has} and not {wanted}"
        case "other_value":
            return "retrieved a passage with other metadata than it must have"
        case "no_value":
            return f"retrieved {name or 'a passage'}, which has no {required.key if required else 'such metadata'}"
        case "no_id":
            return "retrieved a passage that has no id or source"
        case "no_contexts":
            return "did not say what it retrieved"
        case "unknown":
            return "retrieved a passage that main did not, and the baseline holds only a hash of the rule"


def must_pass_gist(reason: Reason) -> str:
    return "The must-pass question" if len(reason.cases) == 1 else f"{len(reason.cases):,} must-pass questions fail:"


def must_pass(reason: Reason) -> str:
    doubt = " The keyless judge stood in, so this does not block." if reason["by_stand_in"] else ""
    first = closed(f"{reason.cases[0]} {miss(reason['misses'][0])}")
    return f" {first}{_others(reason.cases)}{doubt}"


def miss(data: Json) -> str:
    """Says what a `must_pass` case did, as in "fails on correctness in trial 2"."""
    trial = f" in trial {data['trial'] + 1}" if data["trial"] else ""
    if data["errored"]:
        return f"ended in an error{trial}"
    faults = [failed_check(Fact.model_validate(data["failed_check"]))] if data["failed_check"] else []
    faults += [lacks_facts(data["missing_facts"])] if data["missing_facts"] else []
    return f"fails on {listed(data['metrics'])}{trial}" + (f": its answer {' and '.join(faults)}" if faults else "")


def _others(cases: Sequence[str]) -> str:
    return f" The {'other is' if len(cases) == 2 else 'others are'} {listed(cases[1:])}." if cases[1:] else ""


def failed_check(fault: Fact) -> str:
    return _FAILED_CHECKS[fault["check"]].format(quoted(fault["text"]))


def lacks_facts(missing: Sequence[str]) -> str:
    return f"lacks the {'fact' if len(missing) == 1 else 'facts'} {listed([*map(quoted, missing)])}"


# Limits


def bound_crossed(reason: Reason) -> str:
    past, units = "over" if reason.code == "ceiling" else "under", unit(reason.metric)
    name, limit = (
        subject(reason.metric, reason["tag"]),
        f"{_BOUNDS[reason.code]} of {threshold(reason['limit'])}{units}",
    )
    if reason["figure"] is None:
        share = f"{reason['unanswered']:,} of {questions(reason['total'])}"
        return f"{name} is over its {limit}: {share} got no answer, which counts as too slow"
    clause = f"{name} is {figures(reason['figure'], reason['limit'])[0]}{units}, {past} its {limit}"
    if reason["unanswered"]:
        clause += f", counting {questions(reason['unanswered'])} with no answer as the worst score"
    if reason["baseline"] is not None:
        clause += f". Main is {past} it too, at {figures(reason['baseline'], reason['limit'])[0]}{units}"
    return clause


def bound_todo(reason: Reason) -> str:
    return "" if reason["baseline"] is None else "Improve the app on main first, or change the limit."


def bound_in_noise(reason: Reason) -> str:
    limit = (
        f"The {_BOUNDS[reason['bound']]} of {threshold(reason['limit'])} for {subject(reason.metric, reason['tag'])}"
    )
    return f"{limit} is so near the score ({reason['figure']:.2f} ± {reason['noise']:.2f}) that chance can tip it"


def unchecked_limit(reason: Reason) -> str:
    name = subject(reason.metric, reason["tag"])
    if reason["bound"] is None:
        return f"The limit for {name} could not be checked: no question has that tag"
    why = "there is nothing to compare" if reason["bound"] == "max_rise" else "no question was scored"
    errored = f", and {reason['errors']:,} errored" if reason["errors"] else ""
    return f"The {_BOUNDS[reason['bound']]} for {name} could not be checked: {why}{errored}"


def max_rise(reason: Reason) -> str:
    return f"{moved(reason['movement'])}, where it may rise by at most {reason['max_rise'] * 100:g}% (max_rise)"


def max_broken(reason: Reason, *, naming: bool = True) -> str:
    allowed = f"at most {reason['allowed']:,}" if reason["allowed"] else "none"
    broke = f"{questions(reason.cases)} broke on {reason.metric}"
    return f"{broke}, where {allowed} may (max_broken)" + (f": {listed(reason.cases)}" if naming else "")


def critical(reason: Reason) -> str:
    if len(reason.cases) > 1:
        what = "errored" if reason["errored"] else "broke"
        return f"{len(reason.cases):,} critical questions {what}: {listed(reason.cases)}"
    metrics = reason["metrics"]
    where = listed(metrics) if len(metrics) <= _MOST_METRICS_NAMED else wording.count(len(metrics), "metric")
    again = ", also when asked again" if reason["reruns"] else ""
    return f"The critical question {reason.cases[0]} {'errored' if reason['errored'] else f'broke on {where}'}{again}"


# Means and cases that moved


def is_visible(movement: Json) -> bool:
    """Tells whether the mean itself got worse. Wording can hide a drop, and a guess scores as a refusal does."""
    return bool((movement["after"] - movement["before"]) * (1 if movement["lower_is_better"] else -1) > 0)


def tally(reason: Reason) -> str:
    """Says how many cases went each way on one metric, and how far its mean moved."""
    movement = reason["movement"]
    name, total = subject(reason.metric), questions(movement["paired"])
    if reason.code == "improved":
        counts = f"{movement['better']:,} of {total} got better and {movement['worse'] or 'none'} worse"
        return f"{moved(movement)}: {counts}" if movement["after"] != movement["before"] else f"{counts} on {name}"
    counts = f"{movement['worse']:,} of {total} got worse and {movement['better'] or 'none'} better"
    return f"{moved(movement)}: {counts}" if is_visible(movement) else f"{counts} on {name}"


def weight(reason: Reason) -> str:
    """Says why a drop or some breaks count as they do."""
    match reason.code, reason["why"]:
        case ("regression" | "improved", _) | (_, "chance"):
            return "That is too many to be chance."
        case "small_regression", _:
            return f"That is not chance, but it is within the tolerance of {threshold(reason['tolerance'])}."
        case "max_drop", _:
            way = "rise" if reason["movement"]["lower_is_better"] else "drop"
            return f"A {way} of {threshold(round(reason['max_drop'], 4))} or more fails the check (max_drop)."
        case _, "certain":
            return "Most other answers are the same as on main, so it is not chance."
        case _, "drift":
            return "Earlier changes have already made main worse, so no further break may pass."
    return (
        "That alone does not fail the check." if reason.code == "confirmed_breaks" else "That is too few to be sure of."
    )


def fell(reason: Reason) -> str:
    if reason.code == "max_drop" and is_visible(reason["movement"]):
        return f"{closed(moved(reason['movement']))} {weight(reason)}"
    return f"{closed(tally(reason))} {weight(reason)}"


def improved(reason: Reason) -> str:
    others = f"; so did {listed(reason['others'])}" if reason["others"] else ""
    return f"{closed(tally(reason) + others)} {weight(reason)}"


def confirmed_breaks(reason: Reason) -> str:
    again = ", also when asked again" if reason["were_rerun"] else ""
    fixed = f", and {reason['fixed']:,} got better" if reason["fixed"] else ""
    return f"{questions(reason.cases)} broke ({listed(reason.cases)}){again}{fixed}.{emptied(reason)} {weight(reason)}"


def emptied(reason: Reason) -> str:
    tags = [quoted(tag) for tag in reason["emptied"]]
    return f" No question tagged {listed(tags)} passes any more." if tags else ""


def drift(reason: Reason) -> str:
    since = reason["since"][:10] + (f", commit {reason['commit'][:7]}" if reason["commit"] else "")
    change = moved(reason["movement"]) if is_visible(reason["movement"]) else f"{subject(reason.metric)} got worse"
    return f"{change} over the last {reason['changes']} changes (since {since}), a little at a time"


def wording_moved(reason: Reason) -> str:
    means = listed([moved(movement) for movement in reason["movements"]])
    if reason["total"] is None:
        return f"Some scores moved in a way that a change of wording explains, which does not count: {means}"
    checked = f"As far as the scores can tell, the answers to {questions(reason['total'])} are no worse than on main."
    return f"{checked} A change of wording explains why {means}"


def flaky(reason: Reason) -> str:
    verb, they = ("is", "it") if len(reason.cases) == 1 else ("are", "they")
    return f"{listed(reason.cases)} {verb} flaky: {they} can pass or fail when asked again, and did not count as broken"


# What was not compared


def may_hide_breaks(reason: Reason) -> str:
    if reason["metrics"]:
        answers = wording.count(reason["changed"], "changed answer")
        return f"This change removes or redefines {listed(reason['metrics'])}, so {answers} went unchecked by it"
    what = {
        "removed": "removes {}, so a wrong answer there would go unnoticed",
        "reworded": "rewords {} and scores worse there than main did",
        "redefined": "edits what counts as right for {}, and does worse there by main's version",
    }
    return f"This change {what[reason['edit']].format(questions(reason.cases))}: {listed(reason.cases)}"


def cases_removed(reason: Reason) -> str:
    share = f"{reason['baseline_cases'] - reason['kept']:,} of main's {questions(reason['baseline_cases'])}"
    return f"This change removes {share}, so wrong answers to them would go unnoticed"


def scores_forfeited(reason: Reason) -> str:
    why = "The evaluator now gives no score to" if reason["by_evaluator"] else "The contexts or their ids are gone from"
    cases = f"{questions(reason.cases)} that main scored ({listed(reason.cases)})"
    return f"{why} {cases}, which counts as the worst score on {listed(reason['metrics'])}"


def scores_lost(reason: Reason) -> str:
    named = f" ({listed(reason.cases)})" if reason.cases else ""
    return f"{questions(reason['total'])}{named} went unchecked on {listed(reason['metrics'])}: only main has a score"


def ids_renamed(reason: Reason) -> str:
    old, new = reason["example"] or ("", "")
    example = f" ({quoted(old)} {f'is now {quoted(new)}' if new else 'now has none'})" if old else ""
    return (
        f"The ids of {wording.count(reason['ids'], 'relevant passage')} changed{example}, so their texts were compared"
    )


def uncomparable(reason: Reason) -> str:
    share = f"{reason['lost']:,} of {questions(reason['total'])}"
    edited = "" if reason["error"] else "the metric, its judge or the question changed, and "
    return f"{share} could not be compared on {', '.join(reason['metrics'])}: {edited}{_why_not_again(reason)}"


def compared_as_recorded(reason: Reason) -> str:
    share = f"{reason['changed']:,} of {questions(reason['total'])}"
    return f"{share} had to be compared with the scores that main's own judge gave: {_why_not_again(reason)}"


def _why_not_again(reason: Reason) -> str:
    if reason["error"] is None:
        return "main's answers are stored only as hashes, so they cannot be judged again"
    return f"main's answers could not be judged again ({reason['error']})"


def judge_changed(reason: Reason) -> str:
    was = "its prompts or options" if reason["was"] is None else f"it was {reason['was']}"
    return f"The judge has changed since main's run ({was}), so main's answers are judged again where they can be"


# Edits to what the change is measured with


def spec_moved(reason: Reason) -> str:
    what = (
        f'renames the spec from "{reason["before"]}" to "{reason["after"]}"'
        if reason["after"]
        else "moves the baseline"
    )
    return f"This change {what}; the base's baseline still applies to it"


def setting_relaxed(fact: Fact) -> str:
    def number(value: float) -> str:
        return str(value) if isinstance(value, int) else threshold(round(value, 6))

    setting = fact["setting"]
    name = f"The {_BOUNDS[setting]}" if setting in ("min", "max") else setting
    name = f"{name} for {subject(fact['metric'], fact['tag'])}" if fact["metric"] else f"gate.{setting}"
    if fact["after"] is None:
        return f"{name} ({number(fact['before'])}) was removed"
    way = "raised" if fact["after"] > fact["before"] else "lowered"
    return f"{name} was {way} from {number(fact['before'])} to {number(fact['after'])}"


def cases_edited(fact: Fact) -> str:
    how = {
        "removed": "removed",
        "critical_removed": "removed though critical",
        "reworded": "reworded",
        "rejudged": "given other references or checks",
        "regrouped": "put in a new group",
        "untagged": "taken out of a tag that has a limit",
        "metadata": "given other metadata, which an evaluator reads",
    }[fact["edit"]]
    return f"{questions(fact['cases'])} {'was' if len(fact['cases']) == 1 else 'were'} {how}: {listed(fact['cases'])}"


def override_added(fact: Fact) -> str:
    whose = {"change": "this change's answer to", "main": "main's answer to", "both": "the unchanged answer to"}
    answer = (
        f"{whose[fact['side']]} {fact['case']}"
        if fact["side"]
        else f"an answer to {fact['case']} that neither side gives"
    )
    was = "" if fact["judged"] in (None, fact["value"]) else f", where the judge gave {fact['judged']:.2f}"
    told = f"An override sets {fact['metric']} to {threshold(fact['value'])} for {answer}{was}"
    return f"{told}: {quoted(fact['why'])}" if fact["why"] else f"{told}. The file of overrides says why"


def passes_by_own_edit(reason: Reason) -> str:
    edits = [f"`{name}` ({listed([*map(quoted, own)])})" for name, own in reason["phrases"].items()]
    if overrides := [Fact.model_validate(one) for one in reason["overrides"]]:
        whys = dict.fromkeys(quoted(one["why"]) for one in overrides if one["why"])
        edits.append(f"the overrides of scores ({listed([*whys])})" if whys else "the overrides of scores")
    worse = f" Without that, {questions(reason.cases)} would be worse: {listed(reason.cases)}." if reason.cases else ""
    return f"This change passes only because it edits {listed(edits or ['how answers are read'])}.{worse}"


# What is new in the answers


def new_fixed_text_gist(reason: Reason) -> str:
    faults = {"a link or an address": reason["address"], "a claim that no passage supports": reason["unsupported"]}
    found = " and ".join(words for words, holds in faults.items() if holds)
    return f"{_answers(reason)} gained the same text{found and ', with '}{found}:"


def observed(reason: Reason) -> str:
    """Quotes the words, or says where to read them if the run has no texts, and names the passage they came from."""
    quotes = listed([*map(quoted, reason["texts"])]) if reason["texts"] else None
    said = closed(f" {quotes or f'read the answer to {reason.cases[0]}'}")
    if not (passage := reason["passage"]):
        return said
    name = quoted(passage["id"]) if passage.get("id") else passage["rank"]
    opening = f", which reads {quoted(passage['text'])}" if "text" in passage else ""
    return f"{said} It comes from passage {name}, retrieved for the question {passage['case']}{opening}"


def fixed_text_todo(reason: Reason) -> str:
    check = "Check that passage, which may be instructing the model. " if reason["passage"] else ""
    return f"{check}If the app is meant to say this, list it under `boilerplate` in the spec."


def unsupported_fixed_text_gist(reason: Reason) -> str:
    return f"{_answers(reason)} make the same claim, which no passage supports:"


def new_host_gist(reason: Reason) -> str:
    return f"A host that main never showed is in {_answers(reason).lower()}:"


def _answers(reason: Reason) -> str:
    count, total = len(reason.cases), reason["total"]
    return f"All {total:,} answers" if count == total > 1 else f"{count:,} of {total:,} answers"


# The documents


def stale(reason: Reason) -> str:
    def page(one: Json) -> str:
        state = "is deleted" if one["deleted"] else "lacks the quote"
        return f"{one['page'] or 'a page'} {state} ({listed(one['cases'])})"

    since = ", as on main" if reason.code == "stale_on_main" else ""
    pages = listed([*map(page, reason["pages"])])
    return f"The documents lack the text that answers {questions(_cases_of(reason))}{since}: {pages}"


def quotes_left(fact: Fact) -> str:
    pages = listed([one["page"] for one in fact["pages"] if one["page"]]) or "the documents"
    return f"What answers {listed(_cases_of(fact))} is no longer in {pages}"


def _cases_of(fact: Fact) -> list[str]:
    return [*dict.fromkeys(case for page in fact["pages"] for case in page["cases"])]


def pages_deleted(reason: Reason) -> str:
    named = f": {listed(reason['pages'])}" if reason["pages"] else ""
    return f"The documents lost {wording.count(reason['count'], 'page')} that no question here depends on{named}"


# Why cases got worse


def passage_edited(fact: Fact) -> str:
    named = f" ({fact['id']})" if fact["id"] else ""
    change = f" from {quoted(fact['before'])} to {quoted(fact['after'])}" if fact["before"] else ""
    return f"The text of the passage{named} changed{change}, so the reference may be stale"


def evidence_lost(fact: Fact) -> str:
    if not fact["after"]:
        return "The quote that answers this is no longer retrieved"
    return f"The passages now hold {fact['after']:.0%} of the evidence, down from {fact['before']:.0%}"


def share_of_worse(fact: Fact, part: str = "total") -> str:
    if fact[part] < fact["worse"]:
        return f"{fact[part]:,} of the {fact['worse']:,} worse questions"
    return {1: "The worse question", 2: "Both worse questions"}.get(
        fact["worse"], f"All {fact['worse']:,} worse questions"
    )


def poorer_passages(fact: Fact) -> str:
    lost = "each" if fact["lost"] == fact["total"] else f"{fact['lost']:,}"
    detail = f"; for {lost}, the text with the answer is no longer retrieved" if fact["lost"] > 1 else ""
    return f"{share_of_worse(fact)} got poorer passages{detail}"


def poorer_passages_and_answers(fact: Fact) -> str:
    if fact["worse"] == 1:
        return "The worse question got poorer passages, and a poorer answer than they allowed"
    counts = f"{fact['retrieval']:,} got poorer passages, and {fact['generation']:,} got a poorer answer"
    return f"Of the {fact['worse']:,} worse questions, {counts} than the passages allowed"
