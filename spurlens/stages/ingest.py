"""Takes a labelled dataset into the database."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from spurlens import datasets as readers
from spurlens.datasets.records import UNIT_FRAME, Listing, Record
from spurlens.errors import SpurlensError, some_of, unknown
from spurlens.names import counted
from spurlens.pictures import SIDEWAYS
from spurlens.progress import SILENT, Progress
from spurlens.regions import Regions
from spurlens.stages.image_files import INGEST_CLAIM, check_files
from spurlens.store import Session, Store
from spurlens.store.datasets import LABEL_COLUMNS, RECORD_COLUMNS, KnownFile
from spurlens.store.session import statement

# File names that say nothing of the dataset, which then takes its folder's name.
_GENERIC_NAMES = {
    *("instances", "instances_default", "annotations", "_annotations.coco", "labels"),
    *("manifest", "data", "dataset", "obj"),
}


@dataclass
class Ingested:
    """What a dataset holds after `ingest`. Labels count pairs of image and class."""

    dataset: str
    format: str
    images: int
    classes: int
    present: int
    absent: int
    contradictory: int
    duplicates: int
    copies: int
    splits: dict[str, int]
    files_read: int
    skipped: dict[str, str]
    notes: list[str] = field(default_factory=list)


def ingest(
    store: Store,
    source: str | Path,
    images: str | Path | None = None,
    progress: Progress = SILENT,
    *,
    name: str | None = None,
    format: str | None = None,
    split: str | None = None,
    exhaustive: bool = False,
) -> Ingested:
    """Make the dataset `name` what the source says, keeping every detection and judgment."""
    source = Path(source)
    if images is not None and not Path(images).is_dir():
        raise SpurlensError(f"There is no folder {images}. Check --images.")
    store.require_writable(create=True)
    listing = readers.read(source, Path(images) if images else None, format, exhaustive)
    dataset = name or _default_name(source)
    records = _chosen(source, listing, split)
    with store.claim(INGEST_CLAIM, "ingest"):
        paths = dict.fromkeys(record.image for record in records)
        files, problems, files_read = check_files(store, listing.folder, paths, dataset, progress)
        usable = [(record, files[record.image]) for record in records if record.image in files]
        misfits: list[str] = []
        with store.write() as db:
            db.offer("new_records", RECORD_COLUMNS, _record_rows(usable))
            db.offer("new_labels", LABEL_COLUMNS, _label_rows(usable, misfits))
            db.offer("new_classes", _texts("class", "supercategory"), listing.classes.items())
            db.offer("new_skips", _texts("image", "problem"), problems.items())
            if name is None:
                _refuse_a_stranger(db, dataset, store.portable(source))
            where = {"source": store.portable(source), "folder": store.portable(listing.folder)}
            db.run(
                statement("writes/replace_dataset"), dataset=dataset, format=listing.format, **where
            )
            [counts] = db.rows(statement("reads/dataset_counts"), dataset=dataset)
    if misfits:
        listing.notes.append(
            f"The boxes and masks of {counted(len(misfits), 'image')} are not used, as the labels "
            f"state another shape than the picture has: {some_of(misfits, 3)}."
        )
    return Ingested(**counts, files_read=files_read, skipped=problems, notes=listing.notes)


def _default_name(source: Path) -> str:
    whole = source.resolve()
    if whole.is_dir():
        return whole.name
    return whole.parent.name if whole.stem.lower() in _GENERIC_NAMES else whole.stem


def _chosen(source: Path, listing: Listing, split: str | None) -> list[Record]:
    records = list(listing.records)
    if not records or not listing.classes:
        raise SpurlensError(f"{source} lists no {'classes' if records else 'images'}.")
    splits = Counter(record.split for record in records if record.split)
    if split is None:
        return records
    if not splits:
        raise SpurlensError(f"{source} has no splits. Leave out --split.")
    chosen = [record for record in records if (record.split or "").lower() == split.lower()]
    if not chosen:
        raise unknown("split", split, splits)
    return chosen


def _refuse_a_stranger(db: Session, dataset: str, source: str) -> None:
    """Another dataset that happens to get the same default name must not replace this one."""
    other = db.value(
        """
        select source from datasets
        where dataset = $dataset and source <> $source and not exists (
            from dataset_images join new_records using (image_id) where dataset = $dataset
        )
        """,
        dataset=dataset,
        source=source,
    )
    if other:
        raise SpurlensError(
            f"The dataset '{dataset}' came from {other} and has none of these images. Give this "
            f"one another --name, or replace it with --name {dataset}."
        )


def _record_rows(usable: list[tuple[Record, KnownFile]]) -> Iterator[tuple[Any, ...]]:
    for number, (each, file) in enumerate(usable):
        yield number, file.image_id, each.image, each.url, each.split, each.group, each.exhaustive


def _label_rows(
    usable: list[tuple[Record, KnownFile]], misfits: list[str]
) -> Iterator[tuple[Any, ...]]:
    number = 0
    for index, (record, file) in enumerate(usable):
        frame = record.frame or (float(file.width), float(file.height))
        orientation = _fit(frame, file)
        if orientation is None and any(label.instances for label in record.labels):
            misfits.append(record.image)
        for label in record.labels:
            located: tuple[Any, ...] = (None,) * 4
            if label.instances and orientation:
                regions = Regions(frame, orientation, label.instances)
                text, erasure = regions.encoded()
                located = (regions.area, regions.erased_by, erasure, text)
            yield (number := number + 1), index, label.name, label.present, *located


def _fit(frame: tuple[float, float], file: KnownFile) -> int | None:
    """The orientation that lays the labels' frame over the upright picture, if any does.

    A frame of the same shape was resized. One that is on its side, in a file that is stored on
    its side, was drawn by a tool that ignores EXIF.
    """
    shape = file.width / file.height
    # Resizing rounds each side to whole pixels.
    tolerance = 0.005 + 1 / min(file.width, file.height)
    if frame == UNIT_FRAME or math.isclose(frame[0] / frame[1], shape, rel_tol=tolerance):
        return 1
    turned = math.isclose(frame[1] / frame[0], shape, rel_tol=tolerance)
    return file.orientation if turned and file.orientation in SIDEWAYS else None


def _texts(*names: str) -> dict[str, str]:
    return dict.fromkeys(names, "string")
