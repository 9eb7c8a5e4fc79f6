"""Calling the app, whatever kind of object it is."""

from __future__ import annotations

import inspect
import re
from collections.abc import Callable, Sequence
from typing import Any

from .chat_engines import ChatEngine, is_chat_engine
from .conversation import HISTORY_NAMES, ID_NAMES, Conversation
from .conversion import Converter, Names, Wait
from .loading import HistoryError, LoadError
from .runnables import Runnable, is_runnable

_BY_NAME = (inspect.Parameter.POSITIONAL_OR_KEYWORD, inspect.Parameter.KEYWORD_ONLY)
_MAPPING = re.compile(r"(?:<class '|typing\.|collections\.abc\.)?(?:dict|Dict|Mapping)\b")
_LIST = re.compile(r"(?:<class '|typing\.|collections\.abc\.)?(?:list|List|Sequence)\b")


class App:
    """Calls the user's app, and converts what it returns to JSON data.

    `configured` lists the keys of the spec's `target` that only a chain or a graph can take.
    """

    def __init__(self, app: Any, name: str, *, configured: Sequence[str], limit: int, names: Names) -> None:
        self._names = names
        self._limit = limit
        self.is_async = is_async(app)
        self._call: Runnable | ChatEngine | _Function
        if is_runnable(app):
            self._call = Runnable(app)
        elif configured:
            fix = f"remove `target.{configured[0]}`"
            raise LoadError(f"{name} is not a LangChain Runnable or a LangGraph graph", fix)
        elif is_chat_engine(app):
            self._call = ChatEngine(app)
        else:
            self._call = _Function(_entry_point(name, app), name)
        is_plain = isinstance(self._call, _Function) and not (self.is_async or hasattr(app, "aquery"))
        self.description = {
            "may_overlap": not is_plain,
            "one_at_a_time": self._call.one_at_a_time,
            "parameters": self._call.parameters,
        }

    def __call__(self, arguments: dict[str, Any], wait: Wait) -> Any:
        returned, retrieved = self._call(arguments, Conversation(*arguments["conversation"]), wait)
        converter = Converter(wait, self._limit, self._names)
        return {"returned": converter.convert(returned), "retrieved": converter.convert(retrieved)}


class _Function:
    """Calls a plain function.

    Its first parameter takes the question, or all the inputs if it is named `inputs` or annotated as a dict, or the
    whole conversation if it is named `messages`. Further parameters take inputs, and the conversation, by name.
    """

    one_at_a_time = None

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

    def __call__(self, arguments: dict[str, Any], conversation: Conversation, wait: Wait) -> tuple[Any, Any]:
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
        return wait(result) if inspect.isawaitable(result) else result, None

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
    fix = "name a function that takes the question, a LangChain Runnable, a compiled graph or a LlamaIndex engine"
    for maker in ("compile", "as_query_engine"):
        if hasattr(app, maker):
            fix = f"name the result of its .{maker}()"
    raise LoadError(f"{name} is a {type(app).__name__}, which cannot be called", fix)
