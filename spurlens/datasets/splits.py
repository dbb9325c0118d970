"""One name for each split, however an export spells it."""

import re
from pathlib import Path

_WORD = r"(trainval|train|val|test)(?:ing|id|idation)?"
_WHOLE = re.compile(_WORD + r"[-_ ]?(?:\d*|set|data|images|split)")
_WITHIN = re.compile(rf"(?<![a-z]){_WORD}(?![a-z])")


def known_split(name: str) -> str | None:
    """`valid`, `Validation_set` and `val2017` are `val`. Any other kind of name gives None."""
    match = _WHOLE.fullmatch(name.strip().lower())
    return match[1] if match else None


def split_name(name: str) -> str:
    return known_split(name) or name.strip().lower()


def split_of_file(path: Path) -> str | None:
    """The split of `instances_train2017.json` or of `valid/_annotations.coco.json`."""
    named = set(_WITHIN.findall(path.stem.lower()))
    return named.pop() if len(named) == 1 else known_split(path.absolute().parent.name)


def split_of_path(path: Path) -> str | None:
    """The split that one of a relative path's folders is named after."""
    return next(filter(None, map(known_split, path.parts)), None)


def covers(chosen: str, split: str | None) -> bool:
    """Whether `--split chosen` includes this split."""
    chosen = split_name(chosen)
    return split == chosen or (chosen == "trainval" and split in ("train", "val"))
