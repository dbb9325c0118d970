"""Whether the names that a server gives in its replies are those of one model."""

import re

_MONTH, _DAY = r"(?:0[1-9]|1[0-2])", r"(?:0[1-9]|[12]\d|3[01])"
_DATED = re.compile(
    rf"(.+?)[-_@:](20\d\d-?{_MONTH}-?{_DAY}|{_MONTH}-20\d\d|{_MONTH}-?{_DAY}|2\d{_MONTH})"
)
_IGNORED_SUFFIX = re.compile(r"(?:[-:@]latest|@main|\.gguf)+$")


def same_served_name(one: str, other: str) -> bool:
    """`m` matches `m-2026-03-01` and `m-2026-04-01`, but those two do not match each other."""
    (path, date), (other_path, other_date) = _parts(one), _parts(other)
    # `provider/m` matches `m`, but `run-1/m` does not match `run-2/m`.
    shared = min(len(path), len(other_path))
    if path[-shared:] != other_path[-shared:]:
        return False
    return date == other_date or not (date and other_date)


def most_specific(names: list[str]) -> str | None:
    """A name with a date if there is one, and among those the one with the longest path."""
    return max(names, key=lambda name: (bool(_parts(name)[1]), len(_parts(name)[0])), default=None)


def _parts(name: str) -> tuple[list[str], str]:
    """The name without its date, split at slashes, and the date's digits."""
    name, date = _IGNORED_SUFFIX.sub("", name.strip().lower()), ""
    if dated := _DATED.fullmatch(name):
        name, date = dated[1], dated[2].replace("-", "")
    return name.strip("/").split("/"), date
