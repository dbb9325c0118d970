"""The work that a stage has left, found in SQL and streamed from a temporary file."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from spurlens.store.database import Store
from spurlens.store.database.session import Session


@dataclass(frozen=True)
class Job:
    """One picture, and the cues to look for in it or the questions to ask about it."""

    image_id: int
    folder: Path
    image: str
    content_hash: str
    alteration: str
    recipe: str | None
    width: int
    height: int
    texts: list[str]
    # Whether an earlier job took the first texts about this picture.
    continues: bool = False


def as_it_is(store: Store, row: Any) -> dict[str, Any]:
    """The fields of a Job, but for its texts, that show the picture of a row unedited."""
    same = {
        name: getattr(row, name)
        for name in ("image_id", "image", "content_hash", "width", "height")
    }
    return {**same, "folder": store.located(row.folder), "alteration": "", "recipe": None}


class Plan:
    """The rows of a query that lists work. They wait on disk, so memory does not grow with them."""

    def __init__(self, store: Store, db: Session, query: str, **parameters: Any) -> None:
        self._store = store
        self._folder = TemporaryDirectory(prefix="spurlens-")
        self._file = str(Path(self._folder.name, "plan.parquet"))
        db.run(f"copy ({query}) to $file (row_group_size 4096)", file=self._file, **parameters)
        counts = "select count(*), coalesce(sum(len(texts)), 0) from read_parquet($file)"
        self.images: int
        self.texts: int
        self.images, self.texts = db.table(counts, file=self._file).rows[0]

    def __iter__(self) -> Iterator[Job]:
        from pyarrow.parquet import ParquetFile

        with ParquetFile(self._file, pre_buffer=False) as file:
            for batch in file.iter_batches(batch_size=64, use_threads=False):
                for row in batch.to_pylist():
                    yield Job(**{**row, "folder": self._store.located(row["folder"])})
