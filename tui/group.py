"""One group of a cue: its list of images, and the chosen picture with its questions."""

from functools import partial
from pathlib import PurePosixPath

from PIL import Image, ImageDraw
from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.containers import Container, VerticalScroll
from textual.widgets import DataTable, Static
from textual_image.widget import Image as Picture

from spurlens.results.evidence import Exchange, Member

from .cells import cell, figure, fill, plain
from .page import fetch

_LONGEST_SIDE = 800
_INSTRUCTION = " Answer with 'Yes' or 'No'."


class Group(Container):
    def __init__(self, side: str, meaning: str) -> None:
        super().__init__(id=side)
        self._meaning = meaning
        self._members: list[Member] = []

    @property
    def chosen(self) -> Member | None:
        return self._members[self.query_one(DataTable).cursor_row] if self._members else None

    def compose(self) -> ComposeResult:
        yield DataTable(cursor_type="row", show_header=False, cursor_foreground_priority="css")
        with Container(classes="chosen"):
            with Container(classes="frame"):
                yield Picture(classes="picture")
                yield Static(classes="placeholder")
            with VerticalScroll(classes="exchanges", can_focus=False):
                yield Static(classes="said")

    def show(self, members: list[Member]) -> None:
        table = self.query_one(DataTable)
        place, self._members = table.cursor_row, members
        asked = sum(len(member.exchanges) for member in members)
        rate = f": {sum(member.yeses for member in members) / asked:.0%} yes" if asked else ""
        self.border_title = cell(f"{self.id} {len(members)}, {self._meaning}{rate}")
        fill(table, [Text()] * 3, map(_listed, members))
        table.move_cursor(row=min(place, len(members) - 1))
        if not members:
            self._place(None, "No group yet: the pool is too small, or not fully scored.")

    @on(DataTable.RowHighlighted)
    def _choose(self) -> None:
        if not (member := self.chosen):
            return
        cells_across = self.query_one(".frame").size.width
        # Wrapping at words wastes some of each line.
        room = (4 if self.screen.has_class("tall") else 2) * (cells_across - 6)
        said = Text("\n").join(_exchange(each, room) for each in member.exchanges)
        self.query_one(".said", Static).update(said)

        def missing(problem: str) -> None:
            where = filter(None, [f"No picture: {problem}", str(member.path), member.url])
            self._place(None, "\n".join([*where, "--images DIR names another folder."]))

        fetch(self, partial(_boxed, member, cells_across), self._place, missing, "picture")

    def _place(self, picture: Image.Image | None, instead: str = "") -> None:
        self.set_class(picture is None, "missing")
        self.query_one(".placeholder", Static).update(plain(instead))
        self.query_one(Picture).image = picture


def _listed(member: Member) -> list[Text]:
    mark, colour = ("✗", "red") if member.mistakes else ("✓", "green")
    told = Text(f"{mark} {member.yeses}/{len(member.exchanges)} yes", colour)
    return [
        told if member.exchanges else Text("not asked", "dim"),
        figure(f"{member.score:.3f}"),
        cell(PurePosixPath(member.image).name, 16),
    ]


def _exchange(exchange: Exchange, room: int) -> Text:
    """A question and its response, cut so that the other questions stay in view."""
    question = exchange.question.removesuffix(_INSTRUCTION)
    spelled_out = exchange.response.strip(" .\n").lower() == exchange.answer
    notes = "" if spelled_out else f" ({exchange.answer})"
    notes += "" if exchange.p_yes is None else f" (P(yes) {exchange.p_yes:.2f})"
    response = cell(exchange.response.strip(), max(12, room - len(question + notes)), "bold")
    return plain(f"{question} ", "dim") + response + plain(notes)


def _boxed(member: Member, cells_across: int) -> Image.Image:
    picture = member.picture(_LONGEST_SIDE)
    if member.box:
        left, top, right, bottom = member.box
        box = (
            left * picture.width,
            top * picture.height,
            right * picture.width,
            bottom * picture.height,
        )
        # About a cell wide, or it would vanish where a cell is one pixel.
        line = max(3, picture.width // max(cells_across, 30))
        ImageDraw.Draw(picture).rectangle(box, outline=(255, 230, 0), width=line)
    return picture
