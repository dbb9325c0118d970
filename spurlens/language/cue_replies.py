"""Reads lists out of what a language model wrote."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from spurlens.language.nouns import singular
from spurlens.language.reasoning import after_reasoning

_MARKED = re.compile(r"\s*(?:[-*+•\u2013]\s+|\(?\d+[.):]\s*)(.+)")
_EXPLANATION = re.compile(r"\s*(?::|\s[-\u2013]\s|\u2014|->|\(|,|(?<=\w{3})\.\s|\bbecause\b)\s*")
_HEADING = re.compile(
    r"(?:[\w ]+ )?(?:objects|elements|items|things|cues)|(?:backgrounds?|scenery|reject(?:ed)?)"
    r"(?: \w+)?"
)
_BARE_HEADING = re.compile(r"(?:\d+ )?(?:(?:background )?(?:object|element)|background)")
_PROSE = re.compile(r"\b(?:i|sorry|cannot|can't|please)\b", re.IGNORECASE)
_MAX_WORDS = 4  # in an item of a list that has no bullets or numbers; a longer line is prose
_NAME_KEYS = ("name", "cue", "item", "object", "element", "thing", "feature", "label")
_NOTHING = re.compile(r"^\W*(?:there (?:is|are) )?(?:none|nothing|no)\b(?!, i\b)|\{\s*\}|\[\s*\]")
_KEPT = re.compile(
    r"\W*(?:(?:keep|kept|ok|okay|fine|accept(?:ed)?|valid|good)\b|(?:none|false|no|n/a)\W*$"
    r"|not (?:an? )?(?:part|kind|type|synonym)\b(?!.*\b(?:cannot be seen|not visible)))",
    re.IGNORECASE,
)


class Item(NamedTuple):
    name: str
    remark: str = ""


def items_in(reply: str) -> list[Item]:
    """The entries of a JSON, numbered, bulleted or plain list, in lower case and singular."""
    text = after_reasoning(reply)
    found = _from_json(text)
    if found is None:
        found = _from_lines(text)
    cleaned = (Item(_tidy(item.name), item.remark) for item in found)
    return [item for item in cleaned if _names_a_thing(item.name)]


def rejections_in(reply: str, cues: list[str]) -> dict[str, str] | None:
    """The reason for each cue that the reply rejects. None if it cannot be read as a review."""
    text = after_reasoning(reply)
    items = items_in(text) + [_split(line) for line in text.splitlines() if ":" in line]
    named = {_tidy(name): remark for name, remark in reversed(items) if _tidy(name) in cues}
    rejected = {cue: why or "no reason given" for cue, why in named.items() if not _KEPT.match(why)}
    if not named:
        return {} if _NOTHING.search(text.lower()) else None
    # A model that rejects everything has only repeated the list.
    return rejected if len(rejected) < len(cues) else None


def _tidy(name: str) -> str:
    words = " ".join(re.sub(r"[*`\"_“”]", " ", name).lower().split()).strip(" .;:!'")
    return singular(re.sub(r"^(?:and |or )?(?:an?|the|some) |^and ", "", words))


def _names_a_thing(text: str) -> bool:
    lettered = re.search(r"[^\W\d]", text)
    return bool(lettered) and not (_BARE_HEADING.fullmatch(text) or _PROSE.search(text))


def _from_json(text: str) -> list[Item] | None:
    for start in re.finditer(r"(?:^|(?<=```)|(?<=json)|(?<=:))\s*([\[{])", text, re.MULTILINE):
        with suppress(ValueError, RecursionError):
            # Models often write trailing commas, which JSON does not allow.
            value, _ = json.JSONDecoder().raw_decode(
                re.sub(r",\s*(?=[\]}])", "", text[start.start(1) :])
            )
            return list(_walk(value))
    return None


def _walk(value: Any, parent_key: str = "") -> Iterator[Item]:
    """An item with no remark of its own gets the key that it is under, as in {"part": ["lid"]}."""
    if isinstance(value, str):
        name, remark = _split(value)
        yield Item(name, remark or parent_key)
    elif isinstance(value, list):
        for each in value:
            yield from _walk(each, parent_key)
    elif isinstance(value, dict) and "error" not in value:
        key = next((key for key in _NAME_KEYS if isinstance(value.get(key), str)), None)
        groups = [name for name in value if _HEADING.fullmatch(name.lower().replace("_", " "))]
        if key and not any(isinstance(value[name], list | dict) for name in groups):
            yield Item(value[key], str(value.get("reason", parent_key)))
            return
        holds_lists = any(isinstance(each, list) for each in value.values())
        for name, each in value.items():
            if isinstance(each, dict) and "reason" in each and not each.keys() & _NAME_KEYS:
                yield Item(name, str(each["reason"]))
            elif isinstance(each, list | dict):
                yield from _walk(each, name)
            elif name in groups:
                yield from _walk(str(each).split(","), name)
            elif not holds_lists:
                yield Item(name, str(each))


def _from_lines(text: str) -> list[Item]:
    if len(re.findall(r"(?<!\S)\d+[.)] ", text)) > text.count("\n") + 1:
        text = re.sub(r"(?<!\S)(?=\d+[.)] )", "\n", text)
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
    if marked:
        return items
    # Without list marks, only a run of short phrases is a list and not prose.
    short = [item for item in items if len(item.name.split()) <= _MAX_WORDS]
    prose = any(_PROSE.search(item.name) for item in items)
    return [] if prose or len(short) < max(3, len(items) - 2) else short


def _split(entry: str) -> Item:
    name, *remark = _EXPLANATION.split(entry.strip(), maxsplit=1)
    return Item(name, "".join(remark).strip(' .)*",'))
