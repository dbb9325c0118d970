"""Gives a judge the secrets that its identity and the hints leave out of its options."""

from collections.abc import Mapping
from typing import Any

from spurlens.errors import SpurlensError
from spurlens.identity import SYSTEM, Identity, spelled
from spurlens.language.secrets import ANY_MASK
from spurlens.store.database import private_files


def whole_options(judge: Identity, given: Mapping[str, Any]) -> dict[str, Any]:
    """An option that was given with a mask, as in a hint, is as it was last given in full."""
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
    if secret := {name: value for name, value in whole.items() if _differs(judge, name, value)}:
        private_files.keep_options(judge, secret)
    return whole


def _differs(judge: Identity, name: str, value: Any) -> bool:
    return spelled(value) != spelled(judge.options[name])
