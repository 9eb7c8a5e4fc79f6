"""Reads a reply, as JSON data, into an `Answer`.

Every answer comes through here, whether an app just gave it or a file or a request holds it, so that the same reply
gets the same scores wherever it came from.
"""

import json
import math
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import filterfalse
from typing import Any

from gate.answers.access import breaches_of, with_labels
from gate.answers.citations import cited_names, read_citations
from gate.answers.contexts import (
    Document,
    UnreadableContextError,
    find_documents,
    id_of,
    merge_documents,
    tool_documents,
)
from gate.answers.messages import (
    STRUCTURED_RESULT,
    Part,
    accounts,
    hides_calls,
    lists_calls,
    merged,
    read_steps,
    read_usage,
    structured_answer,
    why_unfinished,
)
from gate.answers.shapes import (
    EVENTS,
    REFUSED,
    RETRIEVED,
    STREAM,
    STRUCTURED,
    Found,
    as_text,
    describe,
    find_answer,
    is_tool_part,
    message_role,
)
from gate.answers.streams import join_stream, pieces_of, with_streams_joined
from gate.errors import CaseError
from gate.reading import well_formed
from gate.records.cases import Answer, Case, Context, ToolCall, shared_contexts

Observed = Mapping[str, Any]
"""What a framework's callbacks saw of a call: `retrievals`, `tool_calls`, and the models' `responses`."""

_GIVEN_ANYWAY = ("answer", "contexts", "documents", STREAM)
_DEEPEST_OUTPUT = 30
_LONGEST_TOOL_NAME = 128
_UNNAMED_TOOL = "unnamed"


class ReplyError(CaseError):
    """A reply gives no answer. `done` has the tool calls and the usage up to there, which hard rules still cover."""

    def __init__(self, problem: str, done: Answer) -> None:
        super().__init__(problem)
        self.done = done


class _Reply:
    """A reply with its stream joined, and what it shows of the app's work."""

    def __init__(self, data: Any, answer_path: str | None, observed: Observed, question: str) -> None:
        self.data, self.question, self.is_pointed_at = data, question, bool(answer_path)
        self.found, self.holders = _search_reply(data, question)
        if answer_path:
            self.found = _picked_answer(answer_path, data)
            self.holders = (*(self.found.holders if self.found else ()), *self.holders)
            self.holders = tuple({id(holder): holder for holder in self.holders}.values())
        seen = [{"tool_calls": observed["tool_calls"]}] if observed.get("tool_calls") is not None else []
        told = accounts(self.holders, question)
        self.steps = merged(map(read_steps, [*told, seen]))
        self.hides_calls = hides_calls(told, self.steps)
        if final := structured_answer(self.steps, self.holders):
            self.steps = [step for step in self.steps if step.name != final.name]
            if self.found and self.found.text.startswith(STRUCTURED_RESULT):
                given = find_answer({STRUCTURED: final.args})
                self.found = given and Found(given.text, (*given.holders, *self.holders))
        calls = (
            ToolCall(name=well_formed(step.name[:_LONGEST_TOOL_NAME]) or _UNNAMED_TOOL, args=_storable(step.args))
            for step in self.steps
        )
        shows_calls = self.steps or (lists_calls([*self.holders, *seen]) and not self.hides_calls)
        self.done = Answer(
            tool_calls=tuple(calls) if shows_calls else None,
            usage=read_usage(self.holders, [observed.get("responses") or [], *told]),
        )
        streamed = (holder[RETRIEVED] for holder in self.holders if isinstance(holder.get(RETRIEVED), list))
        self.retrieved = next(streamed, observed.get("retrievals"))


