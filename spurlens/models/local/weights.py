"""Loads an image-text model: onto one device or across several, and with its adapter."""

from typing import Any

import torch
from transformers import AutoModelForImageTextToText, AutoProcessor

from spurlens.identity import Identity
from spurlens.models.local import checkpoints, cpu_kernels, memory, packed_attention
from spurlens.models.local.families import can_pack
from spurlens.models.local.whole_models import load_complete

_PROCESSOR_FILES = ("processor_config.json", "preprocessor_config.json")


def load_model(identity: Identity, device: torch.device, *, spread: bool) -> Any:
    """With `spread`, accelerate fills one card after the other. Raises DoesNotFit."""
    base = checkpoints.base_of(identity)
    with memory.watched(device):
        model = load_complete(
            AutoModelForImageTextToText,
            checkpoints.location(base or identity),
            dtype=identity.dtype,
            device_map="auto" if spread else None,
        )
        if "disk" in getattr(model, "hf_device_map", {}).values():
            raise memory.DoesNotFit
        if base:
            from spurlens.models.local.adapters import adapted

            model = adapted(model, checkpoints.location(identity)["pretrained_model_name_or_path"])
        model = (model if spread else model.to(device)).eval()
    if model.config.model_type == "idefics3" and cpu_kernels.applies(device, identity.dtype):
        tower, language = model.model.vision_model, model.model.text_model
        if not _is_adapted(tower):
            cpu_kernels.speed_up(tower)
        if language.config.model_type == "llama" and not _is_adapted(language):
            cpu_kernels.speed_up_language(language)
    text = model.config.get_text_config()
    if device.type == "cpu" and text._attn_implementation == "sdpa" and can_pack(model.config):
        text._attn_implementation = packed_attention.ATTENTION
    return model


def load_processor(identity: Identity) -> Any:
    """An adapter that was saved without a processor uses its base model's."""
    where = checkpoints.location(identity)
    if base := checkpoints.base_of(identity):
        folder = where["pretrained_model_name_or_path"]
        if not any((folder / name).is_file() for name in _PROCESSOR_FILES):
            where = checkpoints.location(base)
    return AutoProcessor.from_pretrained(**where)


def _is_adapted(module: torch.nn.Module) -> bool:
    return any(type(part).__module__.startswith("peft.") for part in module.modules())
