"""Loads a model only if no weight is missing. transformers would fill those with random ones."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

from torch import nn
from transformers.utils.peft_utils import find_adapter_config_file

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
        unmerged = any(map(_is_of_an_adapter, self.unused))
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


def _is_of_an_adapter(key: str) -> bool:
    marks = ("lora_", "base_layer", "modules_to_save")
    return any(part.startswith(marks) for part in key.split("."))


def load_complete(auto_class: Any, where: Mapping[str, Any], **settings: Any) -> Any:
    """`where` is what `checkpoints.location` gives. Both go to `from_pretrained`."""
    name = where["pretrained_model_name_or_path"]
    # transformers would load an adapter on an unpinned base, and check only the adapter's keys.
    if find_adapter_config_file(str(name), revision=where.get("revision")):
        raise SpurlensError(
            f"{name} holds an adapter where a whole model is needed. Merge it with "
            "merge_and_unload() and give that folder."
        )
    model, report = auto_class.from_pretrained(
        **{**where, "trust_remote_code": False},
        **settings,
        use_kernels=False,  # on a GPU it would fetch compiled code from the Hub, and fail offline
        output_loading_info=True,
        ignore_mismatched_sizes=True,  # otherwise its error refers to a log that we silence
    )
    missing, unused = report["missing_keys"], report["unexpected_keys"]
    wrong_shape = [
        shapes(key, *(", ".join(map(str, shape)) for shape in both))
        for key, *both in report["mismatched_keys"]
    ]
    if not missing:  # otherwise list all unused keys, which may be the missing ones renamed
        unused = [key for key in unused if _would_change_answers(key, model)]
    if mismatches := Mismatches(missing, wrong_shape, unused):
        raise mismatches.of_model(name)
    return model


def _would_change_answers(unused_key: str, model: Any) -> bool:
    """True for an extra layer, bias or scale. False for another task's head or an old buffer."""
    # With an `auto_map`, the checkpoint was made by code of its own, which is not run here.
    if _is_of_an_adapter(unused_key) or getattr(model.config, "auto_map", None):
        return True
    starts_in_base = unused_key.partition(".")[0] in dict(model.base_model.named_children())
    path = [model.base_model if starts_in_base else model]
    for name in unused_key.split("."):
        if (child := dict(path[-1].named_children()).get(name)) is None:
            break
        path.append(child)
    in_layers = any(isinstance(module, nn.ModuleList) for module in path)
    return hasattr(path[-1], "weight") or (in_layers and unused_key.endswith("weight"))
