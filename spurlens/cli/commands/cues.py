"""`spurlens cues`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from spurlens.cli import options, progress
from spurlens.cli.outcomes import proposals
from spurlens.cli.terminal import note, say, show_table
from spurlens.identity import SERVED
from spurlens.names import counted
from spurlens.scope import Scope

if TYPE_CHECKING:
    from spurlens.models.served.serving import Serving
    from spurlens.store import Store

_class_and_cues = options.together(
    click.argument("name", metavar="CLASS"),
    click.argument("texts", metavar="CUE...", nargs=-1, required=True),
)


@click.group()
def cues() -> None:
    """Edit each class's list of cues."""


@cues.command()
@_class_and_cues
@options.database
def add(store: "Store", name: str, texts: tuple[str, ...]) -> None:
    """Add cues to a class. This also overrules a rejection."""
    from spurlens.stages.cues import add_cues, list_cues

    added = add_cues(store, name, texts)
    say(f"Added {counted(added, 'cue')}; {name} has {len(list_cues(store, Scope([name])))}.")


@cues.command()
@_class_and_cues
@options.database
def remove(store: "Store", name: str, texts: tuple[str, ...]) -> None:
    """Remove cues from a class. P-values stay corrected for those already judged."""
    from spurlens.stages.cues import remove_cues

    say(f"Removed {counted(remove_cues(store, name, texts), 'cue')} from {name}.")


@cues.command("list")
@options.scope(tasks=False)
@click.option("--rejected", is_flag=True, help="Show the words that were rejected, and why.")
@options.output_format
@options.database
def list_(store: "Store", scope: Scope, rejected: bool, style: str) -> None:
    """Show the cues and where each came from."""
    from spurlens.stages.cues import list_columns, list_cues
    from spurlens.store import Table

    rows = list_cues(store, scope, rejected=rejected)
    columns = list_columns(rejected)
    if style == "table":
        columns = [name for name in columns if any(row[name] is not None for row in rows)]
    show_table(Table(columns, [tuple(row[name] for name in columns) for row in rows]), style)
    if not rows and not rejected:
        note("No cues yet. Run `spurlens cues mine`, or `spurlens cues add CLASS CUE...`.")


@cues.command("import")
@click.argument("file", type=options.PATH)
@options.database
def import_(store: "Store", file: Path) -> None:
    """Add cues from a table of `class` and `cue`, or a JSON object of lists."""
    from spurlens.stages.cues import import_cues

    say(f"Added {counted(import_cues(store, file, progress.on_stderr()), 'cue')}.")


@cues.command()
@options.scope(tasks=False)
@click.option(
    "--vocabulary", type=options.PATH, help="Your own words to choose from, one on each line."
)
@options.detector
@options.query
@options.hardware
@options.database
def mine(
    store: "Store", scope: Scope, vocabulary: Path | None, detector: str, **settings: Any
) -> None:
    """Find about 32 cues for each class in your own pictures."""
    from spurlens.running.opening import open_detector
    from spurlens.stages.cues.mine import mine_cues

    store.require_writable()
    ranker = open_detector(store, detector, **settings)
    mined = mine_cues(store, ranker, scope, progress.on_stderr(), vocabulary=vocabulary)
    for name, found in mined.items():
        say(f"{name}: {', '.join(found) or 'nothing; `cues list --rejected` says why'}")
    if not mined:
        say("Nothing to do: each class in scope is mined, or has under 10 pictures.")


@cues.command()
@click.option("--llm", required=True, metavar="MODEL", help="A Hub id, a folder or openai:NAME.")
@options.scope(tasks=False)
@click.option(
    "--review/--no-review", default=True, help="Have it reject the class's parts and synonyms."
)
@click.option("--device", help="Where a local model runs.  [default: cuda, else mps, else cpu]")
@options.serving
@options.database
def propose(
    store: "Store", scope: Scope, llm: str, review: bool, device: str | None, serving: "Serving"
) -> None:
    """Have a language model list about 32 cues for each class."""
    from spurlens.running.opening import open_chat
    from spurlens.stages.cues.propose import propose_cues

    chat = open_chat(llm, device=device, serving=serving)
    threads = serving.concurrency if llm.startswith(SERVED) else 1
    proposed = propose_cues(
        store, chat, scope, progress.on_stderr(), review=review, threads=threads
    )
    say("\n".join(proposals(proposed)))
    proposed.require_all()
