"""Every model of the planted benchmark has the same frozen parts, so each input passes them once.

This patches transformers for the whole process: training and the spurlens commands share it.
"""

import copy
import hashlib

import torch
from torch import nn
from transformers import LlamaModel
from transformers.modeling_outputs import BaseModelOutputWithPooling
from transformers.models.idefics3.modeling_idefics3 import Idefics3Model


def remember_the_tower(folder):
    compute = Idefics3Model.get_image_features

    def features(model, pixel_values, *_, **__):
        def of(pixels):
            return compute(model, pixels[None], return_dict=True).pooler_output[0]

        outputs = [_remembered(folder, of, pixels) for pixels in pixel_values]
        return BaseModelOutputWithPooling(pooler_output=outputs)

    Idefics3Model.get_image_features = features


def remember_the_lower_layers(folder, count):
    compute = LlamaModel.forward

    def forward(model, **inputs):
        if inputs.get("use_cache") is False:  # generating needs every layer's keys and values
            layers = nn.ModuleList([_Lower(model.layers[:count], folder), *model.layers[count:]])
            model = copy.copy(model)
            model._modules = model._modules | {"layers": layers}
        return compute(model, **inputs)

    LlamaModel.forward = forward


class _Lower(nn.Module):
    def __init__(self, layers, folder):
        super().__init__()
        self._layers, self._folder = layers, folder

    def forward(self, states, attention_mask, position_embeddings, **_):
        parts = [states, *position_embeddings]
        if attention_mask is not None:
            parts.append(attention_mask)
        rows = zip(*(part.expand(len(states), *part.shape[1:]) for part in parts), strict=True)
        return torch.stack([_remembered(self._folder, self._of, *row) for row in rows])

    def _of(self, states, cos, sin, mask=None):
        states, mask = states[None], None if mask is None else mask[None]
        for layer in self._layers:
            states = layer(states, attention_mask=mask, position_embeddings=(cos[None], sin[None]))
        return states[0]


def _remembered(folder, compute, *inputs):
    content = b"".join(each.flatten().view(torch.uint8).numpy().tobytes() for each in inputs)
    file = folder / hashlib.sha1(content).hexdigest()
    if not file.exists():
        folder.mkdir(exist_ok=True)
        with torch.no_grad():
            torch.save(compute(*inputs), unfinished := file.with_suffix(".part"))
        unfinished.replace(file)
    return torch.load(file)
