"""A sweep's effects as text for the screens."""

from rich.text import Text

from spurlens.results.sentences import explained_warnings
from spurlens.results.sweeps import CELL_LEGEND, advice, cell_mark, cell_state, headline
from spurlens.store.effects import Effect

from .cells import number, plain

_STYLES = {"confirmed": "bold reverse red", "screened": "dim", "pending": "dim"}


def mark(effect: Effect | None) -> Text:
    return number(cell_mark(effect), _STYLES.get(cell_state(effect), "")) if effect else Text()


def legend(states: set[str]) -> Text:
    return Text("  ").join(
        Text.assemble((sample, _STYLES.get(state, "")), f" {meaning}")
        for state, (sample, meaning) in CELL_LEGEND.items()
        if state in states
    )


def explanation(effect: Effect) -> Text:
    text = plain(f"{cell_state(effect).upper()}  {headline(effect)}", "bold")
    text += plain(f" {effect.reason}")
    for warning in explained_warnings(effect):
        text += plain(f"\n! {warning}", "yellow")
    if to_do := advice(effect):
        text += plain(f"\nNext: {to_do}")
    return text
