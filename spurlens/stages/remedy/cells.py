"""Fills the four cells: the object there or not, with the cue and without."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import islice

from spurlens.errors import UnreadableImage
from spurlens.experiments.paste import paste
from spurlens.experiments.photographs import Arms, LeftOut
from spurlens.stages.cutouts.pasting import Supply
from spurlens.store.remedy import SparePicture

LEAST_A_CELL = 10  # a smaller set is not written


@dataclass(frozen=True)
class Example:
    picture: SparePicture
    class_: str
    present: bool
    cell: str  # with cue, without cue or other class
    edit: str = "none"  # or cue pasted, or control pasted
    recipe: str | None = None
    donor: str | None = None


class Cells:
    """Every cell has as many pastes: of the cue where it has the cue, and else of something else.

    So neither an edit's marks nor what was pasted predicts the answer.
    """

    def __init__(self, name: str, spare: Sequence[SparePicture], supply: Supply) -> None:
        self._name = name
        self.real = {
            (present, cued): [
                each for each in spare if (each.present, each.shows_cue) == (present, cued)
            ]
            for present in (True, False)
            for cued in (True, False)
        }

        by_id = {photo.image_id: photo for photo in spare}
        self._arms = cache(lambda image_id: _pasted_into(by_id[image_id], supply))

    def largest_first(self, most: int) -> Iterator[list[Example]]:
        """Every balanced set with `most` to ten examples in a cell."""
        return filter(None, map(self._of_size, range(most, LEAST_A_CELL - 1, -1)))

    def _of_size(self, size: int) -> list[Example]:
        short = {present: max(0, size - len(self.real[present, True])) for present in (True, False)}
        edited, examples = max(short.values()), []
        for present, lacking in short.items():
            plain = self.real[present, False]
            examples += self._cell(plain, size, edited, cued=False)
            examples += self._cell(
                self.real[present, True], size - lacking, edited - lacking, cued=True
            )
            examples += self._pasted(plain, lacking, cued=True)
        whole = (
            len(examples) == 4 * size and sum(e.recipe is not None for e in examples) == 4 * edited
        )
        return examples if whole else []

    def _cell(
        self, real: list[SparePicture], size: int, pastes: int, *, cued: bool
    ) -> list[Example]:
        edited = self._pasted(real, pastes, cued=cued)
        used = {each.picture.image_id for each in edited}
        rest = [
            Example(photo, self._name, photo.present, "with cue" if cued else "without cue")
            for photo in real
            if photo.image_id not in used
        ]
        return [*edited, *rest][:size]

    def _pasted(self, photos: list[SparePicture], count: int, *, cued: bool) -> list[Example]:
        editable = ((photo, arms) for photo in photos if (arms := self._arms(photo.image_id)))
        examples = []
        for photo, arms in islice(editable, count):
            with_cue, control = arms.alterations()
            if cued:
                made = ("with cue", "cue pasted", with_cue.recipe, arms.donors[0])
            else:
                made = ("without cue", "control pasted", control.recipe, arms.donors[1])
            examples.append(Example(photo, self._name, photo.present, *made))
        return examples


def _pasted_into(photo: SparePicture, supply: Supply) -> Arms | None:
    if (photo.present and photo.object is None) or isinstance(tools := supply.take(), LeftOut):
        return None
    try:
        arms = paste(photo, tools)
    except UnreadableImage:  # of a mask file
        return None
    return arms if isinstance(arms, Arms) else None
