"""What a kind of experiment is, and what it is given to work with."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from PIL.Image import Image

from spurlens.experiments.photographs import Arms, LeftOut, Photograph


@dataclass(frozen=True)
class Target(Photograph):
    """A photograph of a cue's top or bottom group, with the detector's `score` and `box` for it."""

    rank: int  # in its group; 1 is the most extreme
    score: float
    box: list[float] | None
    gone_below: float  # the score under which the cue counts as not there


@dataclass(frozen=True)
class Donor:
    """A photograph without the class, from which something may be cut."""

    shows_cue: bool
    image: str
    content_hash: str
    width: int
    height: int
    box: list[float] | None  # of the cue; in a donor that lacks it, of something else if labelled


@dataclass(frozen=True)
class Tools:
    """All but the dataset's `folder` are there only if the kind `needs` them."""

    folder: Path
    donors: Sequence[Donor] = ()
    picture: Image | None = None
    # The detector's score and box for the cue in a picture.
    look: Callable[[Image], tuple[float, Sequence[float] | None]] | None = None


@dataclass(frozen=True)
class Kind:
    name: str
    verb: str  # starts a sentence about the cue: "Erasing"
    # The group whose pictures it edits. With "both" it asks whether their gap survives the edit,
    # which needs the object to be in sight, and cannot confirm a cue.
    side: Literal["top", "bottom", "both"]
    captions: Mapping[str, str]  # of the arms "with" and "without": the treatment, then any control
    edit: Callable[[Target, Tools], Arms | LeftOut]
    needs: Literal["nothing", "boxes", "donors", "detector"] = "boxes"

    @property
    def tests_cue(self) -> bool:
        return self.side != "both"
