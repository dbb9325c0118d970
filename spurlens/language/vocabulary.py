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


def class_aliases() -> dict[str, str]:
    """Other names for the classes that have built-in lists."""
    return dict(_lists()["aliases"])


def visible_things() -> list[str]:
    groups = word_file("visible_things").values()
    return sorted({word for text in groups for word in words_in(text)})


def words_in(text: str) -> list[str]:
    return [" ".join(word.split()) for word in text.split(",") if word.strip()]


@cache
def word_file(name: str) -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name(f"{name}.toml").read_text("utf-8"))


def _lists() -> dict[str, Any]:
    return word_file("builtin_cues")
