"""`spurlens demo`."""

from pathlib import Path

import click

from spurlens.cli import options, progress
from spurlens.cli.gaps import show_findings
from spurlens.cli.stages import conclude
from spurlens.cli.terminal import note, say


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
    """Audit a small real model on drawn scenes. Needs no dataset and no key."""
    from spurlens.demo import SCOPE, run_demo
    from spurlens.results.next_steps import command
    from spurlens.results.overview import findings
    from spurlens.store import Store

    store = Store(db or folder / "demo.duckdb", on_wait=note)
    judged = run_demo(store, folder, progress.on_stderr())
    say("\nThe scenes are drawn, not photographs; the scores and answers are the models' own.\n")
    show_findings(findings(store, SCOPE))
    say(f"\nEvery cue:    {command(store, 'gaps', '--class', 'boat')}")
    conclude(judged)
