"""What tells one detector or judge from another."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

IMPORTED = "imported"
FINGERPRINT = "sha256:"
SERVED = "openai:"


@dataclass(frozen=True)
class Identity:
    """All that changes a model's output. Results of two identities never pool in one gap."""

    checkpoint: str
    revision: str = ""
    dtype: str = ""
    options: Mapping[str, Any] = field(default_factory=dict)
    # These two help to find the model again, and are no part of the identity.
    folder_stamp: str | None = field(default=None, compare=False)
    address: str | None = field(default=None, compare=False)

    @property
    def digest(self) -> str:
        # A folder is known by its contents, so moving or renaming it costs nothing.
        checkpoint = "" if self.revision.startswith(FINGERPRINT) else self.checkpoint
        parts = [checkpoint, self.revision, self.dtype, dict(self.options)]
        return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:16]

    def suffix_beside(self, first: "Identity") -> str:
        """What this identity has that the first of the same name has not."""
        parts = [self.dtype] if self.dtype != first.dtype else []
        if self.revision != first.revision:
            parts.append(self.revision.removeprefix(FINGERPRINT)[:12])
        for key in sorted({*self.options, *first.options}):
            if self.options.get(key) != first.options.get(key):
                parts.append(f"{key}={spelled(self.options.get(key, 'default'))}")
        return ",".join(filter(None, parts)) or "default"


def spelled(value: Any) -> str:
    """An option's value as it is typed after `KEY=`."""
    return value if isinstance(value, str) else json.dumps(value)
