"""A checkpoint runs with its own weights and no others, or is refused."""

import json
import shutil
from unittest.mock import Mock

import pytest
import torch
from peft import LoraConfig, get_peft_model
from safetensors.torch import load_file, save_file
from test_families import REQUESTS, judge_of, one_thread, plain_logits  # noqa: F401
from tiny_families import save_tiny, save_tiny_chat
from tiny_owl import save_tiny_owlv2
from transformers import AutoModelForImageTextToText, Owlv2ForObjectDetection

from spurlens import SpurlensError
from spurlens.models.local.chat import LocalChat
from spurlens.models.local.checkpoints import pin
from spurlens.models.local.owl import OwlDetector

pytestmark = pytest.mark.slow


def detector_of(folder):
    return OwlDetector(pin(str(folder), {"query": "{cue}"}, [], dtype="float32"), "cpu")


ROLES = {
    "judge": (lambda folder: save_tiny("llava", folder), judge_of),
    "detector": (save_tiny_owlv2, detector_of),
    "chat": (save_tiny_chat, lambda folder: LocalChat(str(folder), "cpu")),
}


@pytest.fixture(params=ROLES)
def role(request, tmp_path):
    """A sound checkpoint's folder, and what loads it."""
    save, load = ROLES[request.param]
    return save(tmp_path / "model"), load


def rewrite(folder, change, file="model.safetensors"):
    weights = {key: each.clone() for key, each in load_file(folder / file).items()}
    save_file(change(weights), folder / file, {"format": "pt"})


def without(word):
    return lambda weights: {key: each for key, each in weights.items() if word not in key}


def beside(old, new):
    """Adds a copy, under a new name, of each weight with the old one."""
    return lambda weights: (
        weights | {key.replace(old, new): weights[key].clone() for key in weights if old in key}
    )


def reconfigure(folder, file="config.json", **settings):
    (folder / file).write_text(json.dumps(json.loads((folder / file).read_text()) | settings))


def test_no_kernels_are_fetched_from_the_hub(role, monkeypatch):
    monkeypatch.setattr("transformers.modeling_utils.kernelize", kernelize := Mock())
    folder, load = role
    load(folder)
    kernelize.assert_not_called()


def test_a_missing_weight_is_named(role):
    folder, load = role
    rewrite(folder, without("layers.1.self_attn.v_proj.weight"))
    with pytest.raises(SpurlensError, match=r"Missing: \S*layers\.1\.self_attn\.v_proj\.weight"):
        load(folder)


def test_a_weight_of_another_shape_is_named(role):
    folder, load = role
    rewrite(folder, lambda old: old | {k: old[k][:5] for k in old if "q_proj.weight" in k})
    with pytest.raises(SpurlensError, match=r"q_proj\.weight \(\[5, 32\] in place of \[32, 32\]"):
        load(folder)


@pytest.mark.parametrize(
    ("prefix", "cause"), [("_orig_mod.", "torch.compile"), ("module.", "parallel wrapper")]
)
def test_a_wrapper_s_prefix_is_explained(role, prefix, cause):
    folder, load = role
    rewrite(folder, lambda weights: {prefix + key: each for key, each in weights.items()})
    with pytest.raises(SpurlensError, match=rf"(?s)Missing: .* and \d+ more\n.*{cause}") as caught:
        load(folder)
    assert len(str(caught.value)) < 900


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("layers.1.", "layers.2."),
        ("q_proj.weight", "q_proj.weight_scale"),
        ("q_proj.weight", "q_norm.weight"),
        ("q_proj.weight", "q_proj.lora_A.weight"),
    ],
)
def test_a_weight_that_the_model_would_run_without_is_named(role, old, new):
    folder, load = role
    rewrite(folder, beside(old, new))
    with pytest.raises(SpurlensError, match=rf"Unused: \S*{new}"):
        load(folder)


def test_extra_keys_that_change_no_answer_are_let_pass(role):
    folder, load = role
    rewrite(folder, beside("self_attn.q_proj.weight", "self_attn.masked_bias"))
    rewrite(folder, lambda weights: weights | {"v_head.summary.weight": torch.ones(1, 32)})
    load(folder)
    reconfigure(folder, auto_map={"AutoModel": "ours.Model"})
    with pytest.raises(SpurlensError, match="Unused: "):
        load(folder)


def test_tied_weights_are_saved_once_and_load(tmp_path):
    folder = save_tiny_chat(tmp_path, tie_word_embeddings=True)
    assert "lm_head.weight" not in load_file(folder / "model.safetensors")
    model = LocalChat(str(folder), "cpu")._model
    assert model.lm_head.weight is model.model.embed_tokens.weight
    rewrite(folder, without("embed_tokens"))
    with pytest.raises(SpurlensError, match=r"Missing: .*embed_tokens"):
        LocalChat(str(folder), "cpu")


def test_a_model_saved_with_its_lora_unmerged_is_explained(tmp_path):
    model = AutoModelForImageTextToText.from_pretrained(save_tiny("llava", tmp_path))
    tuned = get_peft_model(model, LoraConfig(target_modules=["q_proj"]))
    tuned.get_base_model().save_pretrained(tmp_path)
    with pytest.raises(SpurlensError, match=r"(?s)Missing: \S*q_proj.*merge_and_unload"):
        judge_of(tmp_path)


def test_a_detector_without_its_heads_is_refused(tmp_path):
    towers = Owlv2ForObjectDetection.from_pretrained(save_tiny_owlv2(tmp_path)).owlv2
    towers.save_pretrained(tmp_path)
    with pytest.raises(SpurlensError, match="Missing: box_head"):
        detector_of(tmp_path)


def test_shards_load_unless_a_single_file_would_hide_them(tmp_path):
    single = save_tiny("llava", tmp_path / "single")
    sharded = shutil.copytree(single, tmp_path / "sharded", ignore=lambda *_: ["model.safetensors"])
    model = AutoModelForImageTextToText.from_pretrained(single)
    model.save_pretrained(sharded, max_shard_size="50KB")
    logits = judge_of(sharded).next_token_logits(REQUESTS)
    torch.testing.assert_close(logits, plain_logits(single), atol=2e-4, rtol=0)
    shutil.copy(single / "model.safetensors", sharded)
    with pytest.raises(SpurlensError, match="two sets of weights"):
        pin(str(sharded), {}, [], dtype="float32")


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("judge", ["judge", "-k", 2, "--model"]),
        ("detector", ["score", "--detector"]),
        ("chat", ["cues", "propose", "--llm"]),
    ],
)
def test_nothing_is_stored_for_a_refused_checkpoint(scored, cli, tmp_path, name, words):
    def contents():
        tables = ("judges", "detectors", "audits", "judgments", "detections", "cues", "proposals")
        return [scored.query(f"select count(*) from {table}") for table in tables]

    folder, before = ROLES[name][0](tmp_path / "model"), contents()
    rewrite(folder, without("layers.1.self_attn.v_proj.weight"))
    refusal = cli(*words, folder, "--class", "cup", "--device", "cpu", exits=1).output
    assert "v_proj.weight" in refusal
    assert contents() == before
