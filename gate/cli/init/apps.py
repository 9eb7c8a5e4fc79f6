"""Finds what may be the app: functions, chains and engines, and the routes of FastAPI and Flask services."""

import ast
import os
import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from itertools import islice
from typing import Literal, NamedTuple

from pydantic import JsonValue

from gate.answers.shapes import ANSWER_KEYS
from gate.cli.init.environment import is_secret_name
from gate.cli.init.source import (
    Definition,
    Function,
    Module,
    argument,
    bindings,
    default_of,
    last_name,
    lookups,
    string,
)
from gate.targets.worker.protocol import HISTORY_NAMES, ID_NAMES

_Slot = Literal["json", "form", "query"]

ADAPTER_TARGET = "ragate_adapter:answer"

_QUESTION = re.compile(r"(?:user_?|input_)?(?:question|query|q)(?:_text|_str)?|user_?input|inputs", re.IGNORECASE)
_MESSAGE = re.compile(r"(?:user_?|input_)?(?:messages?|prompt|input|msg|text|content)(?:_text)?", re.IGNORECASE)
_ANSWERING = re.compile(
    r"answer|(?<![a-z])(?:ask|rag|qa)|bot|chat|query|question|respon|predict|target|^(?:invoke|run|__call__)$"
)
_ONE_STEP = re.compile(
    r"retriev(?!al)|search|embed|rewrit|rerank|format|build|create|make|load|grade|eval|classif|expand|condense|rout"
    r"|judge|sql|feedback|delete|save|^test|^_(?!_call__)"
)
"""Matches the name of a function that does one step of an app's work, and not all of it."""
_CHAIN_BUILDERS = re.compile(
    r"create_(?:retrieval_chain|agent|react_agent)|from_chain_type|as_(?:query|chat)_engine|\w+QueryEngine"
    r"|AgentExecutor|(?:Function|ReAct)Agent|AgentWorkflow"
)
_CHAIN_METHODS = ("assign", "with_config", "with_types", "from_llm", "RunnableWithMessageHistory")
_FRAMEWORK_DECORATORS = {"get", "post", "route", "api_route", "websocket", "command", "tool", "task", "on_message"}
_COMPONENT = re.compile(r"retriev|search|embed|rerank|store|index|db$|database|cache|memory|llm|client|eval", re.I)
_SIDE_PATH = re.compile(
    r"(?:^|[/_])(?:eval\w*|index\w*|ingest\w*|benchmarks?|examples?|scripts|notebooks|experiments?)[/_.]"
)
_EVALUATION_OR_UI = re.compile(
    r"(?:.*\.)?(?:a?(?:run_)?eval(?:uat(?:e|ions?)|s)(?:_\w+)?|launch|serve_forever|chat_repl|run_polling)"
    r"|input|(?:uvicorn|\w*app|\w*server|mcp)\.run"
)
_MAX_FACTORY_DEPTH = 8

_PORT = 8642  # not the frameworks' defaults, on which a development server may be running
_CONVERSATION_FIELDS = {
    **dict.fromkeys((*ID_NAMES, "chat_id"), "{{conversation_id}}"),
    **dict.fromkeys(HISTORY_NAMES, "{{history}}"),
}
_APPS, _ROUTERS = ("FastAPI", "Flask", "Quart"), ("APIRouter", "Blueprint")
_MOUNTS = ("include_router", "register_blueprint")
_SAMPLE_VALUES: dict[str, JsonValue] = {"int": 1, "float": 0, "bool": False, "list": [], "List": [], "dict": {}}
_UNKNOWN = "…"
"""Stands for a part of a path that is only known once the service runs."""
_GUARD = re.compile(r"auth|login|jwt|token|api_?key|current_(?:active_)?user|Security", re.IGNORECASE)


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
    adapter: str | None = None
    """The code that builds it, where no variable holds it."""

    @property
    def rank(self) -> tuple[int, ...]:
        """Sorts the likeliest app first."""
        assert self.module is not None
        is_aside = bool(_SIDE_PATH.search(self.module.path.relative_to(self.module.top).as_posix()))
        is_vague = self.likelihood <= Likelihood.TAKES_A_QUESTION
        doubts = not self.usable, is_vague, is_aside, self.module.is_streamlit
        # Of equals, the one that builds on more of the project is likely to wrap the others.
        return *doubts, -self.likelihood, bool(self.adapter), -len(self.module.with_imports)


