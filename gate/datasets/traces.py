"""Finds what users asked in traces and logs. What the app said is only ever kept as an earlier turn."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gate.answers.shapes import find_answer
from gate.datasets.cells import Exchange, read_exchange, read_messages
from gate.datasets.choices import as_data, listed, search
from gate.datasets.formats import read_table
from gate.datasets.roles import Role, any_role_of, role_of
from gate.datasets.rows import Table
from gate.errors import RagateError
from gate.reading import MAX_DEPTH, clean, fold, read_bytes
from gate.records.cases import Case, ChatMessage, Dataset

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

# What frameworks and loggers wrap the question in.
_WRAPPERS = {"args", "kwargs", "body", "payload", "data", "state", "extra", "fields", "jsonpayload", "querystr"}
_LAST_RESORT = ("message", "text", "content")
_DEEPEST = 8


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


def read_traces(path: Path) -> Dataset:
    """Reads spans, a tracing tool's export or an app's log as cases, oldest first. Each has its trace's id, if any."""
    data = read_bytes(path, str(path))
    try:
        return _traced(read_table(data, str(path)))
    except RagateError:
        # A live log ends in half a line, and has the server's own messages between its records.
        lines = data.splitlines()
        records = [_record_in(line) for line in lines]
        if not any(records):
            raise
    table = read_table(b"\n".join(records), str(path))
    if skipped := [number for number, line in enumerate(lines, 1) if line.strip() and not records[number - 1]]:
        others = f", and {len(skipped) - 1:,} more like it" if skipped[1:] else ""
        table.note(f"line {skipped[0]:,} holds no whole JSON object and is passed over{others}.")
    return _traced(table)


def _record_in(line: bytes) -> bytes:
    """Returns the JSON object with which a line ends. An indented one is only a part of a larger document."""
    record = line[max(line.find(b"{"), 0) :]
    with suppress(ValueError, RecursionError):
        if record.startswith(b'{"') and not line[:1].isspace() and json.loads(record):
            return record
    return b""


def _traced(table: Table) -> Dataset:
    traces: defaultdict[object, list[Span]] = defaultdict(list)
    for index, span in enumerate(_span(record) for row in table.rows for record in _records(as_data(row))):
        traces[span.trace or index].append(span)
    ordered = [_outermost_first(spans) for spans in traces.values()]
    if all(spans[0].start for spans in ordered):
        ordered.sort(key=lambda spans: _moment(spans[0]))
    # A log's `message` is the question only if no line has a better name for one.
    cases = list(_cases(ordered, ())) or list(_cases(ordered, _LAST_RESORT))
    if not cases:
        problem = f"holds no question that ragate can find (its keys are {listed(table.columns) or 'missing'})"
        fix = 'export the traces with their inputs, or log each request as {"question": "..."}'
        raise RagateError(problem, place=table.file, fix=fix)
    if prompts := sum(is_prompt for _, is_prompt in cases):
        fix = "Where that is the app's whole prompt, cut it down to the user's question."
        table.note(f"{prompts:,} of the traces hold only what the model was sent. {fix}")
    if lacking := len(ordered) - len(cases):
        table.note(f"no question was found in {lacking:,} record{'s' * (lacking > 1)}.")
    return Dataset(cases=tuple(case for case, _ in cases), notes=tuple(map(clean, table.notes)))


