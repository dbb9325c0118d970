"""`spurlens cutouts`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from spurlens.cli import options, progress
from spurlens.cli.terminal import note, say
from spurlens.defaults import FEWEST_CUTOUTS
from spurlens.errors import some_of
from spurlens.names import counted

if TYPE_CHECKING:
    from spurlens.store import Store


@click.group()
def cutouts() -> None:
    """Manage the checked cut-outs that experiments paste."""


@cutouts.command()
@click.option(
    "--cue",
    "cues",
    multiple=True,
    metavar="CUE",
    help="Cut out this cue; repeat for more.  [default: the cues of the findings]",
)
@options.dataset
@options.finder
@options.witness
@options.device
@options.cluster
@options.database
def make(
    store: "Store", cues: tuple[str, ...], detector: str | None, device: str | None, **settings: Any
) -> None:
    """Cut cues out of your pictures, and check each. `sweep` and `probe` do this too."""
    from spurlens.running.opening import latest_detector
    from spurlens.stages.cutouts import make_cutouts, needs_detector

    store.require_writable()
    searches = needs_detector(store, cues, settings["dataset"])
    finder = latest_detector(store, detector, device) if searches else None
    made = make_cutouts(store, finder, cues, progress.on_stderr(), **settings)
    for cue, checked in made.checked.items():
        say(f"{cue}: {counted(checked, 'checked cut-out')}")
    if made.summary.unreadable:
        note(f"Skipped {counted(made.summary.unreadable, 'image')}; `spurlens status` lists them.")
    if short := [cue for cue, checked in made.checked.items() if checked < FEWEST_CUTOUTS]:
        note(
            f"It takes {FEWEST_CUTOUTS} to confirm a cue, and the pictures offer too few of "
            f"{some_of(short)}. Supply your own with `spurlens cutouts add CUE FILE...`."
        )


@cutouts.command()
@click.argument("cue")
@click.argument("files", metavar="FILE...", type=options.PATH, nargs=-1, required=True)
@options.database
def add(store: "Store", cue: str, files: tuple[Path, ...]) -> None:
    """Add your own: PNGs with transparency, or photographs that the thing fills.

    They count as checked. The files must stay where they are.
    """
    from spurlens.stages.cutouts.files import add_cutouts

    if "." in cue and Path(cue).is_file():
        raise click.UsageError(f"{cue} is a file. Name the cue first, and then its files.")
    say(f"Added {counted(add_cutouts(store, cue, files), 'cut-out')} of {cue}.")


@cutouts.command()
@click.argument("ids", metavar="ID...", type=click.IntRange(1, 2**31 - 1), nargs=-1, required=True)
@click.option("--undo", is_flag=True, help="Take the rejection back.")
@options.database
def reject(store: "Store", ids: tuple[int, ...], undo: bool) -> None:
    """Stop using cut-outs that do not show their cue."""
    from spurlens.stages.cutouts.files import reject_cutouts

    reject_cutouts(store, ids, undo=undo)
    these = counted(len(set(ids)), "cut-out")
    if undo:
        say(f"Put back {these}.")
    else:
        say(f"Rejected {these}. A probe that used one confirms nothing until you run it again.")


@cutouts.command()
@click.argument("folder", type=options.PATH, metavar="DIR")
@options.database
def export(store: "Store", folder: Path) -> None:
    """Write the checked cut-outs as DIR/CUE/ID.png."""
    from spurlens.stages.cutouts.files import export_cutouts

    written = export_cutouts(store, folder)
    total = counted(sum(written.values()), "cut-out")
    say(f"Wrote {folder}: {total} of {counted(len(written), 'cue')}.")
