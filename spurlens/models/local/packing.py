"""Lays several prompts out as one sequence in which what they share appears once.

The prompts form a tree of tokens. Each token attends only to its ancestors and keeps the position
that it has in its own prompt, so every prompt gets the logits that it would get alone.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import torch


@dataclass(frozen=True)
class Packed:
    """Rows padded on the left. The last tokens of a row end its prompts, in their order."""

    tokens: torch.Tensor  # batch, length
    positions: torch.Tensor  # batch, length
    visible: torch.Tensor  # batch, 1, length, length


def pack(rows: Sequence[Sequence[Sequence[int]]], padding: int) -> Packed:
    """Pack each row's prompts, given as token ids."""
    trees = [_tree(prompts) for prompts in rows]
    length = max(len(tokens) for tokens, _ in trees)
    packed = torch.full((len(rows), length), padding)
    positions = torch.zeros_like(packed)
    # A padding token sees itself, as attention over nothing is undefined.
    visible = torch.eye(length, dtype=torch.bool).repeat(len(rows), 1, 1)
    for row, (tokens, parents) in enumerate(trees):
        start = length - len(tokens)
        packed[row, start:] = torch.tensor(tokens)
        sees = visible[row, start:, start:].numpy()
        depths = positions[row, start:].numpy()
        for node, parent in enumerate(parents):
            if parent >= 0:
                sees[node] |= sees[parent]
                depths[node] = depths[parent] + 1
    return Packed(packed, positions, visible[:, None])


def _tree(prompts: Sequence[Sequence[int]]) -> tuple[list[int], list[int]]:
    """Each node's token and parent. Parents come first, and the prompts' last tokens last."""
    nodes: dict[tuple[int, int], int] = {}
    ends = []
    for prompt in prompts:
        parent = -1
        for token in prompt[:-1]:
            parent = nodes.setdefault((parent, token), len(nodes))
        ends.append((parent, prompt[-1]))
    edges = [*nodes, *ends]
    return [token for _, token in edges], [parent for parent, _ in edges]
