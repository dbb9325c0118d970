"""A YOLO export's settings: its class names, and where each split's images are."""

import configparser
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from spurlens.datasets.files import layout
from spurlens.datasets.files.text_files import MAX_SMALL_BYTES, read_lines, read_text, too_deep
from spurlens.datasets.splits import known_split
from spurlens.errors import SpurlensError, first_line
from spurlens.names import class_name


@dataclass
class Settings:
    names: dict[int, str]
    # Each split with a folder of images or a file that lists them, as written.
    entries: list[tuple[str, str]] = field(default_factory=list)
    # Ultralytics' `path`, which the entries are relative to.
    base: str = "."
    keypoints: bool = False


def read_settings(path: Path) -> Settings:
    """Ultralytics' YAML, Darknet's `.data`, or a plain list of names."""
    if path.suffix.lower() == ".data":
        stated = _darknet(path)
    elif path.suffix.lower() in (".yaml", ".yml"):
        stated = _yaml(path)
    else:
        return Settings(_listed_names(path))
    names = _names(path, stated.get("names"))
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
    return Settings(names, entries, base, "kpt_shape" in stated)


def _yaml(path: Path) -> dict[str, Any]:
    try:
        stated = yaml.safe_load(read_text(path, MAX_SMALL_BYTES))
    except RecursionError as error:
        raise too_deep(path) from error
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}," if error.problem_mark else ""
        raise SpurlensError(f"{path}{line} is not plain YAML: {error.problem}.") from error
    except (yaml.YAMLError, ValueError) as error:
        raise SpurlensError(f"{path} is not plain YAML: {first_line(error)}.") from error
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


def _names(path: Path, stated: Any) -> dict[int, str]:
    if isinstance(stated, str):
        parts = Path(layout.listed_path(stated)).parts
        tails = [Path(*parts[start:]) for start in range(len(parts))]
        there = (path.parent / tail for tail in tails if (path.parent / tail).is_file())
        return _listed_names(next(there, path.parent / stated))
    if not stated or not isinstance(stated, list | dict):
        raise SpurlensError(f"{path} has no `names`, as a list or as a map from numbers.")
    names = {}
    for key, name in enumerate(stated) if isinstance(stated, list) else stated.items():
        if not str(key).isdecimal():
            raise SpurlensError(f"{path}: '{key}' in `names` is not a class number.")
        # YAML reads a bare `no` or `on` as a truth value.
        if type(name) not in (str, int) or not class_name(str(name)):
            raise SpurlensError(f"{path}: the name of class {key} is not text. Put it in quotes.")
        names[int(key)] = class_name(str(name))
    return names


def _listed_names(path: Path) -> dict[int, str]:
    names = [class_name(line) for line in read_lines(path, MAX_SMALL_BYTES)]
    while names and not names[-1]:
        names.pop()
    if "" in names:
        raise SpurlensError(
            f"{path}, line {names.index('') + 1}: an empty line makes the numbers of the later "
            "classes ambiguous. Remove it, or write a name on it."
        )
    return dict(enumerate(names))
