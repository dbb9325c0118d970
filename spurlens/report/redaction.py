"""Keeps the folders and server addresses of this machine out of a file that will be sent away."""

import os
import re
import shlex
from pathlib import Path

from spurlens.store import Session, Store, identities


class Redaction:
    def __init__(self, store: Store, db: Session) -> None:
        known = [*identities.every(db, "judge"), *identities.every(db, "detector")]
        names = {each.identity.checkpoint for each in known}
        addresses = {each.identity.address for each in known if each.identity.address}
        self._swaps = {f"--base-url {shlex.quote(each)}": "--base-url URL" for each in addresses}
        self._swaps[str(store.path)] = store.path.name
        if folders := [name for name in names if Path(name).is_absolute()]:
            # What is left still tells run1/final from run2/final.
            shared = os.path.commonpath([Path(name).parent for name in folders])
            self._swaps |= {name: f"…/{Path(name).relative_to(shared)}" for name in folders}
        longest_first = "|".join(map(re.escape, sorted(self._swaps, key=len, reverse=True)))
        self._private = re.compile(rf"(?<![\w/])(?:{longest_first})(?![\w/])")

    def __call__(self, text: str) -> str:
        return self._private.sub(lambda match: self._swaps[match[0]], text)
