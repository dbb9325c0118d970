"""What every reader yields, whatever the format."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from spurlens.regions import Instance

# The frame of coordinates that are fractions of the upright picture.
UNIT_FRAME = (1.0, 1.0)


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
    # Records of one group are augmented copies of one photograph.
    group: str | None = None


@dataclass
class Listing:
    """A dataset as its files describe it. `classes` maps each name to its supercategory."""

    format: str
    folder: Path
    classes: dict[str, str | None]
    records: Iterable[Record]
    # What the user should know; complete once `records` has been read to its end.
    notes: list[str] = field(default_factory=list)
