"""Records what LangChain and LlamaIndex do during one call of the app: tool calls, retrievals and model responses.

The listeners are global, so they also see an agent that is called inside a plain function. Each is installed once the
app has imported its framework, which the worker never does first.
"""

from __future__ import annotations

import importlib
import importlib.machinery
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import Any

_current: ContextVar[Recording | None] = ContextVar("recording", default=None)
_active: list[Recording] = []


class Recording:
    def __init__(self) -> None:
        self.tool_calls: list[dict[str, Any]] = []
        self.retrievals: list[Any] = []
        self.responses: list[dict[str, Any]] = []
        self.open_runs: dict[Any, Any] = {}
        """What a listener must remember from the start of a run until its end."""
        self._texts: list[str] = []
        self._results: list[str] = []
        self._tools: dict[Any, tuple[dict[str, Any], int, int, int]] = {}

    def start_tool(self, run: Any, name: str, args: Any) -> None:
        call = {"name": name, "args": args}
        self.tool_calls.append(call)
        self._tools[run] = (call, len(self._texts), len(self.retrievals), len(self._results))

    def end_tool(self, run: Any, output: Any) -> None:
        """Marks a result that a model wrote inside the tool, and keeps what that model was given instead."""
        if run not in self._tools:
            return
        call, texts, retrievals, results = self._tools.pop(run)
        result = str(getattr(output, "content", output))
        if any(text in result and 2 * len(text) > len(result) for text in self._texts[texts:]):
            documents = [document for found in self.retrievals[retrievals:] for document in found]
            call.update(generated=True, artifact=documents or self._results[results:])
        else:
            self._results.append(result)

    def add_response(self, text: str, report: dict[str, Any]) -> None:
        self._texts.append(text.strip())
        self.responses.append({"role": "assistant", **report})


@contextmanager
def recording() -> Iterator[Recording]:
    """Records this thread's or task's work until the block ends."""
    started = Recording()
    token = _current.set(started)
    _active.append(started)
    try:
        yield started
    finally:
        _active.remove(started)
        _current.reset(token)


def _recording() -> Recording:
    """Returns the call's recording. A thread that outlives its call can be placed only if one call runs."""
    active, current = list(_active), _current.get() or getattr(threading.current_thread(), "ragate_recording", None)
    if current in active:
        return current
    return active[0] if len(active) == 1 else Recording()


def _follow_threads() -> None:
    """Hands a call's recording to the threads that work for it, which do not inherit context variables."""
    start, submit = threading.Thread.start, ThreadPoolExecutor.submit

    def start_recorded(thread: Any) -> None:
        thread.ragate_recording = _recording()
        start(thread)

    def submit_recorded(pool: Any, work: Any, /, *args: Any, **kwargs: Any) -> Any:
        owner = _recording()

        def recorded() -> Any:
            token = _current.set(owner)
            try:
                return work(*args, **kwargs)
            finally:
                _current.reset(token)

        return submit(pool, recorded)

    threading.Thread.start = start_recorded  # type: ignore[method-assign, assignment]
    ThreadPoolExecutor.submit = submit_recorded  # type: ignore[method-assign]


class _AfterImport:
    """An import hook that calls a function once a module has loaded, since apps may import in their first call."""

    def __init__(self, name: str, then: Callable[[Any], None]) -> None:
        self._name, self._then = name, then

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        spec: Any = importlib.machinery.PathFinder.find_spec(name, path) if name == self._name else None
        if spec is not None:
            load = spec.loader.exec_module

            def load_and_call(module: Any) -> None:
                load(module)
                self._then(module)

            spec.loader.exec_module = load_and_call
        return spec


@cache
def listen() -> None:
    """Installs the listeners, now or when their frameworks are imported."""
    _follow_threads()
    listeners = {"langchain_core.tracers.context": _listen_to_langchain, "llama_index.core": _listen_to_llamaindex}
    for name, install in listeners.items():
        if name in sys.modules:
            install(sys.modules[name])
        else:
            sys.meta_path.insert(0, _AfterImport(name, install))