@dataclass(frozen=True, kw_only=True)
class ReplyReader:
    """Reads replies. Each path is a JMESPath from the spec's `target`; without one, the part is found by its name."""

    answer_path: str | None = None
    contexts_path: str | None = None
    context_id_path: str | None = None
    keep_outputs: bool = False
    """Keeps the contexts' metadata and the reply's further outputs, for users' evaluators."""

    def read(
        self,
        data: Any,
        relevant_ids: Collection[str] = (),
        *,
        observed: Observed | None = None,
        case: Case | None = None,
    ) -> Answer:
        """Returns the answer in `data`, or raises `CaseError`.

        A context with several ids takes the one among the case's `relevant_ids`. If the `case` has access rules, the
        contexts keep what those are checked by.
        """
        try:
            reply = _Reply(data, self.answer_path, observed or {}, case.question if case else "")
            if reply.hides_calls and case and (case.forbidden_tools or case.expected_tools):
                raise CaseError(
                    "the app called a tool, but ragate finds no name in the call; "
                    'return `tool_calls` as [{"name": ..., "args": {...}}]'
                )
            try:
                found = self._before_an_error(reply, case) or self._answer(reply)
                documents = self._documents(reply, found)
                contexts = [self._context(each, relevant_ids) for each in documents or ()]
            except UnreadableContextError:
                raise
            except CaseError as error:
                raise ReplyError(str(error), reply.done) from None
        except RecursionError:
            raise CaseError("the reply is nested too deeply to read") from None
        outputs = data if self.keep_outputs and isinstance(data, dict) else {}
        if case and case.has_access_rules:
            contexts = [with_labels(*pair, case) for pair in zip(contexts, documents or (), strict=True)]
        text = well_formed(found.text)
        citations = read_citations(found.holders, text)
        return reply.done.replace(
            text=text,
            contexts=None if documents is None else shared_contexts(tuple(contexts)),
            citations=citations,
            source_names=cited_names(documents or (), [context.id for context in contexts], text, citations),
            refused=_refused([*found.holders, *_pieces(data)]),
            outputs=_storable({key: value for key, value in outputs.items() if key not in _GIVEN_ANYWAY}),
        )

    def lacks_answer(self, data: Any) -> str | None:
        """Says why `data` is neither an answer nor the app's report of a failure. Returns `None` if it is one."""
        try:
            reply = _Reply(data, self.answer_path, {}, "")
            if not _failure(reply):
                self._answer(reply)
        except (CaseError, RecursionError) as error:
            return str(error)
        return None

    def _before_an_error(self, reply: _Reply, case: Case | None) -> Found | None:
        """Stands in for the answer where a reply fails after a breach, so that the failure hides nothing."""
        if not (case and case.has_access_rules and (_reported_error(reply) or _failure(reply))):
            return None
        found = Found("", reply.holders)
        with suppress(CaseError):
            for document in self._documents(reply, found) or ():
                if any(breaches_of(case, with_labels(self._context(document, ()), document, case))):
                    return found
        return None

    def _answer(self, reply: _Reply) -> Found:
        if failure := _failure(reply):
            raise CaseError(failure)
        if reply.found:
            return reply.found
        if _refused(_pieces(reply.data)):
            return Found("", reply.holders)
        if path := self.answer_path:
            raise CaseError(f"`answer: {path}` finds no text in the reply, which is {describe(reply.data)}")
        raise CaseError(
            f"the app returned {describe(reply.data)}, in which ragate finds no answer; return a text or "
            '{"answer": ..., "contexts": [...]}, or point `target.answer` at the text'
        )

    def _documents(self, reply: _Reply, found: Found) -> list[Document] | None:
        if path := self.contexts_path:
            picked = [value for piece in _pieces(reply.data) if (value := _search(path, piece)) is not None]
            if not picked:
                raise CaseError(f"`contexts: {path}` finds nothing in the reply, which is {describe(reply.data)}")
            return merge_documents(picked)
        retrieved = None if reply.retrieved is None else merge_documents(reply.retrieved)
        written = {id(holder[STRUCTURED]) for holder in found.holders if STRUCTURED in holder}
        holders = [holder for holder in found.holders if id(holder) not in written]
        return find_documents(holders, retrieved, lambda: tool_documents(reply.steps, reply.question, retrieved or []))

    def _context(self, document: Document, relevant_ids: Collection[str]) -> Context:
        if path := self.context_id_path:
            picked = _search(path, document)
            if type(picked) not in (str, int):
                raise CaseError(f"`context_id: {path}` finds no id in a context, which is {describe(document)}")
            name: str | None = str(picked)
        else:
            name = id_of(document, relevant_ids)
        metadata = _storable(document["metadata"]) if self.keep_outputs else {}
        return Context(id=name and well_formed(name), text=well_formed(document["text"]), metadata=metadata)