def find_callables(module: Module) -> Iterator[App]:
    """Yields the module's candidates from the bottom up, because the last one usually wraps the others."""
    for name, definition in reversed(module.definitions.items()):
        if name.startswith("_"):
            continue
        if isinstance(definition, ast.expr):
            yield from _objects(module, name, _origin(module, definition, {}))
        elif isinstance(definition, ast.ClassDef):
            made_by = next((node for node in definition.body if getattr(node, "name", "") == "__init__"), None)
            lacks = _required(made_by)[1:] if isinstance(made_by, Function) else []
            yield from _objects(module, f"{name}()", definition, lacks)
        elif likelihood := _rate_function(definition):
            yield _candidate(module, name, likelihood, definition)
        elif not (_required(definition) or _FRAMEWORK_DECORATORS & {*map(last_name, definition.decorator_list)}):
            yield from _objects(module, f"{name}()", _origin(module, ast.Call(ast.Name(name), [], []), {}))


def _objects(module: Module, name: str, origin: ast.AST | None, lacks: Sequence[str] = ()) -> Iterator[App]:
    """Yields a chain or an engine. For an instance of one of the project's classes, it yields each likely method."""
    if not isinstance(origin, ast.ClassDef):
        if likelihood := _rate_chain(name, origin):
            yield _candidate(module, name, likelihood)
    elif not _COMPONENT.search(origin.name):  # a vector store or a model's client has a `query` too
        for method in (node for node in origin.body if isinstance(node, Function) and _ANSWERING.search(node.name)):
            if likelihood := _rate_function(method, is_method=True):
                yield _candidate(module, f"{name}.{method.name}".removesuffix(".__call__"), likelihood, method, lacks)


def _candidate(
    module: Module, symbol: str, likelihood: Likelihood, function: Function | None = None, lacks: Sequence[str] = ()
) -> App:
    """Describes the module's `symbol`, which may hold a call, as `Pipeline().ask` does."""
    cwd, dotted = module.working_folder, module.dotted_name
    is_importable = module.import_root in (cwd, cwd / "src") and all(map(str.isidentifier, dotted.split(".")))
    python = f"{dotted if is_importable else module.path.relative_to(cwd).as_posix()}:{symbol}"
    label = " in ".join([python, *_cwd_of(module).values()])
    problem = _work_on_import(module, symbol) or _why_not_callable(function, lacks)
    concurrent = function is None or isinstance(function, ast.AsyncFunctionDef)
    app = App(label, {"python": python, **_cwd_of(module)}, module, likelihood, concurrent, not problem, problem)
    if "()" not in symbol or problem:
        return app
    code = f"from {dotted} import {symbol.partition('(')[0]}\n\nanswer = {symbol}"
    if not is_importable:
        code = f"import sys\n\nsys.path.insert(0, {os.path.relpath(module.import_root, cwd)!r})\n{code}"
    advice = "ragate_adapter.py builds it. Add any further setup there, such as loading the documents."
    return replace(app, target={**app.target, "python": ADAPTER_TARGET}, adapter=code, advice=advice)


def _cwd_of(module: Module) -> dict[str, str]:
    """Returns the target's `cwd` key, unless the module runs in the spec's folder."""
    folder = module.working_folder
    return {} if folder == module.top else {"cwd": folder.relative_to(module.top).as_posix()}


