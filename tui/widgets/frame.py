"""A picture with its boxes drawn in, or a message that says why it cannot be shown."""

from collections.abc import Callable, Sequence
from functools import partial

from PIL import Image, ImageDraw
from textual.app import ComposeResult
from textual.containers import Container
from textual.widgets import Static
from textual_image.widget import Image as Picture

from spurlens.results.evidence import Member

from ..workers import fetch
from .cells import plain

LONGEST_SIDE = 800  # pixels
OBJECT_COLOUR, CUE_COLOUR = (34, 224, 255), (255, 230, 0)

# Corners in fractions of the picture, and a colour.
Mark = tuple[Sequence[float], tuple[int, int, int]]


class Frame(Container):
    def compose(self) -> ComposeResult:
        yield Picture(classes="picture")
        yield Static(classes="placeholder")

    def show_member(self, member: Member) -> None:
        marks: list[Mark] = [(box, OBJECT_COLOUR) for box in member.objects]
        if member.box:
            marks.append((member.box, CUE_COLOUR))
        self.show(
            partial(member.picture, LONGEST_SIDE), marks, [str(member.path), member.url or ""]
        )

    def show(self, load: Callable[[], Image.Image], marks: list[Mark], where: list[str]) -> None:
        def missing(problem: str) -> None:
            lines = [
                f"No picture: {problem}",
                *filter(None, where),
                "--images DIR names another folder.",
            ]
            self.place(None, "\n".join(lines))

        across = self.size.width
        fetch(self, lambda: _marked(load(), marks, across), self.place, missing, "picture")

    def place(self, picture: Image.Image | None, instead: str = "") -> None:
        self.set_class(picture is None, "missing")
        self.query_one(".placeholder", Static).update(plain(instead))
        self.query_one(Picture).image = picture


def _marked(picture: Image.Image, marks: list[Mark], cells_across: int) -> Image.Image:
    # A line is about one cell wide, or it would vanish in terminals that draw a pixel per cell.
    line = max(3, picture.width // max(cells_across, 30))
    for corners, colour in marks:
        box = [share * side for share, side in zip(corners, picture.size * 2, strict=True)]
        ImageDraw.Draw(picture).rectangle(box, outline=colour, width=line)
    return picture
