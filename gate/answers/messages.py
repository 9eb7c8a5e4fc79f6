"""Reads what an agent did: its tool calls with their results, and whether it finished.

Frameworks and providers have different names for the same few things, so a part is read by its fields and not by its
source. Whole messages, content blocks and the events of a stream all take the same path.
"""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from gate.answers.shapes import (
    EVENTS,
    INTERRUPT,
    STRUCTURED,
    USER_ROLES,
    WRAPPED_TOOL_KEYS,
    as_message,
    first_of,
    is_tool_part,
    message_role,
    text_of,
    type_words,
)
from gate.reading import fold, well_formed
from gate.records.cases import AppUsage

Part = dict[str, Any]
"""A message, a content block or an event."""

STRUCTURED_RESULT = "Returning structured response:"
"""LangChain's reply to the tool call in which a model gives its structured answer."""

_ID_KEYS = ("tool_call_id", "toolCallId", "tool_use_id", "toolUseId", "call_id", "tool_id", "id")
_NAME_KEYS = ("toolName", "tool_name", "toolCallName", "tool_call_name", "name", "tool", "function_name", "function")
_ARGUMENT_KEYS = (
    *("args", "arguments", "input", "tool_kwargs", "tool_input", "parameters", "queries"),
    *("partial_json", "delta"),
)
_RESULT_KEYS = ("tool_output", "output", "result", "results", "response")
_RESULT_WORDS = {"result", "output", "response", "end"}
_CALL_WORDS = {"call", "use", "start"}
_CONVERSATION_KEYS = ("messages", "automatic_function_calling_history")
_INNER_KEYS = ("choices", "candidates", "message", "delta", "content", "parts")
_CALL_LISTS = ("tool_call_chunks", "tool_calls", "toolCalls")

_PAUSED = "the agent paused for a person's input, before it answered"
_AT_A_CALL = "the agent stopped at a tool call, before it answered"
_CUT_OFF = "the model's answer was cut off"
_STOP_KEYS = ("finish_reason", "finishReason", "stop_reason", "stopReason", "done_reason")
_ENDING_EVENTS = ("abort", "interrupt", "tool-approval-request", "mcp_approval_request")
_UNFINISHED = {
    **dict.fromkeys(("toolcalls", "tooluse", "pauseturn"), _AT_A_CALL),
    **dict.fromkeys(("length", "maxtokens", "modelcontextwindowexceeded", "incomplete"), _CUT_OFF),
    **dict.fromkeys(("interrupt", "toolapprovalrequest", "mcpapprovalrequest"), _PAUSED),
    **dict.fromkeys(("abort", "cancelled"), "the app aborted its answer"),
}

