"""What tells one detector or judge from another."""

import hashlib
import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

IMPORTED = "imported"
FINGERPRINT = "sha256:"
SERVED = "openai:"
SYSTEM = "system_message"  # the option that holds it
CHANGE = "change-"  # with a number, the revision of a checkpoint that was found under an old name


@dataclass(frozen=True)
class Identity:
    """All that changes a model's output. Results of two identities never pool in one gap."""

    checkpoint: str
    revision: str = ""
    dtype: str = ""
    options: Mapping[str, Any] = field(default_factory=dict)
    # These help to find the model again, and are no part of the identity.
    folder_stamp: str | None = field(default=None, compare=False)
    address: str | None = field(default=None, compare=False)
    limits: Sequence[str] = field(default=(), compare=False)

    @property
    def digest(self) -> str:
        # A folder is known by its contents, so moving or renaming it costs nothing.
        checkpoint = "" if self.revision.startswith(FINGERPRINT) else self.checkpoint
        parts = [checkpoint, self.revision, self.dtype, dict(self.options)]
        return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:16]

    @property
    def full_name(self) -> str:
        """A name that holds whichever other identities its checkpoint has."""
        return f"{self.checkpoint}@{','.join(self._marks) or 'default'}"

    @property
    def change(self) -> int:
        """Which change of a served name's checkpoint this is; 0 if it is none."""
        number = re.fullmatch(rf"{CHANGE}(\d+)", self.revision)
        return int(number[1]) if number and self.checkpoint.startswith(SERVED) else 0

    def answers_to(self, name: str) -> bool:
        """Whether the name is the checkpoint's with some of what the full name has after it."""
        marks = {*self._marks, self.revision, self.digest[:8]}
        typed = name.removeprefix(f"{self.checkpoint}@")
        return typed not in (name, "") and set(typed.split(",")) <= marks

    def suffix_beside(self, first: "Identity") -> str:
        """What this identity has that the first of the same name has not."""
        parts = [self.dtype] if self.dtype != first.dtype else []
        if self.revision != first.revision:
            parts.append(self._short_revision)
        for key in sorted({*self.options, *first.options}):
            if self.options.get(key) != first.options.get(key):
                parts.append(self._option(key))
        return ",".join(filter(None, parts)) or "default"

    @property
    def _marks(self) -> list[str]:
        marks = [self._short_revision, self.dtype, *map(self._option, sorted(self.options))]
        return [mark for mark in marks if mark]

    @property
    def _short_revision(self) -> str:
        """A user's own name for a served checkpoint stays whole. Any other is a hash."""
        served = self.checkpoint.startswith(SERVED)
        return self.revision if served else self.revision.removeprefix(FINGERPRINT)[:12]

    def _option(self, key: str) -> str:
        value = spelled(self.options.get(key, "default"))
        if key == SYSTEM and key in self.options:
            return f"system={hashlib.sha256(value.encode()).hexdigest()[:8]}"
        return f"{key}={value}"


def spelled(value: Any) -> str:
    """An option's value as it is typed after `KEY=`."""
    return value if isinstance(value, str) else json.dumps(value)