def _parameters(function: Function) -> list[tuple[ast.arg, ast.expr | None]]:
    """Lists the named parameters, each with its default."""
    args = function.args
    positional = [*args.posonlyargs, *args.args]
    defaults = [*[None] * (len(positional) - len(args.defaults)), *args.defaults, *args.kw_defaults]
    return list(zip([*positional, *args.kwonlyargs], defaults, strict=True))


def _required(function: Function) -> list[str]:
    return [parameter.arg for parameter, default in _parameters(function) if default is None]


def _why_not_callable(function: Function | None, lacks: Sequence[str]) -> str | None:
    if function is None:
        return None
    further = [name for name in _required(function) if name not in ("self", "cls", *HISTORY_NAMES, *ID_NAMES)][1:]
    if lacks or further:
        return f"it needs {', '.join([*lacks, *further])}, which an adapter can pass."
    nodes = list(ast.walk(function))
    returns = any(isinstance(node, ast.Return | ast.Yield | ast.YieldFrom) and node.value for node in nodes)
    if not returns and {"print", "write", "markdown"} & {*map(last_name, nodes)}:
        return "it prints the answer. Have it return the answer."
    return None


def _rate_function(function: Function, *, is_method: bool = False) -> Likelihood:
    parameters, is_named = _parameters(function)[is_method:], _ANSWERING.search(function.name)
    if not parameters or _ONE_STEP.search(function.name):
        return Likelihood.NONE
    first = parameters[0][0]
    takes_text = not first.annotation or re.search("str|dict|mapping|list|any", ast.unparse(first.annotation), re.I)
    takes_question = takes_text and (_QUESTION.fullmatch(first.arg) or (is_named and _MESSAGE.fullmatch(first.arg)))
    if not takes_question or _FRAMEWORK_DECORATORS.intersection(map(last_name, function.decorator_list)):
        return Likelihood.NONE
    strings = set(map(string, ast.walk(function)))
    if "answer" in strings and strings & {"contexts", "documents", "sources", "source_documents"}:
        return Likelihood.RETURNS_CONTEXTS
    return Likelihood.NAMED_LIKE_AN_APP if is_named and _QUESTION.fullmatch(first.arg) else Likelihood.TAKES_A_QUESTION


def _rate_chain(name: str, origin: ast.AST | None) -> Likelihood:
    builder = last_name(origin) if isinstance(origin, ast.Call) else ""
    if _CHAIN_BUILDERS.fullmatch(builder) or (builder == "compile" and not getattr(origin, "args", None)):
        return Likelihood.KNOWN_CHAIN
    is_chain = builder in _CHAIN_METHODS or (isinstance(origin, ast.BinOp) and isinstance(origin.op, ast.BitOr))
    name = re.sub(r"^(?:build|create|make|load|get|setup|init\w*?)_", "", name)
    is_named = re.search("chain|graph|rag|agent|bot|conversation|^qa|^app$", name) and not _ONE_STEP.search(name)
    return Likelihood.NAMED_LIKE_AN_APP if is_chain and is_named else Likelihood.NONE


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


class _Field(NamedTuple):
    """One value that a route reads from the request."""

    name: str
    sent_as: _Slot
    required: bool = False
    type: str = "str"


def find_services(modules: Sequence[Module]) -> list[App]:
    """Lists the routes that take a question, with the likeliest first."""
    found: list[App] = []
    for module in modules:
        for handler in (node for node in module.nodes if isinstance(node, Function)):
            for route in handler.decorator_list:
                if isinstance(route, ast.Call) and last_name(route) in ("post", "get", "route", "api_route"):
                    found += _describe_route(modules, module, handler, route)
    return sorted(found, key=lambda app: ("stream" in app.label, not app.label.startswith("POST")))


