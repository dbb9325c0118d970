"""Keeps what the detector saw in each picture, so that a new cue needs no picture."""

import threading
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from spurlens.identity import Identity
from spurlens.models.protocols import KeepsFeatures
from spurlens.running.execution import Loader, Outcome, requests_for
from spurlens.store.answers.plans import Job

_CHECKSUM_BYTES = 4
_ROOM_LOCK = threading.Lock()  # not on the instance, which is pickled for Ray


class FeatureCache:
    """A disposable folder beside the database, with a file for each detector and image.

    A stage calls it in place of the detector. It grows until it holds `limit` bytes.
    """

    def __init__(self, database: Path, detector: Identity, limit: int = 0) -> None:
        self.root = database.with_name(f"{database.name}.features")
        # The query reaches only the text tower, so every wording shares these.
        self.folder = self.root / replace(detector, options={}).digest
        self._room = limit - self.size() if limit else 0

    def size(self) -> int:
        return sum(file.stat().st_size for file in self.root.glob("*/*"))

    def holds(self, job: Job) -> bool:
        return self._file(job).exists()

    def described(self, jobs: Iterable[Job]) -> str:
        kept = [self.holds(job) for job in jobs]
        text = f"Features of {sum(kept):,} of {len(kept):,} images are in {self.root}"
        more = "" if all(kept) else " --features-limit allows more."
        return f"{text} ({self.size() / 1e9:.2f} GB).{more}"

    def lacking(self, jobs: Iterable[Job]) -> Iterator[Job]:
        """The jobs that have cues to score, or features to keep for which there is room."""
        entry = next(self.folder.glob("*.bin"), None)
        each, room = entry.stat().st_size if entry else 1, self._room
        for job in jobs:
            new = room >= each and not self.holds(job)
            if new:
                room -= each
            if new or job.texts:
                yield job

    def __call__(self, detector: KeepsFeatures, jobs: Sequence[Job], load: Loader) -> list[Outcome]:
        outcomes, unseen = [], []
        for job in jobs:
            if kept := self._read(job):
                outcomes.append(Outcome(job, detector.detect_in(kept, job.texts)))
            elif job.texts or self._room > 0:
                unseen.append(job)
            else:
                outcomes.append(Outcome(job))

        ready, lost = requests_for(unseen, load)
        seen = detector.detect_and_keep([request for _, request in ready]) if ready else []
        for (job, _), (found, features) in zip(ready, seen, strict=True):
            self._write(job, features)
            outcomes.append(Outcome(job, found))
        return outcomes + lost

    def _read(self, job: Job) -> memoryview | None:
        with suppress(OSError):
            data = memoryview(self._file(job).read_bytes())
            body = data[_CHECKSUM_BYTES:]
            if data[:_CHECKSUM_BYTES] == self._checksum(job, body):
                return body
        return None

    def _write(self, job: Job, features: bytes) -> None:
        file = self._file(job)
        # A damaged entry is replaced even when the cache is not growing.
        if not file.exists():
            with _ROOM_LOCK:
                self._room -= len(features) + _CHECKSUM_BYTES
                if self._room < 0:
                    return
        # The cache is disposable, so a full disk must not stop the scores.
        with suppress(OSError):
            self.folder.mkdir(parents=True, exist_ok=True)
            file.write_bytes(self._checksum(job, features) + features)

    def _checksum(self, job: Job, features: bytes | memoryview) -> bytes:
        # Seeded by the image, so that another image's entry does not pass either.
        return zlib.crc32(features, int(job.content_hash[:8], 16)).to_bytes(_CHECKSUM_BYTES)

    def _file(self, job: Job) -> Path:
        return self.folder / f"{job.content_hash}.bin"
