"""Whether the names that a server gives in its replies are those of one model."""

import re

_MONTH, _DAY = r"(?:0[1-9]|1[0-2])", r"(?:0[1-9]|[12]\d|3[01])"
_DATED = re.compile(
    rf"(.+?)[-_@:](20\d\d-?{_MONTH}-?{_DAY}|{_MONTH}-20\d\d|{_MONTH}-?{_DAY}|2\d{_MONTH})"
)
_SAYS_NOTHING = re.compile(r"(?:[-:@]latest|@main|\.gguf)+$")


def same_served_name(one: str, other: str) -> bool:
    """An alias is the same as each of its dated names, though these differ from each other."""
    (path, date), (other_path, other_date) = _parts(one), _parts(other)
    # A provider's prefix may be left out, but two folders or owners are two models.
    shared = min(len(path), len(other_path))
    if path[-shared:] != other_path[-shared:]:
        return False
    return date == other_date or not (date and other_date)


class ServedNames:
    """The names in the replies of one run."""

    def __init__(self) -> None:
        self._seen: list[str] = []

    @property
    def fullest(self) -> str | None:
        """The name that says most, so that an alias never hides the date that came with it."""
        return max(self._seen, key=_detail, default=None)

    def add(self, name: str) -> str | None:
        """Returns the earlier name that is another model's, if any; then nothing is added."""
        if name in self._seen:
            return None
        earlier = next((each for each in self._seen if not same_served_name(each, name)), None)
        if earlier is None:
            self._seen.append(name)
        return earlier


def _parts(name: str) -> tuple[list[str], str]:
    """The name without its date, split at slashes, and the date's digits."""
    name, date = _SAYS_NOTHING.sub("", name.strip().lower()), ""
    if dated := _DATED.fullmatch(name):
        name, date = dated[1], dated[2].replace("-", "")
    return name.strip("/").split("/"), date


def _detail(name: str) -> tuple[bool, int]:
    path, date = _parts(name)
    return bool(date), len(path)
