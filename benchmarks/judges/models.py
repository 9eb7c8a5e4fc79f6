"""The judge's models, with their outputs kept on disk: cross-validation reads every row many times."""

import sqlite3
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from gate.judges.keyless.entailment import Entailment
from gate.judges.keyless.support import Entails
from gate.llm.minilm import DIMENSIONS, Embedder, Vectors
from gate.records.base import digest


class Models:
    def __init__(self, cache: Path) -> None:
        cache.parent.mkdir(parents=True, exist_ok=True)
        self._db = sqlite3.connect(cache, timeout=120, isolation_level=None)
        self._db.executescript("pragma journal_mode=wal; pragma synchronous=off")
        self._db.execute("create table if not exists kept(key text primary key, value)")
        self._embedder = Embedder()
        self._vectors: dict[str, Vectors] = {}

    def embed(self, texts: Sequence[str]) -> Vectors:
        keys = {text: digest(Embedder.fingerprint, text) for text in texts if text not in self._vectors}
        stored = {text: self._get(key) for text, key in keys.items()}
        self._vectors |= {
            text: np.frombuffer(kept, np.float32) for text, kept in stored.items() if isinstance(kept, bytes)
        }
        new = [text for text in keys if text not in self._vectors]
        for text, vector in zip(new, self._embedder.embed(new), strict=True):
            self._vectors[text] = vector
            self._put(keys[text], vector.tobytes())
        return np.array([self._vectors[text] for text in texts], np.float32).reshape(-1, DIMENSIONS)

    def entails(self, model: str) -> Entails:
        entailment = Entailment(model)

        def probability(premise: str, claim: str) -> float:
            key = digest(model.partition("@")[0], premise, claim)
            kept = self._get(key)
            if not isinstance(kept, float):
                kept = entailment.probability(premise, claim)
                self._put(key, kept)
            return kept

        return probability

    def _get(self, key: str) -> bytes | float | None:
        row = self._db.execute("select value from kept where key = ?", (key,)).fetchone()
        return row[0] if row else None

    def _put(self, key: str, value: bytes | float) -> None:
        self._db.execute("insert or replace into kept values (?, ?)", (key, value))
