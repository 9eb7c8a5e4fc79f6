"""Runs the keyless judge's rules on a pool of threads, and gives its identity and its warnings."""

import asyncio
import os
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from gate.judges.base import Judge
from gate.judges.keyless.entailment import Entailment, require_extra
from gate.judges.keyless.options import LocalOptions
from gate.judges.keyless.version import RULES_VERSION, rules_digest
from gate.judges.keyless.weights import load_weights
from gate.judges.language import has_foreign
from gate.metrics.requests import JudgeRequest
from gate.records.base import digest
from gate.records.findings import Finding, JudgeIdentity

_MOST_THREADS = 8  # past this, the threads mostly wait for the interpreter
_NOT_ENGLISH = (
    "Some of the text is not English, and the keyless judge reads only English, so its scores there say little. "
    "Name an LLM under `judge:` (`model: ...`), with `embeddings:` set to a multilingual model."
)
_UNPINNED = "`nli_model` names no revision, so a change to that model would go unnoticed. Write it as `name@commit`."


class LocalJudge(Judge):
    """Judges on this machine's cores, and sends nothing anywhere. Models load with the first request."""

    def __init__(self, options: LocalOptions) -> None:
        from gate.llm.minilm import Embedder  # not at the top: reading a spec must not import numpy

        if options.kind == "nli":
            require_extra()
        threads = min(_cores(), _MOST_THREADS)
        self.identity = _identity(options)
        self.concurrency = threads
        self._options = options
        self._weights = load_weights()
        self._embedder = Embedder()
        self._entailment = Entailment(options.nli_model) if options.kind == "nli" else None
        self._pool = ThreadPoolExecutor(threads, "ragate-judge")
        self._stops: set[threading.Event] = set()
        self._met_foreign = False

    @property
    def notes(self) -> tuple[str, ...]:
        unpinned = self._entailment is not None and "@" not in self._options.nli_model
        return tuple(note for note, due in ((_NOT_ENGLISH, self._met_foreign), (_UNPINNED, unpinned)) if due)

    def notice(self, request: JudgeRequest) -> None:
        self._met_foreign = self._met_foreign or has_foreign(request)

    async def judge(self, request: JudgeRequest) -> Finding:
        stop = threading.Event()
        self._stops.add(stop)
        try:
            return await asyncio.wrap_future(self._pool.submit(self._find, request, stop))
        finally:
            stop.set()  # a thread cannot be cancelled; it looks at this whenever it turns to a model
            self._stops.remove(stop)

    async def close(self) -> None:
        for stop in self._stops:
            stop.set()
        self._pool.shutdown(wait=False, cancel_futures=True)

    def _find(self, request: JudgeRequest, stop: threading.Event) -> Finding:
        from gate.judges.keyless.dispatch import find
        from gate.judges.keyless.examiner import Examiner

        embed = partial(self._embedder.embed, stop=stop)
        entails = partial(self._entailment.probability, stop=stop) if self._entailment else None
        return find(request, Examiner(embed, self._weights, self._options.cutoffs, entails))


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _identity(options: LocalOptions) -> JudgeIdentity:
    from gate.judges.keyless.dispatch import RULES
    from gate.llm.minilm import MODEL, Embedder

    cutoffs, logic = options.cutoffs, rules_digest()
    nli = options.nli_model if options.kind == "nli" else None
    fingerprints = {}
    for kind, rule in RULES.items():
        applied = [*([nli] if rule.entails else []), *(getattr(cutoffs, name) for name in rule.cutoffs)]
        fingerprints[kind] = digest(kind, Embedder.fingerprint, logic, *applied)
    details = {"embeddings": MODEL, "rules": f"version {RULES_VERSION}"}
    if nli:
        details["entailment"] = nli
    if changed := cutoffs.model_dump(exclude_defaults=True):
        details["cutoffs"] = ", ".join(f"{name} {value:g}" for name, value in changed.items())
    return JudgeIdentity(
        kind=options.kind,
        label=f"keyless with {nli.partition('@')[0]}" if nli else "keyless",
        fingerprints=fingerprints,
        free=True,
        deterministic=True,
        details=details,
    )
