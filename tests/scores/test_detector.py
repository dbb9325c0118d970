"""The fast detector against the plain transformers forward pass."""

import shutil

import numpy as np
import pytest
import torch
from PIL import Image
from tiny_owl import save_tiny_owlv2
from transformers import AutoModelForZeroShotObjectDetection, AutoProcessor

from spurlens import Request
from spurlens.imaging.pictures import load_picture
from spurlens.models.local.checkpoints import pin
from spurlens.models.local.owl import OwlDetector
from spurlens.models.local.widening import WideProducts
from spurlens.running.opening import latest_detector

pytestmark = pytest.mark.slow

OWL_VIT = "google/owlvit-base-patch32"
# Each photograph holds one of these, so that its scores are far apart.
CUES = ["broccoli", "umbrella", "stop sign", "dining table"]


@pytest.fixture(scope="module")
def owlv2(tmp_path_factory):
    return str(save_tiny_owlv2(tmp_path_factory.mktemp("owlv2")))


def detector(checkpoint, dtype="float32"):
    return OwlDetector(pin(checkpoint, {"query": "{cue}"}, [], dtype=dtype), "cpu")


@torch.inference_mode()
def plain(checkpoint, pictures, keep_padding=False):
    """For each picture, each cue's best score and that box as fractions of the picture."""
    processor = AutoProcessor.from_pretrained(checkpoint)
    model = AutoModelForZeroShotObjectDetection.from_pretrained(checkpoint)
    for picture in pictures:
        output = model(**processor(text=[CUES], images=picture, return_tensors="pt"))
        [found] = processor.post_process_grounded_object_detection(
            output, threshold=-1, target_sizes=[picture.size[::-1]]
        )
        boxes = found["boxes"] / torch.tensor(picture.size * 2)
        inside = ((boxes[:, :2] + boxes[:, 2:]) / 2 <= 1).all(dim=1) | keep_padding
        scores, patches = output.logits[0, inside].sigmoid().max(dim=0)
        boxes = boxes[inside][patches]
        yield scores.numpy(), boxes.clamp(0, 1).numpy()


def assert_matches_plain(checkpoint, pictures):
    fast = detector(checkpoint)
    together = fast.detect([Request(picture, CUES) for picture in pictures])
    for found, (scores, boxes) in zip(together, plain(checkpoint, pictures), strict=True):
        assert np.ptp(scores) > 0.005
        assert [each.score for each in found] == pytest.approx(scores, abs=1e-4)
        assert np.array([each.box for each in found]) == pytest.approx(boxes, abs=1e-3)
    [[alone]] = detector(checkpoint).detect([Request(pictures[0], CUES[1:2])])
    assert alone.score == pytest.approx(together[0][1].score, abs=1e-6)
    return together


@pytest.mark.real_models
def test_a_search_takes_the_quick_detector_until_another_has_run(owlv2, ingested, cli):
    assert latest_detector(ingested, None, None).identity.checkpoint == OWL_VIT
    cli("score", "--detector", owlv2, "--query", "{cue}")
    assert latest_detector(ingested, None, None).identity.checkpoint == owlv2


def test_owlv2_scores_and_boxes(owlv2):
    luck = np.random.default_rng(0)
    shapes = [(24, 54, 3), (64, 37, 3)]  # larger ones are shrunk before the processor
    assert_matches_plain(
        owlv2, [Image.fromarray(luck.integers(0, 256, s, "uint8")) for s in shapes]
    )


@pytest.mark.real_models
def test_owl_vit_on_photographs(sample):
    pictures = [load_picture(path) for path in sorted((sample / "coco/images").iterdir())[:12:4]]
    exact = assert_matches_plain(OWL_VIT, pictures)
    narrow = detector(OWL_VIT, "bfloat16").detect([Request(picture, CUES) for picture in pictures])
    errors = [abs(a.score - b.score) for a, b in zip(sum(exact, []), sum(narrow, []), strict=True)]  # noqa: RUF017
    assert max(errors) < 0.03


def test_a_folder_is_known_by_its_weights(owlv2, ingested, cli, tmp_path):
    def score(folder):
        return cli("score", "--detector", folder, "--query", "{cue}", "--class", "cup").stdout

    shutil.copytree(owlv2, tmp_path / "copy")
    assert "160 scores for 40 images" in score(owlv2)
    assert "Nothing to do" in score("copy")
    save_tiny_owlv2(tmp_path / "copy", seed=1)
    assert "160 scores" in score("copy")
    assert len(ingested.query("from detectors")) == 2


def test_no_box_lies_in_the_padding(owlv2):
    luck, fast = np.random.default_rng(0), detector(owlv2)
    shapes = [(80, 240, 3), (240, 80, 3)] * 4
    strips = [Image.fromarray(luck.integers(0, 256, shape, dtype=np.uint8)) for shape in shapes]
    assert any((boxes[:, :2] == 1).any() for _, boxes in plain(owlv2, strips, keep_padding=True))
    for request in (Request(strip, CUES) for strip in strips):
        [(kept, features)], [direct] = fast.detect_and_keep([request]), fast.detect([request])
        for found in (*direct, *kept, *fast.detect_in(memoryview(features), CUES)):
            assert found.score > 0 and max(found.box[:2]) < 1


def test_a_cue_that_would_be_cut_short_is_refused(owlv2, ingested, cli):
    cli("cues", "add", "cup", "a very long thing indeed")
    result = cli("score", "--detector", owlv2, "--query", "{cue}", exits=1)
    assert "'a very long thing indeed' of cup is too long" in result.stderr
    assert ingested.query("from detectors") == []


def test_a_wrong_device_or_kind_of_model(owlv2, scored, cli):
    assert "--device cpu" in cli("score", "--detector", owlv2, "--device", "gpu", exits=1).stderr
    assert "as a model that answers" in cli("judge", "--model", owlv2, exits=1).stderr


def test_widened_products_round_as_bfloat16_does():
    torch.manual_seed(0)
    inputs, weight = torch.randn(2, 4, 64, 64).bfloat16(), torch.randn(32, 64).bfloat16()
    with WideProducts():
        product = torch.nn.functional.linear(inputs, weight)
        attended = torch.nn.functional.scaled_dot_product_attention(inputs, inputs, inputs)
    assert product.dtype == attended.dtype == torch.bfloat16
    assert (product == torch.nn.functional.linear(inputs, weight)).float().mean() > 0.99
    native = torch.nn.functional.scaled_dot_product_attention(inputs, inputs, inputs)
    assert torch.allclose(attended, native, atol=0.04)
