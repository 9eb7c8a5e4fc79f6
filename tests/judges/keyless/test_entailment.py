import json
import threading
from concurrent.futures import CancelledError

import numpy as np
import pytest
from safetensors.numpy import save_file
from tokenizers import Tokenizer

from gate.errors import RagateError
from gate.judges.keyless import deberta
from gate.judges.keyless.entailment import Classifier, infer
from gate.judges.keyless.options import DEFAULT_NLI_MODEL

CONFIG = {
    "model_type": "deberta-v2",
    "id2label": {"0": "not_entailment", "1": "ENTAILMENT"},
    "pos_att_type": "c2p|p2c",
    "position_biased_input": False,
    "share_att_key": True,
    "max_position_embeddings": 512,
    "num_attention_heads": 2,
    "num_hidden_layers": 1,
}


@pytest.fixture
def checkpoint(tmp_path, monkeypatch):
    """A folder with a tiny model of random weights, whose graph is kept beside it."""
    monkeypatch.setattr("huggingface_hub.constants.HF_ASSETS_CACHE", str(tmp_path / "assets"))
    layer = "deberta.encoder.layer.0"
    linear = [f"{layer}.attention.self.{part}_proj" for part in ("query", "key", "value")] + ["pooler.dense"]
    linear += [f"{layer}.{part}.dense" for part in ("attention.output", "intermediate", "output")]
    norms = [f"{part}.LayerNorm" for part in ("deberta.embeddings", f"{layer}.attention.output", f"{layer}.output")]
    shapes = dict.fromkeys(linear, (4, 4)) | dict.fromkeys(norms, (4,)) | {"classifier": (2, 4)}
    shapes |= {"deberta.embeddings.word_embeddings": (4, 4), "deberta.encoder.rel_embeddings": (1024, 4)}
    chance = np.random.default_rng(0)
    weights = {f"{name}.weight": chance.normal(size=shape).astype(np.float32) for name, shape in shapes.items()}
    save_file(weights, tmp_path / "model.safetensors")
    tokenizer = {
        "version": "1.0",
        "added_tokens": [],
        "pre_tokenizer": {"type": "Whitespace"},
        "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 0], "sep": ["[SEP]", 1]},
        "model": {"type": "WordLevel", "vocab": {"[CLS]": 0, "[SEP]": 1, "?": 2, "ferry": 3}, "unk_token": "?"},
    }
    Tokenizer.from_str(json.dumps(tokenizer)).save(str(tmp_path / "tokenizer.json"))
    (tmp_path / "config.json").write_text(json.dumps(CONFIG))
    return tmp_path


def logits(folder):
    return Classifier(CONFIG, folder / "tokenizer.json", folder / "model.safetensors").logits("ferry", "boat").tolist()


def test_the_kept_readings_are_those_of_the_model(readings):
    english = [key for key in readings.kept if DEFAULT_NLI_MODEL.endswith(key[0])]
    for key in english[:: len(english) // 4]:
        assert infer(DEFAULT_NLI_MODEL, *key[1:]) == pytest.approx(readings.kept[key], abs=0.002)


def test_a_folder_with_two_labels_reads_texts_of_any_length(checkpoint):
    short, endless = (infer(str(checkpoint), "ferry " * count, "boat \ud800 " * count) for count in (1, 2000))
    assert 0 < short.entailment != endless.entailment
    assert short.contradiction == endless.contradiction == 0


def test_the_graph_is_built_once_and_again_when_it_is_damaged(checkpoint, monkeypatch):
    built, write = [], deberta.write_graph
    monkeypatch.setattr(deberta, "write_graph", lambda *arguments: built.append(write(*arguments)))
    first = logits(checkpoint)
    assert (logits(checkpoint), len(built)) == (first, 1)
    (graph,) = checkpoint.glob("assets/ragate/*/graph.onnx")
    graph.write_bytes(b"half a file")
    assert (logits(checkpoint), len(built)) == (first, 2)


def test_a_cache_that_cannot_be_written_to_only_costs_time(checkpoint):
    (checkpoint / "assets").write_text("a file in the folder's place")
    assert len(logits(checkpoint)) == 2


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"model_type": "bart"}, "is a `bart` model, .* remove `nli_model`"),
        ({"position_biased_input": True}, "only standard DeBERTa"),
        ({"id2label": {"0": "POSITIVE"}}, r"no `entailment` label \(it has positive\)"),
        ({"num_hidden_layers": 2}, "cannot be loaded"),
    ],
)
def test_a_model_that_the_graph_would_misread_is_refused(checkpoint, change, message):
    (checkpoint / "config.json").write_text(json.dumps(CONFIG | change))
    with pytest.raises(RagateError, match=message):
        infer(str(checkpoint), "a", "b")


def test_a_folder_without_a_model_is_refused(tmp_path):
    with pytest.raises(RagateError, match=r"cannot be loaded .* config\.json"):
        infer(str(tmp_path), "a", "b")


def test_a_stop_is_seen_before_a_pair_is_read(checkpoint):
    stop = threading.Event()
    stop.set()
    with pytest.raises(CancelledError):
        infer(str(checkpoint), "a", "b", stop)