def _describe_route(modules: Sequence[Module], module: Module, handler: Function, route: ast.Call) -> Iterator[App]:
    fields = {field.name: field for field in (*_read_fields(handler), *_declared_fields(module, handler))}
    path = _text(modules, argument(route, "path", "rule", position=0))
    named = [field for pattern in (_QUESTION, _MESSAGE) for name, field in fields.items() if pattern.fullmatch(name)]
    texts = [field for field in fields.values() if field.required and field.type == "str" and field.sent_as != "query"]
    question = next(iter(named or [field for field in texts if len(texts) == 1 and field.name[-2:] != "id"]), None)
    if question is None or path is None or not isinstance(route.func, ast.Attribute):
        return
    takes_post = last_name(route) == "post" or "POST" in map(string, ast.walk(route))
    results = [node.value for node in ast.walk(handler) if isinstance(node, ast.Return) and node.value]
    is_page = bool(results) and {*map(last_name, results)} <= {"render_template", "TemplateResponse", "redirect"}
    reading = _answer_path(results)
    for server, prefix in _mounts(modules, _constructor(module, route.func.value), ()):
        full_path = re.sub("//+", "/", prefix + path) or "/"
        if _ANSWERING.search(f"{full_path} {handler.name}".lower()) and not _ONE_STEP.search(path):
            likelihood = Likelihood.SERVICE if named else Likelihood.NAMED_LIKE_AN_APP
        elif _QUESTION.fullmatch(question.name):
            likelihood = Likelihood.TAKES_A_QUESTION
        else:
            continue
        request, guessed = _request(full_path.replace(_UNKNOWN, ""), takes_post, question, list(fields.values()))
        guessed += ["the start of the path"] * (_UNKNOWN in full_path)
        guessed += ["the credentials, under `headers`"] * _is_guarded(handler)
        check = f"Check what `target.http` sends for {', '.join(guessed)}." if guessed else None
        advice = "it returns a web page, and not the answer alone." if is_page else check
        for main, start in islice(_start_commands(modules, server), 1):
            label = f"{'POST' if takes_post else 'GET'} {full_path} of {main.path.relative_to(main.top).as_posix()}"
            target: dict[str, JsonValue] = {"http": {**request, "start": start}, **_cwd_of(main), **reading}
            yield App(label, target, main, likelihood, concurrent=True, usable=not is_page, advice=advice)


def _answer_path(results: Sequence[ast.expr]) -> dict[str, str]:
    """Returns the target's `answer` key, if a handler spells out its replies and ragate knows none of their names."""
    names: list[str] = []
    for result in (result for result in results if not isinstance(result, ast.Tuple)):  # a pair holds an error's status
        reply = result.args[0] if isinstance(result, ast.Call) and len(result.args) == 1 else result
        keys = [*map(string, getattr(reply, "keys", ())), *(each.arg for each in getattr(reply, "keywords", ()))]
        if not keys or None in keys:
            return {}
        names += filter(None, keys)
    likely = {name for name in names if re.search(r"(?:answer|response|reply|message|msg)(?:_text)?$", name, re.I)}
    return {"answer": likely.pop()} if len(likely) == 1 and {*ANSWER_KEYS, "data"}.isdisjoint(names) else {}


def _is_guarded(handler: Function) -> bool:
    """Tells whether a decorator or a dependency of the handler seems to ask for credentials."""
    nodes = (node for part in (handler.args, *handler.decorator_list) for node in ast.walk(part))
    return any(_GUARD.search(node.id) for node in nodes if isinstance(node, ast.Name))


