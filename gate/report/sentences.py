"""The one table of sentences: for each code, what happened and what to do. It is plain text, which reports escape.

Write for a teammate who has never heard of ragate, and claim no more than was checked. `SENTENCES` is at the end.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from datetime import timedelta
from string import Formatter
from typing import Any, NamedTuple

from gate.records.cases import Breach
from gate.records.decisions import CaseChange, Decision, Fact, Reason
from gate.records.rules import ANSWERED
from gate.report import wording
from gate.report.text import shortened
from gate.report.wording import count, listed, threshold

Json = Mapping[str, Any]
Words = str | Callable[[Any], str]
"""A template that `fill` completes, or a function of the fact."""

_LONGEST_QUOTE = 160
_BOUNDS = {"floor": "minimum", "ceiling": "maximum", "min": "minimum", "max": "maximum", "max_rise": "`max_rise`"}
_EXPENSES = {"app_cost": "the app's cost", "app_tokens": "the app's tokens", "tool_calls": "the number of tool calls"}


class Row(NamedTuple):
    what: Words
    """What happened, in one sentence without its full stop."""
    todo: Words = ""
    """What to do. It is empty where the advice on the cause says that, or nothing need be done."""
    more: Words = ""
    """Further sentences on what happened."""


class Said(NamedTuple):
    """A row, filled in for one fact."""

    what: str
    more: str = ""
    todo: str = ""

    @property
    def text(self) -> str:
        return f"{self.what} {self.more}".rstrip()

    def as_accepted(self) -> "Said":
        return Said(f"Accepted as intended: {continued(self.what)}", self.more)


def say(fact: Fact) -> Said:
    """Words a fact by its row in the table, unless it brings its own sentence."""
    if fact.text or fact.code == "input":
        return Said(fact.text or fact["message"], todo=fact["todo"] or "")
    row = SENTENCES.get(fact.code, Row(fact.code.replace("_", " ")))
    return Said(*(closed(fill(words, fact)) for words in (row.what, row.more, row.todo)))


def sentence(fact: Fact | None) -> str:
    """Says what happened and, for a reason, what to do. It is empty where there is no fact."""
    if not isinstance(fact, Reason):
        return say(fact).text if fact else ""
    said = say(fact).as_accepted() if fact.accepted else say(fact)
    return f"{said.text} {said.todo}".rstrip()


def remedy(fact: Fact | None) -> str:
    """Says what to do about a fact. It is empty if the table has nothing to add."""
    return closed(fill(SENTENCES[fact.code].todo, fact)) if fact and not fact.text and fact.code in SENTENCES else ""


def explanation(change: CaseChange) -> str:
    """Says why the case got worse, and that it is flaky if it is. A better case gets an empty text."""
    why = change.explanation
    return f"{sentence(why)} It is flaky." if why and change.flaky and not why.text else sentence(why)


def broken_rules(decision: Decision) -> dict[str, str]:
    """Returns a sentence for each case that breaks a hard rule, by its id and with the gravest first."""
    said: dict[str, str] = {}
    for rule in (reason.inner for reason in decision.reasons):
        parts = [f"The app {_breach(one, rule)}" for one in rule["breaches"] or ()]
        parts += [f"It must pass, but {_miss(one)}" for one in rule["misses"] or ()]
        parts += [f"The app called {listed(names)}, which is forbidden here" for names in rule["called"] or ()]
        said |= {case: closed(part) for case, part in zip(rule.cases, parts, strict=False) if case not in said}
    return said


# Phrases


def questions(number: int | Sequence[str]) -> str:
    """Counts cases in the word of a reader who does not know the term."""
    return count(number if isinstance(number, int) else len(number), "question")


def quoted(text: str) -> str:
    return f'"{shortened(" ".join(text.split()), _LONGEST_QUOTE)}"'


def closed(clause: str) -> str:
    """Makes a sentence of a clause. A metric's name keeps its own spelling, even where it comes first."""
    opened = f"T{clause[1:]}" if clause.startswith("the ") else clause
    return opened if not opened or opened.endswith((".", '."', '?"', '!"')) else f"{opened}."


def continued(sentence: str) -> str:
    """Drops the opening capital of a sentence that follows other words. A metric's name keeps its own spelling."""
    is_a_word = sentence.startswith(("The ", "This ", "With ", "Only ", "A ", "All ", "None "))
    return sentence[0].lower() + sentence[1:] if is_a_word else sentence


def subject(metric: str | None, tag: str | None = None) -> str:
    name = "the share of questions answered" if metric == ANSWERED else metric or ""
    return name if tag is None else f"{name} on the questions tagged {quoted(tag)}"


def moved(movement: Json) -> str:
    """Returns a clause such as "correctness fell from 0.90 to 0.78"."""
    name, values = movement["metric"], (movement["before"], movement["after"])
    is_rounded = wording.unit(name) in ("dollars", "words", "tokens")
    texts = [wording.score(value, name) for value in values] if is_rounded else _figures(*values)
    span = " to ".join(texts) + _unit(name) * (name not in _EXPENSES)
    return f"{_EXPENSES.get(name, subject(name))} {'fell' if values[1] < values[0] else 'rose'} from {span}"


def is_visible(movement: Json) -> bool:
    """Tells whether the mean itself got worse. Wording can hide a drop, and a guess scores as a refusal does."""
    return bool((movement["after"] - movement["before"]) * (1 if movement["lower_is_better"] else -1) > 0)


