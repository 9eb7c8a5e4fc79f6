"""The records of a trace export or a log, each read as a span: its place in a trace, and what went in and came out."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from gate.datasets.paths import as_data, search
from gate.datasets.roles import Role, any_role_of, role_of
from gate.datasets.rows import Table
from gate.reading import MAX_DEPTH, fold

# Where each exporter keeps the spans inside one of its records. A record that has none of these is a span itself.
_LISTS = "(data || runs || traces || spans || results || logs)[?type(@) == 'object']"
_NESTED = (
    "(resourceSpans || resource_spans || batches)[].[scopeSpans, scope_spans, instrumentationLibrarySpans][][].spans[]",
    "trace.id && [trace, observations || trace.observations || `[]`][]",  # Langfuse's download of one trace
    "type(observations[0]) == 'object' && [@, observations][]",  # Langfuse's API
    # MLflow's trace, whose session stands apart from its spans
    "info && data.spans && [data.spans, [{trace_id: data.spans[0].trace_id,"
    " start_time: data.spans[0].start_time_unix_nano,"
    ' session_id: info.trace_metadata."mlflow.trace.session"}]][]',
    _LISTS,
)
_CHILDREN = "child_runs"

# The names of each part of a span, the best first. Dots lead into nested data, or are part of a flat name.
_IDS = ("spanId", "span_id", "context.span_id", "id", "run_id", "request_id")
_TRACES = ("traceId", "trace_id", "context.trace_id")
_PARENTS = ("parentSpanId", "parent_span_id", "parent_id", "parent_run_id", "parentObservationId")
_STARTS = ("startTimeUnixNano", "start_time_unix_nano", "start_time", "startTime", "timestamp", "ts", "time")
_SESSION_NAMES = ("session_id", "sessionId", "conversation_id", "conversationId", "thread_id", "chat_id", "session")
_SESSIONS = (
    "attributes.session.id",
    "attributes.langfuse.session.id",
    "attributes.gen_ai.conversation.id",
    *(f"{place}.{name}" for place in ("extra.metadata", "metadata", "attributes.metadata") for name in _SESSION_NAMES),
)
_INPUTS = (
    *("input.value", "langfuse.trace.input", "langfuse.observation.input"),
    *("traceloop.entity.input", "mlflow.spanInputs", "gen_ai.prompt"),
)
_OUTPUTS = (
    *("output.value", "langfuse.trace.output", "langfuse.observation.output"),
    *("traceloop.entity.output", "mlflow.spanOutputs"),
)
_KINDS = (
    *("attributes.gen_ai.operation.name", "attributes.openinference.span.kind", "attributes.mlflow.spanType"),
    *("attributes.langfuse.observation.type", "span_kind", "run_type", "type"),
)
_MODEL_KINDS = ("chat", "textcompletion", "generatecontent", "llm", "chatmodel", "generation")
_MESSAGES = ("llm.input_messages", "gen_ai.input.messages", "gen_ai.prompt", "ai.prompt.messages")
_REPLIES = ("llm.output_messages", "gen_ai.output.messages", "gen_ai.completion", "ai.response.text")
_INDEXED = re.compile(r"\.(\d+)\.(?:message\.)?(role|content|contents\.0\.message_content\.text)")


@dataclass(frozen=True)
class Span:
    """One step of a trace, or one line of a log."""

    id: str
    trace: str
    parent: str
    start: str
    session: str
    input: Any
    output: Any
    messages: Any
    """What a model was sent, where the span has that apart from its input."""
    is_model_call: bool
    """Its input is the app's prompt, which may hold the retrieved text around the question."""
    query: str
    """What a retriever was asked."""


def read_spans(table: Table) -> list[Span]:
    """Reads the spans of a table that was read whole."""
    return [_span(record) for row in table.rows for record in _records(as_data(row))]


def from_json(value: Any) -> Any:
    """Decodes a text that holds JSON, as often as an exporter encoded it."""
    while isinstance(value, str) and value.lstrip().startswith(("{", "[", '"')):
        try:
            value = json.loads(value)
        except (ValueError, RecursionError):
            break
    return value


