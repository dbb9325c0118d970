"""A YOLO export's settings: its class names, and where each split's images are."""

import configparser
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from spurlens.datasets.files import layout
from spurlens.datasets.files.nested import parse_yaml
from spurlens.datasets.files.text_files import MAX_SMALL_BYTES, read_lines, read_text
from spurlens.datasets.records import require_distinct
from spurlens.datasets.splits import known_split
from spurlens.errors import SpurlensError
from spurlens.names import class_name


@dataclass
class Settings:
    names: dict[int, str]
    # Each split with a folder of images or a file that lists them, as written.
    entries: list[tuple[str, str]] = field(default_factory=list)
    # Ultralytics' `path`, which the entries are relative to.
    base: str = "."
    keypoints: bool = False
    names_file: Path | None = None


def read_settings(path: Path) -> Settings:
    """Ultralytics' YAML, Darknet's `.data`, or a plain list of names."""
    if path.suffix.lower() == ".data":
        stated = _darknet(path)
    elif path.suffix.lower() in (".yaml", ".yml"):
        stated = _yaml(path)
    else:
        return Settings(_listed_names(path))
    listed = stated.get("names")
    names_file = _names_file(path, listed) if isinstance(listed, str) else None
    names = _listed_names(names_file) if names_file else _names(path, listed)
    count = stated.get("nc", stated.get("classes"))
    if isinstance(count, int | str) and str(count).strip() != str(len(names)):
        raise SpurlensError(f"{path} states {count} classes and names {len(names)}.")
    entries = []
    for key, value in stated.items():
        # CVAT lists each subset under whatever name it was given.
        is_subset = key not in ("names", "labels") and str(value).endswith(".txt")
        split = known_split(key) or (key if is_subset else None)
        if split and value:
            for entry in value if isinstance(value, list) else [value]:
                if not isinstance(entry, str):
                    raise SpurlensError(f"{path}: '{key}' must be a path or a list of paths.")
                entries.append((split, layout.listed_path(entry)))
    base = layout.listed_path(stated["path"]) if isinstance(stated.get("path"), str) else "."
    return Settings(names, entries, base, "kpt_shape" in stated, names_file)


def _yaml(path: Path) -> dict[str, Any]:
    stated = parse_yaml(read_text(path, MAX_SMALL_BYTES), path)
    return {str(k).lower(): v for k, v in stated.items()} if isinstance(stated, dict) else {}


def _darknet(path: Path) -> dict[str, Any]:
    parser = configparser.ConfigParser(
        delimiters="=", inline_comment_prefixes="#", interpolation=None, allow_no_value=True
    )
    try:
        parser.read_file(["[data]", *read_lines(path, MAX_SMALL_BYTES)])
    except configparser.DuplicateOptionError as error:
        raise SpurlensError(f"{path} sets '{error.option}' twice.") from error
    except configparser.Error as error:
        raise SpurlensError(f"{path} is not a list of `key = value` lines.") from error
    return dict(parser["data"])


def _names_file(settings: Path, stated: str) -> Path:
    near = (settings.parent / each for each in layout.endings(Path(layout.listed_path(stated))))
    return next(filter(os.path.isfile, near), settings.parent / stated)


def _names(path: Path, stated: Any) -> dict[int, str]:
    if not stated or not isinstance(stated, list | dict):
        raise SpurlensError(f"{path} has no `names`, as a list or as a map from numbers.")
    names = {}
    for key, name in enumerate(stated) if isinstance(stated, list) else stated.items():
        if not str(key).isdecimal():
            raise SpurlensError(f"{path}: '{key}' in `names` is not a class number.")
        # YAML reads a bare `no` or `on` as a truth value.
        if type(name) not in (str, int) or not class_name(str(name)):
            raise SpurlensError(f"{path}: the name of class {key} is not text. Put it in quotes.")
        names[int(key)] = str(name)
    require_distinct(names.values(), path)
    return {number: class_name(name) for number, name in names.items()}


def _listed_names(path: Path) -> dict[int, str]:
    require_distinct(lines := read_lines(path, MAX_SMALL_BYTES), path)
    names = list(map(class_name, lines))
    while names and not names[-1]:
        names.pop()
    if "" in names:
        raise SpurlensError(
            f"{path}, line {names.index('') + 1}: an empty line makes the numbers of the later "
            "classes ambiguous. Remove it, or write a name on it."
        )
    return dict(enumerate(names))