def _request(
    path: str, is_post: bool, question: _Field, fields: list[_Field]
) -> tuple[dict[str, JsonValue], list[str]]:
    """Returns the keys of `target.http` that describe the request, and the names whose values had to be made up."""
    guessed = re.findall(r"[{<](?:\w+:)?(\w+)[}>]", path)
    path = re.sub(r"[{<][\w:]+[}>]", "1", path)
    values: dict[_Field, JsonValue] = {question: "{{messages}}" if question.name == "messages" else "{{question}}"}
    for field in (field for field in fields if field != question and field.name not in guessed):
        if field.name in _CONVERSATION_FIELDS and field.type != "int":
            values[field] = _CONVERSATION_FIELDS[field.name]
        elif field.required:
            variable = field.name.upper()
            values[field] = f"${{{variable}}}" if is_secret_name(variable) else _SAMPLE_VALUES.get(field.type, "ragate")
            guessed.append(field.name)
    query = "&".join(f"{field.name}={value}" for field, value in values.items() if field.sent_as == "query")
    request: dict[str, JsonValue] = {"url": f"http://127.0.0.1:{_PORT}{path}{'?' * bool(query)}{query}"}
    if not is_post:
        request["method"] = "GET"
    if question.sent_as == "form":
        request["headers"] = {"Content-Type": "application/x-www-form-urlencoded"}
    if body := {field.name: value for field, value in values.items() if field.sent_as != "query"}:
        request["body"] = body
    return request, guessed


def _declared_fields(module: Module, handler: Function) -> Iterator[_Field]:
    """Yields the fields in a FastAPI handler's signature: its plain parameters, and the fields of its models."""
    for parameter, default in _parameters(handler):
        kind = parameter.annotation
        if isinstance(kind, ast.Name) and isinstance(alias := module.look_up(kind)[1], ast.Subscript):
            kind = alias  # such as  User = Annotated[str, Depends(...)]
        markers = {last_name(node) for part in (kind, default) if part for node in ast.walk(part)}
        if kind is None or markers & {"Depends", "Security", "Header", "Cookie"}:
            continue
        if isinstance(kind, ast.Subscript) and isinstance(kind.slice, ast.Tuple):  # Annotated[kind, ...]
            kind = kind.slice.elts[0]
        if markers & {"str", "int", "float", "bool"} and not markers & {"dict", "Dict"}:
            sent_as: _Slot = "form" if "Form" in markers else "json" if "Body" in markers else "query"
            yield _Field(parameter.arg, sent_as, default_of(default) is None, last_name(kind))
        else:
            yield from _model_fields(module, kind)


def _model_fields(module: Module, name: ast.expr, subclasses: tuple[ast.ClassDef, ...] = ()) -> Iterator[_Field]:
    home, model = module.look_up(name)
    if isinstance(model, ast.ClassDef) and model not in subclasses:
        for base in model.bases:
            yield from _model_fields(home, base, (*subclasses, model))
        for node in (node for node in model.body if isinstance(node, ast.AnnAssign)):
            alias = isinstance(node.value, ast.Call) and string(argument(node.value, "alias"))
            kind = ast.unparse(node.annotation).partition("[")[0]
            yield _Field(alias or last_name(node.target), "json", default_of(node.value) is None, kind)


def _read_fields(handler: Function) -> Iterator[_Field]:
    """Yields the fields that a handler looks up in the request, as in `request.json["question"]`."""
    nodes = list(ast.walk(handler))
    variables = dict(bindings(nodes))
    for mapping, key, _ in lookups(nodes):
        names = set(map(last_name, ast.walk(variables.get(getattr(mapping, "id", ""), mapping))))
        if names & {"json", "get_json"} or any(each.arg == last_name(mapping) for each in handler.args.args):
            yield _Field(key, "json")
        elif names & {"form", "args", "query_params"}:
            yield _Field(key, "form" if "form" in names else "query")


def _constructor(module: Module, expression: ast.expr) -> ast.Call | None:
    """Follows a variable or a factory's call to the call that makes the app, the router or the blueprint."""
    if not isinstance(expression, ast.Call):
        home, name = module.trace(expression)
        calls = (value for each, value in bindings(home.nodes) if each == name and isinstance(value, ast.Call))
        return next(filter(None, (_constructor(home, call) for call in calls)), None)
    factory = module.look_up(expression.func)[1]
    nodes = ast.walk(factory) if isinstance(factory, Function) else [expression]
    return next((node for node in nodes if isinstance(node, ast.Call) and last_name(node) in _APPS + _ROUTERS), None)