def holder_of(path: str, data: Any) -> Any:
    """Returns the mapping in which a dotted path ends, since the contexts may stand there beside the answer."""
    parent = path.rpartition(".")[0]
    return _search(parent, data) if parent.replace(".", "_").isidentifier() else None


def work_before_failure(observed: Observed) -> Answer:
    """Returns the tool calls and the usage of a call that raised an exception."""
    return _Reply(None, None, observed, "").done


def _search_reply(data: Any, question: str) -> tuple[Found | None, tuple[Part, ...]]:
    """Returns the answer, and the mappings that lead to it. With no answer, returns those that may tell why."""
    if (pieces := pieces_of(data)) is not None:
        return join_stream(pieces, question)
    if isinstance(data, list) and len(data) == 2 and isinstance(data[1], list):  # return answer, contexts
        data = {"answer": data[0], "contexts": data[1]}
    if found := find_answer(with_streams_joined(data)):
        return found, found.holders
    outermost = {"messages": data} if isinstance(data, list) else data
    inner = outermost.get("value") if isinstance(outermost, dict) else None
    return None, tuple(holder for holder in (inner, outermost) if isinstance(holder, dict))


def _pieces(data: Any) -> list[Any]:
    pieces = pieces_of(data)
    return [data] if pieces is None else pieces


def _picked_answer(path: str, data: Any) -> Found | None:
    pieces = _pieces(data)
    picked = [as_text(value) for piece in pieces if (value := _search(path, piece)) is not None]
    found = _search_reply({STREAM: picked} if len(pieces) > 1 else picked[0], "")[0] if picked else None
    if found is None:
        return None
    beside = [holder_of(path, piece) for piece in pieces]
    holders = (item for item in (*found.holders, *beside, *pieces) if isinstance(item, dict) and EVENTS not in item)
    return Found(found.text, tuple(holders))


def _search(path: str, data: Any) -> Any:
    import jmespath

    try:
        return jmespath.search(path, data)
    except (jmespath.exceptions.JMESPathError, TypeError) as error:
        raise CaseError(f"the JMESPath {path} does not fit the reply ({type(error).__name__})") from None


def _refused(holders: Iterable[Any]) -> bool | None:
    """Returns the app's own word on whether it declined. In a stream, any piece may carry it."""
    said = [flag for holder in holders if isinstance(holder, dict) and isinstance(flag := holder.get(REFUSED), bool)]
    return any(said) if said else None


def _failure(reply: _Reply) -> str | None:
    """Says how the app failed or stopped short, if it did. A text that `target.answer` points at counts as whole."""
    has_text = bool(reply.found and reply.found.text)
    # An error in a stream means that the text before it is incomplete.
    if (error := _reported_error(reply)) and (not has_text or pieces_of(reply.data) is not None):
        return f"the app reported an error: {error}"
    return None if has_text and reply.is_pointed_at else why_unfinished(reply.holders, has_text=has_text)


def _reported_error(reply: _Reply) -> str | None:
    """Returns the app's own error. A tool's does not count, since an agent can answer without that tool."""
    is_stream = pieces_of(reply.data) is not None
    for piece in filterfalse(is_tool_part, reply.holders) if is_stream else [reply.data]:
        if isinstance(piece, dict) and (error := piece.get("error") or (message_role(piece) == "error" and piece)):
            return error if isinstance(error, str) else json.dumps(error)
    return None


def _storable(value: Any, depth: int = 0) -> Any:
    """Removes what a record cannot hold: NaN, lone surrogates and very deep nesting."""
    if depth > _DEEPEST_OUTPUT or (isinstance(value, float) and not math.isfinite(value)):
        return None
    if isinstance(value, dict):
        return {well_formed(key): _storable(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list):
        return [_storable(item, depth + 1) for item in value]
    return well_formed(value) if isinstance(value, str) else value
