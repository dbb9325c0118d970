"""Hard ImageNet: masks named `<split>/<wnid>_<file>`, for ImageNet's `<split>/<wnid>/<file>`."""

from collections.abc import Iterator
from pathlib import Path

from spurlens.datasets import shapes
from spurlens.datasets.files import layout
from spurlens.datasets.formats.recognition import MASK_NAME
from spurlens.datasets.records import Label, Listing, Record
from spurlens.datasets.splits import known_split
from spurlens.datasets.wordnet import wordnet_names
from spurlens.errors import UnreadableImage
from spurlens.imaging import pictures
from spurlens.imaging.regions import Instance, MaskFile, foreground


def read(source: Path, images: Path | None, listing: Listing) -> Iterator[Record]:
    masks = {
        path: named
        for folder in layout.split_folders(source)
        if listing.wants(known_split(folder.name))
        for path in layout.files_in(folder, layout.PICTURES)
        if (named := MASK_NAME.fullmatch(path.name))
    }
    names = wordnet_names({named[1] for named in masks.values()})
    listing.classes = dict.fromkeys(names.values())
    nested = [f"{mask.parent.name}/{named[1]}/{named[2]}" for mask, named in masks.items()]
    # Kaggle's ImageNet keeps the validation pictures in one flat folder.
    flat = [f"{mask.parent.name}/{named[2]}" for mask, named in masks.items()]
    base = images or source
    roots = [base, base / "ILSVRC/Data/CLS-LOC", *([] if images else [source.parent / "imagenet"])]
    listing.folder = layout.best_folder(roots, nested + flat)
    paths = [
        other if (listing.folder / other).exists() else usual
        for usual, other in zip(nested, flat, strict=True)
    ]
    for (mask, named), image in zip(masks.items(), paths, strict=True):
        label = Label(names[named[1]])
        record = Record(image, [label], split=known_split(mask.parent.name))
        # A mask is decoded only for a picture that is there, so a wrong --images fails at once.
        if (listing.folder / image).exists():
            try:
                record.frame, instance = _masked(mask, listing.folder)
                label.instances.append(instance)
            except UnreadableImage as error:
                listing.remark(f"A mask is {error}, so its class is not blacked out", mask)
        yield record


def _masked(path: Path, folder: Path) -> tuple[tuple[float, float], Instance]:
    _, content_hash = pictures.read_file(path)
    mask = foreground(pictures.load_picture(path, content_hash))
    corners = mask.getbbox()
    if not corners or not (box := shapes.box_between(*map(float, corners))):
        raise UnreadableImage("empty")
    file = MaskFile(layout.relative(path, folder), content_hash)
    return (float(mask.width), float(mask.height)), Instance(box, mask_file=file)
