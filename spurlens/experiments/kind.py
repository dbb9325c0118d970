"""What a kind of experiment is, and what it is given to work with."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from PIL.Image import Image

from spurlens.experiments.photographs import Arms, LeftOut, Photograph
from spurlens.imaging.shapes import Shape


@dataclass(frozen=True)
class Target(Photograph):
    """A photograph of a cue's top or bottom group, with the detector's `box` for the cue."""

    rank: int  # in its group; 1 is the most extreme
    box: list[float] | None


@dataclass(frozen=True)
class Donor:
    """A picture that something is cut from. Its path starts at the dataset's folder."""

    image: str
    content_hash: str
    width: int
    height: int


@dataclass(frozen=True)
class Cutout(Donor):
    """It was checked to show the cue, and does not carry the class."""

    cutout_id: int
    shape: Shape


@dataclass(frozen=True)
class Control(Donor):
    """A photograph with neither the cue nor the class."""

    box: list[float] | None  # of an unrelated object, if one is labelled


@dataclass(frozen=True)
class Tools:
    """All but the dataset's `folder` are there only if the kind `needs` them."""

    folder: Path
    # With "cutouts":
    cutout: Cutout | None = None
    control: Control | None = None
    # With "outlines": the picture, the cue's checked instances in it, and a way to find one more
    # in an edited picture.
    picture: Image | None = None
    instances: Sequence[Shape] = ()
    look: Callable[[Image], Shape | None] = lambda picture: None


@dataclass(frozen=True)
class Kind:
    name: str
    verb: str  # starts a sentence about the cue: "Erasing"
    # The group whose pictures it edits. With "both" it asks whether their gap survives the edit,
    # which needs the object to be in sight, and cannot confirm a cue.
    side: Literal["top", "bottom", "both"]
    captions: Mapping[str, str]  # of the arms "with" and "without": the treatment, then any control
    edit: Callable[[Target, Tools], Arms | LeftOut]
    needs: Literal["nothing", "boxes", "cutouts", "outlines"] = "boxes"

    @property
    def tests_cue(self) -> bool:
        return self.side != "both"
