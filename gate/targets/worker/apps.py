"""Calls the app, whatever kind of object it is."""

from __future__ import annotations

import inspect
import re
from collections.abc import Callable, Sequence
from typing import Any

from .conversion import Converter, TooLargeError, Wait
from .frameworks import ChatEngine, Runnable, Workflow, is_chat_engine, is_runnable, workflow_of
from .loading import HistoryError, LoadError, ReturnError
from .protocol import HISTORY_NAMES, ID_NAMES, Conversation, Names
from .recording import Recording, listen, recording

_BY_NAME = (inspect.Parameter.POSITIONAL_OR_KEYWORD, inspect.Parameter.KEYWORD_ONLY)
_MAPPING = re.compile(r"(?:<class '|typing\.|collections\.abc\.)?(?:dict|Dict|Mapping)\b")
_LIST = re.compile(r"(?:<class '|typing\.|collections\.abc\.)?(?:list|List|Sequence)\b")


class AppError(Exception):
    """The app raised `error`. `observed` is what it did until then."""

    def __init__(self, error: BaseException, observed: Any) -> None:
        super().__init__()
        self.error, self.observed = error, observed


class App:
    """Calls the user's app, and converts what it returns to JSON data.

    `configured` lists the keys of the spec's `target` that only a chain or a graph can take.
    """

    def __init__(self, app: Any, name: str, *, configured: Sequence[str], limit: int, names: Names) -> None:
        self._names = names
        self._limit = limit
        self._call: Runnable | ChatEngine | Workflow | _Function
        if is_runnable(app):
            self._call = Runnable(app)
        elif configured:
            fix = f"remove `target.{configured[0]}`"
            raise LoadError(f"{name} is not a LangChain Runnable or a LangGraph graph", fix)
        elif is_chat_engine(app):
            self._call = ChatEngine(app)
        elif (workflow := workflow_of(app)) is not None:
            self._call = Workflow(workflow)
        else:
            self._call = _Function(_entry_point(name, app), name)
        self.is_async = is_async(app) or isinstance(self._call, Workflow)
        self.description = {
            "may_overlap": self.is_async or not isinstance(self._call, _Function) or hasattr(app, "aquery"),
            "one_at_a_time": self._call.one_at_a_time,
            "parameters": self._call.parameters,
        }
        listen()

    def __call__(self, arguments: dict[str, Any], wait: Wait) -> Any:
        converter = Converter(wait, self._limit, self._names)
        with recording() as seen:
            try:  # a generator does its work while it is converted
                returned = converter.convert(self._call(arguments, Conversation(*arguments["conversation"]), wait))
            except (HistoryError, ReturnError, TooLargeError):
                raise
            except BaseException as error:
                raise AppError(error, converter.convert(self._observed(seen))) from error
        return {"returned": returned, "observed": converter.convert(self._observed(seen))}

    def _observed(self, seen: Recording) -> dict[str, Any]:
        """A function may drop what it retrieved, or call tools of its own. Only a framework's app is seen whole."""
        is_seen_whole = isinstance(self._call, (Runnable, Workflow))
        has_retrievals = is_seen_whole and (seen.retrievals or self._call.has_tools)
        return {
            "tool_calls": seen.tool_calls if seen.tool_calls or self._call.has_tools else None,
            "retrievals": seen.retrievals if has_retrievals else None,
            "responses": seen.responses,
        }


