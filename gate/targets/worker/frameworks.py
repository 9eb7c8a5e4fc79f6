"""Calls the apps of LangChain, LangGraph and LlamaIndex. A framework is imported only once the app proves to use it."""

from __future__ import annotations

import contextlib
import importlib
import inspect
import re
from collections.abc import Iterator, Sequence
from typing import Any

from .conversion import Wait
from .loading import HistoryError, ReturnError
from .protocol import HISTORY_NAMES, QUESTION_KEYS, Conversation
from .recording import is_a

_WANTS_MAPPING = re.compile(r"string indices must be|'str' object has no attribute|Expected mapping|must be a dict")
_ASYNC_ONLY = re.compile(r"No synchronous function|coroutine function synchronously|does not support sync")

_CHAT_METHODS = ("chat", "stream_chat", "achat", "astream_chat")
_INPUT_KEYS = (*QUESTION_KEYS, "user_msg")


def is_runnable(app: Any) -> bool:
    return any(kind.__name__ == "Runnable" and "langchain" in kind.__module__ for kind in type(app).__mro__)


class Runnable:
    def __init__(self, app: Any) -> None:
        self._app = app
        self._keys = _input_keys(app)
        self.parameters = self._keys or None
        self._memory = _Memory(app, self._keys)
        self.has_tools = "tools" in getattr(app, "nodes", ())
        self._is_async = False
        self.one_at_a_time = None if self._memory.shared is None else "the chain has one memory"

    def __call__(self, arguments: dict[str, Any], conversation: Conversation, wait: Wait) -> Any:
        inputs = arguments["inputs"]
        turns = {} if arguments["carried"] else self._memory.inputs(inputs["question"], conversation)
        value = (
            _with_turns(arguments["input"], turns, conversation) if arguments["input"] else self._input(inputs, turns)
        )
        has_turns = isinstance(value, dict) and any(key in value for key in turns)
        if not (arguments["carried"] or self._memory.follows(conversation, has_inputs=has_turns)):
            fix = 'give it `chat_history` or `messages`, or name its key: `target.input: {question: "{{question}}", '
            raise HistoryError("the app declares no input for them", fix + 'turns: "{{history}}"}`')
        # The id is new for each conversation, so a checkpointer or a message history remembers no other.
        config = arguments["config"] or {}
        configurable = {"thread_id": conversation.id, "session_id": conversation.id, **config.get("configurable", {})}
        config, options = {**config, "configurable": configurable}, self._options(arguments["context"])
        try:
            return self._invoke(value, config, options, wait)
        except Exception as error:
            # A chain that starts with a lambda declares no input, and fails on its first step if it wants a mapping.
            if not (isinstance(value, str) and _WANTS_MAPPING.search(str(error))):
                raise
        return self._invoke({**dict.fromkeys(QUESTION_KEYS[:3], value), **inputs}, config, options, wait)

    def _input(self, inputs: dict[str, Any], turns: dict[str, Any]) -> Any:
        keys, question = self._keys, inputs["question"]
        own = {key: item for key, item in inputs.items() if not (key == "history" and key in turns)}
        if not keys:
            return {**dict.fromkeys(QUESTION_KEYS[:3], question), **turns, **own} if turns else question
        value = {**turns, **{key: own[key] for key in keys if key in own}}
        unfilled = [key for key in keys if key not in value and key not in HISTORY_NAMES]
        key = next((key for key in QUESTION_KEYS if key in keys), None)
        if key is None and "messages" in keys and "messages" not in value:  # its session holds the earlier ones
            value["messages"] = _as_messages([{"role": "user", "content": question}])
        if key is None and "messages" not in keys and question not in value.values():
            if len(unfilled) != 1:
                raise ReturnError(
                    f"the app takes {', '.join(keys)}; say which of them is the question with `target.input`"
                )
            key = unfilled[0]
        return {key: question, **value} if key else value

    def _options(self, context: dict[str, Any] | None) -> dict[str, Any]:
        """Returns the runtime context of a graph that has a schema for one. Its nodes would otherwise get `None`."""
        schema = getattr(self._app, "context_schema", None)
        if schema is None and context is None:
            return {}
        if not hasattr(self._app, "context_schema"):
            raise ReturnError("the app is not a LangGraph graph, so it takes no context; remove `target.context`")
        try:
            if schema is not None:
                schema(**(context or {}))
        except (TypeError, ValueError) as error:
            raise ReturnError(f"the graph's context cannot be made ({error}); give it under `target.context`") from None
        return {"context": context or {}}

    def _invoke(self, value: Any, config: dict[str, Any], options: dict[str, Any], wait: Wait) -> Any:
        if not self._is_async:
            try:
                return self._app.invoke(value, config, **options)
            except (TypeError, NotImplementedError) as error:
                if not _ASYNC_ONLY.search(str(error)):
                    raise
                self._is_async = True
        return wait(self._app.ainvoke(value, config, **options))


