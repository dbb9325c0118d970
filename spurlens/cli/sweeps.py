"""Prints what sweeps have found."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

from spurlens.cli.terminal import say, say_wrapped, show_grid
from spurlens.errors import some_of
from spurlens.names import counted

if TYPE_CHECKING:
    from spurlens.results.sweeps import Grid
    from spurlens.store.effects import ComparedPair, Effect

_MOST_EXPLAINED = 3  # pairs; more are shown as a table


def show_sweep(grid: "Grid") -> None:
    """The confirmed pairs. A sweep of very few pairs gives the answer for each."""
    every = list(grid.cells.values())
    confirmed = [each for each in every if each.standing == "confirmed"]
    size = f"{counted(len(grid.cues), 'thing')} and {counted(len(grid.classes), 'class')}"
    result = f"{len(confirmed)} confirmed" + ("" if grid.finished else " so far; not finished")
    say(f"Sweep of {grid.model} on {grid.dataset}, {size}: {result}", bold=True)
    if len(every) <= _MOST_EXPLAINED:
        for each in every:
            _explain(each)
    else:
        _show_confirmed(confirmed)
        _show_others(every)
    say()


def _explain(effect: "Effect") -> None:
    from spurlens.results.sentences import explained_warnings
    from spurlens.results.sweeps import advice, headline

    say(f"\n{(effect.standing or 'pending').upper()}  {headline(effect)}", bold=True)
    for line in (effect.reason, *(f"! {each}" for each in explained_warnings(effect))):
        say_wrapped(line)
    if text := advice(effect):
        say(f"  Next: {text}")


def _show_confirmed(confirmed: Sequence["Effect"]) -> None:
    from spurlens.results.formats import flagged, interval, points

    if not confirmed:
        return
    measure = "P(yes)" if confirmed[0].on_p_yes else "yes-rate"
    show_grid(
        [
            "pasting in",
            "makes it see",
            f"rise in {measure}",
            "95% CI",
            "yes",
            "control",
            "unedited",
        ],
        (
            [
                *(each.cue, flagged(each.class_, each.warnings), points(each.effect)),
                *(interval(each), _percent(each.rate_with), _percent(each.rate_without)),
                f"{_percent(each.outside_rate)} of {each.outside_pictures}"
                if each.outside_pictures
                else "",
            ]
            for each in confirmed
        ),
        numeric=range(2, 7),
    )
    if any(each.warnings for each in confirmed):
        say("! The model may be mistaking this thing for the class, as the detector does.")


def _show_others(every: Sequence["Effect"]) -> None:
    titles = {
        "no_effect": "Ruled out",
        "within_luck": "Inconclusive",
        "carries_class": "Unmeasured, as the cut-outs hold the class",
        "too_few_cutouts": "Unmeasured, until there are more cut-outs",
        "always_yes": "Unmeasured, as the model says yes anyway",
        "mostly_unclear": "Unmeasured, as the answers are neither yes nor no",
        "no_pictures": "Unmeasured, as the model seems to get no pictures",
    }
    for code, title in titles.items():
        if own := [each for each in every if each.reason_code == code]:
            say_wrapped(f"{title}: {some_of([_named(each) for each in own])}.")
    if any(each.standing != "confirmed" for each in every):
        say_wrapped("One --class and one --cue give the full answer for a pair.")


def _named(effect: "Effect") -> str:
    bound = f" (above {max(0, math.ceil(100 * (effect.ci_high or 0)))} points)"
    return f"{effect.class_} / {effect.cue}" + (bound if effect.standing == "ruled out" else "")


def _percent(rate: float | None) -> str:
    """A half is rounded up, as in an effect's reason."""
    return "" if rate is None else f"{math.floor(100 * rate + 0.5)}%"


def show_compared(pairs: Sequence["ComparedPair"]) -> None:
    from spurlens.results.formats import interval, points

    say("\nPairs that a sweep has confirmed for either", bold=True)
    if not pairs:
        say_wrapped("None that both have been asked about.")
        return
    headings = ["class", "cue", "B's effect is", "effect A", "effect B", "B - A"]
    show_grid(
        [*headings, "control A", "control B"],
        (
            [
                *(row.class_, row.cue, row.verdict, points(row.effect_a), points(row.effect_b)),
                *(interval(row), _percent(row.control_a), _percent(row.control_b)),
            ]
            for row in pairs
        ),
        numeric=range(3, 8),
    )
    say_wrapped(
        "Only pictures that count for both are used, so an effect can differ from its sweep's. "
        "Control is the yes-rate with something else pasted in. An effect also shrinks when B says "
        "yes to everything, or to nothing."
    )