def _records(record: dict[str, Any], depth: int = 0) -> Iterator[dict[str, Any]]:
    for path in _NESTED if depth < MAX_DEPTH else ():
        inner = search(path, record)
        if isinstance(inner, list) and inner and not (path is _LISTS and _with_role(record, "question")):
            for item in (each for each in inner if isinstance(each, dict)):
                yield from _records({**item, "observations": None}, depth + 1)
            return
    yield record
    for child in record.get("child_runs") or ():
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
    output = _attribute(fields, (*_OUTPUTS, *_REPLIES)) if is_span else _with_role(record, "answer")
    return Span(
        id=name,
        trace=_name(fields, _TRACES) or (name if is_trace else _name(fields, ("request_id",))),
        parent=_name(fields, _PARENTS) or _name(fields, ("traceId",) if "startTime" in record else ()),
        start=_name(fields, _STARTS),
        session=_name(fields, sessions),
        input=(given or messages) if is_span else record,
        output=output,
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
        inner = _from_json(value) if key == "metadata" else value
        if isinstance(inner, dict) and prefix.count(".") < 4:
            yield from _flattened(inner, f"{prefix}{key}.")


def _name(fields: Mapping[str, Any], names: tuple[str, ...]) -> str:
    """Returns the first of the fields that has a value. MLflow writes even a plain text as JSON."""
    values = (fields.get(name) for name in names)
    return next((str(_from_json(value)) for value in values if isinstance(value, str | int | float) and value), "")


def _attribute(fields: Mapping[str, Any], names: tuple[str, ...]) -> Any:
    """Returns the first of the attributes that a span has. A list of messages may be spread over numbered names."""
    for name in (f"attributes.{each}" for each in names):
        numbered: defaultdict[int, dict[str, Any]] = defaultdict(dict)
        for key, value in fields.items():
            if key.startswith(name) and (part := _INDEXED.fullmatch(key, len(name))):
                numbered[int(part[1])]["role" if part[2] == "role" else "content"] = value
        if numbered:
            return [numbered[index] for index in sorted(numbered)]
        if value := _from_json(fields.get(name)):
            with suppress(AttributeError):  # Phoenix keeps `message.` before the keys of each message
                return [{key.removeprefix("message."): item for key, item in each.items()} for each in value]
            return value
    return None


def _with_role(record: Mapping[str, Any], role: Role) -> Any:
    names = (name for find in (role_of, any_role_of) for name in record if find(name) == role)
    flat = {name.partition(".")[2]: cell for name, cell in record.items() if fold(name.partition(".")[0]) == "outputs"}
    return next((record[name] for name in names if record[name]), flat if role == "answer" else None)


def _from_json(value: Any) -> Any:
    """Decodes a text that holds JSON, as often as an exporter encoded it."""
    while isinstance(value, str) and value.lstrip().startswith(("{", "[", '"')):
        try:
            value = json.loads(value)
        except (ValueError, RecursionError):
            break
    return value


def _cases(traces: Sequence[Sequence[Span]], last_resort: Sequence[str]) -> Iterator[tuple[Case, bool]]:
    """Yields each trace's case, and whether its question may be a whole prompt."""
    sessions: dict[str, tuple[ChatMessage, ...]] = {}
    for spans in traces:
        session = next((span.session for span in spans if span.session), "")
        earlier = sessions.get(session, ())
        # A log may have a line for each message, and then the app's lines are earlier turns and never questions.
        own = [span.input for span in spans if last_resort and _is_from_the_app(span.input)]
        asked, is_prompt = _question([span for span in spans if span.input not in own], last_resort)
        replies = [message for message in read_messages(own) or () if message.role == "assistant"]
        if asked is None:
            if earlier:
                sessions[session] = (*earlier, *replies)
            continue
        history = asked.history or max(_sent_history(spans, asked.question, is_first=not earlier), earlier, key=len)
        yield Case(id=spans[0].trace, question=asked.question, history=history), is_prompt
        if session:
            said = next(filter(None, (_said(span.output) for span in spans)), asked.reply)
            reply = [ChatMessage(role="assistant", content=said)] if said else replies
            sessions[session] = (*history, ChatMessage(role="user", content=asked.question), *reply)


def _is_from_the_app(line: Any) -> bool:
    messages = read_messages([line])
    return messages is not None and all(message.role != "user" for message in messages)


def _question(spans: Sequence[Span], last_resort: Sequence[str]) -> tuple[Exchange | None, bool]:
    """Finds what the user asked, and tells whether it may be a whole prompt.

    The app's own spans come first. A model's message may wrap the question in retrieved text, and a retriever's query
    may be a rewording, so the message counts only if it is one line that does not merely wrap the query.
    """
    found = [(span, asked) for span in spans if (asked := _asked(span.input, last_resort))]
    if own := next((asked for span, asked in found if not span.is_model_call), None):
        return own, False
    sent = found[0][1] if found else None
    query = next((clean(span.query).strip() for span in spans if span.query), "")
    is_prompt = sent is not None and ("\n" in sent.question or (bool(query) and query in sent.question != query))
    if query and (sent is None or is_prompt):
        return Exchange(sent.history if sent else (), query, ""), False
    return sent, is_prompt


def _outermost_first(spans: list[Span]) -> list[Span]:
    """Orders a trace's spans by depth, since the outermost input is the user's and inner ones are the app's prompts."""
    parents = {span.id: span.parent for span in spans if span.id}

    def depth(span: Span) -> int:
        seen, name = set(), span.parent
        while name and name not in seen:
            seen.add(name)
            name = parents.get(name, "")
        return len(seen)

    return sorted(spans, key=lambda span: (depth(span), _moment(span)))


def _moment(span: Span) -> tuple[float, str]:
    try:
        return float(span.start), ""
    except ValueError:
        return 0, span.start


def _sent_history(spans: Sequence[Span], question: str, *, is_first: bool) -> tuple[ChatMessage, ...]:
    """Finds the turns that the app sent its model before the question, which it may have wrapped in a prompt."""
    sent = [exchange for span in spans if (exchange := read_exchange(span.messages) or _asked(span.input, ()))]
    exact = [each.history for each in sent if each.question == question]
    wrapped = [each.history for each in sent if question in each.question and is_first]
    return next(filter(None, (*exact, *wrapped)), ())


def _asked(value: Any, last_resort: Sequence[str], depth: int = 0) -> Exchange | None:
    """Finds the question in a span's input, with the earlier turns that stand beside it."""
    value = _from_json(value)
    if isinstance(value, str):
        return Exchange((), clean(value).strip(), "") if value.strip() else None
    if depth > _DEEPEST:
        return None
    if isinstance(value, list):
        if read_messages(value) and any(isinstance(item, list) or not _keys(item, "question") for item in value):
            return read_exchange(value)
        return _asked(value[0], last_resort, depth + 1) if value else None
    if not isinstance(value, dict):
        return None
    wrappers = [key for key in value if fold(key) in _WRAPPERS]
    plain = [
        key for key in (_LAST_RESORT if depth else last_resort) if key in value and (depth or "level" not in value)
    ]
    lone = list(value) if depth and len(value) == 1 and isinstance(next(iter(value.values())), str) else []
    for key in (*_keys(value, "question"), *wrappers, *plain, *lone):
        if asked := _asked(value[key], last_resort, depth + 1):
            return asked._replace(history=asked.history or _history_beside(value, asked.question))
    return None


def _history_beside(fields: dict[str, Any], question: str) -> tuple[ChatMessage, ...]:
    if isinstance(fields.get("kwargs"), dict):  # a traced function's further arguments
        fields = fields | fields["kwargs"]
    for key in (key for key in fields if role_of(key.rpartition(".")[2]) == "history" or key == "messages"):
        whole = read_exchange(messages := _from_json(fields[key]))
        if whole and whole.question == question:
            return whole.history
        if history := tuple(message for message in read_messages(messages) or () if message.role != "system"):
            return history
    return ()


def _keys(fields: Any, role: Role) -> list[str]:
    """Lists the keys that may hold `role`. A prompt comes last, since a log's is often the app's and not the user's."""
    named = [key for find in (role_of, any_role_of) for key in fields if find(key.rpartition(".")[2]) == role]
    return sorted(named, key=lambda key: (fold(key) == "prompt", key.startswith("outputs.")))


def _said(output: Any) -> str:
    output = _from_json(output)
    messages = read_messages(output.get("messages") if isinstance(output, dict) else output)
    if messages and messages[-1].role == "assistant":
        return messages[-1].content
    found = find_answer(output)
    return clean(found.text).strip() if found else ""