def _listen_to_langchain(context: Any) -> None:
    base: Any = importlib.import_module("langchain_core.callbacks.base").BaseCallbackHandler

    class Listener(base):  # type: ignore[misc]
        run_inline = True
        ignore_chain = True

        def on_retriever_start(self, *_: Any, run_id: Any, parent_run_id: Any = None, **__: Any) -> None:
            runs = _recording().open_runs
            runs[run_id] = "inner" if runs.get(parent_run_id) in ("inner", "outer") else "outer"

        def on_retriever_end(self, documents: Any, *, run_id: Any, **_: Any) -> None:
            # A reranker's result counts, and not that of the search inside it.
            if _recording().open_runs.pop(run_id, None) == "outer":
                _recording().retrievals.append(list(documents))

        def on_tool_start(self, tool: Any, text: str, *, run_id: Any, inputs: Any = None, **more: Any) -> None:
            _recording().start_tool(
                run_id, (tool or {}).get("name") or more.get("name") or "", text if inputs is None else inputs
            )

        def on_tool_end(self, output: Any, *, run_id: Any, **_: Any) -> None:
            _recording().end_tool(run_id, output)

        def on_chat_model_start(self, *_: Any, run_id: Any, metadata: Any = None, **__: Any) -> None:
            _recording().open_runs[run_id] = (metadata or {}).get("ls_model_name")

        on_llm_start = on_chat_model_start

        def on_llm_end(self, result: Any, *, run_id: Any, **_: Any) -> None:
            first = next((one for generations in result.generations for one in generations), None)
            message, totals = getattr(first, "message", None), result.llm_output or {}
            asked_for = _recording().open_runs.pop(run_id, None)
            model = getattr(message, "response_metadata", {}).get("model_name") or asked_for
            usage = getattr(message, "usage_metadata", None) or totals.get("token_usage")
            _recording().add_response(getattr(first, "text", ""), {"model": model, "usage": usage})

    if hasattr(context, "register_configure_hook"):
        context.register_configure_hook(ContextVar("ragate", default=Listener()), inheritable=True)  # noqa: B039


def _listen_to_llamaindex(_: Any) -> None:
    try:
        package = importlib.import_module("llama_index.core.instrumentation")
    except ImportError:  # before 0.10.20
        return
    events: Any = importlib.import_module(package.__name__ + ".event_handlers").BaseEventHandler
    spans: Any = importlib.import_module(package.__name__ + ".span_handlers").NullSpanHandler

    class EventListener(events):  # type: ignore[misc]
        def handle(self, event: Any, **_: Any) -> None:
            kind, seen = type(event).__name__, _recording()
            if kind in ("LLMChatStartEvent", "LLMCompletionStartEvent"):
                seen.open_runs[event.span_id] = event.model_dict.get("model_name")
            elif kind in ("LLMChatEndEvent", "LLMCompletionEndEvent") and event.response:
                _add_llamaindex_response(seen, event.response, seen.open_runs.pop(event.span_id, None))
            elif kind == "SynthesizeEndEvent":  # unlike a retriever's, these nodes have passed the postprocessors
                seen.retrievals.append(list(event.response.source_nodes))

    class SpanListener(spans):  # type: ignore[misc]
        def span_enter(self, id_: str, bound_args: Any, instance: Any = None, parent_id: Any = None, **_: Any) -> None:
            if not is_a(instance, "BaseTool"):
                return
            seen, given = _recording(), bound_args.arguments
            seen.open_runs[id_] = instance
            if seen.open_runs.get(parent_id) is not instance:  # `__call__` goes on to `call`
                args = {key: value for key, value in given.get("kwargs", {}).items() if not is_a(value, "Context")}
                seen.start_tool(
                    id_, instance.metadata.name, args or next(iter(given.get("args", ())), given.get("input"))
                )

        def span_exit(self, id_: str, bound_args: Any, instance: Any = None, result: Any = None, **_: Any) -> None:
            _recording().end_tool(id_, result)

    package.get_dispatcher().add_event_handler(EventListener())
    package.get_dispatcher().add_span_handler(SpanListener())


def _add_llamaindex_response(seen: Recording, response: Any, model: str | None) -> None:
    """Adds a response once, though `chat` may go on to `complete`, and each reports it."""
    origin = response if response.raw is None else response.raw
    if seen.open_runs.get(id(origin)) is origin:
        return
    seen.open_runs[id(origin)] = origin
    raw = origin if isinstance(origin, dict) else getattr(origin, "__dict__", {})
    counts = {key: value for key, value in response.additional_kwargs.items() if key.endswith("_tokens")}
    usage = raw.get("usage") or raw.get("usage_metadata") or counts
    text = response.message.content if hasattr(response, "message") else response.text
    seen.add_response(text or "", {"model": raw.get("model") or model, "usage": usage})


def is_a(value: Any, class_name: str) -> bool:
    """Is `isinstance` for a framework's class, without importing the framework."""
    return any(kind.__name__ == class_name for kind in type(value).__mro__)
