"""Where a local model runs, and in what precision."""

import threading
from contextlib import AbstractContextManager, nullcontext

import torch

from spurlens.errors import SpurlensError, first_line
from spurlens.models.local.widening import WideProducts
from spurlens.models.protocols import Pace

# Pixels that may be in work at once. Qwen's processor needs most, 40 bytes for each: 2.6 GB.
_PIXELS_AHEAD = 64_000_000


def pick_device(name: str | None) -> torch.device:
    """The named device; else, or for `auto`, CUDA, then MPS, then the CPU."""
    if name in (None, "auto"):
        if torch.cuda.is_available():
            return torch.device("cuda")
        return torch.device("mps" if torch.backends.mps.is_available() else "cpu")
    try:
        return torch.empty(1, device=name).device
    except (RuntimeError, AssertionError) as error:
        raise SpurlensError(
            f"Cannot use the device '{name}': {first_line(error)[:120]}. Try --device cpu."
        ) from error


def best_dtype(device: torch.device) -> str:
    """bfloat16 where the hardware has instructions for it; emulated, it is slower."""
    if device.type == "cuda":
        return "bfloat16" if torch.cuda.is_bf16_supported(including_emulation=False) else "float16"
    if device.type == "cpu":
        return "bfloat16" if _cpu_has_bfloat16() else "float32"
    return "bfloat16"


def cpu_has(instructions: str) -> bool:
    """False on a torch that is too old to say."""
    if not hasattr(torch.cpu, "get_capabilities"):
        return False
    return bool(torch.cpu.get_capabilities().get(instructions))


def _cpu_has_bfloat16() -> bool:
    return cpu_has("avx512_bf16") or cpu_has("amx_tile")


class Scheduler:
    """Lets several threads use one model, so that decoding overlaps computing.

    On an accelerator they prepare pictures side by side and take turns at the model. On a CPU two
    threads compute at once with half the cores each, which wastes less than sharing every product.
    """

    def __init__(self, device: torch.device, dtype: str) -> None:
        # Asking for avx2 tells a CPU without bfloat16 from a torch that is too old to say.
        self._widens = dtype == "bfloat16" and cpu_has("avx2") and not _cpu_has_bfloat16()
        self._on_cpu = device.type == "cpu"
        self._on_cuda = device.type == "cuda"
        self._cores = torch.get_num_threads()
        self._lock = threading.Lock()
        batch_size = 2 if self._on_cpu else _batch_size(device)
        threads = min(2, self._cores) if self._on_cpu else max(2, min(16, self._cores))
        self.pace = Pace(batch_size, threads, pixels_ahead=_PIXELS_AHEAD)

    def staged(self, tensor: torch.Tensor) -> torch.Tensor:
        """In pinned memory, from which CUDA copies at full speed and without waiting."""
        return tensor.pin_memory() if self._on_cuda else tensor

    def turn(self) -> AbstractContextManager[object]:
        if not self._on_cpu:
            return self._lock
        share = max(1, self._cores // 2)
        on_worker = threading.current_thread() is not threading.main_thread()
        if on_worker and torch.get_num_threads() != share:
            torch.set_num_threads(share)
        return WideProducts() if self._widens else nullcontext()


def _batch_size(device: torch.device) -> int:
    """A picture for every 2 GB that the weights have left free. Too many are halved later."""
    if device.type != "cuda":
        return 4
    free, _ = torch.cuda.mem_get_info(device)
    return max(1, min(32, free // 2**31))
