"""Finding what users asked in traces and logs. What the app said is only ever kept as an earlier turn."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gate.answers.shapes import find_answer
from gate.datasets.choices import listed
from gate.datasets.formats import read_table
from gate.datasets.messages import Exchange, is_from_the_app, read_exchange, read_messages
from gate.datasets.roles import Role, any_role_of, role_of
from gate.datasets.rows import Table
from gate.datasets.spans import Span, from_json, read_spans
from gate.errors import RagateError
from gate.reading import clean, fold, read_bytes
from gate.records.cases import Case, ChatMessage

# What frameworks and loggers wrap the question in.
_WRAPPERS = {"args", "kwargs", "body", "payload", "data", "state", "extra", "fields", "jsonpayload", "querystr"}
_LAST_RESORT = ("message", "text", "content")
_DEEPEST = 8


@dataclass(frozen=True)
class Traced:
    """The questions in a file of traces, oldest first."""

    cases: list[Case]
    """Each has the id of its trace, if that has one."""
    without_question: int
    """How many traces or lines held none."""
    notes: list[str]


def read_traces(path: Path) -> Traced:
    """Reads OpenInference or OTLP spans, an export of Langfuse or LangSmith, or an app's own log."""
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
        table.notes.append(f"{path}: line {skipped[0]:,} holds no whole JSON object and is passed over{others}.")
    return _traced(table)


def _record_in(line: bytes) -> bytes:
    """Returns the JSON object with which a line ends. An indented one is only a part of a larger document."""
    record = line[max(line.find(b"{"), 0) :]
    with suppress(ValueError, RecursionError):
        if record.startswith(b'{"') and not line[:1].isspace() and json.loads(record):
            return record
    return b""


def _traced(table: Table) -> Traced:
    traces: defaultdict[object, list[Span]] = defaultdict(list)
    for index, span in enumerate(read_spans(table)):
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
        table.notes.append(
            f"{table.file}: {prompts:,} of the traces hold only what the model was sent. "
            "Where that is the app's whole prompt, cut it down to the user's question."
        )
    return Traced([case for case, _ in cases], len(ordered) - len(cases), table.notes)


def _cases(traces: Sequence[Sequence[Span]], last_resort: Sequence[str]) -> Iterator[tuple[Case, bool]]:
    """Yields each trace's case, and whether its question may be a whole prompt."""
    sessions: dict[str, tuple[ChatMessage, ...]] = {}
    for spans in traces:
        session = next((span.session for span in spans if span.session), "")
        earlier = sessions.get(session, ())
        # A log may have a line for each message, and then the app's lines are earlier turns and never questions.
        own = [span.input for span in spans if last_resort and is_from_the_app(span.input)]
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


def _question(spans: Sequence[Span], last_resort: Sequence[str]) -> tuple[Exchange | None, bool]:
    """Finds what the user asked, and tells whether it may be a whole prompt.

    The app's own spans come first. A model's message may wrap the question in retrieved text, and a retriever's query
    may be a rewording, so the message counts only if it is one line that does not merely wrap the query.
    """
    found = [(span, asked) for span in spans if (asked := _asked(span.input, last_resort))]
    if own := next((asked for span, asked in found if not span.is_model_call), None):
        return own, False
    sent, query = (
        (found[0][1] if found else None),
        next((clean(span.query).strip() for span in spans if span.query), ""),
    )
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
    value = from_json(value)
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
    for key in (key for key in fields if role_of(_last_part(key)) == "history" or key == "messages"):
        whole = read_exchange(messages := from_json(fields[key]))
        if whole and whole.question == question:
            return whole.history
        if history := tuple(message for message in read_messages(messages) or () if message.role != "system"):
            return history
    return ()


def _keys(fields: Any, role: Role) -> list[str]:
    """Lists the keys that may hold `role`. A prompt comes last, since a log's is often the app's and not the user's."""
    named = [key for find in (role_of, any_role_of) for key in fields if find(_last_part(key)) == role]
    return sorted(named, key=lambda key: (fold(key) == "prompt", key.startswith("outputs.")))


def _last_part(key: str) -> str:
    return key.rpartition(".")[2]


def _said(output: Any) -> str:
    output = from_json(output)
    messages = read_messages(output.get("messages") if isinstance(output, dict) else output)
    if messages and messages[-1].role == "assistant":
        return messages[-1].content
    found = find_answer(output)
    return clean(found.text).strip() if found else ""
