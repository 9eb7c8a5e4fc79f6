import os
import socket
import subprocess
import sys
import threading
from concurrent.futures import CancelledError, ThreadPoolExecutor

import numpy as np
import pytest

from gate.errors import RagateError
from gate.llm import minilm as module
from gate.llm.minilm import Embedder, fetch_model


@pytest.fixture(scope="module")
def embedder():
    return Embedder()


@pytest.fixture
def encoded(monkeypatch):
    """Every text that reaches the model."""
    texts, encode = [], module._Encoder.encode

    def spy(self, batch, stop):
        texts.extend(batch)
        return encode(self, batch, stop)

    monkeypatch.setattr(module._Encoder, "encode", spy)
    return texts


def test_rows_have_length_one_and_follow_meaning(embedder):
    ferry, boat, tax, *odd = embedder.embed(
        ["The ferry is late.", "The boat is delayed.", "Income tax rose.", "", "\ud800"]
    )
    assert np.linalg.norm([ferry, boat, tax, *odd], axis=1) == pytest.approx(1, abs=1e-5)
    assert ferry @ boat > 0.6 > 0.3 > ferry @ tax
    assert embedder.embed([]).shape == (0, 384)


def test_a_vector_does_not_depend_on_its_batch():
    forgetful = Embedder(capacity=0)
    texts = [f"Deck {number} is {'very ' * (number % 9)}wide." for number in range(30)]
    assert np.array_equal(forgetful.embed(texts), np.concatenate([forgetful.embed([text]) for text in texts]))


def test_the_end_of_a_long_text_counts(embedder):
    start = "The ferry leaves the harbour at dawn. " * 33
    plain, with_tail, tail = embedder.embed([start, start + "Income tax rose again. " * 50, "Income tax rose again."])
    assert with_tail @ tail > plain @ tail + 0.1


def test_each_text_is_embedded_once_across_threads_until_it_is_forgotten(encoded):
    embedder, texts = Embedder(capacity=6), [f"cabin {number}" for number in range(6)]
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(embedder.embed, [texts + texts] * 4))
    assert sorted(encoded) == texts
    assert all(np.array_equal(result, results[0]) for result in results)
    embedder.embed(["a seventh"])
    embedder.embed(texts)
    assert encoded[6:] == ["a seventh", "cabin 0"]


def test_a_stop_ends_the_work_between_batches_and_leaves_the_embedder_usable(embedder, monkeypatch):
    stop, batches, run = threading.Event(), [], module._Encoder._token_sums

    def stop_after_one(self, windows, width):
        batches.append(width)
        stop.set()
        return run(self, windows, width)

    monkeypatch.setattr(module._Encoder, "_token_sums", stop_after_one)
    texts = ["a lifeboat", "a lifeboat hangs above the promenade deck on the port side"]
    with pytest.raises(CancelledError):
        embedder.embed(texts, stop)
    assert len(batches) == 1
    assert embedder.embed(texts).shape == (2, 384)


def embed_in_a_new_process(**env):
    code = "from gate.llm.minilm import Embedder; print(Embedder().embed(['a']).shape)"
    return subprocess.run(
        [sys.executable, "-c", code], env=os.environ | env, capture_output=True, text=True, timeout=120
    )


def test_once_cached_it_opens_no_connection():
    fetch_model()
    with socket.create_server(("127.0.0.1", 0)) as hub:
        done = embed_in_a_new_process(HF_ENDPOINT=f"http://127.0.0.1:{hub.getsockname()[1]}")
        hub.setblocking(False)
        with pytest.raises(BlockingIOError):
            hub.accept()
    assert done.stdout.strip() == "(1, 384)"


def test_damaged_weights_name_the_folder_to_delete(tmp_path, monkeypatch):
    tokenizer, _ = fetch_model()
    (tmp_path / "model.onnx").write_bytes(b"half a download")
    monkeypatch.setattr(module, "fetch_model", lambda: (tokenizer, tmp_path / "model.onnx"))
    with pytest.raises(RagateError, match=r"all-MiniLM-L6-v2: .* delete this folder"):
        Embedder().embed(["a"])
