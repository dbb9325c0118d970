"""Every kind of model gives the same results on an accelerator as on the CPU."""

import numpy as np
import pytest
import torch
from PIL import Image
from pretend_card import pretend_card
from tiny_encoders import save_tiny_clip
from tiny_families import FAMILIES, save_tiny, save_tiny_chat
from tiny_owl import save_tiny_owlv2

from spurlens import Question, Request
from spurlens.defaults import DEFAULT_WITNESS, SEGMENTER
from spurlens.models.local import encoder
from spurlens.models.local.chat import LocalChat
from spurlens.models.local.checkpoints import pin
from spurlens.models.local.kinds import local_judge
from spurlens.models.local.owl import OwlDetector
from spurlens.models.local.segmenter import SamSegmenter
from spurlens.models.local.witness import EncoderWitness

pytestmark = pytest.mark.slow

PICTURE = Image.fromarray(np.random.default_rng(0).integers(0, 256, (56, 84, 3), dtype=np.uint8))
ASKED = [Request(PICTURE, [Question("is there a cup ?", "cup"), Question("bowl ?", "bowl")])]


@pytest.fixture(autouse=True)
def own_word_cache(tmp_path, monkeypatch):
    monkeypatch.setattr("spurlens.models.local.witness.user_cache_path", tmp_path.joinpath)


def pinned(checkpoint, **options):
    return pin(str(checkpoint), options, [], dtype="float32")


def assert_same_on_each_device(run):
    """`run(device)` loads a model there, and returns a flat list of its results."""
    expected = pytest.approx(run("cpu"), abs=1e-3)
    for device in ("cuda", "mps"):
        if torch.get_device_module(device).is_available():
            # cuDNN would otherwise round float32 convolutions to ten bits.
            with torch.backends.cudnn.flags(enabled=True, allow_tf32=False):
                assert run(device) == expected
        else:
            with pretend_card() as card:
                found = run(device)
            assert card.used == {device}
            assert found == expected


@pytest.mark.parametrize("family", FAMILIES)
def test_a_judge_and_a_describer(tmp_path, family):
    folder = save_tiny(family, tmp_path / family)

    def run(device):
        judge = local_judge(pinned(folder, max_new_tokens=2), device)
        describer = local_judge(pinned(folder, max_new_tokens=2, describe="?"), device)
        logits = [x for rows in judge.next_token_logits(ASKED) or [] for x in rows[0].tolist()]
        return [*logits, *(e.response for own in (judge, describer) for e in own.ask(ASKED)[0])]

    assert_same_on_each_device(run)


def test_an_adapter(tmp_path):
    from peft import LoraConfig, get_peft_model
    from transformers import AutoModelForImageTextToText

    base = AutoModelForImageTextToText.from_pretrained(save_tiny("llava", tmp_path / "base"))
    settings = LoraConfig(target_modules=["q_proj"], init_lora_weights=False)
    get_peft_model(base, settings).save_pretrained(folder := tmp_path / "adapter")
    assert_same_on_each_device(
        lambda device: local_judge(pinned(folder), device).next_token_logits(ASKED)[0][0].tolist()
    )


@pytest.mark.parametrize(
    "real", [None, pytest.param("google/owlvit-base-patch32", marks=pytest.mark.real_models)]
)
def test_a_detector(tmp_path, real):
    identity = pinned(real or save_tiny_owlv2(tmp_path), query="{cue}")

    def run(device):
        detector, request = OwlDetector(identity, device), Request(PICTURE, ["cup"])
        [([kept], features)] = detector.detect_and_keep([request])
        [[direct]], [later] = detector.detect([request]), detector.detect_in(features, ["bowl"])
        return [x for each in (kept, direct, later) for x in (each.score, *each.box)]

    assert_same_on_each_device(run)


@pytest.mark.parametrize(
    "real", [None, pytest.param(DEFAULT_WITNESS, marks=pytest.mark.real_models)]
)
def test_a_witness_and_an_encoder_under_test(tmp_path, monkeypatch, real):
    identity = pinned(real or save_tiny_clip(tmp_path / "clip"))
    monkeypatch.setattr(encoder, "every_word", lambda: {"dog", "tree"})
    monkeypatch.setattr(encoder, "BEST", 1)

    def run(device):
        [scores] = EncoderWitness(identity, device).match([Request(PICTURE, ["cup", device])])
        return [scores[0], *(each.p_yes for each in local_judge(identity, device).ask(ASKED)[0])]

    assert_same_on_each_device(run)


def test_a_model_that_proposes_cues(tmp_path, monkeypatch):
    monkeypatch.setattr("spurlens.models.local.hardware.best_dtype", lambda _: "float32")
    folder = str(save_tiny_chat(tmp_path, max_position_embeddings=16))
    assert_same_on_each_device(lambda device: [LocalChat(folder, device).reply("cup ?")])


@pytest.mark.real_models
def test_the_segmenter():
    assert_same_on_each_device(
        lambda device: [np.mean(SamSegmenter(SEGMENTER, device).outline(PICTURE, (0, 0, 1, 1)))]
    )


def test_the_card_catches_what_a_real_one_would():
    with pretend_card():
        there = torch.ones(2, device="cuda")
        with pytest.raises(RuntimeError, match="on one device"):
            there + torch.ones(2)
        with pytest.raises(TypeError, match="on the CPU"):
            there.numpy()
        with pytest.raises(TypeError, match="no float64"):
            torch.ones(2, dtype=torch.float64).to("mps")
        assert (there * torch.tensor(2)).cpu().numpy().tolist() == [2, 2]
