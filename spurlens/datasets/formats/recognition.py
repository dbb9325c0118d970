"""Tells a dataset's format from a file or from an export's root folder.

Only names and key words are looked at. A damaged file must still reach its reader, which
says what is wrong with it.
"""

import mmap
import re
from collections.abc import Collection
from pathlib import Path

from spurlens.datasets.files import layout
from spurlens.datasets.files.text_files import read_bytes
from spurlens.datasets.formats.class_folders import has_class_folders
from spurlens.datasets.formats.embedded import holds_pictures
from spurlens.datasets.formats.pictures import is_plain
from spurlens.datasets.splits import known_split, split_of_file
from spurlens.errors import SpurlensError, some_of

MASK_NAME = re.compile(r"(n\d{8})_(.+)")
YOLO_SETTINGS = (".yaml", ".yml", ".data")
# What other tools call a manifest's columns.
ALIASES = {
    "image": (
        "filename",
        "file_name",
        "image_path",
        "image_name",
        "path",
        "file",
        "img",
        "image_id",
        "id",
    ),
    "class": ("label", "class_name", "label_name", "category"),
}

_JSON = (".json", ".jsonl", ".ndjson")
_TABLES = (".csv", ".tsv")
_START_BYTES = 64_000  # how much of a file is searched for key words
_XML_FILES_CHECKED = 20  # when looking for CVAT's file, since a VOC folder has thousands
_ROBOFLOW_TABLES = ("_classes.csv", "_annotations.csv")
_MANIFEST_HEADER = r"(?=.*\bimage\b)(?=.*\bclass\b)"
# Files with these names are preferred, since COCO's captions and keypoints have the same layout.
_USUAL_JSON = re.compile(r"instances.*|.*\.coco|lvis(?!.*image_info).*", re.IGNORECASE)
_MODEL_OUTPUT_NAME = re.compile(r"submission|predict|result|detection", re.IGNORECASE)


def recognise(source: Path) -> tuple[str, Path]:
    """The format, and the file or folder for its reader."""
    if not source.is_dir():
        return _file_format(source), source
    # An archive often unpacks into one more folder, as VOCdevkit does.
    inner = layout.folders_in(source)
    wrapped = inner if len(inner) == 1 else []
    for root in (source, *wrapped):
        if format := _folder_format(root):
            return format, root
    return "pictures" if is_plain(source) else "folders", source


def files_of(source: Path, format: str) -> list[Path]:
    """A format's annotation files: the source itself, or those in that folder."""
    if not source.is_dir():
        return [source]
    if format in _FINDERS:
        paths = _FINDERS[format](source)
    else:
        kinds = ("coco", "lvis") if format in ("coco", "lvis") else (format,)
        found = {path: kind for path, kind in _json_kinds(source).items() if kind in kinds}
        paths = [path for path, kind in found.items() if kind == format] or list(found)
    if not paths:
        raise SpurlensError(f"{source} holds no {format.upper()} file.")
    return paths


def yolo_file(root: Path) -> Path | None:
    """The file that gives the class names: settings if there are any, else a plain list."""
    settings = [
        path
        for path in layout.files_in(root, YOLO_SETTINGS)
        if re.search(r"""names["']?\s*[:=]""", _start_of(path))
    ]
    if settings:
        usual = [path for path in settings if path.stem.lower() in ("data", "dataset", "obj")]
        return _only(root, usual[:1] or settings)
    for folder in (root, *layout.folders_named(root, "labels"), *layout.split_folders(root)):
        for path in layout.files_in(folder, (".names", ".labels", ".txt")):
            if _lists_names(path):
                # A dataset with a folder per class may list names too, so look for a YOLO box.
                labels = (each for each in layout.files_under(root, (".txt",)) if each != path)
                if any(re.match(r"\s*\d+(\s+\d*\.\d+){4}", _start_of(each)) for each in labels):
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
    return [each for each in folders if any(map(is_voc, layout.files_in(each, (".xml",))))]


def is_voc(path: Path) -> bool:
    """Also true of a file with no tag at all, so that the reader reports it as damaged."""
    first_tag = re.search(r"<(?:\w+:)?(\w+)", _start_of(path))
    return first_tag is None or first_tag[1] == "annotation"


def _file_format(path: Path) -> str:
    suffix = path.suffix.lower()
    if suffix in YOLO_SETTINGS or _lists_names(path):
        return "yolo"
    if suffix == ".xml":
        return "cvat" if _is_cvat(path) else "voc"
    if path.name.lower() in _ROBOFLOW_TABLES:
        return "roboflow-csv"
    if _is_hugging_face(path):
        return "huggingface"
    if suffix in _JSON and (kind := _json_format(path)):
        return kind
    if suffix == ".json" and re.search(r'"(images|annotations|categories)"', _start_of(path)):
        return "coco"
    return "manifest"


