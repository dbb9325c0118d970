"""Cue lists as people keep them: a table of `class` and `cue`, or a JSON object of lists."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from spurlens.datasets.tables import read_table
from spurlens.datasets.text_files import read_json
from spurlens.errors import SpurlensError

Pair = tuple[str, str]


def read_cue_file(path: Path, checked: Callable[[str, str], Pair]) -> list[Pair]:
    """The (class, cue) pairs of a file, each passed through `checked`."""
    pairs = []
    if lists := _object_of_lists(path):
        try:
            pairs = [checked(name, cue) for name, cues in lists.items() for cue in cues]
        except SpurlensError as error:
            raise SpurlensError(f"{path}: {error}") from error
    else:
        table = read_table(path, ("class", "cue"))
        for index, row in enumerate(table.rows):
            try:
                pairs.append(checked(row["class"], row["cue"]))
            except SpurlensError as error:
                raise table.error(index, str(error)) from error
    if not pairs:
        raise SpurlensError(f"{path} holds no cues.")
    return pairs


def _object_of_lists(path: Path) -> dict[str, list[str]] | None:
    if path.suffix.lower() == ".json":
        # Anything else is left to the table reader, which says what is wrong with it.
        with suppress(SpurlensError):
            return read_json(path, dict[str, list[str]], "an object of lists")
    return None
