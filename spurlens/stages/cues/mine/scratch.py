"""Keeps every word's detections on disk until cues are chosen, so a killed run can resume."""

import hashlib
import shutil
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from spurlens.errors import SpurlensError
from spurlens.identity import Identity
from spurlens.models.protocols import Detection
from spurlens.stages.cues.mine.choosing import Floats

_NO_BOX = (np.nan,) * 4


class Scratch:
    """A folder beside the database, with a file per picture: each word's score and box."""

    def __init__(self, database: Path, detector: Identity, words: Sequence[str]) -> None:
        name = hashlib.sha256("\0".join([detector.digest, *words]).encode()).hexdigest()[:16]
        self._folder = database.with_name(f"{database.name}.mining") / name
        self._words = len(words)

    def has(self, content_hash: str) -> bool:
        file = self._folder / content_hash
        return file.exists() and file.stat().st_size == self._words * 5 * 4  # five float32 each

    def read(self, content_hash: str) -> Floats:
        return np.fromfile(self._folder / content_hash, np.float32).reshape(self._words, 5)

    def write(self, content_hash: str, found: Sequence[Detection]) -> None:
        rows = np.array([(each.score, *(each.box or _NO_BOX)) for each in found], np.float32)
        if not np.isfinite(rows[:, 0]).all():
            raise SpurlensError(
                "The detector gave a score that is not a number. Try --dtype float32."
            )
        self._folder.mkdir(parents=True, exist_ok=True)
        rows.tofile(self._folder / content_hash)

    def clear(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)
        with suppress(OSError):
            self._folder.parent.rmdir()