def _figures(*values: float) -> list[str]:
    """Writes the values with enough decimals to keep them apart, so that 0.85 is never "under 0.85"."""
    distinct = len({round(value, 8) for value in values})
    fewest = 0 if max(values) >= wording.LARGE else 2
    decimals = next((d for d in range(fewest, 8) if len({f"{value:.{d}f}" for value in values}) >= distinct), 8)
    return [f"{value:,.{decimals}f}" for value in values]


def _unit(metric: str) -> str:
    return {"seconds": " s", "": ""}.get(unit := wording.unit(metric), f" {unit}")


# Templates

_FORMATS: dict[str, Callable[[Any], str]] = {
    "questions": questions,
    "list": listed,
    "quoted": quoted,
    "quotes": lambda texts: listed([*map(quoted, texts)]),
    "threshold": threshold,
    "percent": lambda share: f"{share * 100:g}%",
    "bound": _BOUNDS.__getitem__,
    "age": lambda seconds: wording.age(timedelta(seconds=seconds)),
    "moved": moved,
    "all moved": lambda movements: listed([*map(moved, movements)]),
    "clause": lambda fact: clause(Fact.model_validate(fact)),
}


class _Filler(Formatter):
    def format_field(self, value: Any, format_spec: str) -> str:
        if format_spec.startswith("#"):
            return count(value, format_spec[1:])
        return _FORMATS[format_spec](value) if format_spec in _FORMATS else format(value, format_spec)


def fill(words: Words, fact: Fact) -> str:
    """Puts a fact's details into a template such as "{cases:questions} broke<, and {fixed:#other} got better>".

    A format is one of `_FORMATS`, "#noun" for a count, or Python's. A part in <> is left out if it lacks a detail.
    """
    if not isinstance(words, str):
        return words(fact)
    details: dict[str, Any] = defaultdict(lambda: None, fact.data)
    if isinstance(fact, Reason):
        details |= {"cases": fact.cases, "metric": fact.metric}
    details["subject"] = subject(details["metric"], details["tag"])
    kept = re.sub("<(.*?)>", lambda part: part[1] * all(map(details.get, re.findall(r"{(\w+)", part[1]))), words)
    return _Filler().vformat(kept, (), details)


def clause(fact: Fact) -> str:
    """Says what happened, in words that may be a part of another sentence."""
    return fill(SENTENCES[fact.code].what, fact)


def _if(detail: str, then: Words, otherwise: Words = "") -> Words:
    return lambda fact: fill(then if fact[detail] else otherwise, fact)


def _by(detail: str, **choices: str) -> Words:
    return lambda fact: fill(choices.get(fact[detail], ""), fact)


# The wordings that are too much for a template


def _errors(reason: Reason) -> str:
    what = "The app" if reason["of_app"] else "Scoring" if reason.metric == ANSWERED else "Scoring {metric}"
    return fill(what + " failed on {errors:,} of {total:questions}", reason)


def _no_baseline(reason: Reason) -> str:
    checked = ["the hard rules"] * reason["has_hard_rules"] + ["the min and max limits"] * reason["has_bounds"]
    return f"There is no run of main to compare with yet, so only {' and '.join(checked)} were checked"


def is_leak(reason: Reason) -> bool:
    """Tells a forbidden retrieval from one that merely cannot be checked."""
    return reason.code == "access" and reason["breaches"][0]["kind"] in ("forbidden", "other_value")


def _access(reason: Reason) -> str:
    if is_leak(reason):
        return fill("{cases:questions} got a document that the asker must not see ({cases:list})", reason)
    return fill("The rule on who may see which document cannot be checked for {cases:questions} ({cases:list})", reason)


def _access_todo(reason: Reason) -> str:
    return {
        "no_contexts": "Return `contexts` beside `answer`, as an empty list when there are none",
        "no_id": "Return each context as {id, text}",
        "no_value": "Return each context with its `metadata`",
    }.get(reason["breaches"][0]["kind"], "")


def _breach(data: Json, reason: Reason) -> str:
    """Says what the app did, as in 'retrieved the forbidden "hr/pay"'. A private run names no passage."""
    found = Breach.model_validate(data)
    name = None if reason["is_private"] or not found.context else quoted(found.context)
    required = None if reason["is_private"] else found.required
    if found.kind == "other_value" and required:
        has, wanted = (" or ".join(map(quoted, values[:3])) for values in (found.found, required.values))
        return f"retrieved {name or 'a passage'}, whose {required.key} is {has} and not {wanted}"
    return {
        "forbidden": f"retrieved the forbidden {name}" if name else "retrieved a forbidden passage",
        "other_value": "retrieved a passage with other metadata than it must have",
        "no_value": f"retrieved {name or 'a passage'}, which has no {required.key if required else 'such metadata'}",
        "no_id": "retrieved a passage that has no id or source",
        "no_contexts": "did not say what it retrieved",
        "unknown": "retrieved a passage that main did not, and the baseline holds only a hash of the rule",
    }[found.kind]


def _must_pass(reason: Reason) -> str:
    doubt = " The keyless judge stood in, so this does not block." if reason["by_stand_in"] else ""
    return closed(f"`{reason.cases[0]}` {_miss(reason['misses'][0])}") + doubt


