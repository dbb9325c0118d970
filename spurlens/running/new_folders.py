"""Writes a folder only once all its files have been made."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from zipfile import ZipFile

from spurlens.errors import SpurlensError


def require_free(folder: str | Path) -> Path:
    target = Path(folder).expanduser().resolve()
    if target.exists() and not (target.is_dir() and not any(target.iterdir())):
        raise SpurlensError(f"{folder} is in the way. Name a new or empty folder.")
    return target


@contextmanager
def drafted(folder: Path) -> Iterator[ZipFile]:
    """The draft is a file with no name, so a run that is killed leaves nothing behind."""
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryFile(dir=folder.parent) as file, ZipFile(file, "w") as draft:
            yield draft
            draft.extractall(folder)
    except OSError as error:
        raise SpurlensError(f"Cannot write {folder}: {error.strerror}.") from error
