"""Hashes and checks a dataset's image files, each once."""

import os
import stat
from collections.abc import Collection
from functools import partial
from pathlib import Path

from spurlens.datasets.files.layout import is_utf8
from spurlens.errors import SpurlensError, UnreadableImage
from spurlens.imaging import pictures
from spurlens.progress import Progress
from spurlens.running.threads import in_threads
from spurlens.store import Store
from spurlens.store.database.runs import Run
from spurlens.store.ingest import files
from spurlens.store.ingest.files import KnownFile, ReadFile

_MAX_THREADS = 8  # each holds a decoded picture
INGEST_CLAIM = "ingest"  # the lock that allows one ingest at a time


def check_files(
    store: Store, folder: Path, images: Collection[str], dataset: str, progress: Progress
) -> tuple[dict[str, KnownFile], dict[str, str], int]:
    """The usable files, the reason for each of the others, and how many had to be read."""
    problems: dict[str, str] = {}
    stamps: dict[str, tuple[int, int]] = {}
    for image in images:
        try:
            found = (folder / image).stat()
        except OSError as error:
            problems[image] = str(pictures.unreachable(error))
        except ValueError:
            problems[image] = "not a valid path"
        else:
            if not is_utf8(image):
                problems[image] = "named in another encoding than UTF-8"
            elif stat.S_ISREG(found.st_mode):
                stamps[image] = (found.st_size, found.st_mtime_ns)
            else:
                problems[image] = "not a file"
    all_found = not problems
    _require_usable(folder, images, problems, all_found)

    recorded = store.portable(folder)
    known: dict[str, KnownFile] = {}
    hashes: set[str] = set()
    if store.exists:
        with store.read() as db:
            known = files.known_files(db, recorded)
            hashes = files.content_hashes(db)
    unread = [i for i, stamp in stamps.items() if i not in known or known[i][:2] != stamp]
    if unread:
        save = partial(files.save_files, folder=recorded)
        run = Run(
            store, save, stage="ingest", subject=dataset, claim=INGEST_CLAIM, total=len(unread)
        )

        def read(image: str) -> None:
            try:
                run.add(_read(folder, image, stamps[image], hashes), done=1)
            except UnreadableImage as error:
                problems[image] = str(error)
            progress.advance(1)

        progress.start("ingest", len(unread), "file")
        try:
            with run:
                in_threads(read, unread, min(_MAX_THREADS, os.cpu_count() or 1))
        finally:
            progress.finish()
        _require_usable(folder, images, problems, all_found)
        with store.read() as db:
            known = files.known_files(db, recorded)
    usable = {image: known[image] for image in images if image not in problems}
    shown = {name.encode(errors="backslashreplace").decode(): why for name, why in problems.items()}
    return usable, shown, len(unread)


def _read(folder: Path, image: str, stamp: tuple[int, int], hashes: set[str]) -> ReadFile:
    data, content_hash = pictures.read_file(folder / image)
    if content_hash in hashes:
        return ReadFile(image, *stamp, content_hash)
    seen = pictures.examine(data)
    facts = (seen.width, seen.height, seen.orientation, seen.perceptual_hash)
    return ReadFile(image, *stamp, content_hash, *facts)


def _require_usable(
    folder: Path, images: Collection[str], problems: dict[str, str], all_found: bool
) -> None:
    if len(problems) == len(images):
        image = next(iter(images))
        advice = "" if all_found else " Give the folder that holds them with --images."
        raise SpurlensError(
            f"None of the {len(images):,} listed images can be used. For example, {folder / image} "
            f"is {problems[image]}.{advice}"
        )