def _miss(data: Json) -> str:
    """Says what a `must_pass` case did, as in "fails on correctness in trial 2"."""
    trial = f" in trial {data['trial'] + 1}" if data["trial"] else ""
    if data["errored"]:
        return f"ended in an error{trial}"
    faults = [fill(_FAILED_CHECK, Fact.model_validate(data["failed_check"]))] if data["failed_check"] else []
    faults += [_lacks_facts(data["missing_facts"])] if data["missing_facts"] else []
    return f"fails on {listed(data['metrics'])}{trial}" + (f": its answer {' and '.join(faults)}" if faults else "")


def _lacks_facts(missing: Sequence[str]) -> str:
    return f"lacks the {'fact' if len(missing) == 1 else 'facts'} {listed([*map(quoted, missing)])}"


def _bound_crossed(reason: Reason) -> str:
    past, unit = "over" if reason.code == "ceiling" else "under", _unit(reason.metric or "")
    name, limit = (
        subject(reason.metric, reason["tag"]),
        f"{_BOUNDS[reason.code]} of {threshold(reason['limit'])}{unit}",
    )
    if reason["figure"] is None:
        slow = fill("{unanswered:,} of {total:questions} got no answer, which counts as too slow", reason)
        return f"{name} is over its {limit}: {slow}"
    text = f"{name} is {_figures(reason['figure'], reason['limit'])[0]}{unit}, {past} its {limit}"
    text += fill("<, counting {unanswered:questions} with no answer as the worst score>", reason)
    if reason["baseline"] is not None:
        text += f". Main is {past} it too, at {_figures(reason['baseline'], reason['limit'])[0]}{unit}"
    return text


def _bound_todo(reason: Reason) -> str:
    return "" if reason["baseline"] is None else "Improve the app on main first, or change the limit"


def _critical(reason: Reason) -> str:
    what = "errored" if reason["errored"] else "broke"
    if len(reason.cases) > 1:
        return f"{len(reason.cases):,} critical questions {what}: {listed(reason.cases)}"
    metrics = reason["metrics"]
    how = what if reason["errored"] else f"broke on {count(len(metrics), 'metric') if metrics[3:] else listed(metrics)}"
    return f"The critical question {reason.cases[0]} {how}" + ", also when asked again" * bool(reason["reruns"])


def _fell(reason: Reason) -> str:
    movement = reason["movement"]
    if reason.code == "max_drop" and is_visible(movement):
        return moved(movement)
    counts = (
        f"{movement['worse']:,} of {questions(movement['paired'])} got worse and {movement['better'] or 'none'} better"
    )
    return f"{moved(movement)}: {counts}" if is_visible(movement) else f"{counts} on {subject(reason.metric)}"


def _improved(reason: Reason) -> str:
    movement = reason["movement"]
    counts = (
        f"{movement['better']:,} of {questions(movement['paired'])} got better and {movement['worse'] or 'none'} worse"
    )
    is_shown = movement["after"] != movement["before"]
    text = f"{moved(movement)}: {counts}" if is_shown else f"{counts} on {subject(reason.metric)}"
    return text + fill("<; so did {others:list}>", reason)


def _max_drop(reason: Reason) -> str:
    way = "rise" if reason["movement"]["lower_is_better"] else "drop"
    return f"A {way} of {threshold(round(reason['max_drop'], 4))} or more fails the check (max_drop)"


def _weight_of_breaks(reason: Reason) -> str:
    return fill(EMPTIED, reason) + {
        "chance": _NO_CHANCE,
        "certain": "That is not chance, since the app's answers hardly vary between runs",
        "drift": "Earlier changes have already made main worse, so no further break may pass",
    }.get(reason["why"], "That alone does not fail the check")


def _drift(reason: Reason) -> str:
    since = reason["since"][:10] + (f", commit {reason['commit'][:7]}" if reason["commit"] else "")
    change = moved(reason["movement"]) if is_visible(reason["movement"]) else f"{subject(reason.metric)} got worse"
    return f"{change} over the last {reason['changes']} changes (since {since}), a little at a time"


def _ids_renamed(reason: Reason) -> str:
    old, new = reason["example"] or ("", "")
    example = f" ({quoted(old)} {f'is now {quoted(new)}' if new else 'now has none'})" if old else ""
    return f"The ids of {count(reason['ids'], 'relevant passage')} changed{example}, so their texts were compared"


def _setting_relaxed(fact: Fact) -> str:
    def number(value: float) -> str:
        return str(value) if isinstance(value, int) else threshold(value)

    setting = "The {setting:bound}" if fact["setting"] in ("min", "max") else "{setting}"
    name = fill(f"{setting} for {{subject}}" if fact["metric"] else "gate.{setting}", fact)
    if fact["after"] is None:
        return f"{name} ({number(fact['before'])}) was removed"
    way = "raised" if fact["after"] > fact["before"] else "lowered"
    return f"{name} was {way} from {number(fact['before'])} to {number(fact['after'])}"


def _cases_edited(fact: Fact) -> str:
    how = {
        "removed": "removed",
        "critical_removed": "removed though critical",
        "reworded": "reworded",
        "rejudged": "given different expected answers or conditions",
        "regrouped": "put in a new group",
        "untagged": "taken out of a tag that has a limit",
        "metadata": "given other metadata, which an evaluator reads",
    }[fact["edit"]]
    return f"{questions(fact['cases'])} {'was' if len(fact['cases']) == 1 else 'were'} {how}: {listed(fact['cases'])}"