def _with_turns(given: Any, turns: dict[str, Any], conversation: Conversation) -> Any:
    """Completes the input that the spec gives. Turns that a placeholder put there become LangChain's messages."""
    if not (conversation.in_use and isinstance(given, dict)):
        return given
    converted = {
        key: _as_messages(item) if conversation.history and item == conversation.history else item
        for key, item in given.items()
    }
    return {**turns, **converted}


def _input_keys(app: Any) -> list[str]:
    """Lists the keys of the mapping that the app takes. There are none if it takes a text, or does not say."""
    builder = getattr(app, "builder", None)
    schema = getattr(builder, "input_schema", None) or getattr(builder, "input", None)
    if builder is not None and inspect.isclass(schema):  # a graph's JSON Schema often cannot be built
        keys = list(builder.schemas.get(schema, ()))
    else:
        try:
            keys = list(app.get_input_jsonschema().get("properties", ()))
        except Exception:
            keys = list(getattr(app, "input_keys", ()))
    return [key for key in keys if key not in ("root", "__root__")]


def _as_messages(turns: Sequence[dict[str, str]]) -> list[Any]:
    messages: list[Any] = importlib.import_module("langchain_core.messages").convert_to_messages(turns)
    return messages


class _Memory:
    """Knows where one app takes or keeps its earlier turns. `keys` are those of the mapping that it takes."""

    def __init__(self, app: Any, keys: Sequence[str]) -> None:
        self._app = app
        self._keys = keys
        self._sessions = getattr(app, "get_session_history", None)  # of a RunnableWithMessageHistory
        self._has_threads = bool(getattr(app, "checkpointer", None))
        self.shared = getattr(app, "memory", None) if hasattr(getattr(app, "memory", None), "chat_memory") else None
        """An older chain's one memory, which every call reads and writes."""

    def inputs(self, question: str, conversation: Conversation) -> dict[str, Any]:
        """Returns the keys under which the app takes the turns, and loads them into its memory where it has one."""
        if self.shared is not None:
            self.shared.clear()
            self.shared.chat_memory.add_messages(_as_messages(conversation.history))
            return {}
        if self._sessions:
            self._load_session(conversation)
            return {}
        names = (*HISTORY_NAMES, "messages") if conversation.in_use else ("chat_history", "messages")
        keys = [key for key in self._keys if key in names]
        if conversation.in_use and not keys:
            keys = _undeclared_keys(self._app)
        return {key: self._turns(key, question, conversation) for key in keys}

    def follows(self, conversation: Conversation, *, has_inputs: bool) -> bool:
        takes_history = has_inputs or self.shared is not None or bool(self._sessions)
        return conversation.is_followed(takes_history=takes_history, takes_id=self._has_threads)

    def _turns(self, key: str, question: str, conversation: Conversation) -> list[Any]:
        channel = getattr(self._app, "channels", {}).get(key)
        # A saved thread whose key has a reducer already holds the turns, and would get them twice.
        is_remembered = self._has_threads and conversation.is_under_way and hasattr(channel, "operator")
        told = conversation._replace(history=()) if is_remembered else conversation
        turns = told.messages(question) if key == "messages" else list(told.history)
        wants_dicts = conversation.in_use and "[dict" in str(getattr(channel, "typ", "")).replace("typing.D", "d")
        return turns if wants_dicts else _as_messages(turns)

    def _load_session(self, conversation: Conversation) -> None:
        if not conversation.history or conversation.is_under_way:
            return
        if len(self._app.history_factory_config) > 1:
            fix = "name the chain inside it, which takes the history under a key"
            raise HistoryError("the chain finds its session by several keys", fix)
        self._app.get_session_history(conversation.id).add_messages(_as_messages(conversation.history))


