"""`spurlens demo`."""

from pathlib import Path

import click

from spurlens.cli import options, progress
from spurlens.cli.commands.gaps import show_overview
from spurlens.cli.outcomes import conclude
from spurlens.cli.terminal import note, say
from spurlens.scope import Scope
from spurlens.steps import GapsStep


@click.command()
@click.option(
    "--folder",
    type=options.PATH,
    default="spurlens-demo",
    show_default=True,
    help="Where the drawn scenes go.",
)
@click.option(
    "--db", type=options.PATH, help="The database.  [default: demo.duckdb in that folder]"
)
def demo(folder: Path, db: Path | None) -> None:
    """Audit and probe a small real model on drawn scenes. Needs no dataset and no key."""
    from spurlens.demo import SCOPE, run_demo
    from spurlens.results.overview import overview
    from spurlens.store import Store

    store = Store(db or folder / "demo.duckdb", on_wait=note)
    judged = run_demo(store, folder, progress.on_stderr())
    say("\nThe scenes are drawn, not photographs; the scores and answers are the models' own.\n")
    show_overview(overview(store, SCOPE), store)
    say(f"\nEvery cue:    {GapsStep(Scope(SCOPE.classes)).line(store.path)}")
    conclude(judged)
