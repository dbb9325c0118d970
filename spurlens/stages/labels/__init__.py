"""Corrects labels, and takes images out of a class's pools, without deleting anything."""

from collections.abc import Sequence
from pathlib import Path

from spurlens.datasets.files.image_lists import read_image_list
from spurlens.errors import SpurlensError, unknown
from spurlens.scope import Scope, listed
from spurlens.store import Session, Store, cues
from spurlens.store.ingest import datasets
from spurlens.store.ingest.image_names import ImageNames


def exclude(
    store: Store,
    name: str,
    images: Sequence[str],
    *,
    dataset: str | None = None,
    undo: bool = False,
) -> int:
    """Exclude images from a class, or with `undo` put them back. Returns how many changed."""
    with store.write() as db:
        targets = _targets(store, db, name, images, dataset)
        return datasets.set_excluded(db, *targets, excluded=not undo)


def relabel(
    store: Store,
    name: str,
    images: Sequence[str],
    present: bool | None,
    *,
    dataset: str | None = None,
) -> int:
    """Set whether images hold a class, overriding any ingest. Returns how many changed.

    None undoes it. Setting the label that an image already has takes it off the suspect labels.
    """
    with store.write() as db:
        return datasets.correct(db, *_targets(store, db, name, images, dataset), present)


def listed_in(store: Store, file: Path, name: str) -> list[str]:
    """The images of this class in a file."""
    with store.read() as db:
        datasets.require_labels(db, None)
        return read_image_list(file, name, datasets.class_names(db))


def _targets(
    store: Store, db: Session, name: str, images: Sequence[str], dataset: str | None
) -> tuple[str, list[str], list[int]]:
    """The class, the datasets that have it, and the images. Also marks its cues as judged."""
    classes = datasets.classes_in(db, Scope([name], dataset=dataset))
    name, dataset_names = classes[0].class_, [each.dataset for each in classes]
    names = ImageNames(store, db, dataset_names)
    image_ids: set[int] = set()
    for image in listed(images):
        found = names.find(image)
        if not found:
            raise unknown("image", image, names.paths, "Nothing was changed.")
        if len(found) > 1:
            raise SpurlensError(f"'{image}' names several images. Give its path, or --dataset.")
        image_ids |= found
    cues.mark_judged(db, [name])
    return name, dataset_names, sorted(image_ids)
