"""One spelling for each class and cue, and names made safe to show."""

import re
import unicodedata

from spurlens.errors import SpurlensError

MAX_CUE_LENGTH = 80

_CONTROL = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def class_name(text: str) -> str:
    """`Dining_Table`, `dining-table` and ` dining table` are one class."""
    return _folded(text, separators="[_-]")


def cue_name(text: str) -> str:
    """A cue as it is stored. Detectors ignore case, so the database does too."""
    cue = _folded(text, separators="_")
    if not cue:
        raise SpurlensError("A cue cannot be empty.")
    if len(cue) > MAX_CUE_LENGTH:
        raise SpurlensError(
            f"The cue '{cue[:30]}...' has {len(cue):,} characters; the limit is {MAX_CUE_LENGTH}. "
            "Name the thing in a few words."
        )
    return cue


def printable(text: str) -> str:
    """Text with its control characters spelled out, so that a terminal does not act on them."""
    return _CONTROL.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def counted(count: int, noun: str) -> str:
    """`1 class`, `2 classes`."""
    plural = noun + ("es" if noun.endswith("s") else "s")
    return f"{count:,} {noun if count == 1 else plural}"


def _folded(text: str, separators: str) -> str:
    return " ".join(re.sub(separators, " ", unicodedata.normalize("NFKC", text).lower()).split())
