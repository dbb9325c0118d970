"""`suite.toml`: the limits, and the findings that a team has accepted."""

import json
import tomllib
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from spurlens.datasets.files.text_files import MEGABYTE, read_text
from spurlens.errors import SpurlensError, unknown
from spurlens.names import class_name, cue_name

SETTINGS = "suite.toml"
_ACCEPTED_KEYS = ("class", "cue", "effect", "reason")
_TEMPLATE = """\
# What `spurlens check` demands of a model. Figures are fractions: 0.1 is 10 points.

[limits]
# The most that a cue may raise the chance of a yes.
shortcut = {shortcut}
# The most that recognition may fall below the pinned model's, and hallucination rise above it.
recognition = {recognition}
hallucination = {hallucination}

# To accept a finding, take the # off its lines and give a reason. It fails again when it grows
# beyond this effect by more than the limit.
"""
_TO_ACCEPT = """
# [[accepted]]
# class = {}
# cue = {}
# effect = {:.2f}
# reason = ""
"""

Pair = tuple[str, str]  # a class and a cue


@dataclass(frozen=True)
class Limits:
    shortcut: float = 0.1
    recognition: float = 0.05
    hallucination: float = 0.05


@dataclass(frozen=True)
class Accepted:
    effect: float
    reason: str


@dataclass(frozen=True)
class Settings:
    limits: Limits = Limits()
    accepted: dict[Pair, Accepted] = field(default_factory=dict)


def settings_text(findings: Iterable[tuple[str, str, float]]) -> str:
    """Each finding is a class, a cue and an effect. With none, it shows the form."""
    blocks = (
        _TO_ACCEPT.format(_quoted(name), _quoted(cue), effect)
        for name, cue, effect in list(findings) or [("CLASS", "CUE", 0.25)]
    )
    return _TEMPLATE.format(**asdict(Limits())) + "".join(blocks)


def read_settings(path: Path, pairs: Collection[Pair]) -> Settings:
    """`pairs` are those that the suite tests."""
    text = read_text(path, MEGABYTE)
    try:
        return _parsed(text, pairs)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise SpurlensError(f"{path} is not valid TOML: {error}.") from error
    except SpurlensError as error:
        raise SpurlensError(f"{path}, line {_line_of(error, text, pairs)}: {error}") from error


def _line_of(fault: SpurlensError, text: str, pairs: Collection[Pair]) -> int:
    """tomllib keeps no positions, so this is the first line up to which the fault is the same."""
    lines = text.split("\n")
    for number in range(1, len(lines)):
        try:
            with suppress(tomllib.TOMLDecodeError):
                _parsed("\n".join(lines[:number]) + "\n", pairs)
        except SpurlensError as error:
            if str(error) == str(fault):
                return number
    return len(lines)


def _parsed(text: str, pairs: Collection[Pair]) -> Settings:
    document = _table(tomllib.loads(text), "the file", ["limits", "accepted"])
    limits = _table(document.get("limits", {}), "limits", asdict(Limits()))
    settings = Settings(Limits(**{key: _fraction(key, value) for key, value in limits.items()}))
    if not isinstance(entries := document.get("accepted", []), list):
        raise SpurlensError("Write [[accepted]], with two brackets on each side.")
    for number, entry in enumerate(entries, 1):
        pair, accepted = _accepted(_table(entry, "accepted", _ACCEPTED_KEYS), number, pairs)
        if settings.accepted.setdefault(pair, accepted) is not accepted:
            raise SpurlensError(f"{pair[0]} / {pair[1]} is accepted twice.")
    return settings


def _accepted(entry: dict[str, Any], number: int, pairs: Collection[Pair]) -> tuple[Pair, Accepted]:
    """What is there is checked before what is missing, so that a typo gets its own line."""
    for key, value in entry.items():
        if key == "effect":
            _fraction(key, value)
        elif not (isinstance(value, str) and value.strip()):
            raise SpurlensError(f"The {key} takes some words, in quotes.")
    name, cues = class_name(entry.get("class", "")), {cue for _, cue in pairs}
    if name and not (cues := {cue for own, cue in pairs if own == name}):
        raise unknown("class", name, (own for own, _ in pairs))
    if "cue" in entry and cue_name(entry["cue"]) not in cues:
        raise unknown("cue", entry["cue"], cues)
    if missing := [key for key in _ACCEPTED_KEYS if key not in entry]:
        raise SpurlensError(f"Accepted finding {number} has no {missing[0]}.")
    return (name, cue_name(entry["cue"])), Accepted(entry["effect"], entry["reason"])


def _table(value: Any, name: str, keys: Collection[str]) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise SpurlensError(f"'{name}' must be a table, with its name in brackets.")
    if strangers := [key for key in value if key not in keys]:
        raise unknown("key", strangers[0], keys)
    return value


def _fraction(key: str, value: Any) -> float:
    if type(value) not in (int, float) or not 0 <= value <= 1:
        raise SpurlensError(f"'{key}' takes a number from 0 to 1, not {value!r}. 0.1 is 10 points.")
    return float(value)


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")
