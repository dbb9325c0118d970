"""One reader per dataset format, all yielding the same records."""

from pathlib import Path

from spurlens.datasets import coco, manifest
from spurlens.datasets.records import Listing
from spurlens.errors import SpurlensError, unknown

_READERS = {"coco": coco.read, "manifest": manifest.read}


def read(
    source: Path, images: Path | None = None, format: str | None = None, exhaustive: bool = False
) -> Listing:
    if not source.is_file():
        raise SpurlensError(f"There is no file {source}.")
    format = format or ("coco" if source.suffix.lower() == ".json" else "manifest")
    if format not in _READERS:
        raise unknown("format", format, _READERS)
    return _READERS[format](source, images)
