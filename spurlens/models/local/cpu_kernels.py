"""Faster bfloat16 CPU kernels for CLIP-style image towers and Llama-style language models."""

from itertools import product
from typing import Any

import torch
from torch import Tensor, nn
from transformers import AttentionInterface, AttentionMaskInterface
from transformers.integrations.sdpa_attention import sdpa_attention_forward
from transformers.masking_utils import sdpa_mask

from spurlens.models.local.hardware import cpu_has
from spurlens.models.local.packed_attention import in_blocks

# The packed layers call private operations of torch, which any release may change.
TESTED_TORCH = ("2.14",)

ATTENTION = "spurlens_cpu"
_QUICK_GELU = 1.702
# By the name in a configuration: oneDNN's operation, its variant, and a factor on its input.
_ACTIVATIONS = {
    "gelu": ("gelu", "none", 1.0),
    "gelu_pytorch_tanh": ("gelu", "tanh", 1.0),
    "quick_gelu": ("swish", "", _QUICK_GELU),  # x sigmoid(cx) is swish(cx) / c
}


def applies(device: torch.device, dtype: str) -> bool:
    tested = ".".join(torch.__version__.split(".")[:2]) in TESTED_TORCH
    return tested and device.type == "cpu" and dtype == "bfloat16" and cpu_has("avx512_bf16")


@torch.no_grad()
def speed_up(tower: Any) -> None:
    """Replace the kernels of an image tower in place. Its inputs and outputs are bfloat16."""
    activation = _ACTIVATIONS.get(tower.config.hidden_act)
    tower.embeddings.patch_embedding = _PatchProduct(tower.embeddings.patch_embedding)
    for layer in tower.encoder.layers:
        _pack_linear_parts(layer.self_attn)
        if activation:
            operation, variant, factor = activation
            up, down = layer.mlp.fc1, layer.mlp.fc2
            layer.mlp = nn.Sequential(
                _PackedLinear(up.weight * factor, up.bias * factor, operation, variant),
                _PackedLinear(down.weight / factor, down.bias),
            )
    if not cpu_has("amx_tile"):
        tower.config._attn_implementation = ATTENTION


@torch.no_grad()
def speed_up_language(model: Any) -> None:
    for layer in model.layers:
        _pack_linear_parts(layer.self_attn)
        _pack_linear_parts(layer.mlp)
    if not cpu_has("amx_tile"):
        model.config._attn_implementation = ATTENTION


def _pack_linear_parts(module: nn.Module) -> None:
    for name, part in list(module.named_children()):
        if isinstance(part, nn.Linear):
            setattr(module, name, _PackedLinear(part.weight, part.bias))


class _PatchProduct(nn.Module):
    """A convolution whose windows do not overlap is one matrix product, and faster as that."""

    def __init__(self, convolution: nn.Conv2d) -> None:
        super().__init__()
        self.weight = convolution.weight  # models ask for its dtype
        self._side = convolution.kernel_size[0]
        self._product = _PackedLinear(convolution.weight.flatten(1), convolution.bias)

    def forward(self, pixels: Tensor) -> Any:
        patches = pixels.unfold(2, self._side, self._side).unfold(3, self._side, self._side)
        return self._product(patches.permute(0, 2, 3, 1, 4, 5).flatten(3)).permute(0, 3, 1, 2)


class _PackedLinear(nn.Module):
    """A linear layer whose weights are laid out for oneDNN once, with its activation fused in."""

    def __init__(
        self, weight: Tensor, bias: Tensor | None, operation: str = "none", variant: str = ""
    ) -> None:
        super().__init__()
        self._weight = torch.ops.mkldnn._reorder_linear_weight(weight.bfloat16(), 1024)
        self._bias = None if bias is None else bias.detach().bfloat16()
        self._fused: tuple[str, list[float], str] = (operation, [], variant)

    def forward(self, inputs: Tensor) -> Any:
        return torch.ops.mkldnn._linear_pointwise(inputs, self._weight, self._bias, *self._fused)


def _attend(
    module: nn.Module, query: Tensor, key: Tensor, value: Tensor, mask: Tensor | None, **rest: Any
) -> tuple[Tensor, None]:
    """Without AMX, torch's fused attention multiplies at float32 speed. Plain bfloat16 products
    are twice as fast, as long as each block of scores stays in the cache."""
    batch, heads, length, width = query.shape
    if mask is not None and length == key.shape[2]:
        return in_blocks(_attend_masked, query * rest["scaling"], key, value, mask), None
    if mask is not None or getattr(module, "is_causal", False):
        return sdpa_attention_forward(module, query, key, value, mask, **rest)
    queries, keys, values = (
        part.reshape(batch * heads, length, width).contiguous()
        for part in (query * rest["scaling"], key, value)
    )
    mixed = torch.empty_like(values)
    for first in range(0, batch * heads, 2):
        block = slice(first, first + 2)
        torch.bmm((queries[block] @ keys[block].mT).softmax(-1), values[block], out=mixed[block])
    return mixed.view(batch, heads, length, width).transpose(1, 2), None


def _attend_masked(query: Tensor, key: Tensor, value: Tensor, visible: Tensor) -> Tensor:
    """Attention with a mask. Query heads that share a key head are multiplied together."""
    lowest = torch.finfo(query.dtype).min
    penalty = torch.zeros(visible.shape, dtype=query.dtype).masked_fill_(~visible, lowest)
    queries = query.unflatten(1, (key.shape[1], -1)).contiguous()
    mixed = torch.empty_like(queries)
    for row, head in product(*map(range, key.shape[:2])):
        scores = (queries[row, head] @ key[row, head].T).add_(penalty[row])
        torch.matmul(scores.softmax(-1), value[row, head], out=mixed[row, head])
    return mixed.flatten(1, 2).transpose(1, 2)


AttentionInterface.register(ATTENTION, _attend)
AttentionMaskInterface.register(ATTENTION, sdpa_mask)
