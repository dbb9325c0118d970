"""Stops a stage whose image folder has moved or is unmounted, before it skips every image."""

from collections.abc import Iterable
from pathlib import Path

from spurlens.errors import SpurlensError
from spurlens.store import Session, Store
from spurlens.store.ingest import datasets


def require_pictures(store: Store, db: Session, names: Iterable[str], needed: bool = True) -> None:
    """Raise if a dataset's pictures are gone. If not `needed`, only where some were skipped."""
    wanted = set(names) if needed else set(names) & datasets.with_lost_images(db)
    for name in sorted(wanted):
        _existing_picture(store, db, name)


class FolderWatch:
    """Tells one missing file from a folder that disappears while a stage runs."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._known_files: dict[Path, Path] = {}

    def require(self, folder: Path) -> None:
        if folder in self._known_files and self._known_files[folder].exists():
            return
        with self._store.read() as db:
            for name, recorded in datasets.folders(db).items():
                if self._store.located(recorded) == folder:
                    self._known_files[folder] = _existing_picture(self._store, db, name)


def _existing_picture(store: Store, db: Session, dataset: str) -> Path:
    folder = store.located(datasets.folders(db)[dataset])
    for image in datasets.image_paths(db, dataset):
        if (folder / image).exists():
            return folder / image
    raise SpurlensError(
        f"The pictures of {dataset} are no longer in {folder}. If they have moved, point at them "
        f"with `spurlens ingest SOURCE --images FOLDER --name {dataset}`; nothing will be "
        "computed twice."
    )


def look_in(store: Store, folder: Path, dataset: str | None) -> None:
    """Take a dataset's pictures from another folder, without recording that."""
    with store.read() as db:
        datasets.require_dataset(db, dataset)
        recorded = {own for name, own in datasets.folders(db).items() if dataset in (None, name)}
    if len(recorded) > 1:
        raise SpurlensError("Say with --dataset whose pictures --images holds.")
    store.moved = {recorded.pop(): folder.absolute()}
