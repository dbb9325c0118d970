"""Attention over packed prompts that skips what a token cannot see.

A question sees the picture and itself, and none of the other questions. With 80 of them, nine
tenths of the scores would be computed only to be masked.
"""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn
from transformers import AttentionInterface, AttentionMaskInterface
from transformers.integrations.sdpa_attention import sdpa_attention_forward
from transformers.masking_utils import sdpa_mask

ATTENTION = "spurlens_packed"
BLOCK = 128  # tokens that attend together

# Takes the query, key, value and mask, and gives batch, tokens, heads, width.
Attend = Callable[[Tensor, Tensor, Tensor, Tensor], Tensor]


def in_blocks(attend: Attend, query: Tensor, key: Tensor, value: Tensor, visible: Tensor) -> Tensor:
    """Each block of tokens is given only the keys that one of them sees."""
    length, parts = query.shape[2], []
    if length <= 2 * BLOCK:
        return attend(query, key, value, visible)
    for first in range(0, length, BLOCK):
        rows = slice(first, first + BLOCK)
        is_seen = visible[:, :, rows].flatten(0, 2).any(dim=0)
        is_seen[first] = True  # a block of padding sees nothing, and there must be some key
        seen = is_seen.nonzero()[:, 0]
        some_keys, some_values = key.index_select(2, seen), value.index_select(2, seen)
        parts.append(
            attend(query[:, :, rows], some_keys, some_values, visible[:, :, rows][..., seen])
        )
    return torch.cat(parts, dim=1)


def _attend(
    module: nn.Module, query: Tensor, key: Tensor, value: Tensor, mask: Tensor | None, **rest: Any
) -> tuple[Tensor, None]:
    def plain(query: Tensor, key: Tensor, value: Tensor, mask: Tensor | None) -> Tensor:
        return sdpa_attention_forward(module, query, key, value, mask, **rest)[0]

    if mask is not None and mask.dtype == torch.bool and query.shape[2] == key.shape[2]:
        return in_blocks(plain, query, key, value, mask), None
    return plain(query, key, value, mask), None


AttentionInterface.register(ATTENTION, _attend)
AttentionMaskInterface.register(ATTENTION, sdpa_mask)
