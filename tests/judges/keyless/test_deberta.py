"""Holds the ONNX graph's logits against those of transformers. `make test-nli` runs this, beside torch."""

import json
import shutil

import numpy as np
import pytest

from gate.judges.keyless.entailment import Classifier, hub_model
from gate.judges.keyless.options import DEFAULT_NLI_MODEL, MULTILINGUAL_MODEL

pytestmark = pytest.mark.real

SHORT = ("The doctor paid the lawyer 45 €.", "Der Anwalt wurde bezahlt.")
LONG = ("The sea was calm that morning, and the gulls slept. " * 13 + "The cook baked a cake.", "A cake was baked.")
V3 = {"position_buckets": 32, "norm_rel_ebd": "layer_norm", "share_att_key": True}


def assert_same_logits(folder, pairs):
    torch, transformers = pytest.importorskip("torch"), pytest.importorskip("transformers")
    config = json.loads((folder / "config.json").read_bytes())
    ours = Classifier(config, folder / "tokenizer.json", folder / "model.safetensors")
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_file=str(folder / "tokenizer.json"))
    theirs = transformers.AutoModelForSequenceClassification.from_pretrained(folder, dtype=torch.float32).eval()
    for pair in pairs:
        with torch.inference_mode():
            expected = theirs(torch.tensor([tokenizer(*pair)["input_ids"]])).logits[0].numpy()
        assert np.ptp(expected) > 0.1
        assert ours.logits(*pair) == pytest.approx(expected, abs=2e-3)


@pytest.mark.parametrize("model", [DEFAULT_NLI_MODEL, MULTILINGUAL_MODEL])
def test_the_judges_own_models(model):
    files = hub_model(model)
    (folder,) = {files.fetch(name).parent for name in files.files}
    assert_same_logits(folder, [SHORT, LONG])


@pytest.mark.parametrize(
    ("model_type", "settings", "precision"),
    [
        ("deberta", {}, "float32"),
        ("deberta-v2", {}, "float32"),
        ("deberta-v2", V3 | {"conv_kernel_size": 3, "conv_act": "gelu"}, "float32"),
        ("deberta-v2", V3, "bfloat16"),
    ],
)
def test_each_generation_of_the_architecture(tmp_path, monkeypatch, model_type, settings, precision):
    torch, transformers = pytest.importorskip("torch"), pytest.importorskip("transformers")
    monkeypatch.setattr("huggingface_hub.constants.HF_ASSETS_CACHE", str(tmp_path / "assets"))
    sizes = {"hidden_size": 32, "num_attention_heads": 4, "num_hidden_layers": 2, "intermediate_size": 48}
    attention = {"relative_attention": True, "position_biased_input": False, "pos_att_type": ["c2p", "p2c"]}
    config = transformers.AutoConfig.for_model(
        model_type, vocab_size=128_100, pooler_hidden_size=32, num_labels=3, **sizes, **attention, **settings
    )
    torch.manual_seed(0)
    model = transformers.AutoModelForSequenceClassification.from_config(config)
    for weight in model.parameters():  # biases start at zero, where a misplaced one would not show
        torch.nn.init.normal_(weight, std=0.5)
    model.to(getattr(torch, precision)).save_pretrained(tmp_path)
    shutil.copy(hub_model(DEFAULT_NLI_MODEL).fetch("tokenizer.json"), tmp_path)
    assert_same_logits(tmp_path, [SHORT, LONG])
