"""Adapters, several devices, large pictures and cut-off replies, on small random models."""

import shutil

import pytest
import torch
from peft import LoraConfig, get_peft_model
from test_families import REQUESTS, judge_of, noise, one_thread  # noqa: F401
from tiny_families import save_tiny
from tiny_owl import save_tiny_owlv2
from transformers import AutoModelForImageTextToText

from spurlens import Request, SpurlensError, read_answer
from spurlens.models.local.checkpoints import pin
from spurlens.models.local.judge import LocalJudge
from spurlens.models.local.owl import OwlDetector

pytestmark = pytest.mark.slow


@pytest.fixture
def adapter(tmp_path):
    """An adapter's folder, beside its base and the two merged."""
    base = save_tiny("llava", tmp_path / "base")
    settings = LoraConfig(target_modules=["q_proj", "v_proj"], init_lora_weights=False)
    tuned = get_peft_model(AutoModelForImageTextToText.from_pretrained(base), settings)
    tuned.save_pretrained(tmp_path / "adapter")
    tuned.merge_and_unload().save_pretrained(shutil.copytree(base, tmp_path / "merged"))
    return tmp_path / "adapter"


def test_an_adapter_answers_as_the_merged_model(adapter):
    tuned, merged, base = (
        torch.cat(judge_of(adapter.with_name(name)).next_token_logits(REQUESTS))
        for name in ("adapter", "merged", "base")
    )
    torch.testing.assert_close(tuned, merged, atol=1e-3, rtol=0)
    assert (tuned - base).abs().max() > 0.1


def test_an_adapter_s_identity_covers_its_base(adapter):
    def now(*known):
        return pin(str(adapter), {}, known, dtype="float32")

    first = now()
    assert now(first) == first
    save_tiny("llava", adapter.with_name("base"), num_hidden_layers=1)
    second = now(first)
    (adapter / "adapter_model.safetensors").write_bytes(b"other weights")
    assert len({first.digest, second.digest, now(first, second).digest}) == 3
    (adapter / "adapter_config.json").write_text("{}")
    with pytest.raises(SpurlensError, match="names no base model"):
        now()


def test_device_auto_gives_the_same_logits(tmp_path):
    identity = pin(str(save_tiny("qwen2_vl", tmp_path)), {}, [], dtype="float32")
    spread, plain = (LocalJudge(identity, d).next_token_logits(REQUESTS) for d in ("auto", "cpu"))
    torch.testing.assert_close(spread, plain, atol=1e-3, rtol=0)


def test_a_picture_of_many_tokens_earns_a_warning(tmp_path):
    judge, notes = judge_of(save_tiny("qwen2_vl", tmp_path), max_pixels=10**7), []
    judge.tell(notes.append)
    judge.next_token_logits(REQUESTS)
    assert notes == []
    judge.next_token_logits([Request(noise(1800, 1800), ["cup ?"])])
    assert "--option max_pixels" in notes[0]


def test_a_reply_that_is_cut_off_is_no_answer(tmp_path):
    judge = judge_of(save_tiny("gemma3", tmp_path))
    said = [reply.response for row in judge.ask(REQUESTS) for reply in row]
    cut_off = [each for each in said if each.startswith("Cut off: ")]
    assert {read_answer(each) for each in cut_off} == {"unclear"}


def test_a_template_that_opens_the_reasoning_is_not_read_at_its_first_token(tmp_path):
    template = save_tiny("llava", tmp_path) / "chat_template.jinja"
    template.write_text(template.read_text() + " <think>")
    judge = judge_of(tmp_path)
    assert judge.next_token_logits(REQUESTS) is None
    replies = [reply for row in judge.ask(REQUESTS) for reply in row]
    assert {(read_answer(r.response), r.p_yes) for r in replies} == {("unclear", None)}


def test_a_system_message_reaches_the_model_or_is_refused(tmp_path):
    template = save_tiny("llava", tmp_path) / "chat_template.jinja"
    turn = "user <image> {{ messages[-1].content[1].text }} assistant"
    template.write_text(f"<s> {turn}")
    with pytest.raises(SpurlensError, match="drops a system message"):
        judge_of(tmp_path, system_message="see the cup")
    system = "{% if messages[1] %}{{ messages[0].content[0].text }}{% endif %}"
    template.write_text(f"<s> {system} {turn}")
    told, plain = judge_of(tmp_path, system_message="see the cup"), judge_of(tmp_path)
    assert not torch.allclose(*(each.next_token_logits(REQUESTS)[0] for each in (told, plain)))


def test_owlv2_gets_a_large_picture_shrunk(tmp_path, monkeypatch):
    detector = OwlDetector(pin(str(save_tiny_owlv2(tmp_path)), {"query": "{cue}"}, []), "cpu")
    kind, sizes = type(detector._processor.image_processor), []
    process = kind.preprocess
    monkeypatch.setattr(
        kind, "preprocess", lambda s, p, **k: (sizes.append(p[0].size), process(s, p, **k))[1]
    )
    for size in ((400, 300), (40, 30)):
        detector.detect([Request(noise(*size), ["cup"])])
    assert sizes == [(64, 48), (40, 30)]
