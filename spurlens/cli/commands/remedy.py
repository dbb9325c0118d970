"""`spurlens remedy`."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from spurlens.cli import options, progress
from spurlens.cli.naming import results_of
from spurlens.cli.terminal import note, say
from spurlens.defaults import DEFAULT_CELL
from spurlens.names import counted
from spurlens.scope import Scope

if TYPE_CHECKING:
    from spurlens.store import Store


@click.command()
@click.argument("folder", type=options.PATH, metavar="DIR")
@options.scope(prompts=True)
@options.only_model
@click.option(
    "--standing",
    type=click.Choice(["confirmed", "associated"]),
    default="confirmed",
    show_default=True,
    help="The weakest findings to train against.",
)
@click.option(
    "-n",
    type=int,
    default=DEFAULT_CELL,
    show_default=True,
    help="The most examples of each kind: with or without the object, with or without the cue.",
)
@click.option(
    "--from",
    "source",
    metavar="DATASET",
    help="The dataset to draw pictures from.  [default: the finding's]",
)
@click.option(
    "--split",
    metavar="NAME",
    help="Draw only from this split.  [default: any but a test or validation split]",
)
@options.finder
@options.witness
@options.database
@options.moved_pictures
def remedy(
    store: "Store",
    folder: Path,
    scope: Scope,
    model: str | None,
    detector: str | None,
    **settings: Any,
) -> None:
    """Write a fine-tuning set against the confirmed findings."""
    from spurlens.running.opening import latest_detector
    from spurlens.stages.remedy import remedy

    made = remedy(
        store,
        folder,
        scope,
        model=results_of(store, model),
        detector=latest_detector(store, detector, None) if detector else None,
        progress=progress.on_stderr(),
        **settings,
    )
    against = ", ".join(f"{each.class_} / {each.cue}" for each in made.findings)
    size = f"{counted(made.examples, 'example')}, {made.edited:,} of them edited"
    say(f"Wrote {folder}: {size}, against {against}.")
    say(f"{counted(made.pictures, 'picture')} went out. `spurlens compare` measures on the others.")
    recipe = shlex.quote(str(folder / "tune.py"))
    say(f"Look at {folder / 'sheet-1.jpg'}, then train: python {recipe} MODEL ADAPTER_FOLDER")
    for problem in made.lacking:
        note(f"Left out, {problem}")
    if made.lacking:
        raise click.exceptions.Exit(1)
