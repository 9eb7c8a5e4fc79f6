"""Reads the tokens and the cost that an app or its models report."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from gate.answers.messages import Part, flattened
from gate.answers.text import first_of, is_tool_part, message_role
from gate.reading import fold, well_formed
from gate.records.cases import AppUsage

_USAGE_KEYS = ("totalUsage", "usage", "usage_metadata", "usageMetadata", "token_usage")
_MODEL_KEYS = ("model", "model_name", "model_version", "modelVersion")
_METADATA_KEYS = ("response_metadata", "meta", "metadata", "messageMetadata")
_FIGURES = {
    "input_tokens": ("inputtokens", "prompttokens", "prompttokencount"),
    "cached_tokens": (
        "cachedtokens",
        "cacheread",
        "cachedinputtokens",
        "cachereadinputtokens",
        "cachedcontenttokencount",
    ),
    "output_tokens": ("outputtokens", "completiontokens", "candidatestokencount"),
    "total_tokens": ("totaltokens", "totaltokencount"),
    "cost_usd": ("costusd", "cost", "totalcost"),
}
_COUNTED_APART = {
    "input_tokens": ("cachereadinputtokens", "cachecreationinputtokens"),
    "output_tokens": ("thoughtstokencount",),
}
"""Anthropic leaves its cache out of the input, and Gemini its reasoning out of the output."""
_LARGEST = 1e15
_LONGEST_NAME = 200


def read_usage(holders: Sequence[Part], accounts: Iterable[list[Part]]) -> tuple[AppUsage, ...]:
    """Returns the app's own `usage`, or else that of each model response in the account which has the most tokens."""
    own = [holder for holder in holders if not (message_role(holder) or "choices" in holder or "object" in holder)]
    stated = next(filter(None, (_responses([holder]) for holder in reversed(own) if holder.get("usage"))), None)
    return stated or max(map(_responses, accounts), key=_tokens, default=())


def _tokens(responses: tuple[AppUsage, ...]) -> tuple[int, int]:
    return sum(used.total_tokens or 0 for used in responses), len(responses)


def _responses(parts: Iterable[Part]) -> tuple[AppUsage, ...]:
    """Reads one entry for each response. A stream reports a response in pieces, or again and again as it grows."""
    figures: dict[tuple[str, int], dict[str, float]] = {}
    models: dict[tuple[str, int], str] = {}
    response = ""
    for at, outer in enumerate(parts):
        if is_tool_part(outer):
            continue
        is_whole = message_role(outer) in ("ai", "assistant")
        response = str(at if is_whole else first_of(outer, ("id", "responseId")) or response)
        inside = (place for part in flattened(outer) for place in (part, *map(part.get, _METADATA_KEYS)))
        places: list[Part] = [place for place in inside if isinstance(place, dict)]
        if model := next(filter(None, map(_model, places)), None):
            models[response, 0] = model
        for number, report in enumerate(next(filter(None, map(_reports, places)), ())):
            known = figures.setdefault((response, number), {})
            known |= {name: max(figure, known.get(name, 0)) for name, figure in _figures(report)}
            if model := _model(report):
                models[response, number] = model
    return tuple(_as_usage(known, models.get(key)) for key, known in figures.items() if known)


def _model(place: Part) -> str | None:
    name = first_of(place, _MODEL_KEYS)
    return well_formed(name[:_LONGEST_NAME]) if isinstance(name, str) else None


def _reports(place: Part) -> list[Part]:
    usage = first_of(place, _USAGE_KEYS)
    if isinstance(usage, dict):
        return [{**{key: place[key] for key in ("cost", "cost_usd") if key in place}, **usage}]
    return [report for report in usage if isinstance(report, dict)] if isinstance(usage, list) else []


def _figures(report: Part) -> Iterator[tuple[str, float]]:
    details = [value for key, value in report.items() if isinstance(value, dict) and fold(key).endswith("details")]
    numbers = {fold(key): value for place in (*details, report) for key, value in place.items() if _is_count(value)}
    for name, keys in _FIGURES.items():
        if (figure := first_of(numbers, keys)) is not None:
            is_complete = name == "input_tokens" and keys[0] not in numbers  # `prompt_tokens` has its cache in it
            yield name, figure + sum(numbers.get(key, 0) for key in _COUNTED_APART.get(name, ()) if not is_complete)


def _is_count(value: Any) -> bool:
    return type(value) in (int, float) and 0 <= value < _LARGEST


def _as_usage(figures: dict[str, float], model: str | None) -> AppUsage:
    counts: dict[str, Any] = {name: round(figure) for name, figure in figures.items() if name != "cost_usd"}
    if counts:
        added = counts.get("input_tokens", 0) + counts.get("output_tokens", 0)
        counts["total_tokens"] = max(added, counts.get("total_tokens", 0))
    return AppUsage(model=model, cost_usd=figures.get("cost_usd"), **counts)
