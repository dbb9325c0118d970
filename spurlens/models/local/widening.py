"""Runs a bfloat16 model at nearly float32's speed on a CPU that has no bfloat16 instructions.

A database pins its models' dtype, so this is needed whenever it moves to such a machine. Each
product is computed in float32 and rounded once, as bfloat16 hardware does.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import torch
from torch.nn import functional
from torch.overrides import TorchFunctionMode

_PRODUCTS = (functional.linear, functional.conv2d, functional.scaled_dot_product_attention)


class WideProducts(TorchFunctionMode):
    def __torch_function__(
        self,
        func: Callable[..., Any],
        types: object,
        args: Sequence[Any] = (),
        kwargs: Mapping[str, Any] | None = None,
    ) -> Any:
        kwargs = kwargs or {}
        if func not in _PRODUCTS or not (args and _is_bfloat16(args[0])):
            return func(*args, **kwargs)
        wide = {name: _widened(value) for name, value in kwargs.items()}
        return func(*map(_widened, args), **wide).bfloat16()


def _is_bfloat16(value: Any) -> bool:
    return isinstance(value, torch.Tensor) and value.dtype == torch.bfloat16


def _widened(value: Any) -> Any:
    return value.float() if _is_bfloat16(value) else value
