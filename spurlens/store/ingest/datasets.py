"""Datasets, their classes and their labels."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from spurlens.errors import SpurlensError, some_of, unknown
from spurlens.scope import Scope
from spurlens.store.database.session import Session, statement


@dataclass(frozen=True)
class DatasetClass:
    dataset: str
    class_: str
    supercategory: str | None


@dataclass
class Counts:
    """What a dataset holds. Labels count pairs of image and class."""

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


_RECORD = {
    "record": "int32",
    "image_id": "int32",
    "image": "string",
    "url": "string",
    "split": "string",
    "source_group": "string",
    "exhaustive": "bool",
}
_LABEL = {
    "label": "int32",
    "record": "int32",
    "class": "string",
    "present": "bool",
    "area": "float64",
    "erased_by": "string",
    "erasure": "string",
    "regions": "large_string",
}


def replace(
    db: Session,
    records: Iterable[Sequence[Any]],
    labels: Iterable[Sequence[Any]],
    classes: Mapping[str, str | None],
    problems: Mapping[str, str],
    **dataset_row: str,
) -> None:
    """Replace all that a dataset holds. `dataset_row` has dataset, source, format and folder."""
    db.offer("new_records", _RECORD, records)
    db.offer("new_labels", _LABEL, labels)
    db.offer("new_classes", {"class": "string", "supercategory": "string"}, classes.items())
    db.offer("new_skips", {"image": "string", "problem": "string"}, problems.items())
    tables = {name: f"new_{name}" for name in ("records", "labels", "classes", "skips")}
    db.run(statement("ingest/replace_dataset"), **tables, **dataset_row)


def source_of(db: Session, dataset: str) -> str:
    return str(db.value("select source from datasets where dataset = $name", name=dataset))


def image_ids(db: Session, dataset: str) -> set[int]:
    return set(db.column("select image_id from dataset_images where dataset = $name", name=dataset))


def counts(db: Session, dataset: str | None = None) -> list[Counts]:
    return db.fetch(Counts, statement("ingest/dataset_counts"), dataset=dataset)


def folders(db: Session) -> dict[str, str]:
    """Each dataset's folder, as it is recorded."""
    return dict(db.table("select dataset, folder from datasets").rows)


def image_paths(db: Session, dataset: str) -> list[str]:
    return db.column("select image from dataset_images where dataset = $name", name=dataset)


def with_lost_images(db: Session) -> set[str]:
    return set(db.column("select distinct dataset from dataset_images where problem is not null"))


def with_training_split(db: Session, names: Iterable[str]) -> list[str]:
    return db.column(
        "select distinct dataset from dataset_images "
        "where dataset in $names and split ilike 'train%' order by dataset",
        names=list(names),
    )


def class_names(db: Session) -> set[str]:
    return set(db.column("select class from classes"))


def require_dataset(db: Session, name: str | None) -> None:
    """Raise unless this dataset exists, with labels or without. For None, any dataset will do."""
    datasets = folders(db)
    if not datasets:
        raise SpurlensError("The database has no dataset yet. Run `spurlens ingest SOURCE`.")
    if name is not None and name not in datasets:
        raise unknown("dataset", name, datasets)


def unlabelled(db: Session, name: str | None = None) -> list[str]:
    """The datasets that have no labels: all of them, or only the named one."""
    return db.column(
        "select dataset from datasets anti join classes using (dataset) "
        "where dataset = coalesce($name, dataset) order by dataset",
        name=name,
    )


def require_labels(db: Session, name: str | None) -> None:
    """Raise unless this dataset exists and has labels. For None, any with labels will do."""
    require_dataset(db, name)
    plain = unlabelled(db, name)
    if plain and (name is not None or not class_names(db)):
        names = some_of([f"'{each}'" for each in plain])
        subject = f"dataset {names} has" if len(plain) == 1 else f"datasets {names} have"
        raise SpurlensError(
            f"The {subject} no labels, and this needs them. "
            "`spurlens sweep --model MODEL --class CLASS` needs none."
        )


def classes_in(db: Session, scope: Scope) -> list[DatasetClass]:
    """The classes in scope. An unknown class or dataset is an error, and so is a lack of labels."""
    require_labels(db, scope.dataset)
    classes = db.fetch(
        DatasetClass,
        "from classes where dataset = coalesce($dataset, dataset) order by dataset, class",
        dataset=scope.dataset,
    )
    names = {each.class_ for each in classes}
    for name in scope.classes:
        if name not in names:
            raise unknown("class", name, names)
    return [each for each in classes if not scope.classes or each.class_ in scope.classes]


def set_excluded(
    db: Session, name: str, datasets: list[str], images: list[int], *, excluded: bool
) -> int:
    """Returns how many changed."""
    sql = statement("labels/exclude" if excluded else "labels/readmit")
    return int(db.value(sql, name=name, datasets=datasets, images=images))


def correct(
    db: Session, name: str, datasets: list[str], images: list[int], present: bool | None
) -> int:
    """Returns how many changed."""
    sql = statement("labels/correct_labels")
    return int(db.value(sql, name=name, datasets=datasets, images=images, present=present))
