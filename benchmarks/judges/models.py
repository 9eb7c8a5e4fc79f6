"""The judge's models, with their outputs kept on disk, since benchmarks read the same texts many times."""

import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np

from gate.judges.keyless import entailment
from gate.judges.keyless.entailment import Inference, infer
from gate.judges.keyless.examiner import Examiner, load_weights
from gate.judges.keyless.options import DEFAULT_NLI_MODEL, MULTILINGUAL_MODEL, Cutoffs
from gate.llm.minilm import DIMENSIONS, Embedder, Vectors

_SCHEMA = """
pragma journal_mode=wal; pragma synchronous=off;
create table if not exists embeddings(text primary key, vector);
create table if not exists entailment(
    model, premise, hypothesis, entailment, contradiction, primary key(model, premise, hypothesis)
)"""
_embed = Embedder.embed


class Models:
    """Several threads and processes may share the file."""

    def __init__(self, cache: Path) -> None:
        cache.parent.mkdir(parents=True, exist_ok=True)
        self._db = sqlite3.connect(cache, timeout=120, isolation_level=None, check_same_thread=False)
        self._db.executescript(_SCHEMA)
        self._lock = threading.Lock()
        self._embedder = Embedder()

    def examiner(self, model: str = DEFAULT_NLI_MODEL, *, is_english: bool = True) -> Examiner:
        read = partial(self.infer, model if is_english else MULTILINGUAL_MODEL)
        return Examiner(self.embed, read, load_weights(), Cutoffs(), is_english)

    @contextmanager
    def in_every_judge(self) -> Iterator[None]:
        """Makes the runs of this process use the cache."""
        embed = staticmethod(lambda texts, stop=None: self.embed(texts))
        with patch.object(entailment, "infer", self.infer), patch.object(Embedder, "embed", embed):
            yield

    def embed(self, texts: Sequence[str]) -> Vectors:
        kept = {text: self._execute("select vector from embeddings where text = ?", text) for text in texts}
        vectors = {text: np.frombuffer(row[0], np.float32) for text, row in kept.items() if row}
        new = [text for text in kept if text not in vectors]
        for text, vector in zip(new, _embed(self._embedder, new), strict=True):
            vectors[text] = vector
            self._execute("insert or replace into embeddings values (?, ?)", text, vector.tobytes())
        return np.array([vectors[text] for text in texts], np.float32).reshape(-1, DIMENSIONS)

    def infer(self, model: str, premise: str, hypothesis: str, stop: threading.Event | None = None) -> Inference:
        key = (model.partition("@")[0], premise, hypothesis)
        query = "select entailment, contradiction from entailment where (model, premise, hypothesis) = (?, ?, ?)"
        if kept := self._execute(query, *key):
            return Inference(*kept)
        inference = infer(model, premise, hypothesis, stop)
        self._execute("insert or replace into entailment values (?, ?, ?, ?, ?)", *key, *inference)
        return inference

    def _execute(self, statement: str, *values: object) -> Any:
        with self._lock:
            return self._db.execute(statement, values).fetchone()
