"""Sentence embeddings from MiniLM, on the CPU."""

import hashlib
import math
import threading
from collections import OrderedDict, defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from gate.errors import RagateError
from gate.llm.hub import HubModel, check_stop, first_line, load_tokenizer, open_session, unless_stopped
from gate.reading import well_formed
from gate.records.base import digest

Vectors = NDArray[np.float32]

MODEL = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
DIMENSIONS = 384
# Not the quantized export: it scales activations by batch, so a text's vector would depend on its neighbours.
_WEIGHTS = "onnx/model.onnx"
MINILM = HubModel(MODEL, REVISION, ("tokenizer.json", _WEIGHTS))
_WINDOW = 254  # tokens: the model's 256, less the two that frame a text
_PAD_STEP = 4
_BATCH_TOKENS = 1024
_START, _END = 101, 102


def fetch_model() -> tuple[Path, Path]:
    """Returns the paths of the tokenizer and the weights, and downloads them unless they are bundled or cached."""
    return MINILM.fetch("tokenizer.json"), MINILM.fetch(_WEIGHTS)


class _Encoder:
    def __init__(self, tokenizer_file: Path, weights_file: Path) -> None:
        try:
            self._tokenizer = load_tokenizer(tokenizer_file)
            self._session = open_session(weights_file)
        except Exception as error:  # both libraries raise plain exceptions
            raise RagateError(
                f"the embedding model cannot be loaded ({first_line(error)})",
                place=str(tokenizer_file.parents[2]),
                fix="delete this folder, and it is downloaded again",
            ) from error

    def encode(self, texts: Sequence[str], stop: threading.Event | None) -> Vectors:
        """Returns for each text the mean over the tokens of all its windows, scaled to length 1."""
        windows = [(row, window) for row, text in enumerate(texts) for window in self._windows(text)]
        sums = np.zeros((len(windows), DIMENSIONS), np.float32)
        for width, batch in _batches([len(window) for _, window in windows]):
            check_stop(stop)
            sums[batch] = self._token_sums([windows[index][1] for index in batch], width)
        vectors = np.zeros((len(texts), DIMENSIONS), np.float32)
        for (row, _), total in zip(windows, sums, strict=True):
            vectors[row] += total
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        return vectors

    def _windows(self, text: str) -> list[list[int]]:
        ids = list(self._tokenizer.encode(well_formed(text), add_special_tokens=False).ids)
        if not ids:
            return [[_START, _END]]
        size = math.ceil(len(ids) / math.ceil(len(ids) / _WINDOW))
        return [[_START, *ids[start : start + size], _END] for start in range(0, len(ids), size)]

    def _token_sums(self, windows: Sequence[list[int]], width: int) -> Vectors:
        ids = np.array([window + [0] * (width - len(window)) for window in windows], np.int64)
        mask = (np.arange(width) < np.array([[len(window)] for window in windows])).astype(np.int64)
        feed = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
        tokens = self._session.run(None, feed)[0]
        return np.stack([tokens[row, : len(window)].sum(axis=0) for row, window in enumerate(windows)])


@lru_cache(maxsize=1)
def _shared_encoder(tokenizer_file: Path, weights_file: Path) -> _Encoder:
    """Loads the model once for a process, which may make many runs, as a server or a notebook does."""
    return _Encoder(tokenizer_file, weights_file)


def _batches(lengths: Sequence[int]) -> Iterator[tuple[int, list[int]]]:
    """Groups the windows by padded width, so that a window's padding never depends on the others in its batch."""
    by_width: defaultdict[int, list[int]] = defaultdict(list)
    for position, length in enumerate(lengths):
        by_width[math.ceil(length / _PAD_STEP) * _PAD_STEP].append(position)
    for width, positions in by_width.items():
        size = _BATCH_TOKENS // width
        for start in range(0, len(positions), size):
            yield width, positions[start : start + size]


class Embedder:
    """Embeds each text once, and remembers the `capacity` most recently used (1.7 kB each). Thread-safe."""

    fingerprint = digest(MODEL, REVISION, _WEIGHTS, _WINDOW, _PAD_STEP)

    def __init__(self, capacity: int = 40_000) -> None:
        self._capacity = capacity
        self._known: OrderedDict[bytes, Vectors] = OrderedDict()
        self._in_progress: set[bytes] = set()
        self._changed = threading.Condition()
        self._loading = threading.Lock()
        self._encoder: _Encoder | None = None

    def embed(self, texts: Sequence[str], stop: threading.Event | None = None) -> Vectors:
        """Returns a unit row for each text. It blocks, and raises `CancelledError` once `stop` is set."""
        keys = [hashlib.blake2b(text.encode("utf-8", "replace"), digest_size=16).digest() for text in texts]
        wanted = dict(zip(keys, texts, strict=True))
        found: dict[bytes, Vectors] = {}
        while mine := self._claim(list(wanted), found, stop):
            made: dict[bytes, Vectors] = {}
            try:
                vectors = self._load(stop).encode([wanted[key] for key in mine], stop)
                made = {key: vector.copy() for key, vector in zip(mine, vectors, strict=True)}
            finally:
                self._release(mine, made)
            found |= made
        return np.array([found[key] for key in keys], np.float32).reshape(len(keys), DIMENSIONS)

    def _claim(self, keys: list[bytes], found: dict[bytes, Vectors], stop: threading.Event | None) -> list[bytes]:
        """Puts known vectors in `found`, and returns the keys for this thread to embed. It waits for others' keys."""
        with self._changed:
            while True:
                check_stop(stop)
                for key in keys:
                    if key in self._known:
                        self._known.move_to_end(key)
                        found[key] = self._known[key]
                missing = [key for key in keys if key not in found]
                mine = [key for key in missing if key not in self._in_progress]
                if mine or not missing:
                    self._in_progress.update(mine)
                    return mine
                self._changed.wait(timeout=0.1)

    def _release(self, keys: list[bytes], made: dict[bytes, Vectors]) -> None:
        with self._changed:
            self._in_progress.difference_update(keys)
            self._known.update(made)
            while len(self._known) > self._capacity:
                self._known.popitem(last=False)
            self._changed.notify_all()

    def _load(self, stop: threading.Event | None) -> _Encoder:
        with self._loading:
            if self._encoder is None:
                check_stop(stop)
                self._encoder = _shared_encoder(*unless_stopped(fetch_model, stop))
            return self._encoder
