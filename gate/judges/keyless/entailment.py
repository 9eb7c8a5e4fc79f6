"""Runs an entailment model from the Hugging Face hub, for `judge: nli`."""

import importlib.util
import math
import threading
from typing import Any

from gate.errors import RagateError
from gate.llm.hub import check_stop, first_line, turn_off_telemetry, unless_stopped
from gate.reading import clean

_LONGEST = 512  # tokens


def require_extra() -> None:
    if not all(importlib.util.find_spec(name) for name in ("torch", "transformers")):
        raise RagateError("`nli` needs torch and transformers", key="judge", fix="run `pip install 'ragate[nli]'`")


class Entailment:
    """Says how likely a premise makes a claim. It loads the model on first use, and is thread-safe."""

    def __init__(self, model: str) -> None:
        self._name = model
        self._lock = threading.Lock()  # torch spreads one call over every core, and the tokenizer keeps state
        self._classifier: _Classifier | None = None

    def probability(self, premise: str, claim: str, stop: threading.Event | None = None) -> float:
        with self._lock:
            check_stop(stop)
            if self._classifier is None:
                self._classifier = unless_stopped(lambda: _Classifier(self._name), stop)
            return self._classifier.probability(clean(premise), clean(claim), stop)


class _Classifier:
    def __init__(self, model: str) -> None:
        require_extra()
        turn_off_telemetry()
        import torch
        import transformers

        transformers.logging.disable_progress_bar()
        try:
            self._tokenizer = _pretrained(transformers.AutoTokenizer, model)
            self._model = _pretrained(
                transformers.AutoModelForSequenceClassification, model, use_safetensors=True, dtype=torch.float32
            )
        except Exception as error:  # transformers passes on the errors of the hub, of torch and of its parsers
            raise RagateError(
                f"{model} cannot be loaded ({first_line(error)})",
                key="judge.nli_model",
                fix="check the name, that the model has safetensors weights, and that the hub can be reached",
            ) from error
        labels = {str(name).lower(): int(index) for index, name in self._model.config.id2label.items()}
        if "entailment" not in labels:
            raise RagateError(
                f"{model} has no `entailment` label (it has {', '.join(labels)})",
                key="judge.nli_model",
                fix="name a model that was trained for natural language inference",
            )
        self._label = labels["entailment"]

    def probability(self, premise: str, claim: str, stop: threading.Event | None) -> float:
        """Scores one pair at a time, so that no score depends on a batch. A pair that is too long is read in parts."""
        import torch

        check_stop(stop)
        pair = self._tokenizer(premise, claim, return_tensors="pt", verbose=False)
        if pair["input_ids"].shape[1] <= min(self._tokenizer.model_max_length, _LONGEST):
            with torch.inference_mode():
                return float(self._model(**pair).logits[0].softmax(dim=0)[self._label])
        if len(premise) > len(claim):
            return max(self.probability(half, claim, stop) for half in _halves(premise))
        return min(self.probability(premise, half, stop) for half in _halves(claim))


def _pretrained(loader: Any, model: str, **settings: Any) -> Any:
    """Loads from the hub's cache where it can, so that only the first run needs the network."""
    name, _, revision = model.partition("@")
    settings |= {"revision": revision or None, "trust_remote_code": False}
    try:
        return loader.from_pretrained(name, local_files_only=True, **settings)
    except (OSError, ValueError):
        return loader.from_pretrained(name, **settings)


def _halves(text: str) -> tuple[str, str]:
    """Cuts a text into two parts that overlap in the middle."""
    size = math.floor(len(text) * 0.6)
    return text[:size], text[-size:]