def _folder_format(root: Path) -> str | None:
    kinds = set(_json_kinds(root).values())
    if kind := next((each for each in ("coco", "lvis", "pope") if each in kinds), None):
        return kind
    if yolo_file(root):
        return "yolo"
    if _cvat_files(root):
        return "cvat"
    if voc_folders(root):
        return "voc"
    if "label-studio" in kinds:
        return "label-studio"
    if _tables_with(root, _MANIFEST_HEADER):
        return "manifest"
    flat = (p for at in layout.split_folders(root) for p in layout.files_in(at, layout.PICTURES))
    if any(MASK_NAME.fullmatch(path.name) for path in flat):
        return "hard-imagenet"
    # Any other file beside class folders is ignored.
    if has_class_folders(root):
        return None
    return next((format for format, find in _FINDERS.items() if find(root)), None)


def _json_kinds(root: Path) -> dict[Path, str | None]:
    folders = [root, *layout.split_folders(root)]
    folders += [each for at in folders for each in layout.folders_named(at, "annotations")]
    paths = [path for folder in folders for path in layout.files_in(folder, _JSON)]
    usual = [path for path in paths if _USUAL_JSON.fullmatch(path.stem)]
    if usual:
        usual += [path for path in paths if known_split(path.stem) and _json_format(path)]
    return {path: _json_format(path) or ("coco" if usual else None) for path in usual or paths}


def _json_format(path: Path) -> str | None:
    text = _start_of(path)
    keys = set(re.findall(r'"(\w+)"\s*:', text))
    if "shapes" in keys and keys & {"imagepath", "flags", "shape_type"}:
        return "labelme"
    if "annotations" in keys and keys & {"result", "data"} and text.lstrip().startswith("["):
        return "label-studio"
    if keys & {"images", "annotations", "categories", "licenses"}:
        with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as whole:
            if whole.find(b'"neg_category_ids"') >= 0:
                return "lvis"
            # A file of notes may have these keys too. COCO has a list of images.
            listed = (
                re.search(r'"images"\s*:\s*\[\s*[{}\]]', text) or whole.find(b'"file_name"') >= 0
            )
            return "coco" if listed else None
    if {"image", "class"} <= keys:
        return "manifest"
    return "pope" if {"image", "text", "label"} <= keys else None


def _near(root: Path, suffixes: Collection[str], *more: str) -> list[Path]:
    """The files in a folder, in its splits, and in its folders of these names."""
    folders = [root, *layout.folders_named(root, *more)]
    folders += [each for at in folders for each in layout.split_folders(at)]
    return [path for folder in folders for path in layout.files_in(folder, suffixes)]


def _is_cvat(path: Path) -> bool:
    return bool(re.search(r"<annotations[\s>]", _start_of(path)))


def _cvat_files(root: Path) -> list[Path]:
    return list(filter(_is_cvat, _near(root, (".xml",), "annotations")[:_XML_FILES_CHECKED]))


def _labelme_files(root: Path) -> list[Path]:
    return [
        path for path in layout.files_under(root, (".json",)) if _json_format(path) == "labelme"
    ]


def _roboflow_tables(root: Path) -> list[Path]:
    return [path for path in _near(root, _TABLES) if path.name.lower() in _ROBOFLOW_TABLES]


def _is_hugging_face(path: Path) -> bool:
    if path.suffix.lower() == ".parquet":
        return holds_pictures(path)
    return path.stem.lower() == "metadata" and "file_name" in _start_of(path)


def _hugging_face_files(root: Path) -> list[Path]:
    return list(filter(_is_hugging_face, _near(root, (".csv", ".jsonl", ".parquet"), "data")))


def _manifests(root: Path) -> list[Path]:
    """One file, or one for each split."""
    any_spelling = "".join(
        rf"(?=.*\b({'|'.join((name, *others))})\b)" for name, others in ALIASES.items()
    )
    paths = _tables_with(root, _MANIFEST_HEADER) or _tables_with(root, any_spelling)
    paths = [path for path in paths if not _MODEL_OUTPUT_NAME.search(path.stem)] or paths
    splits = {split_of_file(path) for path in paths} - {None}
    return paths if len(splits) == len(paths) else [_only(root, paths)]


def _tables_with(root: Path, header: str) -> list[Path]:
    paths = layout.files_in(root, _TABLES)
    return [path for path in paths if re.search(f"^{header}", _start_of(path), re.MULTILINE)]


def _lists_names(path: Path) -> bool:
    return path.suffix.lower() in (".names", ".labels") or path.name.lower() == "classes.txt"


def _start_of(path: Path) -> str:
    """The ASCII in a file's beginning, in lower case, even if it is UTF-16."""
    return read_bytes(path, most=_START_BYTES).replace(b"\0", b"").decode("ascii", "ignore").lower()


def _only(root: Path, paths: list[Path]) -> Path:
    if len(paths) != 1:
        found = some_of([path.name for path in paths]) or "no such file"
        raise SpurlensError(f"{root} holds {found}. Name the file to read.")
    return paths[0]


_FINDERS = {
    "cvat": _cvat_files,
    "roboflow-csv": _roboflow_tables,
    "huggingface": _hugging_face_files,
    "labelme": _labelme_files,
    "manifest": _manifests,
}
