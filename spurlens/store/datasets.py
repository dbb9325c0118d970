"""Datasets, their classes and their files."""

from collections.abc import Sequence
from typing import NamedTuple

from spurlens.errors import SpurlensError, unknown
from spurlens.scope import Scope
from spurlens.store.session import Row, Session, statement


class ReadFile(NamedTuple):
    """A file that was hashed. The rest is None if a picture with that hash was known."""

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


_READ_FILE = ("string", "int64", "int64", "string", "int32", "int32", "int32", "uint64")

RECORD_COLUMNS = {
    "record": "int32",
    "image_id": "int32",
    "image": "string",
    "url": "string",
    "split": "string",
    "source_group": "string",
    "exhaustive": "bool",
}
LABEL_COLUMNS = {
    "label": "int32",
    "record": "int32",
    "class": "string",
    "present": "bool",
    "area": "float64",
    "erased_by": "string",
    "erasure": "string",
    "regions": "large_string",
}


def known_files(db: Session, folder: str) -> dict[str, KnownFile]:
    files = db.table(
        f"select image, {', '.join(KnownFile._fields)} "
        "from files join images using (image_id) where folder = $folder",
        folder=folder,
    )
    return {image: KnownFile(*facts) for image, *facts in files.rows}


def save_files(db: Session, files: list[ReadFile], *, folder: str) -> None:
    db.offer("new_files", dict(zip(ReadFile._fields, _READ_FILE, strict=True)), files)
    db.run(statement("writes/save_files"), folder=folder)


def set_problems(db: Session, problems: Sequence[tuple[str, int, str | None]]) -> None:
    """Take images out of every pool with a reason, or with None put them back.

    Each is given by its path in its dataset and its image_id.
    """
    if problems:
        db.offer("news", {"image": "string", "image_id": "int32", "problem": "string"}, problems)
        db.run(
            """
            update dataset_images set problem = news.problem from news
            where dataset_images.image_id = news.image_id and dataset_images.image = news.image;
            delete from files using news
            where files.image_id = news.image_id and files.image = news.image
                and problem is not null
            """
        )


def classes_in(db: Session, scope: Scope) -> list[Row]:
    """The (dataset, class, supercategory) rows in scope. A name that matches none is an error."""
    datasets = db.column("select dataset from datasets")
    if not datasets:
        raise SpurlensError("The database has no dataset yet. Run `spurlens ingest SOURCE`.")
    if scope.dataset is not None and scope.dataset not in datasets:
        raise unknown("dataset", scope.dataset, datasets)
    rows = db.rows(
        "from classes where dataset = coalesce($dataset, dataset) order by dataset, class",
        dataset=scope.dataset,
    )
    names = {row["class"] for row in rows}
    for name in scope.classes:
        if name not in names:
            raise unknown("class", name, names)
    return [row for row in rows if not scope.classes or row["class"] in scope.classes]
