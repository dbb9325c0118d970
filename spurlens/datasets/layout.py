"""Finds files in an export's folders."""

import os
import posixpath
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path

from spurlens.datasets.splits import usual_split
from spurlens.errors import SpurlensError

# HEIC cannot be decoded. It is here so that such files are reported, not overlooked.
PICTURES = frozenset(
    {".jpg", ".jpeg", ".jfif", ".png", ".webp", ".bmp", ".gif", ".tif", ".tiff", ".avif", ".heic"}
    | {".ppm", ".pgm", ".jpe", ".heif"}
)
_JUNK = {"__macosx", "thumbs.db", "desktop.ini", "@eadir"}
_PROBES = 50


def folders_in(folder: Path) -> list[Path]:
    return [folder / entry.name for entry in _entries(folder) if entry.is_dir()]


def files_in(folder: Path, suffixes: Collection[str]) -> list[Path]:
    paths = (folder / entry.name for entry in _entries(folder) if not entry.is_dir())
    return [path for path in paths if path.suffix.lower() in suffixes]


def files_under(folder: Path, suffixes: Collection[str]) -> Iterator[Path]:
    """The files at any depth. Links are followed, except back to a folder above."""
    yield from files_in(folder, suffixes)
    for inner in folders_in(folder):
        if not (inner.is_symlink() and folder.resolve().is_relative_to(inner.resolve())):
            yield from files_under(inner, suffixes)


def folders_named(folder: Path, *names: str) -> list[Path]:
    return [inner for inner in folders_in(folder) if inner.name.lower() in names]


def split_folders(folder: Path) -> list[Path]:
    return [inner for inner in folders_in(folder) if usual_split(inner.name)]


def listed_path(text: str) -> str:
    """A path as a file lists it, perhaps from Windows, in one spelling."""
    return posixpath.normpath(text.strip().replace("\\", "/"))


def is_utf8(name: str) -> bool:
    """Python spells the other bytes of a file's name as surrogates, which cannot be stored."""
    return not re.search("[\ud800-\udfff]", name)


def relative(path: Path, folder: Path) -> str:
    if path.is_relative_to(folder):
        return path.relative_to(folder).as_posix()
    # The system takes `..` from where a link leads, so links are resolved first.
    return Path(os.path.relpath(path.parent.resolve() / path.name, folder.resolve())).as_posix()


def image_folder(source: Path, images: Path | None, names: Sequence[str]) -> Path:
    """Where the pictures that a file lists are: in `images`, or in a usual place near the file."""
    home = source.parent
    bases = [images] if images else [home]
    if not images and home.resolve().name.lower() == "annotations":
        bases.append(Path(os.path.normpath(home / "..")))
    bases += [inner for base in bases for inner in folders_named(base, "images", "jpegimages")]
    bases += [] if images else folders_named(home, "data")
    # Splits often use the same file names, so only a folder named after this file will do.
    words = {source.stem.lower(), *(source.stem.lower().split("_", n)[-1] for n in (1, 2))}
    splits = set(filter(None, map(usual_split, words)))
    inners = [inner for base in bases for inner in folders_in(base)]
    own = [inner for inner in inners if inner.name.lower() in words]
    own += [inner for inner in inners if usual_split(inner.name) in splits]
    return holding([*bases[:1], *own, *bases[1:]], names)


def holding(folders: Iterable[Path], names: Sequence[str]) -> Path:
    """The first of the folders that holds the most of a sample of the names."""
    return max(folders, key=lambda folder: held(folder, names))


def held(folder: Path, names: Sequence[str]) -> int:
    probes = names[:: len(names) // _PROBES + 1]
    # Unlike Path's method, this one does not raise for a name that is too long.
    return sum(os.path.isfile(folder / name) for name in probes)  # noqa: PTH113


def _entries(folder: Path) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            kept = [e for e in entries if e.name[0] != "." and e.name.lower() not in _JUNK]
    except (FileNotFoundError, NotADirectoryError):
        return []
    except OSError as error:
        raise SpurlensError(f"The folder {folder} cannot be read: {error.strerror}.") from error
    return sorted(kept, key=lambda entry: entry.name)