def _records(record: dict[str, Any], depth: int = 0) -> Iterator[dict[str, Any]]:
    for path in _NESTED if depth < MAX_DEPTH else ():
        inner = search(path, record)
        if isinstance(inner, list) and inner and not (path is _LISTS and _with_role(record, "question")):
            for item in (each for each in inner if isinstance(each, dict)):
                yield from _records({**item, "observations": None}, depth + 1)
            return
    yield record
    for child in record.get(_CHILDREN) or ():
        if isinstance(child, dict):
            yield from _records({"trace_id": record.get("trace_id") or record.get("id"), **child}, depth + 1)


def _span(record: dict[str, Any]) -> Span:
    is_span = any(name.startswith("attributes") for name in record)
    if isinstance(attributes := record.get("attributes"), list):  # OTLP's list of keys and typed values
        record = record | {"attributes": _otlp_mapping(attributes)}
    fields = dict(_flattened(record))
    # LangSmith's `session_id` is the project, and its thread is in the metadata.
    sessions = _SESSIONS if "run_type" in record else (*_SESSION_NAMES, *_SESSIONS)
    name, messages = _name(fields, _IDS), _attribute(fields, _MESSAGES)
    is_trace = "projectId" in record or "sessionId" in record or "run_type" in record or "observations" in record
    kind, given = fold(_name(fields, _KINDS)), _attribute(fields, _INPUTS)
    return Span(
        id=name,
        trace=_name(fields, _TRACES) or (name if is_trace else _name(fields, ("request_id",))),
        parent=_name(fields, _PARENTS) or _name(fields, ("traceId",) if "startTime" in record else ()),
        start=_name(fields, _STARTS),
        session=_name(fields, sessions),
        input=(given or messages) if is_span else record,
        output=(_attribute(fields, _OUTPUTS) or _attribute(fields, _REPLIES))
        if is_span
        else _with_role(record, "answer"),
        messages=messages,
        is_model_call=kind in _MODEL_KINDS or bool(messages and not kind and given in (None, messages)),
        query=_name(fields, ("attributes.gen_ai.retrieval.query.text",)),
    )


def _otlp_mapping(pairs: list[Any]) -> dict[str, Any]:
    return {str(pair.get("key")): _otlp_value(pair.get("value")) for pair in pairs if isinstance(pair, dict)}


def _otlp_value(typed: Any) -> Any:
    """Unwraps a value such as `{"stringValue": "a"}`. Lists and mappings hold further such values."""
    if not isinstance(typed, dict):
        return typed
    kind, value = next(iter(typed.items()), ("", None))
    if not isinstance(value, dict):
        return value
    items = value.get("values") or []
    return _otlp_mapping(items) if fold(kind) == "kvlistvalue" else [_otlp_value(item) for item in items]


def _flattened(record: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Yields every value under its dotted name, so that nested and flat exports of one span look alike."""
    for key, value in record.items():
        yield f"{prefix}{key}", value
        inner = from_json(value) if key == "metadata" else value
        if isinstance(inner, dict) and prefix.count(".") < 4:
            yield from _flattened(inner, f"{prefix}{key}.")


def _name(fields: Mapping[str, Any], names: tuple[str, ...]) -> str:
    """Returns the first of the fields that has a value. MLflow writes even a plain text as JSON."""
    values = (fields.get(name) for name in names)
    return next((str(from_json(value)) for value in values if isinstance(value, str | int | float) and value), "")


def _attribute(fields: Mapping[str, Any], names: tuple[str, ...]) -> Any:
    """Returns the first of the attributes that a span has. A list of messages may be spread over numbered names."""
    for name in (f"attributes.{each}" for each in names):
        numbered: defaultdict[int, dict[str, Any]] = defaultdict(dict)
        for key, value in fields.items():
            if key.startswith(name) and (part := _INDEXED.fullmatch(key, len(name))):
                numbered[int(part[1])]["role" if part[2] == "role" else "content"] = value
        if numbered:
            return [numbered[index] for index in sorted(numbered)]
        if value := from_json(fields.get(name)):
            with suppress(AttributeError):  # Phoenix keeps `message.` before the keys of each message
                return [{key.removeprefix("message."): item for key, item in each.items()} for each in value]
            return value
    return None


def _with_role(record: Mapping[str, Any], role: Role) -> Any:
    names = (name for find in (role_of, any_role_of) for name in record if find(name) == role)
    flat = {name.partition(".")[2]: cell for name, cell in record.items() if fold(name.partition(".")[0]) == "outputs"}
    return next((record[name] for name in names if record[name]), flat if role == "answer" else None)
