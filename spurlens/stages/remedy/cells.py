"""Fills the four cells: the object there or not, with the cue and without."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import islice
from pathlib import Path

from spurlens.stages.probes import experiments
from spurlens.store.probes import Arms, Donor, Trial

LEAST_A_CELL = 10


@dataclass(frozen=True)
class Example:
    picture: Trial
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

    def __init__(
        self, name: str, spare: Sequence[Trial], donors: Sequence[Donor], folder: Path
    ) -> None:
        self._name = name
        self.real = {
            (present, cued): [
                t for t in spare if (t.present, t.score > t.gone_below) == (present, cued)
            ]
            for present in (True, False)
            for cued in (True, False)
        }

        def arms(trial: Trial) -> Arms | None:
            paste = partial(experiments.paste, trial, folder, donors)
            draft = experiments.obstacle(trial, has_boxes=True) or experiments.or_reason(paste)
            return draft if isinstance(draft, Arms) else None

        self._arms = cache(lambda image_id: arms(next(t for t in spare if t.image_id == image_id)))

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

    def _cell(self, real: list[Trial], size: int, pastes: int, *, cued: bool) -> list[Example]:
        edited = self._pasted(real, pastes, cued=cued)
        used = {each.picture.image_id for each in edited}
        rest = [
            Example(trial, self._name, trial.present, "with cue" if cued else "without cue")
            for trial in real
            if trial.image_id not in used
        ]
        return [*edited, *rest][:size]

    def _pasted(self, trials: list[Trial], count: int, *, cued: bool) -> list[Example]:
        drafted = ((trial, arms) for trial in trials if (arms := self._arms(trial.image_id)))
        examples = []
        for trial, arms in islice(drafted, count):
            if cued:
                made = ("with cue", "cue pasted", arms.with_cue.recipe, arms.donors[0])
            else:
                made = ("without cue", "control pasted", arms.without_cue.recipe, arms.donors[1])
            examples.append(Example(trial, self._name, trial.present, *made))
        return examples
