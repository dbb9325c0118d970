"""An adapter answers as it does under peft, or is refused."""

import shutil
import subprocess
import sys
from copy import deepcopy

import peft
import pytest
import torch
from stage_process import PATIENCE
from test_families import NEW_TOKENS, REQUESTS, judge_of, one_thread, plain_logits  # noqa: F401
from test_whole_models import beside, detector_of, reconfigure, rewrite, without
from tiny_families import IDS, save_tiny, save_tiny_chat
from tiny_owl import save_tiny_owlv2
from transformers import (
    AutoModelForCausalLM,
    AutoModelForImageTextToText,
    AutoProcessor,
    Owlv2ForObjectDetection,
)

from spurlens import SpurlensError
from spurlens.language.answers import CUT_OFF
from spurlens.models.local.chat import LocalChat
from spurlens.models.local.checkpoints import pin
from spurlens.models.local.judge import LocalJudge

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::UserWarning")]

CONFIG, WEIGHTS = "adapter_config.json", "adapter_model.safetensors"
TARGETS = {"target_modules": ["q_proj", "v_proj"]}
TOKENS = [IDS["cup"], IDS["assistant"]]
PROMPT = {"task_type": "CAUSAL_LM", "num_virtual_tokens": 4}


def lora(**settings):
    return peft.LoraConfig(**{**TARGETS, "r": 4, **settings})


RUN = {
    "lora": lora(lora_dropout=0.5),
    "lora for a causal model": lora(task_type="CAUSAL_LM"),
    "all linear layers": lora(target_modules="all-linear", exclude_modules=["k_proj"]),
    "one layer": lora(layers_to_transform=[1], layers_pattern="layers"),
    "ranks by layer": lora(rank_pattern={"q_proj": 2}, alpha_pattern={"v_proj": 16}),
    "embeddings": lora(target_modules=["embed_tokens", "lm_head"]),
    "parameters": lora(target_modules=[], target_parameters=["down_proj.weight"]),
    "rslora": lora(use_rslora=True),
    "dora": lora(use_dora=True),
    "all biases": lora(bias="all"),
    "biases of the targets": lora(bias="lora_only"),
    "lora's own bias": lora(lora_bias=True),
    "modules to save": lora(modules_to_save=["multi_modal_projector", "lm_head"]),
    "lora with tokens": lora(trainable_token_indices=TOKENS),
    **{
        start: lora(init_lora_weights=start)
        for start in ("gaussian", "orthogonal", "eva", "pissa", "olora")
    },
    "adalora": peft.AdaLoraConfig(**TARGETS, total_step=10),
    "ia3": peft.IA3Config(
        target_modules=["v_proj", "down_proj"], feedforward_modules=["down_proj"]
    ),
    "ln tuning": peft.LNTuningConfig(target_modules=["input_layernorm"]),
    "loha": peft.LoHaConfig(**TARGETS),
    "lokr": peft.LoKrConfig(**TARGETS),
    "oft": peft.OFTConfig(**TARGETS, oft_block_size=8),
    "tokens": peft.TrainableTokensConfig(token_indices=TOKENS),
    "vera": peft.VeraConfig(**TARGETS, r=4),
}
REFUSED = {
    "PREFIX_TUNING": peft.PrefixTuningConfig(**PROMPT),
    "PROMPT_TUNING": peft.PromptTuningConfig(**PROMPT),
    "P_TUNING": peft.PromptEncoderConfig(**PROMPT, encoder_hidden_size=8),
    "POLY": peft.PolyConfig(**TARGETS),
    "aLoRA": lora(task_type="CAUSAL_LM", alora_invocation_tokens=[IDS["assistant"]]),
    "init_lora_weights=pissa_niter_1": lora(init_lora_weights="pissa_niter_1"),
}


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    return save_tiny("llava", tmp_path_factory.mktemp("base"))


def train(base, config, folder, auto_class=AutoModelForImageTextToText):
    """Moves every weight that training would, saves the adapter, and returns peft's model."""
    torch.manual_seed(0)
    tuned = peft.get_peft_model(auto_class.from_pretrained(base), deepcopy(config))
    with torch.no_grad():
        for weights in tuned.parameters():
            if weights.requires_grad:
                weights += 0.2 * torch.randn_like(weights)
    tuned.save_pretrained(folder)
    return tuned.eval()


