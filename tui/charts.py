"""Small charts made of characters. None needs colour to be read."""

import math
from collections.abc import Sequence

from rich.text import Text

_EIGHTHS_ACROSS = " ▏▎▍▌▋▊▉"
_EIGHTHS_UP = " ▁▂▃▄▅▆▇█"


def bar(value: float, full: float, width: int) -> str:
    whole, part = divmod(round(8 * width * min(1, max(0, value) / full)), 8)
    return ("█" * whole + _EIGHTHS_ACROSS[part])[:width].ljust(width)


def strip(
    interval: tuple[float, float, float],
    chance: float | None,
    span: tuple[float, float],
    width: int,
) -> str:
    """A gap (●) in its interval (━), against zero (│) and the chance gap (┊)."""

    def at(value: float) -> int:
        return round((width - 1) * (value - span[0]) / (span[1] - span[0]))

    low, gap, high = map(at, interval)
    marks = ["━" if low <= place <= high else " " for place in range(width)]
    marks[at(0)] = "┿" if low <= at(0) <= high else "│"
    if chance is not None:
        marks[at(chance)] = "┊"
    marks[gap] = "●"
    return "".join(marks)


def histogram(gaps: Sequence[float], chance: float, width: int, height: int) -> Text:
    """How many classes have a gap of each size, with the mean chance gap marked below."""
    step = 0.05 if max(gaps) - min(0, *gaps) < 0.6 else 0.1
    bins = [math.floor(round(gap / step, 6)) for gap in gaps]
    first, last = min(0, math.floor(chance / step), *bins), max(3, math.floor(chance / step), *bins)
    counts = [bins.count(place) for place in range(first, last + 1)]
    each = max(3, min(12, (width - 12) // len(counts)))
    rows = max(1, height - 2)

    chart = Text(no_wrap=True)
    for row in reversed(range(rows)):
        chart.append(f"{max(counts):>3} ┤" if row == rows - 1 else "    │", "dim")
        for count in counts:
            eighths = math.ceil(8 * rows * count / max(counts)) - 8 * row
            chart.append(_EIGHTHS_UP[min(8, max(0, eighths))] * (each - 1) + " ", "cyan")
        chart.append("\n")
    edges = "".join(f"{round(100 * step * place):<{each}}" for place in range(first, last + 2))
    chart.append(f"gap  {edges}\n", "dim")
    chart.append(" " * (5 + round(each * (chance / step - first))) + "▲ chance")
    chart.append("   (classes by gap)", "dim")
    return chart
