"""Reads lists out of what a language model wrote."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from spurlens.verdicts import after_reasoning
from spurlens.vocabulary.nouns import singular

_MARKED = re.compile(r"\s*(?:[-*+•\u2013]\s+|\(?\d+[.):]\s*)(.+)")
_EXPLANATION = re.compile(r"\s*(?::|\s[-\u2013]\s|\u2014|->|\(|,|\.\s|\bbecause\b)\s*")
_HEADING = re.compile(
    r"(?:[\w ]+ )?(?:objects|backgrounds?|elements|items|things|cues|scenery|rejected|reject)"
    r"(?: \w+)?"
)
_NAME_KEYS = ("name", "cue", "item", "object", "thing", "feature", "label")
_NOTHING = re.compile(r"^\W*(?:none|nothing|no)\b|\{\s*\}|\[\s*\]")
_KEPT = re.compile(r"\W*(?:keep|kept|ok|okay|fine|accept(?:ed)?|valid|good|true)\b", re.IGNORECASE)


class Item(NamedTuple):
    name: str
    remark: str = ""


def items_in(reply: str) -> list[Item]:
    """The entries of a JSON, numbered, bulleted or plain list, in lower case and singular."""
    text = after_reasoning(reply)
    found = _from_json(text)
    if found is None:
        found = _from_lines(text)
    cleaned = (Item(tidy(item.name), item.remark) for item in found)
    return [item for item in cleaned if re.search(r"[^\W\d]", item.name)]


def rejections_in(reply: str, cues: list[str]) -> dict[str, str] | None:
    """The reason for each cue that a review turns down; None if the reply is no review."""
    text = after_reasoning(reply)
    items = items_in(text) + [_split(line) for line in text.splitlines() if ":" in line]
    named = {tidy(name): remark for name, remark in reversed(items) if tidy(name) in cues}
    rejected = {cue: why or "no reason given" for cue, why in named.items() if not _KEPT.match(why)}
    if not named:
        return {} if _NOTHING.search(text.lower()) else None
    # A model that turns down everything has only repeated the list.
    return rejected if len(rejected) < len(cues) else None


def tidy(name: str) -> str:
    words = " ".join(re.sub(r"[*`\"_“”]", " ", name).lower().split()).strip(" .;:!'")
    return singular(re.sub(r"^(?:and |or )?(?:an?|the|some) |^and ", "", words))


def _from_json(text: str) -> list[Item] | None:
    for start in re.finditer(r"(?:^|(?<=```)|(?<=json)|(?<=:))\s*([\[{])", text, re.MULTILINE):
        with suppress(ValueError, RecursionError):
            # Trailing commas are the one slip that models often make.
            value, _ = json.JSONDecoder().raw_decode(
                re.sub(r",\s*(?=[\]}])", "", text[start.start(1) :])
            )
            return list(_walk(value))
    return None


def _walk(value: Any) -> Iterator[Item]:
    if isinstance(value, str):
        yield _split(value)
    elif isinstance(value, list):
        for each in value:
            yield from _walk(each)
    elif isinstance(value, dict):
        nested = [each for each in value.values() if isinstance(each, list | dict)]
        key = next((key for key in _NAME_KEYS if isinstance(value.get(key), str)), None)
        if nested:
            yield from _walk(nested)
        elif key:
            yield Item(value[key], str(value.get("reason", "")))
        elif "error" not in value:
            yield from (Item(name, str(remark)) for name, remark in value.items())


def _from_lines(text: str) -> list[Item]:
    lines = [line for line in text.splitlines() if line.strip()]
    marked = [match[1] for line in lines if (match := _MARKED.match(line))]
    items: list[Item] = []
    for line in marked or lines:
        line = line.replace("**", "").strip()
        label, colon, rest = line.partition(":")
        if colon and (not rest.strip() or _HEADING.fullmatch(label.lower())):
            items += map(_split, filter(str.strip, rest.split(",")))
        elif marked or colon or line.count(",") < 2:
            items.append(_split(line))
        else:
            items += map(_split, line.split(","))
    # Without list marks, only a run of short phrases is a list and not prose.
    short = [item for item in items if len(item.name.split()) <= 4]
    prose = any(re.search(r"\b(?:i|sorry|cannot|can't)\b", item.name.lower()) for item in items)
    return items if marked else [] if prose or len(short) < max(3, len(items) - 2) else short


def _split(entry: str) -> Item:
    name, *remark = _EXPLANATION.split(entry.strip(), maxsplit=1)
    return Item(name, "".join(remark).strip(' .)*",'))
