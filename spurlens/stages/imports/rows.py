"""Shared by both imports: finding each row's image, and refusing a file with a bad row."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any

from spurlens.datasets.files.tables import UserTable
from spurlens.errors import SpurlensError
from spurlens.names import counted
from spurlens.scope import Scope
from spurlens.store import Session, Store
from spurlens.store.imports import Match
from spurlens.store.ingest import datasets
from spurlens.store.ingest.image_names import ImageNames

_ROWS_NAMED = 8  # in an error; the other bad rows are only counted


@dataclass
class Imported:
    """How many of a file's distinct rows were new, replaced a value, or were there already."""

    added: int
    replaced: int
    unchanged: int
    coverage: list[str] = field(default_factory=list)


def refuse(table: UserTable, faults: dict[int, str], advice: str = "") -> None:
    """Stop if any row is at fault, naming the first few."""
    if faults:
        lines = [f"  {table.place(row)}: {faults[row]}" for row in sorted(faults)[:_ROWS_NAMED]]
        if len(faults) > _ROWS_NAMED:
            lines.append(f"  and {len(faults) - _ROWS_NAMED:,} more")
        head = f"Nothing was imported from {table.name}, because of {counted(len(faults), 'row')}:"
        raise SpurlensError("\n".join(filter(None, [head, *lines, advice])))


def image_ids(
    store: Store, db: Session, table: UserTable, dataset: str | None, faults: dict[int, str]
) -> list[int]:
    """Each row's image. A row that names none, or several, is added to `faults`."""
    if not table.rows:
        raise SpurlensError(f"{table.name} has no rows.")
    in_scope = {each.dataset for each in datasets.classes_in(db, Scope(dataset=dataset))}
    names = ImageNames(store, db, sorted(in_scope))
    found = {name: names.find(name) for name in {row["image"] for row in table.rows}}
    for index, row in enumerate(table.rows):
        if not found[row["image"]]:
            faults[index] = f"unknown image '{row['image']}'"
        elif len(found[row["image"]]) > 1:
            faults[index] = f"'{row['image']}' names several images; give its path, or --dataset"
    return [min(found[row["image"]], default=0) for row in table.rows]


def distinct_rows(table: UserTable, keys: Sequence[Hashable], values: Sequence[Any]) -> list[int]:
    """The first row for each key. Two values for one key are an error."""
    firsts: dict[Hashable, int] = {}
    faults = {}
    for index, key in enumerate(keys):
        first = firsts.setdefault(key, index)
        if values[first] != values[index]:
            faults[index] = f"gives {values[index]!r} where an earlier row gives {values[first]!r}"
    refuse(table, faults)
    return list(firsts.values())


def count_changes(matches: list[Match], table: UserTable, total: int, replace: bool) -> Imported:
    """Count new and stored rows. Without `replace`, a changed value rolls the import back."""
    differing = [match for match in matches if match.differs]
    if not replace:
        faults = {match.row: f"differs from the stored {match.stored!r}" for match in differing}
        refuse(table, faults, "Use --replace to overwrite, or another name to keep both.")
    return Imported(total - len(matches), len(differing), len(matches) - len(differing))
