"""Finds the routes of a FastAPI or Flask service that take a question, and the command that starts the service."""

import ast
import re
import shlex
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Literal, NamedTuple

from pydantic import JsonValue

from gate.cli.init.apps import ANSWERING, CHAT_NAMES, ONE_STEP, QUESTION_NAMES, App, Likelihood, cwd_of
from gate.cli.init.source import Function, Module, argument, bindings, default_of, last_name, lookups, string

_PORT = 8642  # not the frameworks' defaults, on which a development server may be running
_CONVERSATION_FIELDS = {
    **dict.fromkeys(("session_id", "conversation_id", "thread_id", "chat_id"), "{{conversation_id}}"),
    **dict.fromkeys(("history", "chat_history"), "{{history}}"),
}
_APPS, _ROUTERS = ("FastAPI", "Flask"), ("APIRouter", "Blueprint")
_SAMPLE_VALUES: dict[str, JsonValue] = {"int": 1, "float": 0, "bool": False}


class _Field(NamedTuple):
    """One value that a route reads from the request."""

    name: str
    sent_as: Literal["json", "form", "query"]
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
    question = next((fields[name] for name in (*QUESTION_NAMES, *CHAT_NAMES) if name in fields), None)
    path = _text(modules, argument(route, "path", "rule", position=0))
    if question is None or path is None or not isinstance(route.func, ast.Attribute):
        return
    takes_post = last_name(route) == "post" or "POST" in map(string, ast.walk(route))
    for server, prefix in _mounts(modules, _constructor(module, route.func.value), ()):
        full_path = re.sub("//+", "/", prefix + path) or "/"
        name = f"{full_path} {handler.name}".lower().replace("route", "")
        if ANSWERING.search(name) and not ONE_STEP.search(path):
            likelihood = Likelihood.SERVICE
        elif question.name in QUESTION_NAMES:
            likelihood = Likelihood.TAKES_A_QUESTION
        else:
            continue
        request, guessed = _request(full_path, takes_post, question, list(fields.values()))
        advice = f"Check what `target.http` sends for {', '.join(guessed)}." if guessed else None
        for main, start in islice(_start_commands(modules, server), 1):
            label = f"{'POST' if takes_post else 'GET'} {full_path} of {main.path.relative_to(main.top).as_posix()}"
            target: dict[str, JsonValue] = {"http": {**request, "start": start}, **cwd_of(main)}
            yield App(label, target, main, likelihood, concurrent=True, advice=advice)


def _request(
    path: str, is_post: bool, question: _Field, fields: list[_Field]
) -> tuple[dict[str, JsonValue], list[str]]:
    """Returns the keys of `target.http` that describe the request, and the names whose values had to be made up."""
    guessed = re.findall(r"[{<](?:\w+:)?(\w+)[}>]", path)
    path = re.sub(r"[{<][\w:]+[}>]", "1", path)
    values: dict[_Field, JsonValue] = {question: "{{messages}}" if question.name == "messages" else "{{question}}"}
    for field in fields:
        if field.name in _CONVERSATION_FIELDS:
            values[field] = _CONVERSATION_FIELDS[field.name]
        elif field.required and field != question and field.name not in guessed:
            values[field] = _SAMPLE_VALUES.get(field.type, "ragate")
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
    arguments = handler.args
    defaults = [*[None] * (len(arguments.args) - len(arguments.defaults)), *arguments.defaults, *arguments.kw_defaults]
    for parameter, default in zip((*arguments.args, *arguments.kwonlyargs), defaults, strict=True):
        kind = parameter.annotation
        markers = {last_name(node) for part in (kind, default) if part for node in ast.walk(part)}
        if kind is None or markers & {"Depends", "Security", "Header", "Cookie"}:
            continue
        if isinstance(kind, ast.Subscript) and isinstance(kind.slice, ast.Tuple):  # Annotated[kind, ...]
            kind = kind.slice.elts[0]
        if markers & {"str", *_SAMPLE_VALUES}:
            required = default_of(default) is None
            sent_as: Literal["json", "form", "query"] = "json" if "Body" in markers else "query"
            yield _Field(parameter.arg, "form" if "Form" in markers else sent_as, required, last_name(kind))
        else:
            yield from _model_fields(module, kind)


def _model_fields(module: Module, name: ast.expr, subclasses: tuple[ast.ClassDef, ...] = ()) -> Iterator[_Field]:
    home, model = module.look_up(name)
    if isinstance(model, ast.ClassDef) and model not in subclasses:
        for base in model.bases:
            yield from _model_fields(home, base, (*subclasses, model))
        for node in (node for node in model.body if isinstance(node, ast.AnnAssign)):
            yield _Field(last_name(node.target), "json", default_of(node.value) is None, last_name(node.annotation))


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
    for module in modules:
        for call in module.nodes:
            if not (isinstance(call, ast.Call) and isinstance(call.func, ast.Attribute) and call.args):
                continue
            is_mount = call.func.attr in ("include_router", "register_blueprint")
            if is_mount and _constructor(module, call.args[0]) is router:
                given = _text(modules, argument(call, "prefix", "url_prefix")) or ""
                # FastAPI joins the two prefixes. In Flask, the one given here replaces the blueprint's own.
                prefix = given + own if call.func.attr == "include_router" else given or own
                for server, outer in _mounts(modules, _constructor(module, call.func.value), (*below, router)):
                    yield server, outer + prefix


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
        return next(filter(None, texts), None)
    return string(expression)


def _start_commands(modules: Sequence[Module], server: ast.Call) -> Iterator[tuple[Module, str]]:
    """Yields the commands that start the app, each with its module: by a variable that holds it, then by a factory."""
    definitions = [(module, name, value) for module in modules for name, value in module.definitions.items()]
    for module, name, value in definitions:
        if isinstance(value, ast.Call) and _constructor(module, value) is server:
            yield module, _start_command(last_name(server), module, name, is_factory=False)
    for module, name, value in definitions:
        if isinstance(value, Function) and server in ast.walk(value):
            yield module, _start_command(last_name(server), module, name, is_factory=True)


def _start_command(framework: str, module: Module, name: str, *, is_factory: bool) -> str:
    folder = module.working_folder
    if framework == "Flask":
        words = ["flask", "--app", f"{module.path.relative_to(folder).as_posix()}:{name}", "run"]
    else:
        words = ["uvicorn", f"{module.dotted_name}:{name}", *["--factory"] * is_factory]
        if module.import_root != folder:
            words += ["--app-dir", module.import_root.relative_to(folder).as_posix()]
    return shlex.join(["python", "-m", *words, "--port", str(_PORT)])
