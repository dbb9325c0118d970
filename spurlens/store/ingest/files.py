"""The image files that have been read, and those that have since become unreadable."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from spurlens.store.database.session import Session, statement


class ReadFile(NamedTuple):
    """A file that was hashed. The picture's fields are None if its hash was already known."""

    image: str
    bytes: int
    modified_ns: int
    content_hash: str
    width: int | None = None
    height: int | None = None
    orientation: int | None = None
    perceptual_hash: int | None = None


class KnownFile(NamedTuple):
    bytes: int
    modified_ns: int
    image_id: int
    width: int
    height: int
    orientation: int


@dataclass(frozen=True)
class SkippedFile:
    folder: str
    image: str
    image_id: int
    content_hash: str


_READ_FILE = ("string", "int64", "int64", "string", "int32", "int32", "int32", "uint64")


def known_files(db: Session, folder: str) -> dict[str, KnownFile]:
    files = db.table(
        f"select image, {', '.join(KnownFile._fields)} "
        "from files join images using (image_id) where folder = $folder",
        folder=folder,
    )
    return {image: KnownFile(*facts) for image, *facts in files.rows}


def save_files(db: Session, files: list[ReadFile], *, folder: str) -> None:
    db.offer("new_files", dict(zip(ReadFile._fields, _READ_FILE, strict=True)), files)
    db.run(statement("ingest/save_files"), files="new_files", folder=folder)


def set_problems(db: Session, problems: Sequence[tuple[str, int, str | None]]) -> None:
    """Take images out of every pool, given (path, image_id, reason). None puts one back."""
    if not problems:
        return
    db.offer("changed", {"image": "string", "image_id": "int32", "problem": "string"}, problems)
    db.run(
        """
        update dataset_images set problem = changed.problem from changed
        where dataset_images.image_id = changed.image_id and dataset_images.image = changed.image;
        delete from files using changed
        where files.image_id = changed.image_id and files.image = changed.image
            and problem is not null
        """
    )


def content_hashes(db: Session) -> set[str]:
    return set(db.column("select content_hash from images"))


def skipped(db: Session) -> list[SkippedFile]:
    """The files that `ingest` could read and a later stage could not."""
    return db.fetch(
        SkippedFile,
        "from dataset_images join datasets using (dataset) join images using (image_id) "
        "where problem is not null",
    )
