"""The fast judge against plain greedy `generate`, with a real model."""

import pytest
import torch
from transformers import AutoModelForImageTextToText, AutoProcessor

from spurlens import Request, read_answer
from spurlens.imaging.pictures import load_picture
from spurlens.language.prompts import PromptSet
from spurlens.models.local.checkpoints import pin
from spurlens.models.local.judge import LocalJudge

pytestmark = pytest.mark.real_models

MODEL = "HuggingFaceTB/SmolVLM-500M-Instruct"
OPTIONS = {"do_image_splitting": False}


@pytest.fixture(scope="module")
def judge():
    return LocalJudge(pin(MODEL, {**OPTIONS, "max_new_tokens": 6}, [], device="cpu"), "cpu")


@pytest.fixture(scope="module")
def generate(judge):
    processor = AutoProcessor.from_pretrained(MODEL)
    model = AutoModelForImageTextToText.from_pretrained(MODEL, dtype=judge.identity.dtype)

    @torch.inference_mode()
    def run(picture, question):
        content = [{"type": "image"}, {"type": "text", "text": question}]
        text = processor.apply_chat_template(
            [{"role": "user", "content": content}], add_generation_prompt=True
        )
        inputs = processor(text=text, images=[picture], return_tensors="pt", **OPTIONS)
        tokens = model.generate(**inputs, do_sample=False, max_new_tokens=6)
        return processor.decode(tokens[0, inputs.input_ids.shape[1] :], skip_special_tokens=True)

    return run


def test_it_agrees_with_generate(sample, judge, generate):
    prompts = PromptSet.of([])
    bowls, zebra = (load_picture(sample / f"coco/images/{n:012}.jpg") for n in (9, 34))
    requests = [
        Request(bowls, prompts.questions("bowl")[:2] + prompts.questions("elephant")),
        Request(zebra, [prompts.questions(name)[1] for name in ("zebra", "dining table", "bus")]),
    ]
    replies = [reply for row in judge.ask(requests) for reply in row]
    plain = [read_answer(generate(picture, text)) for picture, texts in requests for text in texts]
    assert [read_answer(reply.response) for reply in replies] == plain
    assert set(plain) == {"yes", "no"}
    assert [reply.p_yes > 0.5 for reply in replies] == [answer == "yes" for answer in plain]


def test_an_open_question_is_generated(sample, judge, generate):
    zebra = load_picture(sample / "coco/images/000000000034.jpg")
    question = "Which animal is this?"
    [[reply]] = judge.ask([Request(zebra, [question])])
    assert reply.response == generate(zebra, question).strip()
    assert "zebra" in reply.response.lower()
    assert reply.p_yes is None


def test_a_mistyped_option_gets_the_near_name(scored, cli):
    result = cli("judge", "--model", MODEL, "--option", "do_image_spliting=false", exits=1)
    assert "Did you mean 'do_image_splitting'?" in result.stderr
    assert scored.query("from audits") == []


def test_run_end_to_end(ingested, cli, tmp_path):
    cli("cues", "remove", "cup", "plate", "table")
    rows = (tmp_path / "pictures/kitchen.csv").read_text().splitlines()[:11]
    (tmp_path / "pictures/ten.csv").write_text("\n".join(rows))
    words = ["run", "pictures/ten.csv", "--detector", "google/owlvit-base-patch32", "-k", 2]
    words += ["--model", MODEL, "--option", "do_image_splitting=false"]
    first = cli(*words)
    assert "12 answers for 4 images" in first.stderr
    [best] = cli.rows("gaps")
    assert (best["dataset"], best["cue"], best["k"], best["model"]) == ("ten", "spoon", 2, MODEL)
    again = cli(*words)
    assert again.stderr.count("Nothing to do") == 2
    assert again.stdout == first.stdout
