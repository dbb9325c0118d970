"""The errors that are shown to people as one message, without a traceback."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches


class SpurlensError(Exception):
    """Something that the user can put right. The message names the cause and the fix."""


class UnreadableImage(SpurlensError):
    """A picture that cannot be used. It is skipped and the stage goes on."""


def unknown(kind: str, name: str, known: Iterable[str], way_out: str = "") -> SpurlensError:
    """The error for a name that is not among the known ones."""
    names = sorted(set(known))
    if close := get_close_matches(name, names, n=1):
        hint = f"Did you mean '{close[0]}'?"
    else:
        hint = f"Choose from: {some_of(names, 12)}." if names else ""
    return SpurlensError(" ".join(filter(None, [f"Unknown {kind} '{name}'.", hint, way_out])))


def some_of(items: Sequence[str], most: int = 5) -> str:
    """The first few items, and how many more there are."""
    shown = ", ".join(items[:most])
    return shown if len(items) <= most else f"{shown} and {len(items) - most:,} more"


def first_line(error: BaseException) -> str:
    """The first line of a library's error, or else its type."""
    return str(error).strip().partition("\n")[0] or type(error).__name__
