"""The recipe that a set carries, on tiny models of each family."""

import json
import re
import runpy
import shutil
import sys

import pytest
import transformers as hf
from PIL import Image
from tiny_families import save_tiny
from tokenizers.normalizers import Lowercase

import spurlens
from spurlens import Request
from spurlens.models.local import tune

pytestmark = pytest.mark.slow

QUESTION = "is there a cup in the picture ?"


@pytest.fixture
def train(tmp_path, monkeypatch, capsys):
    """A set in which only a white picture means yes. Returns the loss of each pass."""
    monkeypatch.chdir(tmp_path)
    (folder := tmp_path / "set/train").mkdir(parents=True)
    lines = []
    for name, answer, size in [("white", "Yes", (1024, 768)), ("black", "No", (64, 48))]:
        Image.new("RGB", size, name).save(folder / f"{name}.jpg")
        messages = {"prompt": [{"content": QUESTION}], "completion": [{"content": answer}]}
        lines.append(json.dumps({"file_name": f"{name}.jpg", **messages}))
    (folder / "metadata.jsonl").write_text("\n".join(lines))
    script = shutil.copy(tune.__file__, tmp_path / "set/tune.py")

    # It would fetch compiled code from the Hub.
    monkeypatch.setattr("transformers.modeling_utils.kernelize", None)

    def run(*words):
        monkeypatch.setattr(sys, "argv", ["tune.py", *map(str, words)])
        runpy.run_path(str(script), run_name="__main__")
        return [float(each) for each in re.findall(r"loss (\S+)", capsys.readouterr().out)]

    return run


def tiny(family, folder):
    save_tiny(family, folder)
    processor = hf.AutoProcessor.from_pretrained(folder)
    processor.tokenizer.backend_tokenizer.normalizer = Lowercase()
    processor.save_pretrained(folder)
    return folder


@pytest.mark.parametrize("family", ["smolvlm", "qwen2_vl", "qwen2_5_vl"])
def test_the_loss_falls_and_the_adapter_is_a_judge_that_has_learned(family, train, store, tmp_path):
    losses = train(tiny(family, tmp_path / "base"), "after", "--passes", 20, "--rate", 0.02)
    assert 0 < losses[-1] < losses[0] / 4
    judge = spurlens.open_judge(store, "./after", device="cpu", dtype="float32").load()
    pictures = [Image.open(tmp_path / f"set/train/{name}.jpg") for name in ("white", "black")]
    [white], [black] = judge.ask([Request(each, [QUESTION]) for each in pictures])
    assert black.p_yes < 0.5 < white.p_yes


def test_an_adapter_is_trained_further_with_the_users_options(train, tmp_path):
    small = ["--option", "max_pixels=3136", "--rate", 0.02]
    first = train(tiny("qwen2_vl", tmp_path / "base"), "first", *small)
    assert train("first", "second", *small)[0] < first[0] / 1.5
    saved = hf.AutoProcessor.from_pretrained(tmp_path / "second").image_processor
    assert saved.size["longest_edge"] == 3136


def test_what_is_missing_or_in_the_way_is_named_before_a_model_is_loaded(train, tmp_path):
    with pytest.raises(SystemExit, match="set is in the way"):
        train(tmp_path / "no model", "set")
    (tmp_path / "set/train/black.jpg").unlink()
    with pytest.raises(SystemExit, match=r"missing:\n.*black\.jpg"):
        train(tmp_path / "no model", "after")


def test_a_set_that_was_saved_in_an_editor_is_read_or_its_bad_line_named(train, tmp_path):
    clean = tune.read_records(folder := tmp_path / "set/train")
    text = (file := folder / "metadata.jsonl").read_text()
    file.write_text(f"{text}\n\n", "utf-8-sig", newline="\r\n")
    assert tune.read_records(folder) == clean
    for broken, said in [(f"\n{{}}\n{text}", "Line 2 of"), ("", "has no examples")]:
        file.write_text(broken)
        with pytest.raises(SystemExit, match=said):
            train(tmp_path / "no model", "after")
