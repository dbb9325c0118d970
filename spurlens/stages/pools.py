"""Checks on the pools that a stage is about to work on."""

from collections.abc import Sequence

from spurlens.errors import SpurlensError, some_of
from spurlens.results.next_steps import command
from spurlens.scope import MIN_POOL
from spurlens.store import Row, Session, Store, cues


def cautions(db: Session, rankings: Sequence[Row]) -> list[str]:
    """What the user should hear about these pools, though the stage goes on."""
    notes = []
    small = [row for row in rankings if row["pool_size"] < MIN_POOL]
    if small:
        named = [f"{row['class']} ({row['task']}, {row['pool_size']})" for row in small]
        notes.append(
            f"Warning: too small to audit, with under {MIN_POOL} images: {some_of(named)}."
        )
    unlocated = db.column(
        "select distinct class from labels join rankings using (dataset, class) "
        "where ranking_id in $ids::integer[] and present and erasure is null order by class",
        ids=[row["ranking_id"] for row in small if row["task"] == "masked"],
    )
    if unlocated:
        notes.append(f"`masked` needs boxes or masks, which labels lack: {some_of(unlocated)}.")
    trained_on = db.column(
        "select distinct dataset from dataset_images "
        "where dataset in $names and split ilike 'train%' order by dataset",
        names=list({row["dataset"] for row in rankings}),
    )
    if trained_on:
        notes.append(
            f"Warning: {some_of(trained_on)} holds a training split. A model that was trained on "
            "these images may remember them; `spurlens ingest --split` chooses another."
        )
    return notes


def without_cues(db: Session, rankings: Sequence[Row]) -> list[str]:
    """The classes that are large enough to audit and have no cue."""
    lists = cues.active(db)
    large = (row["class"] for row in rankings if row["pool_size"] >= MIN_POOL)
    return sorted({name for name in large if not lists.get(name)})


def add_cues_commands(store: Store, names: Sequence[str]) -> list[str]:
    return [command(store, "cues", "add", name, "CUE...") for name in names]


def require_folders(store: Store, db: Session, rankings: Sequence[Row]) -> None:
    """A drive that is not mounted must not turn every image into a skipped one."""
    names = {row["dataset"] for row in rankings}
    for row in db.rows("from datasets"):
        if row["dataset"] in names and not (folder := store.located(row["folder"])).is_dir():
            raise SpurlensError(
                f"The images of {row['dataset']} are no longer in {folder}. If they have moved, "
                "ingest again with --images; nothing will be computed twice."
            )