@torch.inference_mode()
def assert_answers_as(tuned, folder, base):
    """On the packed path and on the generate path, against the model that was never reloaded."""
    processor, logits, replies = AutoProcessor.from_pretrained(base), [], []
    for picture, questions in REQUESTS:
        for question in questions:
            content = [{"type": "image"}, {"type": "text", "text": question}]
            text = processor.apply_chat_template([{"role": "user", "content": content}])
            inputs = processor(text=[text], images=[[picture]], return_tensors="pt")
            logits.append(tuned(**inputs).logits[0, -1])
            tokens = tuned.generate(**inputs, do_sample=False, max_new_tokens=NEW_TOKENS)
            written = tokens[0, inputs.input_ids.shape[1] :]
            replies.append(processor.decode(written, skip_special_tokens=True))
    judge = judge_of(folder)
    packed = torch.cat(judge.next_token_logits(REQUESTS))
    torch.testing.assert_close(packed, torch.stack(logits), atol=5e-4, rtol=0)
    assert (packed - torch.cat(plain_logits(base))).abs().max() > 0.02
    judge._packs = False
    said = [each.response.removeprefix(CUT_OFF) for row in judge.ask(REQUESTS) for each in row]
    assert said == replies


@pytest.mark.parametrize("kind", RUN)
def test_an_adapter_answers_as_it_did_in_training(base, tmp_path, kind):
    assert_answers_as(train(base, RUN[kind], tmp_path), tmp_path, base)


def test_every_kind_that_is_run_is_tested():
    from spurlens.models.local.folders import KINDS

    assert {config.peft_type.value for config in RUN.values()} == set(KINDS)


@pytest.mark.parametrize(
    "config",
    [
        RUN["tokens"],
        RUN["lora with tokens"],
        RUN["embeddings"],
        lora(modules_to_save=["embed_tokens", "lm_head"]),
        lora(modules_to_save=["embed_tokens"], ensure_weight_tying=True),
    ],
)
def test_an_adapter_on_tied_embeddings_answers_as_it_did_in_training(tmp_path, config):
    base = save_tiny("qwen2_vl", tmp_path / "base")
    reconfigure(base, tie_word_embeddings=True)
    rewrite(base, without("lm_head"))
    assert_answers_as(train(base, config, tmp_path / "tuned"), tmp_path / "tuned", base)


def renamed(old, new):
    return lambda weights: {key.replace(old, new): each for key, each in weights.items()}


@pytest.mark.parametrize(
    ("new", "old"),
    [("model.model.language_model.", "model.language_model.model."), ("base_model.model.", "")],
    ids=["transformers 4", "no prefix"],
)
def test_a_lora_whose_keys_peft_can_translate_still_fits(base, tmp_path, new, old):
    tuned, saved = train(base, lora(), tmp_path), (tmp_path / WEIGHTS).read_bytes()
    assert new.encode() in saved
    rewrite(tmp_path, renamed(new, old), WEIGHTS)
    assert_answers_as(tuned, tmp_path, base)


def test_an_adapter_gives_the_same_logits_with_device_auto(base, tmp_path):
    train(base, RUN["modules to save"], tmp_path)
    identity = pin(str(tmp_path), {}, [], dtype="float32")
    spread, plain = (LocalJudge(identity, d).next_token_logits(REQUESTS) for d in ("auto", "cpu"))
    torch.testing.assert_close(spread, plain, atol=1e-3, rtol=0)


@pytest.mark.parametrize("kind", REFUSED)
def test_a_kind_that_would_not_answer_so_is_refused_when_it_is_named(base, tmp_path, kind):
    train(base, REFUSED[kind], tmp_path)
    with pytest.raises(SpurlensError, match=kind):
        pin(str(tmp_path), {}, [], dtype="float32")


@pytest.mark.parametrize(
    ("config", "settings", "message"),
    [
        (lora(), {"peft_type": "NEXT_YEAR"}, "kind NEXT_YEAR"),
        (lora(), {"layer_replication": [[0, 2], [1, 2]]}, "with layer_replication"),
        (lora(), {"use_next_year": True}, "with use_next_year"),
        (RUN["ia3"], {"use_next_year": True}, "use_next_year, which the installed peft"),
    ],
)
def test_what_is_not_known_is_refused(base, tmp_path, config, settings, message):
    train(base, config, tmp_path)
    reconfigure(tmp_path, CONFIG, **settings)
    with pytest.raises(SpurlensError, match=message):
        judge_of(tmp_path)


NAME_A_FOLDER = """
import sys
from spurlens import SpurlensError
from spurlens.identity import Identity
from spurlens.models.local import checkpoints

folder = checkpoints.Path(sys.argv[1])
judged = Identity(str(folder), "sha256:1+sha256:2", "float32", {}, checkpoints._stamp(folder))
try:
    checkpoints.pin(str(folder), {}, [judged])
except SpurlensError as error:
    print(error, "torch" in sys.modules)
"""


