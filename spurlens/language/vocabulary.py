"""The built-in cue lists, and the words from which others are mined."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any

BUILT_IN = "built-in (model-written)"


def builtin_cues(name: str) -> list[str]:
    """The built-in list for a class; empty if there is none."""
    lists = _lists()
    return list(lists["cues"].get(lists["aliases"].get(name, name), []))


def builtin_classes() -> list[str]:
    return list(_lists()["cues"])


def usual_phrases() -> dict[str, str]:
    """Phrases for the class names that datasets write as one word."""
    return dict(_lists()["phrases"])


def visible_things() -> list[str]:
    groups = tomllib.loads(Path(__file__).with_name("visible_things.toml").read_text("utf-8"))
    return sorted({" ".join(word.split()) for text in groups.values() for word in text.split(",")})


@cache
def _lists() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("builtin_cues.toml").read_text("utf-8"))