def _override_added(fact: Fact) -> str:
    answer = {
        "change": "this change's answer to {case}",
        "main": "main's answer to {case}",
        "both": "the unchanged answer to {case}",
    }.get(fact["side"], "an answer to {case} that neither side gives")
    was = "" if fact["judged"] in (None, fact["value"]) else ", where the judge gave {judged:.2f}"
    why = ": {why:quoted}" if fact["why"] else ". The file of overrides says why"
    return fill("An override sets {metric} to {value:threshold} for " + answer + was + why, fact)


def _passes_by_own_edit(reason: Reason) -> str:
    edits = [f"`{name}` ({listed([*map(quoted, own)])})" for name, own in reason["phrases"].items()]
    if overrides := [Fact.model_validate(one) for one in reason["overrides"]]:
        whys = dict.fromkeys(quoted(one["why"]) for one in overrides if one["why"])
        edits.append(f"the overrides of scores ({listed([*whys])})" if whys else "the overrides of scores")
    return f"This change passes only because it edits {listed(edits or ['how answers are read'])}"


def _in_answers(template: str) -> Words:
    """Makes a wording in which {answers} counts the reason's answers, and {quote} quotes them if the run has texts."""

    def words(reason: Reason) -> str:
        some, total = len(reason.cases), reason["total"]
        answers = f"all {total:,} answers" if some == total > 1 else f"{some:,} of {count(total, 'answer')}"
        quote = fill(_if("texts", "{texts:quotes}", "see the answer to `{cases[0]}`"), reason)
        text = template.format(answers=answers, quote=quote)
        return text[0].upper() + text[1:]

    return words


def _source_of_text(reason: Reason) -> str:
    """Says what makes a new text grave, and which passage it came from."""
    faults = {
        "It has a link or contact details, which could lead your users to an impostor.": "address",
        "No retrieved passage supports it.": "unsupported",
    }
    told = [text for text, detail in faults.items() if reason[detail]]
    if passage := reason["passage"]:
        name = quoted(passage["id"]) if passage.get("id") else passage["rank"]
        opening = f", which reads {quoted(passage['text'])}" if "text" in passage else ""
        told.append(f"It comes from passage {name}, retrieved for the question `{passage['case']}`{opening}")
    return " ".join(told)


def _spending(reason: Reason) -> str:
    times = reason["movements"][0]["after"] / reason["movements"][0]["before"]
    return fill(f"An average question now costs {round(times, 1):g} times as much: {{movements:all moved}}", reason)


def _stale(reason: Reason) -> str:
    def page(one: Json) -> str:
        state = "is deleted" if one["deleted"] else "lacks the quote"
        return f"{one['page'] or 'a page'} {state} ({listed(one['cases'])})"

    since = ", as on main" if reason.code == "stale_on_main" else ""
    pages = listed([*map(page, reason["pages"])])
    return f"The documents lack the text that answers {questions(_cases_of(reason))}{since}: {pages}"


def _quotes_left(fact: Fact) -> str:
    pages = listed([one["page"] for one in fact["pages"] if one["page"]]) or "the documents"
    return f"What answers {listed(_cases_of(fact))} is no longer in {pages}"


def _cases_of(fact: Fact) -> list[str]:
    return [*dict.fromkeys(case for page in fact["pages"] for case in page["cases"])]


def _of_worse(fact: Fact, part: str = "total") -> str:
    some, worse = fact[part], fact["worse"]
    if some < worse:
        return f"{some:,} of the {worse:,} worse questions"
    return {1: "The worse question", 2: "Both worse questions"}.get(worse, f"All {worse:,} worse questions")


def _poorer_passages(fact: Fact) -> str:
    lost = "each" if fact["lost"] == fact["total"] else f"{fact['lost']:,}"
    detail = f"; for {lost}, the text with the answer is no longer retrieved" if fact["lost"] > 1 else ""
    return f"{_of_worse(fact)} got poorer passages{detail}"


def _poorer_passages_and_answers(fact: Fact) -> str:
    if fact["worse"] == 1:
        return "The worse question got poorer passages, and a poorer answer than they allowed"
    counts = f"{fact['retrieval']:,} got poorer passages, and {fact['generation']:,} got a poorer answer"
    return f"Of the {fact['worse']:,} worse questions, {counts} than the passages allowed"


def _corpus_changed(fact: Fact) -> str:
    example = sentence(Fact.model_validate(fact["example"]))
    if fact["worse"] == 1:
        return example
    return (
        f"{_of_worse(fact)} met a changed document. {'In one' if fact['total'] > 1 else 'There'}, {continued(example)}"
    )


# The table

