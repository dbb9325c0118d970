"""Restores the secrets that are masked in the database and in suggested commands."""

from collections.abc import Mapping
from typing import Any

from spurlens.errors import SpurlensError
from spurlens.identity import SYSTEM, Identity, spelled
from spurlens.language.secrets import ANY_MASK
from spurlens.store.database import private_files


def with_secrets(judge: Identity, given: Mapping[str, Any]) -> dict[str, Any]:
    """The options with each mask replaced by the last real value. New secrets are saved."""
    whole = dict(given)
    for name, value in given.items():
        if ANY_MASK.search(spelled(value)):
            if name not in (kept := private_files.options(judge)):
                flag = "--system" if name == SYSTEM else f"--option {name}=..."
                raise SpurlensError(
                    f"{judge.checkpoint} needs a secret that the database does not keep. "
                    f"Give it again with {flag}."
                )
            whole[name] = kept[name]
    if secret := {k: v for k, v in whole.items() if spelled(v) != spelled(judge.options[k])}:
        private_files.keep_options(judge, secret)
    return whole
