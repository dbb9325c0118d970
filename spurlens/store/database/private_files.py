"""Keeps a judge's secrets in files that only the user can read.

They are kept away from the database, because people share that.
"""

import hashlib
import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from platformdirs import user_state_path

from spurlens.identity import Identity


def keep_address(judge: Identity, url: str) -> None:
    _write(_file("addresses", judge), url)


def address(judge: Identity) -> str | None:
    return _read(_file("addresses", judge))


def keep_options(judge: Identity, options: Mapping[str, Any]) -> None:
    _write(_options_file(judge), json.dumps(dict(options)))


def options(judge: Identity) -> dict[str, Any]:
    try:
        return dict(json.loads(_read(_options_file(judge)) or "{}"))
    except ValueError:
        return {}


def _options_file(judge: Identity) -> Path:
    """All checkpoints at an address share one file, so a key never goes to another address."""
    return _file("options", replace(judge, revision="", dtype=""))


def _file(kind: str, judge: Identity) -> Path:
    name = hashlib.sha256(f"{judge.digest} {judge.address}".encode()).hexdigest()[:32]
    return user_state_path("spurlens") / kind / name


def _read(file: Path) -> str | None:
    try:
        return file.read_text("utf-8")
    except OSError:
        return None


def _write(file: Path, text: str) -> None:
    # Without the file, the user is asked for the secret again.
    with suppress(OSError):
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        file.touch(mode=0o600)
        file.write_text(text, "utf-8")
