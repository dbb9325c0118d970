"""The work that a stage has left, found in SQL and streamed from a temporary file."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from spurlens.store.database import Store
from spurlens.store.database.session import Session, statement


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


class Plan:
    """The rows of a query that lists work. They wait on disk, so memory does not grow with them."""

    def __init__(self, store: Store, db: Session, name: str, **parameters: Any) -> None:
        self._store = store
        self._folder = TemporaryDirectory(prefix="spurlens-")
        self._file = str(Path(self._folder.name, "plan.parquet"))
        query = statement(name)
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


def unscored(
    store: Store, db: Session, rankings: list[int], detector: int, every_image: bool = False
) -> Plan:
    last_cue = db.value("select coalesce(max(cue_id), 1) from cues")
    wanted = {"rankings": rankings, "detector": detector, "every_image": every_image}
    return Plan(store, db, "scores/unscored", last_cue=last_cue, **wanted)


def unjudged(
    store: Store, db: Session, audits: list[int], cues: Sequence[str], whole_pool: bool
) -> Plan:
    return Plan(store, db, "audits/unjudged", audits=audits, cues=list(cues), whole_pool=whole_pool)


def other_kind(store: Store, db: Session, audits: list[int]) -> Plan:
    return Plan(store, db, "audits/other_kind", audits=audits)
