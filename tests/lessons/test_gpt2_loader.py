"""The loader reads a learner's folder, and answers every failure with a message."""

import json
import shutil
import sys

import pytest
import torch
from huggingface_hub import constants
from safetensors.torch import load_file, save_file
from tokenizers.pre_tokenizers import ByteLevel
from transformers import GPT2Config, GPT2LMHeadModel

from qkv import gpt2


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    """A GPT-2 of 2 layers with one token for each byte."""
    folder = tmp_path_factory.mktemp("tiny")
    vocabulary = {symbol: i for i, symbol in enumerate(sorted(ByteLevel.alphabet()))}
    vocabulary["<|endoftext|>"] = 256
    (folder / "vocab.json").write_text(json.dumps(vocabulary), encoding="utf-8")
    (folder / "merges.txt").write_text("#version: 0.2\n", encoding="utf-8")
    config = GPT2Config(vocab_size=257, n_embd=8, n_layer=2, n_head=4)
    GPT2LMHeadModel(config).half().save_pretrained(folder)
    return folder


@pytest.fixture
def folder(tiny, tmp_path):
    return shutil.copytree(tiny, tmp_path / "my モデル")


def refusal(capfd, *args):
    capfd.readouterr()
    assert gpt2.load(*args) is None
    out, err = capfd.readouterr()
    assert err == ""
    return out


@pytest.mark.parametrize("typed", ["{}", ' "{}" ', "{}/", "~/my モデル"])
def test_a_folder_loads_quietly_however_it_is_typed(folder, typed, capfd, monkeypatch):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(folder.parent))
    capfd.readouterr()
    trace = gpt2.load(typed.format(folder)).run("a $\n猫")
    assert trace.tokens == ["a", "_", "$", "?", "?", "?", "?"]
    assert trace.weights.shape == (2, 4, 7, 7)
    assert trace.inputs.shape == trace.outputs.shape == (2, 7, 8)
    assert trace.inputs.dtype == torch.float32
    assert tuple(capfd.readouterr()) == ("", "")


@pytest.mark.parametrize("length", [0, 1, 65, 5000])
def test_a_sentence_of_the_wrong_length_is_refused(tiny, length, capfd):
    assert gpt2.load(tiny).run("a" * length) is None
    assert f"2 to 64 tokens. This one has {length}." in capfd.readouterr().out


def test_a_missing_folder_is_named(tmp_path, capfd):
    assert f"no folder {tmp_path / 'typo'}" in refusal(capfd, tmp_path / "typo")


def test_missing_files_are_named(folder, capfd):
    (folder / "vocab.json").unlink()
    (folder / "model.safetensors").unlink()
    assert "tokenizer.json, model.safetensors" in refusal(capfd, folder)


@pytest.mark.parametrize("name", ["config.json", "vocab.json", "model.safetensors"])
def test_a_cut_off_file_is_reported(folder, name, capfd):
    (folder / name).write_bytes((folder / name).read_bytes()[:40])
    assert "Could not read the model" in refusal(capfd, folder)


def test_missing_weights_are_not_replaced_by_random_ones(folder, capfd):
    weights = {name: w.clone() for name, w in load_file(folder / "model.safetensors").items()}
    del weights["transformer.h.1.attn.c_attn.weight"]
    save_file(weights, folder / "model.safetensors", {"format": "pt"})
    assert "h.1.attn.c_attn.weight is missing" in refusal(capfd, folder)


def test_another_kind_of_model_is_refused(folder, capfd):
    (folder / "config.json").write_text('{"model_type": "bert"}', encoding="utf-8")
    assert "of the type bert" in refusal(capfd, folder)


def test_offline_with_an_empty_cache_says_what_to_do(tmp_path, monkeypatch, capfd):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    message = refusal(capfd)
    assert "offline" in message and "`model_folder`" in message


def test_without_transformers_it_says_how_to_install_it(monkeypatch, capfd):
    monkeypatch.setitem(sys.modules, "transformers", None)
    assert "%pip install transformers" in refusal(capfd)
    assert not gpt2.is_loaded(None)
    assert "needs the model" in capfd.readouterr().out


def test_a_broken_transformers_is_reported_with_its_cause(tmp_path, monkeypatch, capfd):
    (tmp_path / "transformers.py").write_text("raise RuntimeError('old torch')", encoding="utf-8")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "transformers")
    message = refusal(capfd)
    assert "%pip install -U transformers" in message and "RuntimeError: old torch" in message


@pytest.fixture(scope="module")
def model(tiny):
    return gpt2.load(tiny)


def test_text_survives_encoding(model):
    assert model.decode(model.encode("a , 猫\n")) == "a , 猫\n"
    assert model.labels(model.encode("a b")) == ["a", "_", "b"]


def test_logits_and_loss_are_those_of_the_library(tiny, model, capfd):
    library = GPT2LMHeadModel.from_pretrained(tiny).float()
    ids = torch.tensor([[5, 9, 2, 7], [1, 1, 200, 3]])
    expected = library(ids).logits.detach()
    capfd.readouterr()
    torch.testing.assert_close(model.logits(ids), expected)
    torch.testing.assert_close(model.logits(ids[1].tolist(), model.parameters()), expected[1])
    for start in (1, 3):
        loss = torch.nn.functional.cross_entropy(expected[:, start - 1 : -1].mT, ids[:, start:])
        assert model.loss(ids, start=start) == pytest.approx(loss.item())
    assert tuple(capfd.readouterr()) == ("", "")


def test_changed_parameters_hold_for_one_call_only(model):
    ids = model.encode("abcd")
    before, changed = model.logits(ids), model.parameters()
    changed["blocks"][1]["W_q"][:, 2:4] = 0
    weights = model.attention_weights(ids, changed)
    assert (weights[1, :, -1] == 0.25).all(dim=-1).tolist() == [False, True, False, False]
    changed["W_token"][7] = 0
    assert not model.logits(ids, changed)[:, 7].any()
    assert torch.equal(model.logits(ids), before)
    assert torch.equal(model.attention_weights(ids), model.run("abcd").weights)


def test_a_mask_applies_with_the_causal_one_and_for_one_call_only(model):
    ids = model.encode("abcd")
    mask = torch.ones(4, 4, dtype=torch.bool).triu(-1)
    assert ((model.attention_weights(ids, mask=mask) > 0) == mask.tril()).all()
    assert (model.attention_weights(ids)[..., -1, :] > 0).all()


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ({"ids": []}, "1 to 1024 token ids"),
        ({"ids": [1, 257]}, "from 0 to 256"),
        ({"ids": [1.0, 2.0]}, "whole number"),
        ({"ids": [1]}, "no token to predict"),
        ({"ids": [1, 2], "mask": torch.ones(2, 2)}, "must be boolean"),
        ({"ids": [1, 2], "mask": torch.eye(2) == 0}, "no key"),
    ],
)
def test_bad_arguments_are_explained(model, arguments, complaint):
    with pytest.raises(ValueError, match=complaint):
        model.loss(**arguments)


def test_parameters_that_do_not_fit_are_explained(model):
    changed = model.parameters()
    changed["blocks"][0]["W_k"] = torch.zeros(8, 2)
    with pytest.raises(ValueError, match=r"`W_k` has the shape \(8, 2\)"):
        model.logits([1], changed)
    with pytest.raises(ValueError, match="has 2 blocks"):
        model.logits([1], changed | {"blocks": []})
