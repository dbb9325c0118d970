"""Finds the batch size that fits, by halving it whenever memory runs out."""

import gc
import threading
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

import torch

from spurlens.errors import SpurlensError

Item = TypeVar("Item")
Result = TypeVar("Result")

# The CPU's and MPS's allocators, and CUDA's libraries, raise a plain RuntimeError.
_OUT_OF_MEMORY_MESSAGES = (
    "out of memory",
    "can't allocate memory",
    "not enough memory",
    "invalid buffer size",
    "bad_alloc",
    "alloc_failed",
)


class DoesNotFit(Exception):
    """Memory ran out, whichever allocator said so."""


def too_large(checkpoint: str, device: torch.device) -> SpurlensError:
    return SpurlensError(
        f"{checkpoint} runs out of memory on {device} with one picture. Free some memory, or use "
        "another --device."
    )


@contextmanager
def watched(device: torch.device) -> Iterator[None]:
    """Raise DoesNotFit if memory runs out, having given back what the failed call held."""
    try:
        yield
    except (RuntimeError, MemoryError) as error:
        typed = isinstance(error, torch.OutOfMemoryError | MemoryError)
        if not typed and not any(
            wording in str(error).lower() for wording in _OUT_OF_MEMORY_MESSAGES
        ):
            raise
        # The traceback keeps every layer's tensors alive.
        traceback.clear_frames(error.__traceback__)
        if device.type in ("cuda", "mps"):
            gc.collect()
            getattr(torch, device.type).empty_cache()
        raise DoesNotFit from error


class BatchSize:
    """How many items go into one call. It only shrinks, and all threads share it."""

    def __init__(self, most: int | None = None) -> None:
        self.most = most
        self._lock = threading.Lock()

    def shrink_to(self, size: int) -> None:
        with self._lock:
            self.most = min(self.most or size, size)

    def map(
        self, work: Callable[[Sequence[Item]], Sequence[Result]], items: Sequence[Item]
    ) -> list[Result]:
        """One result per item. Raises DoesNotFit only if a single item is too much."""
        results: list[Result] = []
        while len(results) < len(items):
            batch = items[len(results) :][: self.most]
            try:
                results += work(batch)
            except DoesNotFit:
                self.shrink_to((len(batch) + 1) // 2)
                if len(batch) == 1:
                    raise
        return results
