"""Checks on the pools that a stage is about to work on."""

from collections.abc import Sequence

from spurlens.errors import some_of
from spurlens.scope import MIN_POOL
from spurlens.store import Session, audits, cues
from spurlens.store.ingest import datasets
from spurlens.store.rows import SizedRanking


def cautions(db: Session, rankings: Sequence[SizedRanking]) -> list[str]:
    """What the user should hear about these pools, though the stage goes on."""
    notes = []
    if small := [each for each in rankings if each.pool_size < MIN_POOL]:
        named = [f"{each.class_} ({each.task}, {each.pool_size})" for each in small]
        notes.append(
            f"Warning: too small to audit, with under {MIN_POOL} images: {some_of(named)}."
        )
        if unlocated := audits.classes_without_regions(db, small):
            notes.append(f"`masked` needs boxes or masks, which labels lack: {some_of(unlocated)}.")
    if trained_on := datasets.with_training_split(db, {each.dataset for each in rankings}):
        notes.append(
            f"Warning: {some_of(trained_on)} holds a training split. A model that was trained on "
            "these images may remember them; `spurlens ingest --split` chooses another."
        )
    return notes


def without_cues(db: Session, rankings: Sequence[SizedRanking]) -> list[str]:
    """The classes that are large enough to audit and have no cue."""
    lists = cues.active(db)
    large = (each.class_ for each in rankings if each.pool_size >= MIN_POOL)
    return sorted({name for name in large if not lists.get(name)})