_USAGE_KEYS = ("totalUsage", "usage", "usage_metadata", "usageMetadata", "token_usage")
_MODEL_KEYS = ("model", "model_name", "model_version", "modelVersion")
_METADATA_KEYS = ("response_metadata", "meta", "metadata", "messageMetadata")
_FIGURES = {
    "input_tokens": ("inputtokens", "prompttokens", "prompttokencount", "promptevalcount"),
    "cached_tokens": (
        "cachedtokens",
        "cacheread",
        "cachedinputtokens",
        "cachereadinputtokens",
        "cachedcontenttokencount",
    ),
    "output_tokens": ("outputtokens", "completiontokens", "candidatestokencount", "evalcount"),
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


@dataclass(eq=False)
class Step:
    """One tool call, and what the tool returned."""

    name: str = ""
    given: Any = None
    """The arguments as they came: a mapping, or the text of one so far."""
    result: Any = None
    """It is `None` if the reply does not say, and empty if the call failed."""
    artifact: Any = None
    """The data behind the result, such as the documents that it was written from."""
    is_generated: bool = False
    """The result is the text of a model that the tool asked."""
    is_done: bool = False

    @property
    def args(self) -> dict[str, Any]:
        given = from_json(self.given)
        return given if isinstance(given, dict) else {} if given in (None, "") else {"input": given}


def from_json(value: Any) -> Any:
    """Parses a text that holds JSON, and returns anything else as it is."""
    try:
        return json.loads(value) if isinstance(value, str) else value
    except (ValueError, RecursionError):
        return value


def accounts(holders: Sequence[Part], question: str) -> list[list[Part]]:
    """Lists each account that a reply gives of the agent's work. They may overlap, as a state and its events do."""
    conversations = [_since(question, messages) for holder in holders if (messages := _conversation(holder))]
    if events := _events(holders):
        streamed = {id(part) for event in events for part in flattened(event)}
        beside = [one for one in holders if id(one) not in streamed and not message_role(one)]
        return [*conversations, events, *([holder] for holder in beside if first_of(holder, _CALL_LISTS))]
    return [*conversations, *([holder] for holder in holders if not is_tool_part(holder))]


def lists_calls(holders: Sequence[Part]) -> bool:
    """Tells whether the reply would show a tool call, so that showing none means that none was made.

    A model's last message alone says nothing of the calls before it.
    """
    lists = [first_of(holder, _CALL_LISTS) for holder in holders if not message_role(holder)]
    return [] in lists or any(map(_conversation, holders))


def hides_calls(accounts: Iterable[list[Part]], steps: Sequence[Step]) -> bool:
    """Tells whether the reply shows that tools were called, but not in a shape that gives their names."""
    parts = (inner for account in accounts for part in account for inner in flattened(part))
    starts = (part for part in parts if is_tool_part(part) and _CALL_WORDS & type_words(part))
    return not any(step.name for step in steps) and bool(steps or any(starts))


def read_steps(parts: Iterable[Part]) -> list[Step]:
    """Reads the tool calls in one account, in order."""
    steps, is_reworded = _Steps(), False
    for part in parts:
        tool_parts = [inner for inner in flattened(part) if is_tool_part(inner)]
        if not tool_parts:
            is_reworded |= message_role(part) in USER_ROLES
        elif is_reworded:  # the agent reworded the question, and searches again
            is_reworded = False
            for step in steps.all:
                step.result = step.artifact = None
        for inner in tool_parts:
            steps.add(inner)
    return steps.all


def merged(accounts: Iterable[list[Step]]) -> list[Step]:
    """Joins overlapping accounts, so that each call counts once."""
    steps: list[Step] = []
    for account in accounts:
        known, new = list(steps), list(account)
        for by_arguments in (True, False):
            for step in list(new):
                alike = (one for one in known if one.name == step.name and (not by_arguments or one.args == step.args))
                if twin := next(alike, None):
                    known.remove(twin)
                    new.remove(step)
                    twin.given = twin.given or step.given
                    if step.is_generated:
                        twin.is_generated, twin.artifact = True, step.artifact or twin.artifact
        steps += [step for step in new if step.name or all(step.result != one.result for one in steps)]
    return steps


def structured_answer(steps: Sequence[Step], holders: Sequence[Part]) -> Step | None:
    """Finds the call in which the model gave its structured answer, which is not the call of a real tool."""
    given = next((holder[STRUCTURED] for holder in holders if isinstance(holder.get(STRUCTURED), dict)), None)
    last = next((messages[-1] for holder in holders if (messages := _conversation(holder))), None)
    for step in reversed(steps):
        is_given = given and is_tool_part(last) and step.args and step.args.items() <= given.items()
        if is_given or (isinstance(step.result, str) and step.result.startswith(STRUCTURED_RESULT)):
            return step
    return None


def why_unfinished(holders: Sequence[Part], *, has_text: bool) -> str | None:
    """Says why the reply is not the app's whole answer, if it is not."""
    for holder in holders:
        if holder.get(INTERRUPT) or (holder.get("interrupts") and "value" in holder):
            return _PAUSED
        for last in _conversation(holder)[-1:]:
            is_the_answer = not has_text or any(last is one for one in holders)
            if is_the_answer and not all(step.is_done for step in read_steps([last])):
                return _AT_A_CALL
    events = _events(holders)
    parts = (inner for event in events for inner in flattened(event)) if events else holders
    endings = [ending for part in parts if (ending := _ending(part))]
    # An agent's model stops at every tool call, so only the last ending counts. A pause is followed by a usual one.
    reasons = [_UNFINISHED.get(fold(ending)) for ending in endings]
    return _PAUSED if _PAUSED in reasons else reasons[-1] if reasons else None


def response_status(response: Part) -> str:
    """Returns the status of an OpenAI response, which calls itself completed even if it waits for a tool."""
    last = (_conversation(response) or [None])[-1]
    waits = message_role(last) in ("function_call", "custom_tool_call", "mcp_approval_request")
    return "tool_calls" if waits else str(response.get("status"))


def flattened(part: Any) -> list[Part]:
    """Lists a part and the parts inside it. An entry in a list of tool calls is marked as one."""
    if not isinstance(part, dict):
        return []
    parts = [part]
    if part.keys().isdisjoint((*_INNER_KEYS, *_CALL_LISTS)):
        return parts
    for inside in () if is_tool_part(part) else (part[key] for key in _INNER_KEYS if key in part):
        for inner in inside if isinstance(inside, list) else [inside]:
            parts += flattened(inner)
    calls: Any = next(filter(None, map(part.get, _CALL_LISTS)), [])
    listed = map(_as_call, calls) if isinstance(calls, list) else [{}]
    return [*parts, *({**call, "type": "tool_call"} for call in listed)]


def _as_call(entry: Any) -> Part:
    """Reads a mapping, a name, or a pair of a name and arguments."""
    if isinstance(entry, list) and len(entry) == 2:
        return {"name": entry[0], "args": entry[1]}
    return entry if isinstance(entry, dict) else {"name": entry}


class _Steps:
    """Puts calls together from their parts: a start, pieces of the arguments, and a result."""

    def __init__(self) -> None:
        self.all: list[Step] = []
        self._by_key: dict[str, Step] = {}

    def add(self, part: Part) -> None:
        part = _unwrapped(part)
        if part.get("preliminary"):
            return
        name, given, result = _name(part), first_of(part, _ARGUMENT_KEYS), first_of(part, _RESULT_KEYS)
        says_result = message_role(part) in ("tool", "function") or bool(_RESULT_WORDS & type_words(part))
        if says_result and result is None:
            result = part.get("content")
        closes = says_result or result is not None
        keys = [f"{key}" for key in (first_of(part, _ID_KEYS), part.get("index")) if key not in (None, "")]
        step = self._find(keys[0] if keys else None, name, closes=closes)
        if step is None:
            if not name and result is None:
                return
            self.all.append(step := Step())
        self._by_key |= dict.fromkeys(keys, step)
        step.name = step.name or name
        if isinstance(given, str) and isinstance(step.given, str) and from_json(step.given) is step.given:
            step.given += given
        elif given:
            step.given = given
        step.is_done |= closes
        step.is_generated |= part.get("generated") is True
        _set_result(step, part, result)

    def _find(self, key: str | None, name: str, *, closes: bool) -> Step | None:
        """Returns the step that a part continues. Some models give every call the same id, and some give none."""
        if (step := self._by_key.get(key or "")) and (name in ("", step.name) or not step.name):
            return None if step.is_done and name and not closes else step
        waiting = [step for step in self.all if not step.is_done and name in ("", step.name)]
        if closes and not (key and name and self._by_key):
            return next(iter(waiting), None)
        return waiting[-1] if waiting and not (key or name) else None


def _unwrapped(part: Part) -> Part:
    """Lifts the fields of `{"function": {...}}` or `{"functionResponse": {...}}` to the top."""
    is_bare_call = not _name(part) and _CALL_WORDS & type_words(part) and not _RESULT_WORDS & type_words(part)
    for key in (*WRAPPED_TOOL_KEYS, "function", "data", "payload", *(("content", "raw_item") if is_bare_call else ())):
        if isinstance(inner := part.get(key), dict):
            lifted = {name: value for name, value in inner.items() if value is not None}
            if key in ("data", "payload") and isinstance(first_of(part, _NAME_KEYS), str):
                lifted = {name: value for name, value in lifted.items() if name not in _NAME_KEYS}  # it is an argument
            return {**part, **lifted, "type": part.get("type") or key}
    return part


def _name(part: Part) -> str:
    name, kind = first_of(part, _NAME_KEYS), message_role(part)
    if isinstance(name, str):
        return name
    if kind.endswith("_call") and kind not in ("tool_call", "function_call"):  # OpenAI's own, as `file_search_call`
        return kind.removesuffix("_call")
    return kind.removeprefix("tool-") if "state" in part else ""  # a part of an AI SDK message


def _set_result(step: Step, part: Part, result: Any) -> None:
    """Takes a result out of the wrapper that LangChain, LlamaIndex, MCP or the AI SDK put around it."""
    if isinstance(result, dict):
        if message_role(result) == "tool" or "raw_output" in result or isinstance(result.get("content"), list):
            part, result = result, result.get("content")
        elif result.keys() == {"type", "value"}:
            result = result["value"]
    if part.get("status") == "error" or any(part.get(key) for key in ("is_error", "isError", "error", "errorText")):
        step.result, step.is_done = "", True
        return
    step.result = step.result if result is None else result
    step.artifact = first_of(part, ("artifact", "raw_output")) or step.artifact


def _conversation(holder: Part) -> list[Any]:
    messages = holder.get("output") if holder.get("object") == "response" else first_of(holder, _CONVERSATION_KEYS)
    return messages if isinstance(messages, list) else []


def _events(holders: Sequence[Part]) -> list[Part]:
    streams = (holder[EVENTS] for holder in holders if isinstance(holder.get(EVENTS), list))
    return [event for stream in streams for event in stream if isinstance(event, dict)]


def _since(question: str, messages: list[Any]) -> list[Part]:
    """Returns the messages after the case's question, or after the user's last words if it is not among them."""
    parts = [message for message in map(as_message, messages) if isinstance(message, dict)]
    asked = [
        at
        for at, part in enumerate(parts)
        if message_role(part) in USER_ROLES and not any(map(is_tool_part, flattened(part)))
    ]
    texts = {at: text_of(first_of(parts[at], ("content", "parts"))).strip() for at in asked}
    exact = [at for at in asked if texts[at] == question.strip()]
    in_a_template = [at for at in asked if question.strip() in texts[at]]
    return parts[(exact or in_a_template or asked or [-1])[-1] + 1 :]


def _ending(part: Part) -> str | None:
    """Returns the word with which a part says how the model or the run ended."""
    if (kind := message_role(part)) in _ENDING_EVENTS:
        return kind
    if part.get("object") == "response":
        return response_status(part)
    if kind == "RUN_FINISHED":
        return message_role(part.get("outcome")) or str(part.get("outcome"))
    for place in (part, part.get("response_metadata"), part.get("meta")):
        if isinstance(place, dict) and isinstance(reason := first_of(place, _STOP_KEYS), str):
            return reason
    return None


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
    usage = place if "eval_count" in place else first_of(place, _USAGE_KEYS)  # Ollama's stand among the other fields
    if isinstance(usage, dict) and usage and all(isinstance(one, dict) for one in usage.values()):
        return [{"model": model, **report} for model, report in usage.items()]  # as LangChain's usage callback gives
    if isinstance(usage, dict):
        return [{**{key: place[key] for key in ("cost", "cost_usd") if key in place}, **usage}]
    return [report for report in usage if isinstance(report, dict)] if isinstance(usage, list) else []


def _figures(report: Part) -> Iterator[tuple[str, float]]:
    details = [value for key, value in report.items() if isinstance(value, dict) and fold(key).endswith("details")]
    given = {fold(key): value for place in (*details, report) for key, value in place.items() if value is not None}
    numbers = {key: number for key, value in given.items() if _is_count(number := from_json(value))}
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
