"""What every reader yields, whatever the format."""

from collections.abc import Iterable, Set
from dataclasses import dataclass, field
from pathlib import Path

from spurlens.datasets.files import layout
from spurlens.datasets.splits import covers
from spurlens.imaging.regions import Instance

# A `Record.frame` for coordinates that are fractions of the upright picture.
UNIT_FRAME = (1.0, 1.0)
# Boxes with no number above this are in fractions. It is over 1, as a box may overhang the picture.
MAX_FRACTION = 1.5

UNLOCATED = "An object has no usable box or mask, so its class is not blacked out"

FORMATS = (
    "COCO or LVIS JSON, Pascal VOC, YOLO, CVAT XML, LabelMe, Label Studio's JSON, Roboflow's CSV, "
    "POPE, Hugging Face image folders and Parquet, a folder per class, Hard ImageNet, a table with "
    "the columns image and class, and a plain folder of pictures"
)


@dataclass(slots=True)
class Label:
    """Whether a class is in a picture, and where. `name` is spelled as `class_name` gives it."""

    name: str
    present: bool = True
    instances: list[Instance] = field(default_factory=list)


@dataclass(slots=True)
class Record:
    """One listed picture and its labels. `image` is relative to the listing's folder."""

    image: str
    labels: list[Label]
    # Whether a class of the listing that has no label here is absent, rather than unknown.
    exhaustive: bool = False
    # The width and height that the labels were drawn on, where the file states them.
    frame: tuple[float, float] | None = None
    url: str | None = None
    split: str | None = None
    # Records with the same group are augmented copies of one photograph.
    group: str | None = None


@dataclass
class Listing:
    """A dataset as its files describe it. It is complete only after `records` is consumed.

    Readers are generators that fill in the other fields as they go. So only one image's polygons
    are in memory at a time, and splits other than `chosen_split` are not read.
    """

    format: str
    folder: Path
    # Whether the format was recognised, rather than named by the user.
    detected: bool = False
    # Each class, and its supercategory.
    classes: dict[str, str | None] = field(default_factory=dict)
    records: Iterable[Record] = ()
    chosen_split: str | None = None
    # The folder for pictures that are extracted from a Parquet file.
    unpack_to: Path = Path("pictures")
    # All of the dataset's splits, chosen or not.
    splits: set[str] = field(default_factory=set)
    # Warnings for the user, each with the images or files that it applies to.
    remarks: dict[str, dict[str, None]] = field(default_factory=dict)

    @property
    def labelled(self) -> bool:
        return self.format != "pictures"

    def wants(self, split: str | None) -> bool:
        if split:
            self.splits.add(split)
        return self.chosen_split is None or covers(self.chosen_split, split)

    def remark(self, what: str, subject: object) -> None:
        self.remarks.setdefault(what, {})[str(subject)] = None

    def locate(
        self, source: Path, images: Path | None, records: list[Record], *, only_file: bool
    ) -> list[Record]:
        """Find the pictures that an annotation file lists, and correct the records' paths.

        If it is the dataset's `only_file`, the pictures' folder becomes the dataset's folder.
        """
        folder, names = layout.find_images(source, images, [each.image for each in records])
        if only_file:
            self.folder = folder
        for record, name in zip(records, names, strict=True):
            record.image = (
                name if folder == self.folder else layout.relative(folder / name, self.folder)
            )
            self.classes.update({label.name: None for label in record.labels})
        return records

    def labels_of(self, image: str, objects: Iterable[tuple[str, Instance | None]]) -> list[Label]:
        """One label for each class among the objects. An instance is None if it has no box."""
        labels: dict[str, Label] = {}
        unlocated = set()
        for name, instance in objects:
            if name not in labels:
                labels[name] = Label(name)
            if instance is None:
                unlocated.add(name)
            else:
                labels[name].instances.append(instance)
        # A class cannot be blacked out if one of its objects would stay visible.
        for name in unlocated:
            labels[name].instances.clear()
            self.remark(UNLOCATED, image)
        return list(labels.values())


def add_missing(labels: list[Label], names: Set[str], *, present: bool) -> None:
    """Add a label with no boxes for each of the classes that has no label yet."""
    labels += [Label(name, present) for name in names - {label.name for label in labels}]