def _mounts(
    modules: Sequence[Module], router: ast.Call | None, below: tuple[ast.Call, ...]
) -> Iterator[tuple[ast.Call, str]]:
    """Yields each app that serves the router's routes, with the prefix that they have there."""
    if router is None or router in below:
        return
    if last_name(router) in _APPS:
        yield router, ""
        return
    own = _text(modules, argument(router, "prefix", "url_prefix")) or ""
    calls = [(module, node) for module in modules for node in module.nodes if isinstance(node, ast.Call)]
    found = []
    for module, call in calls:
        mounted = argument(call, "router", "blueprint", position=0) if last_name(call) in _MOUNTS else None
        if mounted and isinstance(call.func, ast.Attribute) and _constructor(module, mounted) is router:
            given = _text(modules, argument(call, "prefix", "url_prefix")) or ""
            # FastAPI joins the two prefixes. In Flask, the one given here replaces the blueprint's own.
            prefix = given + own if call.func.attr == "include_router" else given or own
            outer = _mounts(modules, _constructor(module, call.func.value), (*below, router))
            found += [(server, start + prefix) for server, start in outer]
    # It may be mounted in a way that cannot be followed, such as in a loop.
    yield from found or [(call, _UNKNOWN + own) for _, call in calls if last_name(call) in _APPS]


def _text(modules: Sequence[Module], expression: ast.AST | None, depth: int = 2) -> str | None:
    """Evaluates a path, which may be built from settings such as `f"{settings.API_PREFIX}/chat"`."""
    if isinstance(expression, ast.JoinedStr | ast.BinOp):
        parts = expression.values if isinstance(expression, ast.JoinedStr) else [expression.left, expression.right]
        return "".join(_text(modules, part, depth) or "" for part in parts)
    if isinstance(expression, ast.FormattedValue):
        return _text(modules, expression.value, depth)
    if isinstance(expression, ast.Call) and last_name(expression) in ("get", "getenv"):
        return string(argument(expression, "default", position=1))
    if isinstance(expression, ast.Name | ast.Attribute) and depth:
        values = (
            value for module in modules for name, value in bindings(module.nodes) if name == last_name(expression)
        )
        texts = (_text(modules, default_of(value), depth - 1) for value in values if isinstance(value, ast.expr))
        return next((text for text in texts if text is not None and _UNKNOWN not in text), _UNKNOWN)
    return string(expression)


def _start_commands(modules: Sequence[Module], server: ast.Call) -> Iterator[tuple[Module, str]]:
    """Yields the commands that start the app, each with its module: by a variable that holds it, then by a factory."""
    importable = (module for module in modules if not (module.path.with_suffix("") / "__init__.py").is_file())
    definitions = [(module, name, value) for module in importable for name, value in module.definitions.items()]
    for module, name, value in definitions:
        if isinstance(value, ast.Call) and name.isidentifier() and _constructor(module, value) is server:
            yield module, _start_command(last_name(server), module, name, is_factory=False)
    for module, name, value in definitions:
        if isinstance(value, Function) and server in ast.walk(value):
            yield module, _start_command(last_name(server), module, name, is_factory=True)


def _start_command(framework: str, module: Module, name: str, *, is_factory: bool) -> str:
    folder = module.working_folder
    if framework != "FastAPI":
        words = [framework.lower(), "--app", f"{module.path.relative_to(folder).as_posix()}:{name}", "run"]
    else:
        words = ["uvicorn", f"{module.dotted_name}:{name}", *["--factory"] * is_factory]
        if module.import_root != folder:
            words += ["--app-dir", module.import_root.relative_to(folder).as_posix()]
    return shlex.join(["python", "-m", *words, "--port", str(_PORT)])
