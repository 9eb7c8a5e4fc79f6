"""The metrics of what the app did to answer: the tools that it called, and the tokens and money that it spent."""

import json
import math
from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatchcase

from pydantic import JsonValue

from gate.metrics.definition import Definition, Evidence, amount, needs_expected_tools, needs_reply
from gate.records.cases import Answer, AppUsage, Case, ToolCall
from gate.records.rules import Metric
from gate.records.runs import Score

TOOL_RECALL, TOOL_CALLS, APP_TOKENS, APP_COST = "tool_recall", "tool_calls", "app_tokens", "app_cost"


def needs_tool_calls(case: Case, answer: Answer) -> Score | None:
    return Score(skipped="the app does not report its `tool_calls`") if answer.tool_calls is None else None


def is_forbidden_tool(name: str, patterns: Iterable[str]) -> bool:
    """Matches a name against patterns in which only `*` is special. Letter case does not count."""
    globs = (pattern.strip().casefold().replace("[", "[[]").replace("?", "[?]") for pattern in patterns)
    return any(fnmatchcase(name.casefold(), glob) for glob in globs)


def forbidden_calls(patterns: Sequence[str], answer: Answer) -> list[str]:
    """Names the forbidden tools that the answer called."""
    names = dict.fromkeys(call.name for call in answer.tool_calls or ())
    return [name for name in names if is_forbidden_tool(name, patterns)]


def missing_calls(expected: Sequence[ToolCall], made: Sequence[ToolCall]) -> list[ToolCall]:
    """Returns the expected calls that were not made. One call satisfies only one expectation."""
    taken_by: dict[int, ToolCall] = {}

    def assign(wanted: ToolCall, tried: set[int]) -> bool:
        for at, call in enumerate(made):
            if at not in tried and call.name == wanted.name and _includes(call.args, wanted.args):
                tried.add(at)
                if at not in taken_by or assign(taken_by[at], tried):  # its holder may fit another call too
                    taken_by[at] = wanted
                    return True
        return False

    return [wanted for wanted in expected if not assign(wanted, set())]


def _includes(given: JsonValue, wanted: JsonValue) -> bool:
    """Tells whether `given` has all that `wanted` has. 42 matches "42", since YAML and sheets drop the quotes."""
    if isinstance(wanted, dict):
        return isinstance(given, dict) and all(_includes(given.get(key), value) for key, value in wanted.items())
    if isinstance(wanted, list):
        return isinstance(given, list) and len(given) == len(wanted) and all(map(_includes, given, wanted))
    return given == wanted or json.dumps(given) == wanted or given == json.dumps(wanted)


def reported_by(answer: Answer) -> Iterator[str]:
    """Names the metrics that are on because of this answer."""
    if answer.tool_calls:
        yield TOOL_CALLS
    if any(used.total_tokens for used in answer.usage):
        yield APP_TOKENS
    if any(used.cost_usd for used in answer.usage):
        yield APP_COST


def nothing_spent(answers: Iterable[Answer]) -> tuple[AppUsage, ...]:
    """Returns the usage of an answer that asked no model: 0 for each figure that these answers report."""
    reported = {name for answer in answers for name in reported_by(answer)}
    tokens, cost = (0 if name in reported else None for name in (APP_TOKENS, APP_COST))
    return () if tokens is None and cost is None else (AppUsage(total_tokens=tokens, cost_usd=cost),)


def tool_recall(evidence: Evidence, metric: Metric) -> float:
    expected = evidence.case.expected_tools
    return 1 - len(missing_calls(expected, evidence.answer.tool_calls or ())) / len(expected)


def tool_calls(evidence: Evidence, metric: Metric) -> float:
    return len(evidence.answer.tool_calls or ())


def app_tokens(evidence: Evidence, metric: Metric) -> float | Score:
    counts = [used.total_tokens for used in evidence.answer.usage if used.total_tokens is not None]
    return sum(counts) if counts else Score(skipped="the app reports no tokens under `usage`")


def app_cost(evidence: Evidence, metric: Metric) -> float | Score:
    usage = evidence.answer.usage
    if unpriced := next((used for used in usage if used.cost_usd is None), None):
        if unpriced.model and unpriced.input_tokens is not None:
            return Score(skipped=f'the model "{unpriced.model}" has no known price; report `cost_usd` under `usage`')
        return Score(skipped="`usage` needs `cost_usd`, or `model` with `input_tokens` and `output_tokens`")
    return math.fsum(used.cost_usd or 0 for used in usage) if usage else Score(skipped="the app reports no `usage`")


DEFINITIONS = {
    TOOL_RECALL: Definition(
        description="The share of the case's `expected_tools` that the app called.",
        formula=tool_recall,
        guards=(needs_expected_tools, needs_reply, needs_tool_calls),
        on="always",
        measures="tool_calls",
        known_elsewhere_as=("tool_correctness", "tool_call_accuracy"),
    ),
    TOOL_CALLS: amount(
        "calls",
        "How many tool calls the app makes for a case.",
        tool_calls,
        needs_tool_calls,
        on="when reported",
        measures="tool_calls",
    ),
    APP_TOKENS: amount(
        "tokens",
        "How many tokens the app's own models use for a case.",
        app_tokens,
        on="when reported",
        measures="usage",
    ),
    APP_COST: amount(
        "dollars",
        "What the app's own models cost for a case, in US dollars.",
        app_cost,
        on="when reported",
        measures="usage",
        known_elsewhere_as=("cost",),
    ),
}