class _Function:
    """Calls a plain function.

    Its first parameter takes the question, or all the inputs if it is named `inputs` or annotated as a dict, or the
    whole conversation if it is named `messages`. Further parameters take inputs, and the conversation, by name.
    """

    one_at_a_time = None
    has_tools = False

    def __init__(self, function: Callable[..., Any], name: str) -> None:
        self._function = function
        self._name = name
        try:
            parameters = list(inspect.signature(function).parameters.values())
        except ValueError:  # written in C
            parameters = [inspect.Parameter("question", inspect.Parameter.POSITIONAL_ONLY)]
        if not parameters:
            fix = "give it a parameter for the question, or name the chain or engine that it builds"
            raise LoadError(f"{name} takes no argument", fix)
        first, *others = parameters
        self._first = first
        self._required = {parameter.name for parameter in parameters if parameter.default is parameter.empty}
        self._others = [other.name for other in others if other.kind in _BY_NAME]
        self._takes_inputs = first.name == "inputs" or bool(_MAPPING.match(str(first.annotation)))
        self._keyword: str | None = None
        if first.kind is first.KEYWORD_ONLY:
            self._keyword = first.name
        if first.kind is first.VAR_KEYWORD or ("question" in self._others and first.name != "inputs"):
            self._keyword, self._takes_inputs = "question", False
            self._others.append(first.name)
        self.parameters = None if self._takes_inputs else self._others

    def __call__(self, arguments: dict[str, Any], conversation: Conversation, wait: Wait) -> Any:
        inputs = arguments["inputs"]
        offered = {**self._of_conversation(conversation, inputs["question"]), **inputs}
        named = {name: offered[name] for name in self._others if name in offered}
        value, has_history = self._first_value(arguments, conversation)
        takes_history = has_history or any(name in named for name in (*HISTORY_NAMES, "messages"))
        takes_id = any(name in named for name in ID_NAMES)
        if not (arguments["carried"] or conversation.is_followed(takes_history=takes_history, takes_id=takes_id)):
            own_memory = "" if conversation.given else ", or `conversation_id` if it has a memory of its own"
            fix = f"name a function with a parameter `history`, which gets a list of {{role, content}}{own_memory}"
            raise HistoryError(f"{self._name} has no parameter for them", fix)
        result = self._function(**{**named, self._keyword: value}) if self._keyword else self._function(value, **named)
        return wait(_awaited(result)) if inspect.isawaitable(result) else result

    def _first_value(self, arguments: dict[str, Any], conversation: Conversation) -> tuple[Any, bool]:
        """Returns the value that holds the question, and whether it holds the earlier turns too."""
        inputs = arguments["inputs"]
        if arguments["input"]:
            return arguments["input"], isinstance(arguments["input"], dict) and "history" in arguments["input"]
        if self._takes_inputs:
            return inputs, True
        wants_list = conversation.in_use or _LIST.match(str(self._first.annotation))
        if self._first.name == "messages" and self._keyword != "question" and wants_list:
            return conversation.messages(inputs["question"]), True
        return inputs["question"], False

    def _of_conversation(self, conversation: Conversation, question: str) -> dict[str, Any]:
        """Returns the conversation's parts by the names that they may have. Without one, defaults stay in force."""
        parts = {
            **{name: list(conversation.history) for name in HISTORY_NAMES},
            **dict.fromkeys(ID_NAMES, conversation.id),
            "messages": conversation.messages(question),
        }
        return {name: part for name, part in parts.items() if conversation.in_use or name in self._required}


async def _awaited(result: Any) -> Any:
    while inspect.isawaitable(result):  # an async function may return a workflow's handler
        result = await result
    return result


def is_async(function: Any) -> bool:
    forms = (function, inspect.unwrap(function), type(function).__call__) if callable(function) else ()
    return any(inspect.iscoroutinefunction(form) or inspect.isasyncgenfunction(form) for form in forms)


def _entry_point(name: str, app: Any) -> Any:
    if inspect.isclass(app):
        raise LoadError(f"{name} is a class", "make an instance in the module, and name its method: app:bot.answer")
    if hasattr(app, "query") and hasattr(app, "aquery"):  # a LlamaIndex query engine
        return app.query
    if callable(app):
        return app
    if hasattr(app, "invoke"):
        return app.invoke
    fix = "name a function that takes the question, a LangChain Runnable, a compiled graph or a LlamaIndex app"
    for maker in ("compile", "as_query_engine"):
        if hasattr(app, maker):
            fix = f"name the result of its .{maker}()"
    raise LoadError(f"{name} is a {type(app).__name__}, which cannot be called", fix)
