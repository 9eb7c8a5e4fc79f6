"""The one table of sentences: for each code, what happened and then what to do. It is plain text, which reports escape.

Write for a teammate who has never heard of ragate, and claim no more than was checked.
"""

from collections.abc import Callable, Mapping, Sequence
from datetime import timedelta
from string import Formatter
from typing import Any, NamedTuple

from gate.metrics import BUILT_IN
from gate.metrics.summary import FAILING
from gate.records.cases import Breach
from gate.records.decisions import CaseChange, Decision, Fact, Reason
from gate.records.outcomes import Advice
from gate.records.rules import ANSWERED
from gate.report import wording
from gate.report.text import shortened
from gate.report.wording import listed

LONGEST_QUOTE = 160
_LARGE = 100  # a figure that needs no decimals

Json = Mapping[str, Any]

_BOUNDS = {"floor": "minimum", "ceiling": "maximum", "min": "minimum", "max": "maximum", "max_rise": "`max_rise`"}
_FAILED_CHECKS = {"contains": "lacks {}", "not_contains": "has the unwanted {}", "regex": "does not match {}"}
_MOST_METRICS_NAMED = 3

Words = str | Callable[[Any], str]
"""A template that `phrases.fill` completes, or a function of the fact."""


def figures(*values: float) -> list[str]:
    """Writes the values with enough decimals to keep them apart, so that 0.85 is never "under 0.85"."""
    distinct = len({round(value, 8) for value in values})
    fewest = 0 if max(values) >= _LARGE else 2
    decimals = next((d for d in range(fewest, 8) if len({f"{value:.{d}f}" for value in values}) >= distinct), 8)
    return [f"{value:,.{decimals}f}" for value in values]


def questions(number: int | Sequence[str]) -> str:
    """Counts cases in the word of a reader who does not know the term."""
    return wording.count(number if isinstance(number, int) else len(number), "question")


def quoted(text: str) -> str:
    """Puts the text in quotation marks, on one line, and cut to `LONGEST_QUOTE` characters."""
    line = " ".join(text.split())
    return f'"{shortened(line, LONGEST_QUOTE)}"'


def threshold(value: float) -> str:
    """Writes a number from the spec as the user did, but with at least the two decimals that scores have."""
    return f"{value:.2f}" if round(value, 2) == value < _LARGE else f"{value:,.10g}"


def closed(clause: str) -> str:
    """Makes a sentence of a clause. A metric's name keeps its own spelling, even where it comes first."""
    opened = f"T{clause[1:]}" if clause.startswith("the ") else clause
    return opened if opened.endswith(('."', '?"', '!"')) else f"{opened}."


def continued(sentence: str) -> str:
    """Drops the opening capital of a sentence that follows other words. A metric's name keeps its own spelling."""
    is_a_word = sentence.startswith(("The ", "This ", "With ", "Only ", "A ", "None "))
    return sentence[0].lower() + sentence[1:] if is_a_word else sentence


def unit(metric: str | None) -> str:
    """Returns what follows a figure of the metric, such as " s"."""
    name = BUILT_IN[metric].unit if metric and metric in BUILT_IN else ""
    return " s" if name == "seconds" else name and f" {name}"


def subject(metric: str | None, tag: str | None = None) -> str:
    name = "the share of questions answered" if metric == ANSWERED else metric or ""
    return name if tag is None else f"{name} on the questions tagged {quoted(tag)}"


def moved(movement: Mapping[str, Any]) -> str:
    """Returns a clause such as "correctness fell from 0.90 to 0.78"."""
    verb = "fell" if movement["after"] < movement["before"] else "rose"
    name, values = movement["metric"], (movement["before"], movement["after"])
    if unit(name) == " dollars":
        return f"{name} {verb} from {' to '.join(map(wording.dollars, values))}"
    before, after = (f"{value:,.0f}" for value in values) if unit(name) == " tokens" else figures(*values)
    return f"{subject(name)} {verb} from {before} to {after}{unit(name)}"


