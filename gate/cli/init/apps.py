"""Finds the functions, chains and engines that may be the app."""

import ast
import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from enum import IntEnum

from pydantic import JsonValue

from gate.cli.init.source import Definition, Function, Module, bindings, last_name, string

QUESTION_NAMES = ("question", "query", "q", "user_question", "user_query", "user_input", "query_text", "inputs")
CHAT_NAMES = ("message", "user_message", "prompt", "input", "msg", "text", "content", "messages")
ANSWERING = re.compile(r"answer|ask|rag|qa\b|bot|chat|query|question|respond|predict|target|^(?:invoke|run|__call__)$")
ONE_STEP = re.compile(
    r"retriev(?!al)|search|embed|rewrit|rerank|format|build|create|make|load|grade|eval|classif|expand|condense|rout"
    r"|judge|sql|^test|^_(?!_call__)"
)
"""Matches the name of a function that does one step of an app's work, and not all of it."""

_PASSED_BY_RAGATE = {"history", "chat_history", "conversation_id", "session_id"}
_CHAIN_BUILDERS = re.compile(
    r"create_(?:retrieval_chain|agent|react_agent)|from_chain_type|as_(?:query|chat)_engine|\w+QueryEngine|AgentExecutor"
)
_CHAIN_METHODS = ("assign", "with_config", "with_types", "from_llm", "RunnableWithMessageHistory")
_FRAMEWORK_DECORATORS = {"get", "post", "route", "api_route", "websocket", "command", "tool", "task", "on_message"}
_COMPONENT = re.compile(r"retriev|search|embed|rerank|store|index|db$|database|cache|memory|llm|client|eval", re.I)
_SIDE_PATH = re.compile(
    r"(?:^|[/_])(?:eval\w*|index\w*|ingest\w*|benchmarks?|examples?|scripts|notebooks|experiments?)[/_.]"
)
_EVALUATION_OR_UI = re.compile(
    r"(?:.*\.)?(?:a?(?:run_)?eval(?:uat(?:e|ions?)|s)(?:_\w+)?|launch|serve_forever|chat_repl|run_polling)"
    r"|input|(?:uvicorn|\w*app|\w*server|mcp)\.run|(?:st|streamlit)\.\w*(?:input|title|button)"
)
_MAX_FACTORY_DEPTH = 8


class Likelihood(IntEnum):
    """How much a candidate looks like the app."""

    NONE = 0
    TAKES_A_QUESTION = 1
    NAMED_LIKE_AN_APP = 2
    KNOWN_CHAIN = 3
    RETURNS_CONTEXTS = 4
    SERVICE = 5


@dataclass(frozen=True)
class App:
    """One way to get answers, which `init` can write into the spec."""

    label: str
    target: Mapping[str, JsonValue]
    """The spec's `target` block. It is empty for the answers that the dataset holds."""
    module: Module | None = None
    likelihood: Likelihood = Likelihood.NONE
    concurrent: bool = False
    """Apps of this kind are built to take several questions at once."""
    usable: bool = True
    """It can be run as it stands. If not, `advice` says why."""
    advice: str | None = None

    @property
    def rank(self) -> tuple[bool, bool, bool, int]:
        """Sorts the likeliest app first."""
        path = self.module.path.relative_to(self.module.top).as_posix() if self.module else ""
        is_vague = self.likelihood <= Likelihood.TAKES_A_QUESTION
        return not self.usable, is_vague, bool(_SIDE_PATH.search(path)), -self.likelihood


def find_callables(module: Module) -> Iterator[App]:
    """Yields the module's candidates from the bottom up, because the last one usually wraps the others."""
    for name, definition in reversed(module.definitions.items()):
        if isinstance(definition, Function):
            rated = {name: _rate_function(definition)}
            concurrent = isinstance(definition, ast.AsyncFunctionDef)
        elif isinstance(definition, ast.expr) and not name.startswith("_"):
            origin = _origin(module, definition, {})
            rated = _rate_object(name, origin)
            concurrent = not isinstance(origin, ast.ClassDef)
        else:
            continue
        for symbol, likelihood in rated.items():
            if likelihood:
                python, work = f"{_import_name(module)}:{symbol}", _work_on_import(module, symbol)
                target = {"python": python, **cwd_of(module)}
                label = f"{python} in {target['cwd']}" if "cwd" in target else python
                yield App(label, target, module, likelihood, concurrent, usable=work is None, advice=work)


def find_methods(module: Module) -> Iterator[str]:
    """Yields the methods that may answer a question. Without an instance, only an adapter can call them."""
    for name, definition in module.definitions.items():
        if isinstance(definition, ast.ClassDef):
            rated = _rate_methods(definition)
            yield from (f"{name}.{method}" for method in rated if rated[method] >= Likelihood.NAMED_LIKE_AN_APP)


def cwd_of(module: Module) -> dict[str, str]:
    """Returns the target's `cwd` key, unless the module runs in the spec's folder."""
    folder = module.working_folder
    return {} if folder == module.top else {"cwd": folder.relative_to(module.top).as_posix()}


def _import_name(module: Module) -> str:
    cwd, dotted = module.working_folder, module.dotted_name
    is_importable = module.import_root in (cwd, cwd / "src") and all(map(str.isidentifier, dotted.split(".")))
    return dotted if is_importable else module.path.relative_to(cwd).as_posix()


