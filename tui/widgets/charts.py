"""Small charts made of characters. None needs colour to be read."""

_EIGHTHS = " ▏▎▍▌▋▊▉"


def bar(value: float, full: float, width: int) -> str:
    whole, part = divmod(round(8 * width * min(1, max(0, value) / full)), 8)
    return ("█" * whole + _EIGHTHS[part])[:width].ljust(width)


def interval_plot(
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
