"""Names the weights in which a checkpoint and its model disagree, and the likely cause."""

from collections.abc import Collection
from dataclasses import dataclass

from spurlens.errors import SpurlensError, some_of

_SHOWN = 3  # keys that are listed for each kind of mismatch
_UNMERGED = "It holds an adapter that was not merged; call merge_and_unload() before saving."
# The likely cause, for an unused key that contains one of these parts.
_CAUSES = {
    "_orig_mod": "Its keys have `_orig_mod.` from torch.compile; save the model's `_orig_mod`.",
    "module": "Its keys have `module.` from a parallel wrapper; save the model's `module`.",
}


@dataclass(frozen=True)
class Mismatches:
    missing: Collection[str] = ()
    wrong_shape: Collection[str] = ()
    unused: Collection[str] = ()

    def __bool__(self) -> bool:
        return bool(self.missing or self.wrong_shape or self.unused)

    def of_model(self, name: object) -> SpurlensError:
        unmerged = any(map(is_of_an_adapter, self.unused))
        advice = _UNMERGED if unmerged else "Check that both come from one save_pretrained."
        return self._error(f"The weights of {name} do not fit its config.json.", advice)

    def of_adapter(self, name: object, base: str) -> SpurlensError:
        advice = "Check its adapter_config.json, and that it was trained on this base as a whole."
        return self._error(f"The adapter {name} does not fit its base, {base}.", advice)

    def _error(self, headline: str, advice: str) -> SpurlensError:
        kinds = {"Missing": self.missing, "Wrong shape": self.wrong_shape, "Unused": self.unused}
        lines = [f"{kind}: {some_of(sorted(keys), _SHOWN)}" for kind, keys in kinds.items() if keys]
        parts = {part for key in self.unused for part in key.split(".")}
        causes = [cause for part, cause in _CAUSES.items() if part in parts]
        return SpurlensError("\n".join([headline, *lines, causes[0] if causes else advice]))


def shapes(key: str, saved: str, wanted: str) -> str:
    return f"{key} ([{saved}] in place of [{wanted}])"


def is_of_an_adapter(key: str) -> bool:
    marks = ("lora_", "base_layer", "modules_to_save")
    return any(part.startswith(marks) for part in key.split("."))