def _rate_function(function: Function, *, is_method: bool = False) -> Likelihood:
    arguments = function.args
    positional = [*arguments.posonlyargs, *arguments.args][is_method:]
    required = positional[1 : max(0, len(positional) - len(arguments.defaults))]
    required += [each for each, default in zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True) if not default]
    if not positional or {each.arg for each in required} - _PASSED_BY_RAGATE or ONE_STEP.search(function.name):
        return Likelihood.NONE
    first, is_named = positional[0], ANSWERING.search(function.name)
    takes_text = not first.annotation or re.search("str|dict|mapping|list|any", ast.unparse(first.annotation), re.I)
    takes_question = takes_text and (first.arg in QUESTION_NAMES or (is_named and first.arg in CHAT_NAMES))
    if not takes_question or _FRAMEWORK_DECORATORS.intersection(map(last_name, function.decorator_list)):
        return Likelihood.NONE
    strings = set(map(string, ast.walk(function)))
    if "answer" in strings and strings & {"contexts", "documents", "sources", "source_documents"}:
        return Likelihood.RETURNS_CONTEXTS
    return Likelihood.NAMED_LIKE_AN_APP if is_named and first.arg in QUESTION_NAMES else Likelihood.TAKES_A_QUESTION


def _rate_methods(owner: ast.ClassDef) -> dict[str, Likelihood]:
    if _COMPONENT.search(owner.name):  # a vector store or a model's client has a `query` too
        return {}
    methods = (node for node in owner.body if isinstance(node, Function) and ANSWERING.search(node.name))
    return {method.name: _rate_function(method, is_method=True) for method in methods}


def _rate_object(name: str, origin: ast.expr | ast.ClassDef | None) -> dict[str, Likelihood]:
    """Rates a chain or an engine. For an instance of one of the project's classes, it rates each method."""
    if isinstance(origin, ast.ClassDef):
        return {f"{name}.{method}".removesuffix(".__call__"): rated for method, rated in _rate_methods(origin).items()}
    builder = last_name(origin) if isinstance(origin, ast.Call) else ""
    if _CHAIN_BUILDERS.fullmatch(builder) or (builder == "compile" and not getattr(origin, "args", None)):
        return {name: Likelihood.KNOWN_CHAIN}
    is_chain = builder in _CHAIN_METHODS or (isinstance(origin, ast.BinOp) and isinstance(origin.op, ast.BitOr))
    is_named = re.search("chain|graph|rag|agent|bot|^qa|^app$", name) and not ONE_STEP.search(name)
    return {name: Likelihood.NAMED_LIKE_AN_APP} if is_chain and is_named else {}


def _origin(
    module: Module, value: ast.expr, local: Mapping[str, Definition], depth: int = 0
) -> ast.expr | ast.ClassDef | None:
    """Follows a value through the project's factory functions, to the expression or the class that makes it."""
    if depth > _MAX_FACTORY_DEPTH:
        return None
    if isinstance(value, ast.Name) and depth:
        home, known = (module, local[value.id]) if value.id in local else module.look_up(value)
        return _origin(home, known, local, depth + 1) if isinstance(known, ast.expr) else None
    home, maker = module.look_up(value.func) if isinstance(value, ast.Call) else (module, None)
    if not isinstance(maker, Function):
        return maker if isinstance(maker, ast.ClassDef) else value
    results = [node.value for node in ast.walk(maker) if isinstance(node, ast.Return) and node.value]
    if not results or isinstance(maker, ast.AsyncFunctionDef):
        return None
    return _origin(home, max(results, key=lambda result: result.lineno), dict(bindings(maker.body)), depth + 1)


def _work_on_import(start: Module, symbol: str) -> str | None:
    """Says where importing the module would start an evaluation or a user interface, as it would on every run."""
    for module in start.with_imports:
        for call, in_loop in _calls_on_import(module, module.tree, set()):
            called = ast.unparse(call.func)
            asks_the_app = in_loop and module == start and f"{called}.".startswith(f"{symbol}.")
            if asks_the_app or _EVALUATION_OR_UI.fullmatch(called):
                place = f"{os.path.relpath(module.path)} line {call.lineno}"
                return f'{place} calls {called}() on import. Put that under `if __name__ == "__main__":`.'
    return None


def _calls_on_import(
    module: Module, node: ast.AST, entered: set[Function], in_loop: bool = False
) -> Iterator[tuple[ast.Call, bool]]:
    """Yields the calls that importing the module makes, each with whether it is inside a loop."""
    pending = [(child, in_loop) for child in ast.iter_child_nodes(node)]
    for child, repeated in pending:
        if isinstance(child, Function | ast.Lambda) or (isinstance(child, ast.If) and _is_main_guard(child)):
            continue
        if isinstance(child, ast.Call):
            yield child, repeated
            function = module.definitions.get(getattr(child.func, "id", ""))
            if isinstance(function, Function) and function not in entered:
                entered.add(function)
                yield from _calls_on_import(module, function, entered, repeated)
        repeated = repeated or isinstance(child, ast.For | ast.While) or hasattr(child, "generators")
        pending += [(inner, repeated) for inner in ast.iter_child_nodes(child)]


def _is_main_guard(node: ast.If) -> bool:
    return "__main__" in map(string, ast.walk(node.test))
