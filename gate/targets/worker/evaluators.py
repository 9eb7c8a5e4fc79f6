"""Calls users' evaluators as LangSmith would, and reads their scores."""

from __future__ import annotations

import ast
import contextlib
import datetime
import hashlib
import inspect
import math
import numbers
import re
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from .apps import is_async
from .conversion import Wait
from .loading import LoadError, ReturnError, UserCode

_OFFERED = ("inputs", "outputs", "reference_outputs", "metadata", "run", "example")
_PLAIN = ("question", "answer", "contexts", "reference")
_REFERENCE_KEYS = (("answer",), ("answers",), ("reference",))
_LONGEST_REASON = 2000
_TIMES = re.compile(rb"\b(?:start_time|end_time|latency)\b")
_EPOCH = datetime.datetime(2000, 1, 1, tzinfo=datetime.timezone.utc)
_ABSENT = "A run here has inputs, outputs, error, child_runs for tools and retrieval, and start_time and end_time"


class EvaluatorFunctions:
    def __init__(self, user_code: UserCode, names: list[str]) -> None:
        loaded = {name: user_code.load(name) for name in names}
        self._functions = {name: function for name, (_, function) in loaded.items()}
        self._parameters = {name: _parameters(name, function) for name, function in self._functions.items()}
        self.description = {name: _describe(name, *pair, self._parameters[name]) for name, pair in loaded.items()}
        self.is_async = all(map(is_async, self._functions.values()))

    def __call__(self, arguments: dict[str, Any], wait: Wait) -> Any:
        name = arguments["function"]
        took_metadata = any(parameter.name in ("metadata", "example") for parameter in self._parameters[name])
        return {**self._grade(name, arguments, wait), "took_metadata": took_metadata}

    def _grade(self, name: str, arguments: dict[str, Any], wait: Wait) -> dict[str, Any]:
        offered = _with_attributes(arguments)
        offered["run"] = _traced_run(offered.inputs, offered.outputs, offered.latency)
        offered["example"] = Fields(inputs=offered.inputs, outputs=offered.reference_outputs, metadata=offered.metadata)
        offered.update(
            question=offered.inputs.question, answer=offered.outputs.answer, contexts=offered.outputs.contexts
        )
        if "reference" in offered.reference_outputs:
            offered["reference"] = offered.reference_outputs.reference
        try:
            result = self._call(name, offered)
            return _read_result(name, wait(result) if inspect.isawaitable(result) else result)
        except KeyError as error:
            if error.args in _REFERENCE_KEYS and error.args[0] not in arguments["reference_outputs"]:
                return {"value": None, "reason": "the case has no reference"}
            raise

    def _call(self, name: str, offered: dict[str, Any]) -> Any:
        parameters = self._parameters[name]
        return self._functions[name](
            *(offered[p.name] for p in parameters if p.kind is p.POSITIONAL_ONLY),
            **{p.name: offered[p.name] for p in parameters if p.kind is not p.POSITIONAL_ONLY},
        )


def _with_attributes(value: Any) -> Any:
    if isinstance(value, dict):
        return Fields({key: _with_attributes(item) for key, item in value.items()})
    return [_with_attributes(item) for item in value] if isinstance(value, list) else value


def _parameters(name: str, function: Any) -> list[inspect.Parameter]:
    fix = f"write it as a function of any of {', '.join(_PLAIN)}, or of {', '.join(_OFFERED[:3])}"
    if not callable(function) or inspect.isclass(function):
        raise LoadError(f"{name} is not a function", fix)
    wanted: dict[str, inspect.Parameter] = {}
    for p in inspect.signature(function).parameters.values():
        if p.kind is p.VAR_KEYWORD:
            wanted = {**{key: inspect.Parameter(key, p.KEYWORD_ONLY) for key in _OFFERED[:3]}, **wanted}
        elif p.name in (*_OFFERED, *_PLAIN):
            wanted[p.name] = p
        elif p.default is p.empty and p.kind is not p.VAR_POSITIONAL:
            raise LoadError(f'{name} has a parameter "{p.name}", which ragate cannot fill', fix)
    return list(wanted.values())


def _describe(name: str, module: Any, function: Any, parameters: list[inspect.Parameter]) -> dict[str, Any]:
    """Hashes the function's source, so that an edit shows, and tells whether that source asks how long a run took."""
    sources = _sources(module, function)
    takes_run = any(parameter.name == "run" for parameter in parameters)
    digest = hashlib.sha256(b"".join([name.encode(), *sources])).hexdigest()[:32]
    return {"digest": digest, "timed": takes_run and any(map(_TIMES.search, sources)), "is_async": is_async(function)}


