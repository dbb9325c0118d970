"""The top or bottom group of a cue: its images, and the selected one with its answers."""

from pathlib import PurePosixPath

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.containers import Container, VerticalScroll
from textual.widgets import DataTable, Static

from spurlens.results.evidence import Exchange, Member

from .cells import cell, fill, number, plain
from .frame import Frame

_MARKS = {"wrong": ("✗", "red"), "unclear": ("?", "yellow"), "right": ("✓", "green")}


class Group(Container):
    def __init__(self, side: str, caption: str) -> None:
        super().__init__(id=side)
        self._caption = caption
        self._members: list[Member] = []

    @property
    def selected(self) -> Member | None:
        return self._members[self.query_one(DataTable).cursor_row] if self._members else None

    def compose(self) -> ComposeResult:
        yield DataTable(cursor_type="row", show_header=False, cursor_foreground_priority="css")
        with Container(classes="chosen"):
            yield Frame()
            with VerticalScroll(classes="exchanges", can_focus=False):
                yield Static(classes="said")

    def show(self, members: list[Member]) -> None:
        table = self.query_one(DataTable)
        place, self._members = table.cursor_row, members
        asked = sum(len(member.exchanges) for member in members)
        rate = f": {sum(member.yeses for member in members) / asked:.0%} yes" if asked else ""
        self.border_title = cell(f"{self.id} {len(members)}, {self._caption}{rate}")
        self.border_subtitle = Text.assemble(
            ("■ object " if any(each.objects for each in members) else "", "cyan"),
            ("■ cue" if any(each.box for each in members) else "", "yellow"),
        )
        fill(table, [Text()] * 3, map(_row, members))
        table.move_cursor(row=min(place, len(members) - 1))
        if not members:
            self.query_one(Frame).place(
                None, "No group yet: the pool is too small, or not fully scored."
            )

    @on(DataTable.RowHighlighted)
    def _choose(self) -> None:
        if not (member := self.selected):
            return
        cells_across = self.query_one(Frame).size.width
        # Wrapping at words wastes some of each line.
        room = (4 if self.screen.has_class("tall") else 2) * (cells_across - 6)
        said = Text("\n").join(_exchange(each, room) for each in member.exchanges)
        self.query_one(".said", Static).update(said)
        self.query_one(Frame).show_member(member)


def answer_mark(member: Member) -> Text:
    mark, colour = _MARKS[member.outcome]
    return Text(f"{mark} {member.tally}", colour) if member.exchanges else Text("not asked", "dim")


def _row(member: Member) -> list[Text]:
    return [
        answer_mark(member),
        number(f"{member.score:.3f}"),
        cell(PurePosixPath(member.image).name, 16),
    ]


def _exchange(exchange: Exchange, room: int) -> Text:
    """A question and its response, cut so that the other questions stay in view."""
    question = exchange.short_question
    notes = "" if exchange.is_bare_answer else f" ({exchange.answer})"
    notes += "" if exchange.p_yes is None else f" (P(yes) {exchange.p_yes:.2f})"
    response = cell(exchange.response.strip(), max(12, room - len(question + notes)), "bold")
    return plain(f"{question} ", "dim") + response + plain(notes)
