"""Prints how a model fares after a remedy."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from spurlens.cli.terminal import say, say_wrapped, show_grid
from spurlens.defaults import FEWEST_CUTOUTS
from spurlens.errors import some_of

if TYPE_CHECKING:
    from spurlens.store.effects import ComparedPair
    from spurlens.store.remedy import ComparedRemedy


def show_remedied(rows: Sequence["ComparedRemedy"], pairs: Sequence["ComparedPair"] | None) -> None:
    """`pairs` is None unless both models have been swept."""
    if not (asked := [row for row in rows if not (row.unasked_a or row.unasked_b)]):
        return
    say("\nAfter the remedy, on photographs that were not trained on", bold=True)
    lines = (line for row in asked for line in _measures(row))
    show_grid(["class", "measure", "pictures", "A", "B", "B - A"], lines, numeric=range(2, 6))
    if pairs is None:
        say_wrapped("To see whether any other pair grew, sweep both models.")
        return
    remedied = {(row.dataset, row.class_, row.cue) for row in rows}
    grown = [
        f"{row.class_} / {row.cue}"
        for row in pairs
        if row.verdict == "larger" and (row.dataset, row.class_, row.cue) not in remedied
    ]
    say_wrapped(f"Other pairs that grew: {some_of(grown, 12) or 'none'}.")


def _measures(row: "ComparedRemedy") -> list[list[object]]:
    from spurlens.results.formats import between, points

    def figures(*own: float | None) -> list[str]:
        a, b, low, high = own
        return [points(a), points(b), between(low, high)]

    found = figures(row.found_a, row.found_b, row.found_ci_low, row.found_ci_high)
    wrong = figures(row.wrong_a, row.wrong_b, row.wrong_ci_low, row.wrong_ci_high)
    apart = figures(row.auc_a, row.auc_b, row.auc_ci_low, row.auc_ci_high)
    if row.auc_a is None:
        apart[-1] = (
            "too few" if min(row.with_object, row.with_cue) < FEWEST_CUTOUTS else "no P(yes)"
        )
    return [
        [row.class_, "found where it is", row.with_object, *found],
        ["", f"wrongly seen beside '{row.cue}'", row.with_cue, *wrong],
        ["", "told apart (AUC)", row.with_object + row.with_cue, *apart],
    ]