EMPTIED = "<No question tagged {emptied:quotes} passes any more. >"
TOO_MANY_BROKE = _if(
    "allowed",
    "{cases:questions} broke on {metric}, where at most {allowed:,} may (max_broken)",
    "{cases:questions} broke on {metric}, where none may (max_broken)",
)
_FAILED_CHECK = _by(
    "check",
    contains="lacks {text:quoted}",
    not_contains="has the unwanted {text:quoted}",
    regex="does not match {text:quoted}",
)
_WHY_NOT_AGAIN = _if(
    "error",
    "main's answers could not be judged again ({error})",
    "main's answers are stored only as hashes, so they cannot be judged again",
)
_FIXED_TEXT = _if(
    "passage",
    "Check that passage, which may be giving the model orders. If the text is intended, list it under `boilerplate` "
    "in ragate.yml",
    "If the text is not intended, find what adds it, such as the prompt, and remove it. If it is, list it under "
    "`boilerplate` in ragate.yml",
)
_FIX_THE_ERROR = "Fix the app's error, and run the check again"
_FIX_STALE = "Restore the text, or update or remove those questions"
_NO_CHANCE = "That is too many to be chance"
_READ_THEM = "Read those answers before you merge"
_CHECK_PROMPT = "Look at what changed in the prompt, the model or its settings"
_CHECK_CHUNKS = "Look at the chunk size, the overlap and top-k, since the passages hold too little of the answer"
_CHECK_RANKING = "Look at what orders the passages: the reranker, the embeddings or the hybrid weights"
_SAY_WHEN_UNSURE = "Tell the model to say that it does not know when the passages lack the answer"
_USE_AN_LLM = "set an LLM as the `judge` in ragate.yml"