_FORMATS: dict[str, Callable[[Any], str]] = {
    "questions": questions,
    "list": wording.listed,
    "quoted": quoted,
    "threshold": threshold,
    "moved": moved,
}


class _Filler(Formatter):
    def format_field(self, value: Any, format_spec: str) -> str:
        return _FORMATS[format_spec](value) if format_spec in _FORMATS else format(value, format_spec)


def fill(template: str, fact: Fact) -> str:
    """Puts a fact's details into a template such as "{cases:questions} broke: {cases:list}"."""
    own = {"cases": fact.cases, "metric": fact.metric} if isinstance(fact, Reason) else {}
    return _Filler().vformat(template, (), own | fact.data)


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


class Row(NamedTuple):
    what: Words
    """What happened. The full stop at its end is added."""
    todo: Words = ""
    """What to do. It is empty where the advice on the cause says that, or nothing need be done."""
    gist: Words = ""
    """The words before `what`, where they say enough to be set in bold."""


def words(own: Words, fact: Fact) -> str:
    return fill(own, fact) if isinstance(own, str) else own(fact)


def row_of(fact: Fact) -> Row:
    """Returns the fact's row. One that brings its own sentence needs none in the table."""
    if fact.text or fact.code not in SENTENCES:
        return Row(lambda _: fact.text or fact.code.replace("_", " "))
    return SENTENCES[fact.code]


def clause(fact: Fact) -> str:
    """Says what happened, in words that may be a part of another sentence."""
    row = row_of(fact)
    return words(row.gist, fact) + words(row.what, fact)


def what_happened(fact: Fact) -> str:
    text = clause(fact)
    return text if fact.text or fact.code == "input" or text.endswith(".") else closed(text)


def _by_mains_yardstick(reason: Reason) -> str:
    edits = "This change also loosens the check, and fails by main's questions and settings"
    return f"{edits}: {continued(what_happened(reason.inner))}"


def _with_fault(opening: str) -> Callable[[Fact], str]:
    return lambda fact: fill(opening, fact) + (f", and {clause(fault)}" if (fault := fact.fault) else "")


def _answer_got_worse(fact: Fact) -> str:
    around = {
        "unknown": "{}; without contexts, the cause cannot be told",
        "same": "Same passages, but {}",
        "hold_the_answer": "The passage that answers this is still retrieved, but {}",
        "no_worse": "Retrieval scores no worse, but {}",
        "changed": "The passages changed and score no worse, and {}",
    }
    return around[fact["passages"]].format(clause(Fact.model_validate(fact["fault"])))


def _corpus_changed(fact: Fact) -> str:
    example = what_happened(Fact.model_validate(fact["example"]))
    if fact["worse"] == 1:
        return example
    where = "In one" if fact["total"] > 1 else "There"
    return f"{share_of_worse(fact)} met a changed document. {where}, {continued(example)}"


_READ_THEM = "Read those answers before you merge."
_SPLIT_THE_CHANGE = "Make that edit in a change of its own, so that it cannot hide a worse answer."
_MEND_STALE = "Restore the text, or update or remove those questions."
_RECORD_MAIN = "Record one on main with `ragate baseline update`."
_CHECK_PROMPT = "Look at what changed in the prompt, the model or its settings."
_CHECK_CHUNKS = "Look at the chunk size, the overlap and top-k, since the passages hold too little of the answer."
_CHECK_RANKING = "Look at what orders the passages: the reranker, the embeddings or the hybrid weights."
_SAY_WHEN_UNSURE = "Tell the model to say that it does not know when the passages lack the answer."
_SAME = {"answer": "answer was", "passages": "passages were", "both": "passages and answer were"}

