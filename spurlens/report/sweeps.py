"""Fits the sweeps' grids and their pairs of pictures into a share of the report's size limit."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from markupsafe import Markup

from spurlens.errors import UnreadableImage
from spurlens.report.figures import Thumbnail
from spurlens.report.grids import Cell, cut_to
from spurlens.report.page import Page
from spurlens.results.evidence import PastedPicture
from spurlens.results.sweeps import Grid
from spurlens.results.trials import SweptTrial, SweptTrials, swept_trials
from spurlens.store import Store

# Things and classes of each grid. The first size whose text takes under half of the room is used.
_GRID_SIZES = ((60, 30), (30, 20), (15, 10), (6, 6))
# Each round brings the cells of one kind up to so many pairs of pictures, until the room is spent.
_ROUNDS = (
    ("confirmed", 2),
    ("tested", 1),
    ("screened", 1),
    ("confirmed", 8),
    ("tested", 4),
    ("screened", 2),
)
_LONGEST_SIDE = 360  # pixels
_NOTE_BYTES = 100  # how much a cell's note on its pictures can grow once it has some
_PREFIX = "s"  # of the pictures' ids, which must differ from those of the audits' pictures

# A file, and the recipe that altered it.
_Key = tuple[str, str]


@dataclass(frozen=True)
class SweepSection:
    html: Markup
    pictures: int = 0
    missing: int = 0
    cells_left_out: int = 0  # of the grids, or shown without their pictures


def sweep_section(
    store: Store, whole: Sequence[Grid], images: Path | None, room: int, page: Page
) -> SweepSection:
    """Within `room` bytes, unless the confirmed pairs and the smallest grids alone take more."""
    if not whole:
        return SweepSection(Markup())
    for size in _GRID_SIZES:
        grids = cut_to(whole, *size)
        cells = [cell for grid in grids for cell in grid.cells.values()]
        text_bytes = len(page.sweeps(grids=grids, held="").encode()) + _NOTE_BYTES * len(cells)
        if text_bytes < room / 2:
            break
    most = max(pairs for _, pairs in _ROUNDS)
    trials = swept_trials(store, [cell.effect for cell in cells], images, most)
    for cell, own in zip(cells, trials, strict=True):
        cell.answered = own.answered
    held = _add_pictures(_in_turn(cells, trials), room - text_bytes, page)

    thumbnails = [each for each in held.values() if isinstance(each, Thumbnail)]
    complete = sum(bool(cell.shown or not cell.answered) for cell in cells)
    return SweepSection(
        page.sweeps(grids=grids, held=page.embedded(thumbnails, _PREFIX)),
        pictures=len(thumbnails),
        missing=len(held) - len(thumbnails),
        cells_left_out=sum(len(grid.cells) for grid in whole) - complete,
    )


def _in_turn(cells: list[Cell], trials: list[SweptTrials]) -> Iterator[tuple[Cell, SweptTrial]]:
    given: dict[str, int] = {}
    for kind, pairs in _ROUNDS:
        for place in range(given.get(kind, 0), pairs):
            for cell, own in zip(cells, trials, strict=True):
                if _kind(cell) == kind and place < len(own.first):
                    yield cell, own.first[place]
        given[kind] = pairs


def _kind(cell: Cell) -> str:
    if cell.effect.stage == "screen":
        return "screened"
    return "confirmed" if cell.effect.standing == "confirmed" else "tested"


def _add_pictures(
    wanted: Iterator[tuple[Cell, SweptTrial]], room: int, page: Page
) -> dict[_Key, Thumbnail | str]:
    """Add trials to their cells while they fit. Returns each picture, or why it is missing."""
    held: dict[_Key, Thumbnail | str] = {}
    for cell, trial in wanted:
        keys = [(each.content_hash, each.recipe) for each in trial.pictures]
        new: dict[_Key, Thumbnail | str] = {}
        for key, shown in zip(keys, trial.pictures, strict=True):
            if key not in held:
                new[key] = _thumbnail(shown, len(held) + len(new))
        pictures = [held.get(key) or new[key] for key in keys]
        html = page.swept_trial(effect=cell.effect, trial=trial, pictures=pictures, prefix=_PREFIX)
        embedded = page.embedded(each for each in new.values() if isinstance(each, Thumbnail))
        room -= len((html + embedded).encode())
        if room < 0:
            break
        cell.shown.append(html)
        held |= new
    return held


def _thumbnail(shown: PastedPicture, number: int) -> Thumbnail | str:
    try:
        return Thumbnail.of(shown, number, _LONGEST_SIDE)
    except UnreadableImage as error:
        return str(error).partition(":")[0]
