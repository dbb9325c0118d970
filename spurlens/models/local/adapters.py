"""Loads a PEFT adapter into a model, and refuses it if a weight is missing, unused or misshapen."""

import re
import warnings
from dataclasses import fields
from pathlib import Path
from typing import Any

from peft import PeftConfig, PeftModel
from torch import nn

from spurlens.errors import SpurlensError, some_of
from spurlens.models.local import folders
from spurlens.models.local.whole_models import Mismatches, shapes

_PREFIX = "base_model.model."  # what peft puts before each of the model's keys
_WRONG_SHAPE = re.compile(r"size mismatch for (\S+): .*?Size\(\[(.*?)\]\).*?Size\(\[(.*?)\]\)")


def adapted(model: nn.Module, folder: Path) -> Any:
    """The model with the adapter in its layers. Merging would round small changes away."""
    folders.require_runnable(folder)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # peft warns of the mismatches, which are errors here
        mismatches = _load(model, folder, _config(folder))
    if mismatches:
        raise mismatches.of_adapter(folder, folders.named_base(folder)[0])
    return model.requires_grad_(False).eval()


def _config(folder: Path) -> PeftConfig:
    config = PeftConfig.from_pretrained(str(folder))
    known = {field.name for field in fields(config)}
    settings = folders.adapter_settings(folder)
    if ignored := sorted(key for key in settings if settings[key] and key not in known):
        raise SpurlensError(
            f"{folder} sets {some_of(ignored)}, which the installed peft would ignore. Install "
            "the peft that trained it."
        )
    return config


def _load(model: nn.Module, folder: Path, config: PeftConfig) -> Mismatches:
    """peft changes the model in place and hides missing and unused keys, so a hook gets them."""
    missing: set[str] = set()
    unused: set[str] = set()

    def note(_: nn.Module, report: Any) -> None:
        missing.update(map(_plain, report.missing_keys))
        unused.update(map(_plain, report.unexpected_keys))

    try:
        with model.register_load_state_dict_post_hook(note):
            # Loaded as trainable, since the trainable weights are those that the file must hold.
            PeftModel.from_pretrained(model, folder, config=config, is_trainable=True)
    except KeyError as error:  # a module to save, which peft looks up before it loads anything
        if not str(error.args[0]).startswith(_PREFIX):
            raise
        return Mismatches(missing=[_plain(error.args[0])])
    except RuntimeError as error:
        if not (found := _WRONG_SHAPE.findall(str(error))):
            raise
        return Mismatches(
            wrong_shape=[shapes(_plain(key), saved, own) for key, saved, own in found]
        )
    # A tied weight has several names, and is loaded if any of them is.
    weights = dict(model.named_parameters(remove_duplicate=False))
    loaded = {id(weight) for key, weight in weights.items() if key not in missing}
    lacking = [
        key for key, each in weights.items() if each.requires_grad and id(each) not in loaded
    ]
    return Mismatches(missing=lacking, unused=unused)


def _plain(key: str) -> str:
    return key.removeprefix(_PREFIX)
