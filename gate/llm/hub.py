"""Finds a model's files: in this installation, in the cache, or on the Hugging Face hub."""

import os
import shutil
import sys
import threading
from collections.abc import Callable
from concurrent.futures import CancelledError, Future, wait
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from gate.errors import RagateError

T = TypeVar("T")

_BUNDLED = Path(sys.prefix, "share", "ragate", "models")
_SECONDS_BETWEEN_LOG_LINES = 5


class HubModel(NamedTuple):
    name: str
    """Its name on the hub, or a folder."""
    revision: str | None
    files: tuple[str, ...]

    def fetch(self, filename: str) -> Path:
        """Returns the path of one of its files, and downloads it unless it is on this machine."""
        turn_off_telemetry()
        if Path(self.name).is_dir():
            return Path(self.name, filename)
        if (bundled := _BUNDLED / str(self.revision) / filename).is_file():
            return bundled
        from huggingface_hub import hf_hub_download, try_to_load_from_cache

        try:
            cached = try_to_load_from_cache(self.name, filename, revision=self.revision)
            if isinstance(cached, str):
                return Path(cached)
            return Path(hf_hub_download(self.name, filename, revision=self.revision, tqdm_class=self._progress_bar()))
        except Exception as error:  # the hub passes on the errors of whichever HTTP client it uses
            raise RagateError(
                f"{filename} of the model {self.name} could not be downloaded ({first_line(error)})",
                fix="allow huggingface.co once, or set HF_ENDPOINT to a mirror or HF_HUB_CACHE to a cache that has it",
            ) from error

    def bundle(self) -> None:
        """Copies the model into this installation, where it is found without a variable that would reach the app."""
        draft = _BUNDLED / f"{self.revision}.part"
        for filename in self.files:
            (draft / filename).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(self.fetch(filename), draft / filename)
        draft.rename(_BUNDLED / str(self.revision))

    def _progress_bar(self) -> Any:
        """Returns a bar that also shows in a job's log, where the hub's own stays silent."""
        from huggingface_hub.utils.tqdm import are_progress_bars_disabled
        from tqdm import tqdm

        interval = 0.2 if sys.stderr.isatty() else _SECONDS_BETWEEN_LOG_LINES
        bar = partial(tqdm, mininterval=interval, disable=are_progress_bars_disabled())
        return lambda **options: bar(**options | {"desc": f"Downloading {self.name}"})


def turn_off_telemetry() -> None:
    """Turns off the telemetry of onnxruntime and huggingface_hub. Call it first: each reads its switch on import."""
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")


def load_tokenizer(file: Path) -> Any:
    """Loads a tokenizer that neither pads nor cuts, whatever its file says."""
    from tokenizers import Tokenizer

    tokenizer: Any = Tokenizer.from_file(str(file))
    if hasattr(tokenizer, "compile"):  # from 1.0; an app that uses transformers installs an older one
        tokenizer.padding = tokenizer.truncation = None
        return tokenizer.compile()
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer


def open_session(graph: Path) -> Any:
    """Loads an ONNX graph. Each call uses one core, so that callers' threads share the machine and agree to the bit."""
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    return onnxruntime.InferenceSession(str(graph), options, ["CPUExecutionProvider"])


def check_stop(stop: threading.Event | None) -> None:
    if stop is not None and stop.is_set():
        raise CancelledError


def unless_stopped(download: Callable[[], T], stop: threading.Event | None) -> T:
    """Waits for `download` until `stop` is set. A download cannot be interrupted, so it runs in a daemon thread."""
    outcome: Future[T] = Future()

    def work() -> None:
        try:
            outcome.set_result(download())
        except BaseException as error:
            outcome.set_exception(error)

    threading.Thread(target=work, name="ragate-download", daemon=True).start()
    while not wait([outcome], timeout=0.1).done:
        check_stop(stop)
    return outcome.result()


def first_line(error: BaseException) -> str:
    return (str(error).strip() or type(error).__name__).splitlines()[0][:200]
