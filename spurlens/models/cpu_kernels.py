"""Faster bfloat16 kernels for a CLIP-style image tower on a CPU, where most of the time goes."""

from typing import Any

import torch
from torch import Tensor, nn
from transformers import AttentionInterface, AttentionMaskInterface
from transformers.integrations.sdpa_attention import sdpa_attention_forward
from transformers.masking_utils import sdpa_mask

from spurlens.models.hardware import cpu_has

# The packed layers call private operations of torch, which any release may change.
TESTED_TORCH = ("2.14",)

_ATTENTION = "spurlens_cpu"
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
    """Swap the kernels of a tower's layers in place. It then takes and gives bfloat16."""
    activation = _ACTIVATIONS.get(tower.config.hidden_act)
    for layer in tower.encoder.layers:
        for name, part in list(layer.self_attn.named_children()):
            if isinstance(part, nn.Linear):
                setattr(layer.self_attn, name, _PackedLinear(part.weight, part.bias))
        if activation:
            operation, variant, factor = activation
            up, down = layer.mlp.fc1, layer.mlp.fc2
            layer.mlp = nn.Sequential(
                _PackedLinear(up.weight * factor, up.bias * factor, operation, variant),
                _PackedLinear(down.weight / factor, down.bias),
            )
    if not cpu_has("amx_tile"):
        tower.config._attn_implementation = _ATTENTION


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
    if mask is not None:
        return sdpa_attention_forward(module, query, key, value, mask, **rest)
    batch, heads, length, width = query.shape
    queries, keys, values = (
        part.reshape(batch * heads, length, width).contiguous()
        for part in (query * rest["scaling"], key, value)
    )
    mixed = torch.empty_like(values)
    for first in range(0, batch * heads, 2):
        block = slice(first, first + 2)
        torch.bmm((queries[block] @ keys[block].mT).softmax(-1), values[block], out=mixed[block])
    return mixed.view(batch, heads, length, width).transpose(1, 2), None


AttentionInterface.register(_ATTENTION, _attend)
AttentionMaskInterface.register(_ATTENTION, sdpa_mask)
