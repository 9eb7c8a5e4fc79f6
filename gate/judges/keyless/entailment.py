"""Runs the entailment model, which says whether one text implies or contradicts another."""

import json
import shutil
import tempfile
import threading
from collections.abc import Mapping
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gate.errors import RagateError
from gate.judges.keyless.options import DEFAULT_NLI_MODEL
from gate.llm.hub import HubModel, check_stop, first_line, load_tokenizer, open_session, unless_stopped
from gate.llm.minilm import MINILM
from gate.reading import well_formed
from gate.records.base import digest

_FILES = ("config.json", "tokenizer.json", "model.safetensors")
_GRAPH_VERSION = 1  # raise it with any change to deberta.py, since graphs are kept on disk
_EMBEDDINGS = "deberta.embeddings.word_embeddings.weight"
_LONGEST = 509  # tokens: the model's 512, less the three that frame a pair
_KEY = "judge.nli_model"

_loading = threading.Lock()


class Inference(NamedTuple):
    """Two probabilities. What they leave of 1 is the chance that the premise does not settle the hypothesis."""

    entailment: float
    contradiction: float


def hub_model(model: str) -> HubModel:
    """Reads `name`, `name@revision` or a folder."""
    name, _, revision = model.partition("@")
    return HubModel(name, revision or None, _FILES)


def default_models() -> tuple[HubModel, ...]:
    """Returns the models that the keyless judge needs for English text, which the action's image holds."""
    return MINILM, hub_model(DEFAULT_NLI_MODEL)


def fetch_default_models() -> None:
    for model in default_models():
        for filename in model.files:
            model.fetch(filename)


def infer(model: str, premise: str, hypothesis: str, stop: threading.Event | None = None) -> Inference:
    """Reads a pair. It blocks, loads the model once for a process, and raises `CancelledError` once `stop` is set."""
    with _loading:
        check_stop(stop)
        classifier = unless_stopped(lambda: _load(model), stop)
    return _classify(classifier, well_formed(premise), well_formed(hypothesis))


@lru_cache(maxsize=20_000)
def _classify(classifier: "Classifier", premise: str, hypothesis: str) -> Inference:
    logits = classifier.logits(premise, hypothesis)
    shares = np.exp(logits - logits.max())
    by_label = dict(zip(classifier.labels, shares / shares.sum(), strict=True))
    return Inference(*(round(float(by_label.get(label, 0)), 4) for label in Inference._fields))


@cache
def _load(model: str) -> "Classifier":
    files = hub_model(model)
    try:
        config = json.loads(files.fetch("config.json").read_bytes())
        _check_architecture(files.name, config)
        return Classifier(config, files.fetch("tokenizer.json"), files.fetch("model.safetensors"))
    except RagateError:
        raise
    except Exception as error:  # onnxruntime, tokenizers and safetensors raise plain exceptions
        raise RagateError(
            f"the entailment model {files.name} cannot be loaded ({first_line(error)})",
            fix=f"it needs {', '.join(_FILES)}; if a download was damaged, delete it from the hub's cache",
        ) from error


def _check_architecture(name: str, config: Mapping[str, Any]) -> None:
    """Refuses a model that the graph would misread, before its weights are downloaded."""
    kinds = str(config.get("pos_att_type"))
    is_standard = "c2p" in kinds and "p2c" in kinds and not config.get("position_biased_input", True)
    if config.get("model_type") not in ("deberta", "deberta-v2") or not is_standard or config.get("type_vocab_size"):
        raise RagateError(
            f"{name} is a `{config.get('model_type')}` model, and the keyless judge runs only standard DeBERTa models",
            key=_KEY,
            fix="remove `nli_model` to use the default, or name one such as cross-encoder/nli-deberta-v3-small",
        )
    if "entailment" not in (labels := _labels(config)):
        raise RagateError(
            f"{name} has no `entailment` label (it has {', '.join(labels) or 'none'})",
            key=_KEY,
            fix="name a model that was trained for natural language inference",
        )


def _labels(config: Mapping[str, Any]) -> list[str]:
    names = config.get("id2label", {})
    return [str(names[index]).lower() for index in sorted(names, key=int)]


class Classifier:
    """A DeBERTa checkpoint on onnxruntime. It reads one pair at a time, so that no score depends on a batch."""

    def __init__(self, config: Mapping[str, Any], tokenizer: Path, weights: Path) -> None:
        import ml_dtypes  # noqa: F401 (it teaches numpy bfloat16)
        from safetensors import safe_open

        self.labels = _labels(config)
        self._config = config
        self._tokenizer = load_tokenizer(tokenizer)
        self._session = _open_graph(config, weights)
        checkpoint: Any = safe_open(str(weights), "numpy")
        self._embeddings = checkpoint.get_slice(_EMBEDDINGS)

    def logits(self, premise: str, hypothesis: str) -> NDArray[np.float32]:
        """Cuts the end off a text that is too long. The judge picks a few sentences, so that is rare."""
        start, *said, separator = self._tokenizer.encode(hypothesis, add_special_tokens=True).ids
        said = said[: _LONGEST // 2]
        given = list(self._tokenizer.encode(premise, add_special_tokens=False).ids)[: _LONGEST - len(said)]
        ids = [start, *given, separator, *said, separator]
        rows = self._distance_rows(len(ids))
        feed = {
            "tokens": np.concatenate([self._embeddings[token : token + 1] for token in ids]).astype(np.float32),
            "positions": rows - rows.min(),
            "first": rows.min(keepdims=True)[0],
            "last": rows.max(keepdims=True)[0] + 1,
        }
        return np.asarray(self._session.run(None, feed)[0][0])

    def _distance_rows(self, length: int) -> NDArray[np.int64]:
        """Gives each pair of tokens the embedding row of their distance. Far distances share rows, on a log scale."""
        reach = self._config.get("max_relative_positions", -1)
        reach = reach if reach > 0 else self._config["max_position_embeddings"]
        distances = np.subtract.outer(np.arange(length), np.arange(length))
        if (buckets := self._config.get("position_buckets", -1)) > 0:
            near, size = buckets // 2, np.maximum(np.abs(distances), 1)
            far = np.ceil(np.log(size / near) / np.log((reach - 1) / near) * (near - 1)) + near
            distances, reach = np.where(size <= near, distances, np.sign(distances) * far), buckets
        return np.asarray(np.clip(distances + reach, 0, 2 * reach - 1), np.int64)


def _open_graph(config: Mapping[str, Any], weights: Path) -> Any:
    """Opens the checkpoint's graph, which is built once and kept in the hub's folder for derived files."""
    from huggingface_hub.constants import HF_ASSETS_CACHE

    stat = weights.stat()
    folder = Path(HF_ASSETS_CACHE, "ragate", digest(_GRAPH_VERSION, config, stat.st_size, stat.st_mtime_ns))
    if folder.is_dir():
        try:
            return open_session(folder / "graph.onnx")
        except Exception:  # it is damaged, and is built again
            shutil.rmtree(folder, ignore_errors=True)
    from gate.judges.keyless.deberta import write_graph

    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        draft = tempfile.TemporaryDirectory(dir=folder.parent, ignore_cleanup_errors=True)
    except OSError:  # a home that cannot be written to
        draft = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
    with draft:
        graph = Path(draft.name, "graph.onnx")
        write_graph(config, weights, graph)
        session = open_session(graph)
        with suppress(OSError):  # another process was first
            graph.parent.rename(folder)
    return session