def _sources(module: Any, function: Any) -> list[bytes]:
    """Reads the named module, the function's file and the project's files that they import."""
    files = []
    for source in (module, inspect.unwrap(getattr(function, "func", function)), type(function)):
        with contextlib.suppress(TypeError, OSError):  # built in, so it has no file
            files.append(Path(inspect.getfile(source)))
    for file in files:  # the list grows as imports are found
        files += sorted({*_own_imports(file)} - {*files})
    sources = []
    for file in files:
        with contextlib.suppress(OSError):
            sources.append(file.read_bytes().replace(b"\r\n", b"\n"))
    return sources


def _own_imports(file: Path) -> Iterator[Path]:
    """Finds the files that a module imports anywhere in its source, leaving out Python's own and installed ones."""
    roots = [root for entry in sys.path if _is_own(root := Path(entry).absolute())]
    try:
        nodes = [*ast.walk(ast.parse(file.read_bytes()))] if _is_own(file) else []
    except (OSError, SyntaxError, ValueError):
        return
    for node in nodes:
        if isinstance(node, ast.Import):
            starts, names = roots, [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            starts, base = list(file.parents)[node.level - 1 : node.level] if node.level else roots, node.module or ""
            names = [base, *(f"{base}.{alias.name}" for alias in node.names)]
        else:
            continue
        for path in (start.joinpath(*name.split(".")) for start in starts for name in names):
            yield from filter(Path.is_file, (Path(f"{path}.py"), path / "__init__.py"))


def _is_own(path: Path) -> bool:
    standard = Path(ast.__file__).parent
    return not ({"site-packages", "dist-packages"} & {*path.parts} or path == standard or standard in path.parents)


def _read_result(name: str, result: Any) -> dict[str, Any]:
    if isinstance(result, Mapping) and "results" in result:
        result = result["results"]
    if isinstance(result, list):
        if len(result) != 1:
            raise ReturnError(f"{name} returned {len(result)} results; give each metric a function of its own")
        result = result[0]
    if hasattr(result, "score"):  # LangSmith's EvaluationResult
        result = {key: getattr(result, key, None) for key in ("score", "value", "comment")}
    if not isinstance(result, Mapping):
        return {"value": _score(name, result), "reason": ""}
    if "score" not in result and "value" not in result:
        keys = ", ".join(map(str, result)) or "no keys"
        raise ReturnError(f'{name} returned a dict with {keys}, but no "score"')
    score = result.get("value") if result.get("score") is None else result["score"]
    reason = next((result[key] for key in ("comment", "reason", "explanation") if result.get(key)), "")
    return {"value": _score(name, score), "reason": str(reason)[:_LONGEST_REASON]}


def _score(name: str, value: Any) -> float | None:
    if value is None:
        return None
    if getattr(value, "shape", None) == ():  # a numpy or torch scalar
        value = value.item()
    if not isinstance(value, numbers.Real):
        raise ReturnError(f"{name} returned a {type(value).__name__}; return True, False or a number from 0 to 1")
    score = round(float(value), 12)  # a cosine of 1.0000000000000002 is 1
    if math.isnan(score):
        raise ReturnError(f"{name} returned NaN; return None to skip a case")
    if not 0 <= score <= 1:
        raise ReturnError(f"{name} returned {score:g}, which is outside 0 to 1; scale it to that range")
    return score


class Fields(dict[str, Any]):
    """A mapping whose keys are also attributes, since evaluators expect objects, as in `document.page_content`."""

    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(name) from None


class _Run(Fields):
    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(f"ragate has no run.{name}. {_ABSENT} where the app was timed")
        return self[name]


def _traced_run(inputs: Any, outputs: Any, latency: float | None) -> Fields:
    """Builds the `run` that a LangSmith evaluator takes. Only the difference of its two times means anything."""
    retrieval = _run("retrieve", "retriever", Fields(query=inputs.question), Fields(documents=outputs.documents))
    children = [*([retrieval] if outputs.documents else []), *_tool_runs(outputs.get("messages"))]
    run = _run("app", "chain", inputs, outputs, children)
    if latency is not None:
        run.update(start_time=_EPOCH, end_time=_EPOCH + datetime.timedelta(seconds=latency), latency=latency)
    return run


def _run(name: str, kind: str, inputs: Any, outputs: Any, children: Any = ()) -> Fields:
    return _Run(name=name, run_type=kind, inputs=inputs, outputs=outputs, error=None, child_runs=list(children))


def _tool_runs(messages: Any) -> list[Fields]:
    """Makes a run of each tool call among an agent's messages, with the tool's reply as its output."""
    listed = [message for message in messages if isinstance(message, dict)] if isinstance(messages, list) else []
    replies = {message.get("tool_call_id"): message.get("content") for message in listed if "tool_call_id" in message}
    runs = []
    for call in (call for message in listed for call in message.get("tool_calls") or ()):
        function = call.get("function") or call  # OpenAI nests what LangChain does not
        arguments = function.get("args", function.get("arguments"))
        runs.append(_run(function.get("name"), "tool", arguments, Fields(output=replies.get(call.get("id")))))
    return runs
