"""Checks, without torch, that a model's folder would load as the model that was saved in it."""

import json
import os
from pathlib import Path
from typing import Any

from spurlens.errors import SpurlensError, some_of

ADAPTER_CONFIG = "adapter_config.json"

# These adapters change only the model's layers, so they work without peft's forward pass. Each
# kind, and each of LoRA's settings below, is tested against that pass.
KINDS = ("LORA", "ADALORA", "IA3", "LN_TUNING", "LOHA", "LOKR", "OFT", "TRAINABLE_TOKENS", "VERA")

# Any other setting is refused, because variants such as aLoRA also have the kind LORA.
_LORA_SETTINGS = (
    *("peft_type", "peft_version", "task_type", "auto_mapping", "inference_mode"),
    *("base_model_name_or_path", "revision"),
    *("target_modules", "target_parameters", "exclude_modules"),
    *("layers_to_transform", "layers_pattern"),
    *("r", "rank_pattern", "lora_alpha", "alpha_pattern", "use_rslora", "use_dora"),
    *("bias", "lora_bias", "modules_to_save", "trainable_token_indices", "ensure_weight_tying"),
    "init_lora_weights",
    # These affect answers only together with a setting that is refused.
    *("lora_dropout", "fan_in_fan_out", "eva_config", "megatron_core", "qalora_group_size"),
)
# Other initialisations change the base's weights in a way that loading cannot repeat.
_LORA_INITS = (True, False, "gaussian", "orthogonal", "eva", "pissa", "olora")

_ADAPTER_WEIGHTS = ("adapter_model.safetensors", "adapter_model.bin")
_SINGLE, _INDEX = "model.safetensors", "model.safetensors.index.json"
_FULL_WEIGHTS = (_SINGLE, _INDEX, "pytorch_model.bin", "pytorch_model.bin.index.json")
_MERGE = "Merge it with merge_and_unload() and give that folder, or serve it and give openai:NAME."


def is_adapter(folder: Path) -> bool:
    return (folder / ADAPTER_CONFIG).is_file()


def named_base(adapter: Path) -> tuple[str, str | None]:
    """The name and revision of the model under an adapter."""
    try:
        settings = adapter_settings(adapter)
        return os.fspath(settings["base_model_name_or_path"]), settings.get("revision")
    except (ValueError, LookupError, TypeError) as error:
        raise SpurlensError(f"{adapter}/{ADAPTER_CONFIG} names no base model.") from error


def adapter_settings(adapter: Path) -> Any:
    return json.loads((adapter / ADAPTER_CONFIG).read_bytes())


def require_runnable(folder: Path) -> None:
    if not is_adapter(folder):
        _require_one_set_of_weights(folder)
        return
    base = Path(named_base(folder)[0])
    _require_known_kind(folder)
    _require_adapter_alone(folder)
    if is_adapter(base):
        raise SpurlensError(
            f"{folder} is an adapter on {base}, which is an adapter too. Merge that one into its "
            f"own base, and name the result as base_model_name_or_path in {ADAPTER_CONFIG}."
        )
    _require_one_set_of_weights(base)


def _require_known_kind(adapter: Path) -> None:
    settings = adapter_settings(adapter)
    kind = settings.get("peft_type")
    if kind not in KINDS:
        raise SpurlensError(
            f"{adapter} is an adapter of the kind {kind}, and spurlens runs only "
            f"{', '.join(KINDS)}. Serve it and give openai:NAME, or merge it if peft can."
        )
    if kind != "LORA":
        return
    if settings.get("alora_invocation_tokens"):
        raise SpurlensError(
            f"{adapter} is an aLoRA adapter, which spurlens does not run. Serve it and give "
            "openai:NAME."
        )
    if others := sorted(key for key in settings if settings[key] and key not in _LORA_SETTINGS):
        raise SpurlensError(
            f"{adapter} is a LoRA with {some_of(others)}, which spurlens does not run. {_MERGE}"
        )
    if (start := settings.get("init_lora_weights", True)) not in _LORA_INITS:
        raise SpurlensError(
            f"{adapter} is a LoRA with init_lora_weights={start}, which may have changed its base "
            "in a way that loading cannot repeat. Save the trained model merged, or convert the "
            "adapter with save_pretrained's path_initial_model_for_weight_conversion."
        )


def _require_adapter_alone(adapter: Path) -> None:
    if full := [name for name in _FULL_WEIGHTS if (adapter / name).is_file()]:
        raise SpurlensError(
            f"{adapter} holds both an adapter ({ADAPTER_CONFIG}) and a whole model ({full[0]}). "
            "Give each a folder of its own."
        )
    if not any((adapter / name).is_file() for name in _ADAPTER_WEIGHTS):
        raise SpurlensError(f"{adapter} has {ADAPTER_CONFIG} but no {_ADAPTER_WEIGHTS[0]}.")
    # LLaVA's training scripts, and those based on them, save the trained projector in this file.
    if beside := sorted(file.name for file in adapter.glob("non_lora_*")):
        raise SpurlensError(
            f"{adapter} has trained weights in {beside[0]}, which peft does not read. Merge them "
            "and the adapter into the base with the code that trained it, and give that folder."
        )


def _require_one_set_of_weights(folder: Path) -> None:
    """transformers loads the single file, even if the shards are newer."""
    if not ((folder / _SINGLE).is_file() and (folder / _INDEX).is_file()):
        return
    if shards := sorted(file.name for file in folder.glob("model-*-of-*.safetensors")):
        raise SpurlensError(
            f"{folder} holds two sets of weights, {_SINGLE} and the shards from {shards[0]} on. "
            "Remove the set that you do not want."
        )