def _undeclared_keys(app: Any) -> list[str]:
    """Finds the history's key in a chain's prompts and functions, since a chain that starts with one declares none."""
    with contextlib.suppress(Exception):  # not every chain can draw its graph
        for node in () if hasattr(app, "channels") else app.get_graph().nodes.values():
            if key := next(_history_keys(node.data), None):
                return [key]
    return []


def _history_keys(step: Any) -> Iterator[str]:
    placeholders = [getattr(part, "variable_name", "") for part in getattr(step, "messages", ())]
    variables = (*getattr(step, "input_variables", ()), *placeholders)
    yield from (name for name in variables if "history" in name or name == "messages")
    function = getattr(step, "func", None) or getattr(step, "afunc", None)
    constants = getattr(getattr(function, "__code__", None), "co_consts", ())
    yield from (name for name in HISTORY_NAMES if name in constants)


def is_chat_engine(app: Any) -> bool:
    """Tells whether this is a chat engine, or one of the methods through which an engine chats."""
    return is_a(app.__self__ if inspect.ismethod(app) and app.__name__ in _CHAT_METHODS else app, "BaseChatEngine")


def workflow_of(app: Any) -> Any:
    """Returns the workflow or agent that `app` is, or whose `run` it is. Returns `None` for anything else."""
    workflow = app.__self__ if inspect.ismethod(app) and app.__name__ == "run" else app
    return workflow if is_a(workflow, "Workflow") and hasattr(workflow, "start_event_class") else None


class ChatEngine:
    """Resets the engine before each call, and then tells it the earlier turns, so that no case sees another's."""

    one_at_a_time = "a chat engine has one memory"
    parameters = None
    has_tools = False

    def __init__(self, app: Any) -> None:
        self._chat: Any = app if inspect.ismethod(app) else app.chat

    def __call__(self, arguments: dict[str, Any], conversation: Conversation, wait: Wait) -> Any:
        self._chat.__self__.reset()
        result = self._chat(arguments["inputs"]["question"], chat_history=_chat_messages(conversation) or None)
        return wait(result) if inspect.isawaitable(result) else result


class Workflow:
    """Runs an agent or a workflow. Each run has a context of its own, so no case sees another's."""

    one_at_a_time = None

    def __init__(self, workflow: Any) -> None:
        self._workflow = workflow
        start = workflow.start_event_class
        self.has_tools = start.__name__ == "AgentWorkflowStartEvent"
        self.parameters = ["user_msg", "chat_history"] if self.has_tools else list(start.model_fields) or None

    def __call__(self, arguments: dict[str, Any], conversation: Conversation, wait: Wait) -> Any:
        given = arguments["input"] if isinstance(arguments["input"], dict) else self._input(arguments, conversation)
        takes_history = arguments["carried"] or any(name in given for name in HISTORY_NAMES)
        if not conversation.is_followed(takes_history=takes_history, takes_id=False):
            raise HistoryError("the workflow's start event has no field for them", "give it `chat_history`")

        async def run() -> Any:  # `run` needs a running loop
            return await self._workflow.run(**given)

        return wait(run())

    def _input(self, arguments: dict[str, Any], conversation: Conversation) -> dict[str, Any]:
        question = arguments["input"] or arguments["inputs"]["question"]
        turns = {"chat_history": _chat_messages(conversation)} if conversation.in_use else {}
        offered = {**arguments["inputs"], **dict.fromkeys(_INPUT_KEYS, question), **turns}
        if self.parameters is None:  # a plain StartEvent takes any name
            return offered
        given = {name: offered[name] for name in self.parameters if name in offered}
        if not any(name in given for name in _INPUT_KEYS):
            unfilled = [name for name in self.parameters if name not in given]
            if len(unfilled) != 1:
                names = ", ".join(self.parameters)
                raise ReturnError(f"the app takes {names}; say which of them is the question with `target.input`")
            given[unfilled[0]] = question
        return given


def _chat_messages(conversation: Conversation) -> list[Any]:
    return [importlib.import_module("llama_index.core.llms").ChatMessage(**turn) for turn in conversation.history]
