"""Tells a dataset's format from a file or from an export's root folder.

Only names and key words are looked at. A damaged file must still reach its reader, which
says what is wrong with it.
"""

import mmap
import re
from pathlib import Path

from spurlens.datasets import layout
from spurlens.datasets.splits import usual_split
from spurlens.datasets.text_files import read_bytes
from spurlens.errors import SpurlensError, some_of

MASK_NAME = re.compile(r"(n\d{8})_(.+)")
YOLO_SETTINGS = (".yaml", ".yml", ".data")

_JSON = (".json", ".jsonl", ".ndjson")
_GLANCE = 64_000
# Beside COCO's own `instances` files lie captions and keypoints, which look alike.
_USUAL_JSON = re.compile(r"instances.*|.*\.coco|lvis(?!.*image_info).*", re.IGNORECASE)


def recognise(source: Path) -> tuple[str, Path]:
    """The format, and the file or folder for its reader."""
    if not source.is_dir():
        return _of_file(source), source
    # An archive often unpacks into one more folder, as VOCdevkit does.
    inner = layout.folders_in(source)
    wrapped = inner if len(inner) == 1 else []
    for root in (source, *wrapped):
        if format := _of_folder(root):
            return format, root
    return "folders", source


def json_files(source: Path, format: str) -> list[Path]:
    """The annotation files of one of the JSON formats."""
    if not source.is_dir():
        return [source]
    kinds = ("coco", "lvis") if format in ("coco", "lvis") else (format,)
    found = {path: kind for path, kind in _json_kinds(source).items() if kind in kinds}
    if not found:
        raise SpurlensError(f"{source} holds no {format.upper()} file.")
    return [path for path, kind in found.items() if kind == format] or list(found)


def yolo_file(root: Path) -> Path | None:
    """The file that gives the class names: settings if there are any, else a plain list."""
    settings = [
        path
        for path in layout.files_in(root, YOLO_SETTINGS)
        if re.search(r"""names["']?\s*[:=]""", _glance(path))
    ]
    if settings:
        usual = [path for path in settings if path.stem.lower() in ("data", "dataset", "obj")]
        return _only(root, usual[:1] or settings)
    for folder in (root, *layout.folders_named(root, "labels"), *layout.split_folders(root)):
        for path in layout.files_in(folder, (".names", ".labels", ".txt")):
            if _lists_names(path):
                # Datasets with a folder per class have such lists too.
                labels = (each for each in layout.files_under(root, (".txt",)) if each != path)
                if any(re.match(r"\s*\d+(\s+\d*\.\d+){4}", _glance(each)) for each in labels):
                    return path
                return None
    return None


def voc_folders(root: Path) -> list[Path]:
    """The folders that hold one XML file per image."""
    if named := layout.folders_named(root, "annotations"):
        return [each for each in named if any(layout.files_under(each, (".xml",)))]
    folders = [root, *layout.split_folders(root)]
    folders += [
        each for at in folders for each in layout.folders_named(at, "annotations", "labels")
    ]
    return [each for each in folders if layout.files_in(each, (".xml",))]


def manifest_file(source: Path) -> Path:
    return _only(source, _manifests(source)) if source.is_dir() else source


def _of_file(path: Path) -> str:
    suffix = path.suffix.lower()
    if suffix in _JSON:
        return _of_json(path) or ("coco" if suffix == ".json" else "manifest")
    if suffix in YOLO_SETTINGS or _lists_names(path):
        return "yolo"
    return "voc" if suffix == ".xml" else "manifest"


def _of_folder(root: Path) -> str | None:
    kinds = set(_json_kinds(root).values())
    if kind := next((each for each in ("coco", "lvis", "pope") if each in kinds), None):
        return kind
    if yolo_file(root):
        return "yolo"
    if voc_folders(root):
        return "voc"
    if _manifests(root):
        return "manifest"
    flat = (p for at in layout.split_folders(root) for p in layout.files_in(at, layout.PICTURES))
    return "hard-imagenet" if any(MASK_NAME.fullmatch(path.name) for path in flat) else None


def _json_kinds(root: Path) -> dict[Path, str | None]:
    folders = [root, *layout.split_folders(root)]
    folders += [each for at in folders for each in layout.folders_named(at, "annotations")]
    paths = [path for folder in folders for path in layout.files_in(folder, _JSON)]
    usual = [path for path in paths if _USUAL_JSON.fullmatch(path.stem)]
    if usual:
        usual += [path for path in paths if usual_split(path.stem) and _of_json(path)]
    return {path: _of_json(path) or ("coco" if usual else None) for path in usual or paths}


def _of_json(path: Path) -> str | None:
    keys = set(re.findall(r'"(\w+)"\s*:', _glance(path)))
    if keys & {"images", "annotations", "categories", "licenses"}:
        with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as text:
            return "lvis" if text.find(b'"neg_category_ids"') >= 0 else "coco"
    if {"image", "class"} <= keys:
        return "manifest"
    return "pope" if {"image", "text", "label"} <= keys else None


def _manifests(root: Path) -> list[Path]:
    header = re.compile(r"^(?=.*\bimage\b)(?=.*\bclass\b)", re.MULTILINE)
    return [
        path for path in layout.files_in(root, (".csv", ".tsv")) if header.search(_glance(path))
    ]


def _lists_names(path: Path) -> bool:
    return path.suffix.lower() in (".names", ".labels") or path.name.lower() == "classes.txt"


def _glance(path: Path) -> str:
    """The ASCII in a file's beginning, in lower case, even if it is UTF-16."""
    return read_bytes(path, most=_GLANCE).replace(b"\0", b"").decode("ascii", "ignore").lower()


def _only(root: Path, paths: list[Path]) -> Path:
    if len(paths) != 1:
        found = some_of([path.name for path in paths]) or "no such file"
        raise SpurlensError(f"{root} holds {found}. Name the file to read.")
    return paths[0]
