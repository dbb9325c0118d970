"""Finds the context cues that a vision-language model leans on.

The names below are the Python API. Each is imported on first use, to keep the CLI quick.
"""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from spurlens.api import *  # noqa: F403


def __getattr__(name: str) -> Any:
    # `from spurlens import names` also lands here, before Python looks for the submodule.
    if find_spec(f"{__name__}.{name}") is None:
        api = import_module("spurlens.api")
        if name == "__all__" or name in api.__all__:
            return getattr(api, name)
    raise AttributeError(f"module 'spurlens' has no attribute '{name}'")


def __dir__() -> list[str]:
    return [*import_module("spurlens.api").__all__]