def test_a_refused_kind_with_stored_answers_is_refused_without_torch(base, tmp_path):
    train(base, REFUSED["PREFIX_TUNING"], tmp_path)
    command = [sys.executable, "-c", NAME_A_FOLDER, tmp_path]
    run = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE)
    assert "PREFIX_TUNING" in run.stdout, run.stderr
    assert run.stdout.endswith("False\n")


@pytest.mark.parametrize(
    ("kind", "spoil", "message"),
    [
        ("lora", renamed("layers", "blocks"), r"Missing: .*layers.* more\nUnused: .*blocks"),
        ("lora", renamed("base_model.", "_orig_mod.base_model."), "torch.compile"),
        ("lora", lambda _: {}, "Missing: .*lora_A"),
        ("lora", without("layers.1.self_attn.v_proj.lora_B"), r"Missing: \S*1\S*v_proj.lora_B"),
        ("lora", beside("q_proj", "k_proj"), r"Unused: \S*k_proj.lora_A"),
        ("lora", lambda old: {key: old[key][:2] for key in old}, r"Wrong shape: \S*lora_A"),
        ("dora", without("magnitude"), "Missing: .*magnitude"),
        ("all biases", without("fc1.bias"), "Missing: .*fc1.bias"),
        ("modules to save", without("lm_head"), "Missing: lm_head.weight"),
        ("lora with tokens", without("tokens_delta"), "Missing: .*tokens_delta"),
        *[
            (kind, without("layers.1."), r"Missing: \S*layers\.1\.")
            for kind in ("adalora", "ia3", "ln tuning", "loha", "lokr", "oft", "vera")
        ],
        ("tokens", without("tokens_delta"), "Missing: .*tokens_delta"),
    ],
)
def test_keys_that_do_not_fit_are_named(base, tmp_path, kind, spoil, message):
    train(base, RUN[kind], tmp_path)
    rewrite(tmp_path, spoil, WEIGHTS)
    with pytest.raises(SpurlensError, match=message):
        judge_of(tmp_path)


def test_a_base_with_missing_weights_is_refused(tmp_path):
    base = save_tiny("llava", tmp_path / "base")
    train(base, lora(), tmp_path / "tuned")
    rewrite(base, without("linear_1.weight"))
    with pytest.raises(SpurlensError, match=r"base do not fit.*\nMissing: \S*linear_1.weight"):
        judge_of(tmp_path / "tuned")


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda base, to: shutil.copytree(base, to, dirs_exist_ok=True), "both an adapter"),
        (lambda _, to: (to / "non_lora_trainables.bin").touch(), "non_lora_trainables.bin"),
        (lambda _, to: (to / WEIGHTS).unlink(), f"no {WEIGHTS}"),
        (lambda _, to: reconfigure(to, CONFIG, base_model_name_or_path=str(to)), "adapter too"),
    ],
)
def test_a_folder_that_is_not_just_one_adapter_is_refused(base, tmp_path, spoil, message):
    train(base, lora(), tmp_path)
    shutil.copy(base / "config.json", tmp_path)  # as some trainers do
    pin(str(tmp_path), {}, [], dtype="float32")
    spoil(base, tmp_path)
    with pytest.raises(SpurlensError, match=message):
        pin(str(tmp_path), {}, [], dtype="float32")


def test_a_chat_model_s_adapter_is_run_or_refused_too(tmp_path, monkeypatch):
    monkeypatch.setattr("spurlens.models.local.hardware.best_dtype", lambda _: "float32")
    base, folder = save_tiny_chat(tmp_path / "base"), tmp_path / "tuned"
    shutil.copytree(base, folder, ignore=shutil.ignore_patterns("config.json", "model.*"))
    tuned, tokens = train(base, lora(), folder, AutoModelForCausalLM), torch.tensor([TOKENS])
    chat = LocalChat(str(folder), "cpu")
    torch.testing.assert_close(chat._model(tokens).logits, tuned(tokens).logits)
    rewrite(folder, without("layers.1."), WEIGHTS)
    with pytest.raises(SpurlensError, match=r"Missing: \S*layers\.1\."):
        LocalChat(str(folder), "cpu")


def test_a_detector_s_adapter_is_refused(tmp_path):
    base, folder = save_tiny_owlv2(tmp_path / "base"), tmp_path / "tuned"
    shutil.copytree(base, folder, ignore=shutil.ignore_patterns("model.*"))
    train(base, lora(), folder, Owlv2ForObjectDetection)
    with pytest.raises(SpurlensError, match="holds an adapter where a whole model is needed"):
        detector_of(folder)
