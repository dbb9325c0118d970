"""Makes a balanced set from sorted pictures and cut-outs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from spurlens.defaults import FEWEST_CUTOUTS
from spurlens.errors import UnreadableImage
from spurlens.experiments.kind import Control, Cutout, Tools
from spurlens.experiments.paste import paste
from spurlens.experiments.photographs import Arms
from spurlens.stages.remedy.sorting import Quota, Sorted
from spurlens.store.remedy import SortedPicture

LEAST_A_CELL = 10  # a smaller set is not written


@dataclass(frozen=True)
class Example:
    picture: SortedPicture
    class_: str
    present: bool
    cell: str  # with cue, without cue, cue unknown or other class
    edit: str = "none"  # or cue pasted, or control pasted
    recipe: str | None = None
    cutout_id: int | None = None
    control: SortedPicture | None = None

    @property
    def photographs(self) -> list[SortedPicture]:
        return [self.picture, self.control] if self.control else [self.picture]


def quota_for(cell: int) -> Quota:
    twins = _twins_in(cell)
    photographs = twins + 2 * (cell - twins)
    return Quota(photographs, cell - twins, photographs, with_both=cell - twins)


def _twins_in(cell: int) -> int:
    return max(FEWEST_CUTOUTS, cell // 2)


class BalancedSets:
    """A twin is one photograph twice: with the cue pasted in, and with a control in its place.

    Both answers have as many twins, from the same cut-outs, and as many unedited pictures. So
    neither an edit's marks nor what was pasted predicts the answer.
    """

    def __init__(
        self, name: str, pictures: Sorted, cutouts: Sequence[Cutout], folder: Path, most: int
    ) -> None:
        self._name, self._pictures, self._cutouts, self._folder = name, pictures, cutouts, folder
        self._most = most
        # The cue adds most to a picture that lacks it.
        self._objects = sorted(pictures.with_object, key=lambda e: (not e.lacks_cue, e.place))
        self._twins = {True: self._twins_of(self._objects), False: self._twins_of(pictures.plain)}

    def usable(self, present: bool) -> int:
        """How many pictures of this answer can be made into twins."""
        has_controls = len(self._pictures.plain) > 1
        photos = self._objects if present else self._pictures.plain
        return len(self._twins[present] if has_controls else photos)

    def largest_first(self) -> Iterator[list[Example]]:
        return filter(None, map(self._of_size, range(self._most, LEAST_A_CELL - 1, -1)))

    def _of_size(self, cell: int) -> list[Example]:
        twins, examples = _twins_in(cell), list[Example]()
        cued_objects = [each for each in self._objects if each.shows_cue]
        for present, cued, others in (
            (True, cued_objects, self._objects),
            (False, self._pictures.with_cue, self._pictures.plain),
        ):
            # Half show the real cue, and the rest are not the twins', as far as there are any.
            used = {pair[0].picture.image_id for pair in self._twins[present][:twins]}
            rest = sorted(others, key=lambda each: (not each.lacks_cue, each.image_id in used))
            unedited = {each.image_id: each for each in (*cued[: cell - twins], *rest)}
            examples += map(self._example, list(unedited.values())[: 2 * (cell - twins)])
            examples += [each for pair in self._twins[present][:twins] for each in pair]
        return examples if len(examples) == 4 * cell else []

    def _example(self, photo: SortedPicture) -> Example:
        return Example(photo, self._name, photo.present, _cell_of(photo))

    def _twins_of(self, photos: Sequence[SortedPicture]) -> list[tuple[Example, Example]]:
        twins: list[tuple[Example, Example]] = []
        for photo in photos:
            controls = [each for each in self._pictures.plain if each.image_id != photo.image_id]
            if len(twins) == _twins_in(self._most) or not controls:
                break
            cutout = self._cutouts[len(twins) % len(self._cutouts)]
            # The one before, which is in the set already.
            control = controls[max(0, len(twins) - 1) % len(controls)]
            if arms := self._pasted(photo, cutout, control):
                with_cue, without = (each.recipe for each in arms.alterations())
                same = (photo, self._name, photo.present)
                cued = Example(*same, "with cue", "cue pasted", with_cue, cutout.cutout_id)
                twin = Example(*same, _cell_of(photo), "control pasted", without, control=control)
                twins.append((cued, twin))
        return twins

    def _pasted(self, photo: SortedPicture, cutout: Cutout, other: SortedPicture) -> Arms | None:
        control = Control(other.image, other.content_hash, other.width, other.height, box=None)
        try:
            arms = paste(photo, Tools(self._folder, cutout, control))
        except UnreadableImage:  # of a mask file
            return None
        return arms if isinstance(arms, Arms) else None


def _cell_of(photo: SortedPicture) -> str:
    return "with cue" if photo.shows_cue else "without cue" if photo.lacks_cue else "cue unknown"
