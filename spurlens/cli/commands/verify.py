"""`spurlens verify`."""

from typing import TYPE_CHECKING, Any

import click

from spurlens.cli import options, progress
from spurlens.cli.naming import judge_to_ask
from spurlens.cli.terminal import note, show_grid, show_table
from spurlens.defaults import DEFAULT_K
from spurlens.scope import Scope

if TYPE_CHECKING:
    from spurlens.store import Store, Table


@click.command()
@options.scope(prompts=True)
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
    """Check that a cue's top images show it, by labels or by asking --model."""
    from spurlens.stages.verify import verify_by_judge, verify_by_labels

    if model:
        if k != DEFAULT_K:
            note("-k has no effect with --model, which looks at each audit's own groups.")
        store.require_writable()
        judge = judge_to_ask(store, model, **settings)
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
