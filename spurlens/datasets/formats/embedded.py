"""Parquet files that hold their pictures, as the Hugging Face Hub's do."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from spurlens.errors import SpurlensError, first_line


def holds_pictures(path: Path) -> bool:
    import pyarrow.parquet

    try:
        return _picture_column(pyarrow.parquet.ParquetFile(path).schema_arrow) is not None
    except (OSError, pyarrow.ArrowException):
        return False


def stated_features(path: Path) -> Any:
    import pyarrow.parquet

    metadata = pyarrow.parquet.ParquetFile(path).schema_arrow.metadata or {}
    return json.loads(metadata.get(b"huggingface", "{}")).get("info", {}).get("features")


def unpacked_rows(path: Path, folder: Path) -> Iterator[dict[str, Any]]:
    """Each row, with its picture written into the folder and `file_name` set to that file."""
    import pyarrow.parquet

    taken = set()
    try:
        file = pyarrow.parquet.ParquetFile(path)
        column = _picture_column(file.schema_arrow)
        rows = (row for batch in file.iter_batches(batch_size=16) for row in batch.to_pylist())
        for number, row in enumerate(rows):
            cell = row.pop(column) or {}
            cell = {"bytes": cell} if isinstance(cell, bytes) else cell
            data, name = cell.get("bytes"), cell.get("path")
            name = Path((name or "").replace("\\", "/")).name.lstrip(".") or f"{number}.jpg"
            name = f"{number}-{name}" if name.lower() in taken else name
            taken.add(name.lower())
            # An unchanged file keeps its modification time, so `ingest` does not read it again.
            if data and not ((folder / name).is_file() and (folder / name).read_bytes() == data):
                folder.mkdir(parents=True, exist_ok=True)
                (folder / name).write_bytes(data)
            yield {**row, "file_name": name}
    except pyarrow.ArrowException as error:
        raise SpurlensError(f"{path} cannot be read: {first_line(error)}") from error


def _picture_column(schema: Any) -> str | None:
    pictures = [
        field.name
        for field in schema
        if "bytes: binary" in str(field.type)
        or (str(field.type).endswith("binary") and field.name in ("image", "img"))
    ]
    return "image" if "image" in pictures else next(iter(pictures), None)
