"""Runs the keyless judge's rules on a pool of threads, and gives its identity."""

import asyncio
import os
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from importlib.metadata import version
from pathlib import Path

from gate.judges.base import Judge
from gate.judges.keyless import entailment
from gate.judges.keyless.examiner import Examiner, load_weights
from gate.judges.keyless.options import DEFAULT_NLI_MODEL, MULTILINGUAL_MODEL, LocalOptions
from gate.judges.keyless.rules import RULES, find
from gate.judges.language import has_foreign
from gate.llm.minilm import MODEL, Embedder
from gate.metrics.asking import JudgeRequest
from gate.records.base import digest
from gate.records.findings import Finding, JudgeIdentity

RULES_VERSION = 12
"""Raise this with any change that can alter a finding, then run `make golden`. A test fails until both are done."""

_UNPINNED = "`nli_model` names no revision, so a change to that model would go unnoticed. Write it as `name@commit`."
_EMBEDDER = Embedder()  # one for the process, whose later runs meet the same texts


class LocalJudge(Judge):
    """Judges on all of this machine's cores, and sends nothing anywhere. A model loads when it is first needed."""

    def __init__(self, options: LocalOptions) -> None:
        self.identity = _identity(options)
        self.concurrency = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        self._options = options
        self._pool = ThreadPoolExecutor(self.concurrency, "ragate-judge")
        self._stops: set[threading.Event] = set()

    @property
    def notes(self) -> tuple[str, ...]:
        model = self._options.nli_model
        return () if "@" in model or Path(model).is_dir() else (_UNPINNED,)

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
        is_english = not has_foreign(request)
        infer = partial(entailment.infer, self._options.nli_model if is_english else MULTILINGUAL_MODEL, stop=stop)
        embed = partial(_EMBEDDER.embed, stop=stop)
        return find(request, Examiner(embed, infer, load_weights(), self._options.cutoffs, is_english))


def _identity(options: LocalOptions) -> JudgeIdentity:
    """A fingerprint holds the installed stemmer's version too, since its releases change some stems."""
    cutoffs, model = options.cutoffs, options.nli_model
    shared = (RULES_VERSION, version("snowballstemmer"), Embedder.fingerprint, model, MULTILINGUAL_MODEL)
    details = {"entailment": model, "embeddings": MODEL, "rules": f"version {RULES_VERSION}"}
    if changed := cutoffs.model_dump(exclude_defaults=True):
        details["cutoffs"] = ", ".join(f"{name} {value:g}" for name, value in changed.items())
    return JudgeIdentity(
        kind=options.kind,
        label="keyless" if model == DEFAULT_NLI_MODEL else f"keyless with {model.partition('@')[0]}",
        fingerprints={
            kind: digest(kind, *shared, *(getattr(cutoffs, name) for name in rule.cutoffs))
            for kind, rule in RULES.items()
        },
        free=True,
        deterministic=True,
        details=details,
    )