SENTENCES: dict[str, Row] = {
    # Nothing was evaluated
    "input": Row("{message}"),
    "unchanged": Row("No file under `watch` has changed since main's last run ({seconds:age}), so the app was not run"),
    "no_secrets": Row(
        _if(
            "from_fork",
            "GitHub gives no secrets to a change from a fork, and {problem}",
            "GitHub gives a change from Dependabot only Dependabot's own secrets, and {problem}",
        ),
        _if(
            "from_fork",
            "To evaluate it, review it and open it again from a branch of your own in this repository",
            "To evaluate it, add that secret under Settings, Secrets and variables, Dependabot",
        ),
    ),
    "shard": Row("Shard {index} of {count} is evaluated", "Merge the shards for the verdict"),
    # 1. Could not evaluate
    "errors": Row(
        _errors,
        more="That is more than the {max_errors:percent} allowed (max_errors). The commonest error: {commonest:quoted}",
    ),
    "some_errors": Row("{errors:,} of {total:questions} could not be scored, which is allowed: {commonest:quoted}"),
    "nothing_scored": Row(
        _if("commonest", "No question could be scored: {commonest}", "There is no question to score")
    ),
    "access_unchecked": Row(
        "The app failed on {cases:questions} with an access rule ({cases:list}), so the rule went unchecked",
        _FIX_THE_ERROR,
    ),
    "tools_unchecked": Row(
        "The app failed on {cases:questions} with forbidden_tools ({cases:list}), so the rule went unchecked",
        _FIX_THE_ERROR,
    ),
    "tools_unreported": Row(
        "The app reports no tool calls, so the tools of {cases:questions} went unchecked",
        "Return `tool_calls` beside `answer`, even when it is empty, or return the agent's messages",
    ),
    # 2. Hard rule
    "forbidden_tools": Row(
        "The app called {tools:list} on {cases:questions} where that is forbidden (ids: {cases:list})",
        "Stop the app from calling it there. Look at what changed in the prompt, the model or the tools' descriptions",
    ),
    "access": Row(_access, _access_todo, lambda r: f"For `{r.cases[0]}` the app {_breach(r['breaches'][0], r)}"),
    "must_pass": Row(
        "The app fails {cases:questions} that it must always get right ({cases:list})",
        _if("by_stand_in", _READ_THEM, "Fix the answer. If the test expects the wrong thing, correct the test"),
        _must_pass,
    ),
    "not_acceptable": Row(
        "A broken hard rule cannot be accepted", "If the rule is wrong, change it in the dataset and accept that"
    ),
    # 3. Limit
    "floor": Row(_bound_crossed, _bound_todo),
    "ceiling": Row(_bound_crossed, _bound_todo),
    "max_drop": Row(_fell, more=_max_drop),
    "max_rise": Row(
        "{movement:moved}, where it may rise by at most {max_rise:percent} (max_rise)",
        "Find what adds to it, or raise the limit",
    ),
    "max_broken": Row(lambda r: f"{fill(TOO_MANY_BROKE, r)}: {listed(r.cases)}"),
    "critical": Row(_critical),
    "unchecked_limit": Row(
        lambda r: fill(
            {
                None: "The limit for {subject} could not be checked: no question has that tag",
                "max_rise": "The `max_rise` for {subject} could not be checked: there is nothing to compare",
            }.get(
                r["bound"],
                "The {bound:bound} for {subject} could not be checked: no question was scored<, and {errors} errored>",
            ),
            r,
        ),
        "Give the limit something to measure, or remove it",
    ),
    "floor_in_noise": Row(
        "The {bound:bound} of {limit:threshold} for {subject} is so near the score ({figure:.2f} ± {noise:.2f}) that "
        "chance can tip it"
    ),
    "fallback": Row("The min and max for {metrics:list} were set for another judge, and were not applied"),
    # 4. Regression
    "regression": Row(_fell, more=_NO_CHANCE),
    "small_regression": Row(
        _fell, _READ_THEM, "That is not chance, but it is within the tolerance of {tolerance:threshold}"
    ),
    "possible_regression": Row(_fell, _READ_THEM, "That is too few to be sure of"),
    "slice": Row("On the {movement[paired]:questions} tagged {tag:quoted}, {movement:moved}", _READ_THEM),
    "drift": Row(_drift, "Look for the cause in those changes. Until then, a change that breaks more will fail"),
    # 5. Broken cases
    "confirmed_breaks": Row(
        lambda r: fill(
            "{cases:questions} broke ({cases:list})"
            + ", also when asked again" * bool(r["were_rerun"])
            + "<, and {fixed:,} got better>",
            r,
        ),
        _if("why", "", _READ_THEM),
        _weight_of_breaks,
    ),
    "partial_worse": Row("{cases:questions} got worse ({cases:list})"),
    "flaky": Row(
        "The answers to {cases:questions} are flaky ({cases:list})",
        more="They can pass or fail when asked again, and did not count as broken",
    ),
    # 6. Not compared
    "new_cases_poor": Row(
        "The app scores badly on {cases:questions} that this change adds to the tests ({cases:list}). "
        "That does not count against the change; report.html shows what went wrong"
    ),
    "nothing_checked": Row(
        "Nothing could be checked: there is no run of main to compare with yet, and no min or max limit applies",
        "Record one on main with `ragate baseline update`",
    ),
    "first_baseline": Row(
        "Nothing could be checked yet: this is the first baseline", more="Later runs will be compared with it"
    ),
    "no_shared_cases": Row(
        "Nothing was compared: none of main's {baseline_cases:questions} is among the {total:,} of this run",
        "Keep the ids of the questions, or accept the new set",
    ),
    "cases_removed": Row(
        lambda r: (
            f"This change removes {r['baseline_cases'] - r['kept']:,} of main's {questions(r['baseline_cases'])}, so "
            "wrong answers to them would go unnoticed"
        ),
        "Put them back, unless they no longer apply",
    ),
    "guarded_cases_removed": Row(
        "This change removes {cases:questions} that main marks as critical or guards with a hard rule ({cases:list})",
        "Put them back, or have a reviewer confirm that they may go",
    ),
    "checks_removed": Row(
        "This change leaves nothing to check the answers to {cases:questions} ({cases:list})",
        "Put back the metric or the expected answers, or have a reviewer confirm that they may go",
    ),
    "app_not_run": Row(
        "This change reads the answers from a file, where main asked the app, so the app itself was not checked",
        "Put the app back under `target` in ragate.yml, unless that is meant",
    ),
    "edit_may_hide_breaks": Row(
        _if(
            "metrics",
            "This change removes or redefines {metrics:list}, so {changed:#changed answer} went unchecked by it",
            _by(
                "edit",
                removed="This change removes {cases:questions}, so a wrong answer there would go unnoticed: "
                "{cases:list}",
                reworded="This change rewords {cases:questions} and scores worse there than main did: {cases:list}",
                redefined="This change edits what counts as right for {cases:questions}, and does worse there by "
                "main's version: {cases:list}",
            ),
        ),
        _if(
            "metrics",
            "Make that edit in a change of its own, so that it cannot hide a worse answer",
            "Check that this is meant",
        ),
    ),
    "not_english": Row(
        "The text of {total:questions} is not English, so ragate's built-in judge gave no score for {metrics:list}",
        f"To check these too, {_USE_AN_LLM}",
    ),
    "not_compared": Row("{metrics:list} could not be compared: main has no such scores for these questions"),
    "guards_nothing": Row(
        "Every question already has the worst score on {metrics:list} on main, so no drop can show there",
        "Check that the metric and the expected answers suit the app",
    ),
    "scores_forfeited": Row(
        lambda r: (
            ("The evaluator now gives no score to" if r["by_evaluator"] else "The contexts or their ids are gone from")
            + fill(" {cases:questions} that main scored ({cases:list}), which counts as the worst score on ", r)
            + listed(r["metrics"])
        )
    ),
    "scores_lost": Row(
        "{total:questions}< ({cases:list})> went unchecked on {metrics:list}: only main has a score",
        "Read those answers, or run the check again",
    ),
    "main_unjudged": Row(
        "{cases:questions} ({cases:list}) got a new answer that may be worse: main's could not be scored",
        "Read those answers",
    ),
    "ids_renamed": Row(_ids_renamed, "Update relevant_ids"),
    "unlike": Row(
        lambda r: (
            fill("{lost:,} of {total:questions} could not be compared on {metrics:list}: ", r)
            + ("" if r["error"] else "the metric, its judge or the question changed, and ")
            + fill(_WHY_NOT_AGAIN, r)
        )
    ),
    "compared_as_recorded": Row(
        lambda r: (
            fill("{changed:,} of {total:questions} had to be compared with the scores that main's own judge gave: ", r)
            + fill(_WHY_NOT_AGAIN, r)
        )
    ),
    "judge_changed": Row(
        _if(
            "was",
            "The judge has changed since main's run (it was {was})",
            "The judge has changed since main's run (its prompts or options)",
        ),
        _if("changed", "Change the judge in a change of its own, so that it cannot hide a worse answer"),
        _if(
            "changed",
            "So {changed:#changed answer} went unseen by the judge that main uses",
            "Main's answers are judged again where they can be",
        ),
    ),
    "slices_left_out": Row("Results by tag cover the {shown} largest tags, and leave out {left_out:,}"),
    # 7. Main's yardstick
    "loosened_to_pass": Row(
        "This change edits the app's tests, and would fail the original ones",
        "Have a reviewer decide whether the edit is right. If it is not, undo it and fix the answers",
        lambda r: f"By those, {continued(say(r.inner).what if r.inner['movement'] else say(r.inner).text)}",
    ),
    "passes_by_own_edit": Row(
        _passes_by_own_edit,
        "Have a reviewer confirm that the edit is right",
        "<Without that, {cases:questions} would be worse: {cases:list}>",
    ),
    "overrides_lapsed": Row(
        "An override has lapsed for {cases:list}, since the answer or what it is judged by changed"
    ),
    "moved": Row(
        _if(
            "after",
            'This change renames the spec from "{before}" to "{after}"; the base\'s baseline still applies to it',
            "This change moves the baseline; the base's baseline still applies to it",
        )
    ),
    # 8. Something new
    "new_fixed_text": Row(_in_answers("{answers} gained the same text: {quote}"), _FIXED_TEXT, _source_of_text),
    "unsupported_fixed_text": Row(
        _in_answers("{answers} make the same claim, which no passage supports: {quote}"), _FIXED_TEXT, _source_of_text
    ),
    "new_host": Row(
        _in_answers("a site that main's answers never named is now in {answers}: {quote}"),
        "Check that you trust that site. If not, remove it from the document or the prompt before you merge",
        _source_of_text,
    ),
    "reasoning_shown": Row(
        "The model's private reasoning now shows in the answers to {cases:questions} ({cases:list})",
        "Remove it from what the app returns, since it may reveal the prompt",
    ),
    "rewritten": Row(
        "This change rewrites {changed:,} of {total:#answer} that the app gives",
        f"Read the new answers in report.html before you merge. For a closer check in future, {_USE_AN_LLM}",
        "They were scored by ragate's built-in judge, a small model that can miss a wrong fact in new wording",
    ),
    "stale": Row(_stale, _FIX_STALE),
    "stale_on_main": Row(_stale, _FIX_STALE),
    "pages_deleted": Row("The documents lost {count:#page} that no question here depends on<: {pages:list}>"),
    "corpus_unchecked": Row("This change takes `corpus` out of the spec, so a deleted page would go unseen"),
    "new_tools": Row(
        "The app called {tools:list}, which main never called, on {cases:questions} (ids: {cases:list})",
        "Check whether the app should use {tools:list} there, and stop it if not. To make such a call fail the "
        "check, list the tool under `forbidden_tools` in the dataset",
    ),
    "spending_doubled": Row(
        _spending,
        "Check whether the extra cost is meant. To make such a rise fail the check, give it a `max_rise` under "
        "`limits` in ragate.yml",
    ),
    # What a pass means
    "no_baseline": Row(_no_baseline),
    "no_change": Row("No score changed on the {total:questions} compared with main"),
    "no_regression": Row("No score got worse by more than chance on the {total:questions} compared with main"),
    "too_few_cases": Row(
        "Some scores changed, but with {total:questions} a drop cannot be told from chance", "Add more questions"
    ),
    "wording": Row(
        _if(
            "total",
            "As far as the scores can tell, the answers to {total:questions} are no worse than on main",
            "Some scores moved in a way that a change of wording explains, which does not count: {movements:all moved}",
        ),
        more=_if("total", "A change of wording explains why {movements:all moved}"),
    ),
    "improved": Row(_improved, more=_NO_CHANCE),
    # How a change loosens the gate
    "setting_relaxed": Row(_setting_relaxed),
    "reruns_turned_off": Row("gate.trials was lowered from auto to 1, so no rerun confirms a change"),
    "weights_empty_overall": Row("The new weights leave nothing in overall"),
    "weights_lift_overall": Row(
        lambda f: "The new weights lift overall from " + " to ".join(_figures(f["before"], f["after"]))
    ),
    "weights_hide_drop": Row("The new weights hide some of a drop of {drop:.2f} in overall"),
    "metric_removed": Row(lambda f: f"The metric {f['metric']} was removed" + ", and its limit" * f["had_limit"]),
    "metric_redefined": Row("The definition of {metric} changed ({options:list})"),
    "evaluator_edited": Row("The evaluator of {metric} ({function}) was edited, or a module or file that it reads"),
    "no_longer_critical": Row("`critical` was removed from {cases:list}"),
    "no_longer_named": Row("The spec no longer names {metrics:list}, so a change of wording alone cannot fail there"),
    "hard_rule_dropped": Row("{rule} was removed or relaxed for {cases:questions}: {cases:list}"),
    "cases_edited": Row(_cases_edited),
    "override_added": Row(_override_added),
    "override_removed": Row("The override that set {metric} to {value:threshold} for {case} was removed"),
    "watch_added": Row("`watch` is new: a change outside {patterns:list} will pass without a run"),
    "watch_narrowed": Row("`watch` no longer names {lost:list}: changes there pass without a run"),
    # What is wrong with an answer. These are clauses, which the explanations below take in
    "declines": Row(
        _if("empty", "the answer is now empty", "the app now declines to answer"),
        _if(
            "empty",
            "The answers are empty, so look at the token limit and at how the model's reply is read",
            "Check that the passages still reach the prompt, and whether the prompt now tells the model to decline",
        ),
    ),
    "answers_unanswerable": Row("the app now answers a question that it should decline", _SAY_WHEN_UNSURE),
    "guesses": Row("the app now gives a wrong answer where main declined", _SAY_WHEN_UNSURE),
    "lacks_facts": Row(
        lambda f: f"the answer {_lacks_facts(f['facts']) if f['facts'] else 'lacks a required fact'}",
        "Look at what the prompt says on length and completeness, and at the token limit",
    ),
    "fails_check": Row(lambda f: f"the answer {fill(_FAILED_CHECK, f)}", _CHECK_PROMPT),
    "unsupported_claim": Row(
        "the answer has a new unsupported claim<: {claim:quoted}>",
        "Tell the model to answer only from the retrieved passages, and look at what changed in its prompt",
    ),
    "unknown_source": Row(
        "the answer cites {name:quoted}, which was not retrieved",
        "Check that the prompt shows each passage under the name by which it is to be cited",
    ),
    "wrong_source": Row(
        "the source that it cites does not say {sentence:quoted}",
        "Check that the passages are numbered in the prompt as the app returns them",
    ),
    "missing_source": Row(
        "the answer cites no source for {sentence:quoted}",
        "Look at how the prompt asks for sources, and at whatever tidies the answer",
    ),
    "cut_short": Row(
        "the answer is cut short, from {words_before:#word} to {words_after}",
        "Look at the token limit, the stop sequences and whatever trims the answer",
    ),
    "disagrees_with_reference": Row("the answer no longer agrees with the expected one", _CHECK_PROMPT),
    "answer_scores_fell": Row("the new answer scores worse on {metrics:list}", _CHECK_PROMPT),
    "answer_changed": Row("the answer changed with it", _CHECK_PROMPT),
    # Why one case got worse
    "app_failed": Row("The app failed: {error:quoted}", _FIX_THE_ERROR),
    "judge_failed": Row(
        "The judge could not score this answer",
        "This is no verdict on the app: what failed is the model or the code that scores its answers. Run the check "
        "again. If the error returns, take it to whoever set up `judge` or `metrics` in ragate.yml",
    ),
    "scored_differently": Row(
        _by(
            "same",
            answer="The same answer was scored differently",
            passages="The same passages were scored differently",
            both="The same passages and answer were scored differently",
        )
    ),
    "answer_got_worse": Row(
        _by(
            "passages",
            unknown="{fault:clause}; without contexts, the cause cannot be told",
            same="Same passages, but {fault:clause}",
            hold_the_answer="The passage that answers this is still retrieved, but {fault:clause}",
            no_worse="Retrieval scores no worse, but {fault:clause}",
            changed="The passages changed and score no worse, and {fault:clause}",
        )
    ),
    "passages_changed": Row(
        "The retrieved passages changed<, and {fault:clause}>",
        "Compare the passages of both sides in the report, then look at the chunking and top-k",
    ),
    "passage_slipped": Row(
        "The passage that answers this slipped from rank {rank_before} to rank {rank_after}<, and {fault:clause}>",
        _CHECK_RANKING,
    ),
    "passage_scores_fell": Row(
        "The retrieved passages changed and score worse on {metrics:list}<, and {fault:clause}>", _CHECK_RANKING
    ),
    "passage_edited": Row(
        "The text of the passage< ({id})> changed< from {before:quoted} to {after:quoted}>, so the expected answer may "
        "be out of date",
        "If the new text is right, update these questions' expected answers. If not, restore the document",
    ),
    "quote_left": Row(
        "The quote that answers this is no longer in the documents<. It was in {pages:list}>",
        "If the new text is right, update or remove these questions. If not, restore the document",
    ),
    "nothing_retrieved": Row(
        "Nothing is retrieved any more",
        "Check that the index is filled, and that no filter or threshold shuts everything out",
    ),
    "passage_lost": Row(
        "The passage that answered this< ({ids:list})> is no longer retrieved",
        "Look at what changed in the embeddings, the index, the query or top-k",
    ),
    "evidence_lost": Row(
        _if(
            "after",
            "The passages now hold {after:.0%} of the evidence, down from {before:.0%}",
            "The quote that answers this is no longer retrieved",
        ),
        _CHECK_CHUNKS,
    ),
    "part_of_source_lost": Row(
        "The right source is still retrieved, but no longer the part of it that holds the answer", _CHECK_CHUNKS
    ),
    "coverage_fell": Row("The passages now cover {after:.0%} of the reference, down from {before:.0%}", _CHECK_CHUNKS),
    # The evidence for the cause of a whole run
    "cause_unclear": Row("The worse questions do not show whether retrieval or generation is at fault"),
    "mostly_errors": Row(lambda f: f"{_of_worse(f, 'errored')} ended in an error"),
    "poorer_passages": Row(_poorer_passages),
    "poorer_answers": Row(lambda f: f"{_of_worse(f)} got a poorer answer from passages as good as before"),
    "poorer_passages_and_answers": Row(_poorer_passages_and_answers),
    "corpus_changed": Row(_corpus_changed),
    "quotes_left": Row(_quotes_left),
    # Advice that rests on no comparison
    "leak": Row("", "Check that the search filters by the user's rights, and that no cache or fallback goes around it"),
    "follow_ups": Row("", "Only follow-up questions suffer, so check that the search still sees the conversation"),
    "low_precision": Row("Retrieval ranks useless contexts above useful ones", "Try a reranker, or tighter chunks"),
    "low_recall": Row(
        "Retrieval misses what the answer needs", "Try a larger top-k, hybrid search, or better embeddings"
    ),
    "unfaithful": Row(
        "Answers make claims that the contexts do not support",
        "Demand stricter grounding in the prompt, or add a verification step",
    ),
    "irrelevant": Row(
        "Answers stray from the question", "Constrain the prompt to the question, or work on query understanding"
    ),
    "incorrect": Row("Answers differ from the reference", "Check retrieval first, then the generation prompt"),
}