SENTENCES: dict[str, Row] = {
    # Nothing was evaluated
    "input": Row("{message}"),
    "unchanged": Row(unchanged),
    "no_secrets": Row(no_secrets, no_secrets_todo),
    "shard": Row("Shard {index} of {count} is evaluated", "Merge the shards for the verdict."),
    # 1. Could not evaluate
    "errors": Row(errors, gist=errors_gist),
    "some_errors": Row("{errors:,} of {total:questions} could not be scored, which is allowed: {commonest:quoted}"),
    "nothing_scored": Row(lambda r: f"No question could be scored: {r['commonest'].rstrip('.') or 'there is none'}"),
    "access_unchecked": Row(
        "The app failed on {cases:questions} with an access rule ({cases:list}), so the rule went unchecked",
        "Mend the app's error, and run the check again.",
    ),
    "tools_unchecked": Row(
        "The app failed on {cases:questions} with forbidden_tools ({cases:list}), so the rule went unchecked",
        "Mend the app's error, and run the check again.",
    ),
    "tools_unreported": Row(
        "The app reports no tool calls, so the tools of {cases:questions} went unchecked",
        "Return `tool_calls` beside `answer`, even when it is empty, or return the agent's messages.",
    ),
    # 2. Hard rule
    "forbidden_tools": Row(
        " ({cases:list})",
        "Look at what changed in the prompt, the model or the tools' descriptions.",
        "The app called {tools:list} on {cases:questions} where that is forbidden",
    ),
    "access": Row(access, access_todo, access_gist),
    "must_pass": Row(must_pass, gist=must_pass_gist),
    "not_acceptable": Row(
        "A broken hard rule cannot be accepted", "If the rule is wrong, change it in the dataset and accept that."
    ),
    # 3. Limit
    "floor": Row(bound_crossed, bound_todo),
    "ceiling": Row(bound_crossed, bound_todo),
    "max_drop": Row(fell),
    "max_rise": Row(max_rise, "Find what adds to it, or raise the limit."),
    "max_broken": Row(max_broken),
    "critical": Row(critical),
    "unchecked_limit": Row(unchecked_limit, "Give the limit something to measure, or remove it."),
    "floor_in_noise": Row(bound_in_noise),
    "fallback": Row("The min and max for {metrics:list} were set for another judge, and were not applied"),
    # 4. Regression
    "regression": Row(fell),
    "small_regression": Row(fell, _READ_THEM),
    "possible_regression": Row(fell, _READ_THEM),
    "slice": Row("On the {movement[paired]:questions} tagged {tag:quoted}, {movement:moved}", _READ_THEM),
    "drift": Row(drift, "Look for the cause in those changes. Until then, a change that breaks more will fail."),
    # 5. Broken cases
    "confirmed_breaks": Row(confirmed_breaks, lambda r: "" if r["why"] else _READ_THEM),
    "partial_worse": Row("{cases:questions} got worse ({cases:list})"),
    "flaky": Row(flaky),
    # 6. Not compared
    "nothing_checked": Row(
        "Nothing could be checked: there is no run of main to compare with yet, and no min or max limit applies",
        _RECORD_MAIN,
    ),
    "no_shared_cases": Row(
        "Nothing was compared: none of main's {baseline_cases:questions} is among the {total:,} of this run",
        "Keep the ids of the questions, or accept the new set.",
    ),
    "cases_removed": Row(cases_removed, "Put them back, or remove them in a change of their own."),
    "edit_may_hide_breaks": Row(
        may_hide_breaks, lambda r: "Check that this is meant." if r.cases else _SPLIT_THE_CHANGE
    ),
    "not_english": Row(
        "On {total:questions} with text that is not English, the keyless judge cannot score {metrics:list}",
        "To check these too, name an LLM under judge.",
    ),
    "not_compared": Row("{metrics:list} could not be compared: main has no such scores for these questions"),
    "guards_nothing": Row(
        "Every question already has the worst score on {metrics:list} on main, so no drop can show there",
        "Check that the metric and the references suit these answers.",
    ),
    "scores_forfeited": Row(scores_forfeited),
    "scores_lost": Row(scores_lost, "Read those answers, or run the check again."),
    "ids_renamed": Row(ids_renamed, "Update relevant_ids."),
    "unlike": Row(uncomparable),
    "compared_as_recorded": Row(compared_as_recorded),
    "judge_changed": Row(judge_changed),
    "slices_left_out": Row("Results by tag cover the {shown} largest tags, and leave out {left_out:,}"),
    # 7. Main's yardstick
    "loosened_to_pass": Row(
        _by_mains_yardstick, "Mend the answers, or have a reviewer confirm that the edit is meant."
    ),
    "passes_by_own_edit": Row(passes_by_own_edit, "Have a reviewer confirm that the edit is right."),
    "overrides_lapsed": Row(
        "An override has lapsed for {cases:list}, since the answer or what it is judged by changed"
    ),
    "moved": Row(spec_moved),
    # 8. Something new
    "new_fixed_text": Row(observed, fixed_text_todo, new_fixed_text_gist),
    "unsupported_fixed_text": Row(observed, fixed_text_todo, unsupported_fixed_text_gist),
    "new_host": Row(observed, "Check that your users should be sent there.", new_host_gist),
    "reasoning_shown": Row(
        "The model's reasoning now shows in the answers to {cases:questions}: {cases:list}",
        "Remove it from what the app returns, since it may reveal the prompt.",
    ),
    "rewritten": Row(
        "This change rewrites {changed:,} of {total:,} answers, and the keyless judge cannot vouch for new wording",
        "Read a sample of them, or check them with an LLM: add `judge: {{model: ...}}` to the spec.",
    ),
    "stale": Row(stale, _MEND_STALE),
    "stale_on_main": Row(stale, _MEND_STALE),
    "pages_deleted": Row(pages_deleted),
    "corpus_unchecked": Row("This change takes `corpus` out of the spec, so a deleted page would go unseen"),
    "new_tools": Row(
        "The app called {tools:list}, which main never called, on {cases:questions} ({cases:list})",
        "Check that this is meant. To block a tool, list it in a case's forbidden_tools.",
    ),
    "spending_doubled": Row(
        lambda r: "What a question costs has at least doubled: " + ", and ".join(map(moved, r["movements"])),
        "Check that this is meant. To block it, set max_rise under limits.",
    ),
    # What a pass means
    "no_baseline": Row(no_baseline),
    "no_change": Row("No score changed on the {total:questions} compared with main"),
    "no_regression": Row("No score got worse by more than chance on the {total:questions} compared with main"),
    "too_few_cases": Row(
        "Some scores changed, but with {total:questions} a drop cannot be told from chance", "Add more questions."
    ),
    "wording": Row(wording_moved),
    "improved": Row(improved),
    # How a change loosens the gate
    "setting_relaxed": Row(setting_relaxed),
    "reruns_turned_off": Row("gate.trials was lowered from auto to 1, so no rerun confirms a change"),
    "weights_empty_overall": Row("The new weights leave nothing in overall"),
    "weights_lift_overall": Row(
        lambda f: "The new weights lift overall from " + " to ".join(figures(f["before"], f["after"]))
    ),
    "weights_hide_drop": Row("The new weights hide some of a drop of {drop:.2f} in overall"),
    "metric_removed": Row(lambda f: f"The metric {f['metric']} was removed" + ", and its limit" * f["had_limit"]),
    "metric_redefined": Row("The definition of {metric} changed ({options:list})"),
    "evaluator_edited": Row("The evaluator of {metric} ({function}) was edited, or a module that it imports"),
    "no_longer_critical": Row("`critical` was removed from {cases:list}"),
    "no_longer_named": Row("The spec no longer names {metrics:list}, so a change of wording alone cannot fail there"),
    "hard_rule_dropped": Row("{rule} was removed or relaxed for {cases:questions}: {cases:list}"),
    "cases_edited": Row(cases_edited),
    "override_added": Row(override_added),
    "override_removed": Row("The override that set {metric} to {value:threshold} for {case} was removed"),
    "watch_added": Row(
        lambda f: f"`watch` is new: a change outside {', '.join(f['patterns'])} will pass without a run"
    ),
    "watch_narrowed": Row(
        lambda f: f"`watch` no longer names {', '.join(f['lost'])}: changes there pass without a run"
    ),
    # What is wrong with an answer. These are clauses, which the explanations below take in
    "declines": Row(
        lambda f: "the answer is now empty" if f["empty"] else "the app now declines to answer",
        lambda f: (
            "The answers are empty, so look at the token limit and at how the model's reply is read."
            if f["empty"]
            else "Check that the passages still reach the prompt, and how readily it tells the model to decline."
        ),
    ),
    "answers_unanswerable": Row("the app now answers a question that it should decline", _SAY_WHEN_UNSURE),
    "guesses": Row("the app now gives a wrong answer where main declined", _SAY_WHEN_UNSURE),
    "lacks_facts": Row(
        lambda f: f"the answer {lacks_facts(f['facts']) if f['facts'] else 'lacks a required fact'}",
        "Look at what the prompt says on length and completeness, and at the token limit.",
    ),
    "fails_check": Row(lambda f: f"the answer {failed_check(f)}", _CHECK_PROMPT),
    "unsupported_claim": Row(
        lambda f: "the answer has a new unsupported claim" + (f": {quoted(f['claim'])}" if f["claim"] else ""),
        "Tell the model to answer only from the retrieved passages, and look at what changed in its prompt.",
    ),
    "unknown_source": Row(
        "the answer cites {name:quoted}, which was not retrieved",
        "Check that the prompt shows each passage under the name by which it is to be cited.",
    ),
    "wrong_source": Row(
        "the source that it cites does not say {sentence:quoted}",
        "Check that the passages are numbered in the prompt as the app returns them.",
    ),
    "missing_source": Row(
        "the answer cites no source for {sentence:quoted}",
        "Look at how the prompt asks for sources, and at whatever tidies the answer.",
    ),
    "cut_short": Row(
        lambda f: f"the answer is cut short, from {wording.count(f['words_before'], 'word')} to {f['words_after']}",
        "Look at the token limit, the stop sequences and whatever trims the answer.",
    ),
    "disagrees_with_reference": Row("the answer no longer agrees with the reference", _CHECK_PROMPT),
    "answer_scores_fell": Row("the new answer scores worse on {metrics:list}", _CHECK_PROMPT),
    "answer_changed": Row("the answer changed with it", _CHECK_PROMPT),
    # Why one case got worse
    "app_failed": Row(
        "The app failed: {error:quoted}",
        "Mend the app's error first, since a question with no answer counts as the worst score.",
    ),
    "judge_failed": Row(
        "The judge could not score this answer",
        "Scoring failed, not the app. Check the judge's key, quota and address, or your evaluator.",
    ),
    "scored_differently": Row(lambda f: f"The same {_SAME[f['same']]} scored differently"),
    "answer_got_worse": Row(_answer_got_worse),
    "passages_changed": Row(
        _with_fault("The retrieved passages changed"),
        "Compare the passages of both sides in the report, then look at the chunking and top-k.",
    ),
    "passage_slipped": Row(
        _with_fault("The passage that answers this slipped from rank {rank_before} to rank {rank_after}"),
        _CHECK_RANKING,
    ),
    "passage_scores_fell": Row(
        _with_fault("The retrieved passages changed and score worse on {metrics:list}"), _CHECK_RANKING
    ),
    "passage_edited": Row(
        passage_edited,
        "If the new text is right, update these questions' references. If not, restore the document.",
    ),
    "quote_left": Row(
        lambda f: (
            "The quote that answers this is no longer in the documents"
            + (f". It was in {listed(f['pages'])}" if f["pages"] else "")
        ),
        "If the new text is right, update or remove these questions. If not, restore the document.",
    ),
    "nothing_retrieved": Row(
        "Nothing is retrieved any more",
        "Check that the index is filled, and that no filter or threshold shuts everything out.",
    ),
    "passage_lost": Row(
        lambda f: (
            "The passage that answered this"
            + (f" ({listed(f['ids'])})" if f["ids"] else "")
            + " is no longer retrieved"
        ),
        "Look at what changed in the embeddings, the index, the query or top-k.",
    ),
    "evidence_lost": Row(evidence_lost, _CHECK_CHUNKS),
    "part_of_source_lost": Row(
        "The right source is still retrieved, but no longer the part of it that holds the answer", _CHECK_CHUNKS
    ),
    "coverage_fell": Row("The passages now cover {after:.0%} of the reference, down from {before:.0%}", _CHECK_CHUNKS),
    # The evidence for the cause of a whole run
    "cause_unclear": Row("The worse questions do not show whether retrieval or generation is at fault"),
    "mostly_errors": Row(lambda f: f"{share_of_worse(f, 'errored')} ended in an error"),
    "poorer_passages": Row(poorer_passages),
    "poorer_answers": Row(lambda f: f"{share_of_worse(f)} got a poorer answer from passages as good as before"),
    "poorer_passages_and_answers": Row(poorer_passages_and_answers),
    "corpus_changed": Row(_corpus_changed),
    "quotes_left": Row(quotes_left),
    # Advice that rests on no comparison
    "leak": Row(
        "", "Check that the search filters by the user's rights, and that no cache or fallback goes around it."
    ),
    "follow_ups": Row("", "Only follow-up questions suffer, so check that the search still sees the conversation."),
    "low_precision": Row("Retrieval ranks useless contexts above useful ones", "Try a reranker, or tighter chunks."),
    "low_recall": Row(
        "Retrieval misses what the answer needs", "Try a larger top-k, hybrid search, or better embeddings."
    ),
    "unfaithful": Row(
        "Answers make claims that the contexts do not support",
        "Demand stricter grounding in the prompt, or add a verification step.",
    ),
    "irrelevant": Row(
        "Answers stray from the question", "Constrain the prompt to the question, or work on query understanding."
    ),
    "incorrect": Row("Answers differ from the reference", "Check retrieval first, then the generation prompt."),
}


