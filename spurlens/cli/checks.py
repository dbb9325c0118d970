"""`spurlens verify`, `exclude` and `compare`."""

from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from spurlens.cli import options, progress
from spurlens.cli.terminal import note, say, show_grid, show_table
from spurlens.defaults import DEFAULT_K
from spurlens.names import counted
from spurlens.scope import Scope
from spurlens.steps import lines

if TYPE_CHECKING:
    from spurlens.store import Store, Table
    from spurlens.store.rows import ComparedClass


@click.command()
@options.scope()
@options.k
@options.ranked_by
@click.option("--model", help="Ask this judge whether each best cue is visible in its two groups.")
@options.judge_settings
@options.hardware
@options.output_format
@options.database
def verify(
    store: "Store",
    scope: Scope,
    k: int,
    detector: str | None,
    model: str | None,
    style: str,
    **settings: Any,
) -> None:
    """Check the rankings against labels, or with --model by a judge."""
    from spurlens.running.opening import open_judge
    from spurlens.stages.verify import verify_by_judge, verify_by_labels

    if model:
        if k != DEFAULT_K:
            note("-k has no effect with --model, which looks at each audit's own groups.")
        store.require_writable()
        judge = open_judge(store, model, **settings)
        table = verify_by_judge(store, judge, scope, progress.on_stderr(), detector=detector)
        _show_visibility(table, style)
    else:
        _show_checks(verify_by_labels(store, scope, k=k, detector=detector), style)


def _show_visibility(table: "Table", style: str) -> None:
    from spurlens.results.formats import points
    from spurlens.store.rows import CueVisibility

    rows = table.typed(CueVisibility)
    if style == "table":
        headings = ["class", "task", "audit of", "best cue"]
        headings += ["seen in top %", "seen in bottom %", "unclear"]
        cells = [
            [r.class_, r.task, r.model, r.cue, *map(points, (r.seen_top, r.seen_bottom)), r.unclear]
            for r in rows
        ]
        show_grid(headings, cells, numeric=range(4, 7))
    else:
        show_table(table, style)
    if not all(row.complete for row in rows):
        note("Some questions got no answer. Run the command again.")
        raise click.exceptions.Exit(1)


def _show_checks(table: "Table", style: str) -> None:
    from spurlens.results.formats import points
    from spurlens.store.rows import CueCheck

    cells = [
        [
            *(row.class_, row.task, row.detector, row.cue, row.k, row.with_cue),
            "" if row.auc is None else f"{row.auc:.2f}",
            *(points(row.precision_top), points(row.precision_bottom)),
        ]
        for row in table.typed(CueCheck)
    ]
    if style != "table":
        show_table(table, style)
    elif cells:
        headings = ["class", "task", "detector", "cue", "K", "labelled", "AUC", "top %", "bottom %"]
        show_grid(headings, cells, numeric=range(4, 9))
    if cells:
        note(
            "top %: of the top K, those labelled with the cue. bottom %: of the bottom K, without."
        )
    else:
        note(
            "No scored cue in scope is itself a labelled class. --model lets a judge look instead."
        )


@click.command()
@click.argument("name", metavar="CLASS")
@click.argument("images", metavar="IMAGE...", nargs=-1)
@click.option(
    "--file",
    "--from",
    type=options.PATH,
    help="A path on each line, or a table with an `image` column.",
)
@click.option("--undo", is_flag=True, help="Put the images back.")
@options.dataset
@options.database
def exclude(
    store: "Store",
    name: str,
    images: tuple[str, ...],
    file: Path | None,
    undo: bool,
    dataset: str | None,
) -> None:
    """Take wrongly labelled images out of a class's pools. Nothing is deleted."""
    from spurlens.datasets.image_lists import read_image_list
    from spurlens.results.overview import overview
    from spurlens.stages.exclude import exclude

    if not images and not file:
        raise click.UsageError("Name some images, or a --file that lists them.")
    named = [*images, *(read_image_list(file, name) if file else [])]
    changed = counted(exclude(store, name, named, dataset=dataset, undo=undo), "image")
    say(f"Put {changed} back into {name}." if undo else f"Excluded {changed} from {name}.")
    for line in lines(overview(store, Scope([name], dataset=dataset)).steps, store.path):
        note(f"Next: {line}")


@click.command()
@click.argument("a", metavar="MODEL_A")
@click.argument("b", metavar="MODEL_B")
@options.scope()
@options.ranked_by
@options.output_format
@options.database
def compare(store: "Store", a: str, b: str, scope: Scope, detector: str | None, style: str) -> None:
    """Compare two models' gaps on the same cues and images."""
    from spurlens.results.comparison import compare
    from spurlens.store.rows import ComparedClass

    compared = compare(store, a, b, scope, detector=detector)
    if style == "table":
        say(f"A: {a}\nB: {b}")
        for study, group in groupby(compared.classes.typed(ComparedClass), lambda row: row.study):
            say(f"\n{study.title}", bold=True)
            headings = ["class", "cue", "K", "gap A", "gap B", "A - B", "95% CI", "verdict"]
            show_grid(headings, map(_compared, group), numeric=range(2, 7))
    else:
        show_table(compared.classes, style)
    if compared.commands:
        note("To compare the rest, run:\n  " + "\n  ".join(compared.commands))
        raise click.exceptions.Exit(1)


def _compared(row: "ComparedClass") -> list[Any]:
    from spurlens.results.formats import interval, points

    cue = f"{row.cue} ({row.folds} of 5 folds)" if row.folds < 5 else row.cue
    gaps = map(points, (row.gap_a, row.gap_b, row.difference))
    return [row.class_, cue, row.k, *gaps, interval(row), row.verdict]
