"""Cut-outs as files: the user's own come in, and checked ones go out."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote

import msgspec
from PIL import Image, ImageOps
from PIL.PngImagePlugin import PngInfo

from spurlens.datasets.files.layout import relative
from spurlens.errors import SpurlensError, UnreadableImage, some_of
from spurlens.imaging.pictures import is_intact, load_picture, read_file
from spurlens.imaging.shapes import Shape
from spurlens.names import cue_name
from spurlens.running.examiner import Examiner, Examiners, WitnessChoice
from spurlens.running.new_folders import drafted, require_free
from spurlens.stages.cutouts.examining import stored_shape
from spurlens.store import Store, cutouts
from spurlens.store.cutouts import NewCutout, StoredCutout
from spurlens.store.ingest import datasets

_NOTE = "spurlens"  # the key of the text in an exported PNG
_UNSAFE = re.compile(r'[\x00-\x1f%./\\:*?"<>|]')  # in the name of a cue's folder


class _Origin(msgspec.Struct):
    """What an exported cut-out says of itself."""

    content_hash: str = ""  # of the picture that it was cut from
    carries: list[str] = []


def add_cutouts(
    store: Store, cue: str, files: Sequence[str | Path], *, witness: WitnessChoice = None
) -> int:
    """Add pictures of a cue, and count the new ones. If one cannot be used, none is added.

    A picture with no transparency is outlined by the segmenter. The files stay where they are.
    """
    return _add(store, [(cue_name(cue), Path(file)) for file in files], witness)


def add_cutout_folder(store: Store, folder: str | Path, *, witness: WitnessChoice = None) -> int:
    """Add the pictures in a folder with a folder for each cue, as `export_cutouts` writes it."""
    files = [each for each in sorted(Path(folder).glob("[!.]*/[!.]*")) if _is_picture(each)]
    if not files:
        raise SpurlensError(
            f"{folder} has no cut-outs. It needs a folder of pictures for each cue."
        )
    return _add(store, [(cue_name(unquote(each.parent.name)), each) for each in files], witness)


def reject_cutouts(store: Store, ids: Sequence[int], *, undo: bool = False) -> None:
    """They are no longer pasted or erased, and a probe that used one confirms nothing."""
    store.require_writable()
    with store.write() as db:
        known = {each.cutout_id for each in cutouts.listed(db)}
        if strangers := [str(each) for each in ids if each not in known]:
            raise SpurlensError(
                f"There is no cut-out {some_of(strangers)}. `spurlens cutouts export DIR` names "
                "each file by its number."
            )
        cutouts.set_rejected(db, ids, not undo)


def export_cutouts(store: Store, folder: str | Path) -> dict[str, int]:
    """Write each checked cut-out as CUE/NUMBER.png, and count them by cue."""
    target = require_free(folder)
    with store.read() as db:
        checked = [each for each in cutouts.listed(db) if each.checked_by]
    if not checked:
        raise SpurlensError("There are no checked cut-outs. `spurlens cutouts make` makes some.")
    with drafted(target) as draft:
        for each in checked:
            own = _UNSAFE.sub(lambda mark: f"%{ord(mark[0]):02X}", each.cue)
            note = PngInfo()
            note.add_text(
                _NOTE, json.dumps({"content_hash": each.content_hash, "carries": each.carries})
            )
            with draft.open(f"{own}/{each.cutout_id}.png", "w") as file:
                picture_of(store, each).save(file, "PNG", pnginfo=note)
    names = [each.cue for each in checked]
    return {cue: names.count(cue) for cue in names}


def path_of(store: Store, cutout: StoredCutout, images: Path | None = None) -> Path:
    """`images` stands in for the dataset's folder, if that has moved."""
    if cutout.folder is None:
        return store.located(cutout.image)
    return (images or store.located(cutout.folder)) / cutout.image


def intact(store: Store, stored: Sequence[StoredCutout]) -> list[StoredCutout]:
    """Those whose file is still the one that they were cut from."""
    return [each for each in stored if is_intact(path_of(store, each), each.content_hash)]


def shape_of(cutout: StoredCutout) -> Shape:
    assert cutout.mask
    return stored_shape((cutout.x0, cutout.y0, cutout.x1, cutout.y1), cutout.mask)


def picture_of(store: Store, cutout: StoredCutout, images: Path | None = None) -> Image.Image:
    """The cut-out on a transparent ground."""
    path = path_of(store, cutout, images)
    try:
        return shape_of(cutout).cut_from(load_picture(path, cutout.content_hash))
    except UnreadableImage as error:
        raise UnreadableImage(
            f"The picture of cut-out {cutout.cutout_id}, {path}, is {error}."
        ) from error


def _add(store: Store, files: Sequence[tuple[str, Path]], witness: WitnessChoice) -> int:
    store.require_writable()
    with store.read() as db:
        known = {(each.cue, each.content_hash): each for each in cutouts.listed(db)}
    new, fresh, moved = [], set(), []
    examiner: Examiner | None = None
    for cue, path in files:
        try:
            content_hash, picture = read_file(path)[1], load_picture(path)
        except UnreadableImage as error:
            raise SpurlensError(f"Nothing was added: {path} is {error}.") from error
        alpha, origin = _alpha_and_origin(path)
        earlier = known.get((cue, content_hash))
        if (cue, origin.content_hash) in known:  # it was exported from here
            continue
        if earlier and earlier.folder is None:  # the file may have moved
            shape: Shape | None = shape_of(earlier)
            moved.append((path_of(store, earlier), store.located(store.portable(path))))
        elif alpha:
            shape = Shape.of(alpha)
        else:
            examiner = examiner or Examiners(store, witness).opened(segmenter=True).load()
            shape = examiner.outline(picture, (0, 0, 1, 1))
        if shape is None:
            raise SpurlensError(f"Nothing was added: there is nothing to cut out in {path}.")
        if not (earlier and earlier.folder is None):
            fresh.add((cue, content_hash))
        x0, y0, x1, y1 = shape.box
        new.append(
            NewCutout(
                cue=cue,
                found_by="user",
                file=store.portable(path),
                content_hash=content_hash,
                width=picture.width,
                height=picture.height,
                x0=x0,
                y0=y0,
                x1=x1,
                y1=y1,
                mask=msgspec.json.encode(shape.mask).decode(),
                shows=True,
                cut_from=origin.content_hash or None,
                carries=origin.carries,
            )
        )
    with store.write() as db:
        cutouts.save(db, sorted(new, key=lambda each: (each.cue, each.content_hash)))
        for dataset, folder in datasets.folders(db).items():
            for before, now in (pair for pair in moved if pair[0] != pair[1]):
                paths = (relative(each, store.located(folder)) for each in (before, now))
                cutouts.move_in_recipes(db, dataset, *paths)
    return len(fresh)


def _alpha_and_origin(path: Path) -> tuple[Image.Image | None, _Origin]:
    """The upright mask of a picture, if any of it is transparent."""
    with Image.open(path) as opened:
        alpha = ImageOps.exif_transpose(opened).convert("RGBA").getchannel("A")
        origin = _Origin()
        with suppress(msgspec.DecodeError):
            origin = msgspec.json.decode(opened.info.get(_NOTE, ""), type=_Origin)
    solid = alpha.point([0] * 128 + [255] * 128)
    return None if solid.getextrema() == (255, 255) else solid, origin


def _is_picture(path: Path) -> bool:
    return path.is_file() and path.suffix.lower() in Image.registered_extensions()