def sentence(fact: Fact | None) -> str:
    """Says what happened and, for a reason, what to do. It is empty where there is no fact."""
    if not isinstance(fact, Reason):
        return what_happened(fact) if fact else ""
    return accepted(what_happened(fact)) if fact.accepted else f"{what_happened(fact)} {remedy(fact)}".rstrip()


def accepted(text: str) -> str:
    return f"Accepted as intended: {continued(text)}"


def remedy(fact: Fact | None) -> str:
    """Says what to do about a fact. It is empty if the table has nothing to add."""
    return words(row_of(fact).todo, fact) if fact else ""


def explanation(change: CaseChange) -> str:
    """Says why the case got worse, and that it is flaky if it is. A better case gets an empty text."""
    why = change.explanation
    return f"{sentence(why)} It is flaky." if why and change.flaky and not why.text else sentence(why)


def advice_text(advice: Advice) -> str:
    row = SENTENCES[advice.group]
    return f"{row.what} ({advice.cases} of {advice.scored} cases under {FAILING} on {advice.metric}). {row.todo}"


def broken_rules(decision: Decision) -> dict[str, str]:
    """Returns a sentence for each case that breaks a hard rule, by its id and with the gravest first."""
    said: dict[str, str] = {}
    for rule in (reason.inner for reason in decision.reasons):
        parts = [f"It {breach(one, is_private=rule['is_private'])}" for one in rule["breaches"] or ()]
        parts += [f"It must pass, but {miss(one)}" for one in rule["misses"] or ()]
        parts += [f"It calls {listed(names)}, which its forbidden_tools rule out" for names in rule["called"] or ()]
        said |= {case: closed(part) for case, part in zip(rule.cases, parts, strict=False) if case not in said}
    return said
