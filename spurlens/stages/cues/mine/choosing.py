"""Chooses a class's cues from what a detector saw of every word."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from spurlens.language.nouns import same_noun
from spurlens.store.cues.mining import MinedWord

Floats = NDArray[np.floating]

CUES_KEPT = 32
_DROPS_KEPT = 32
_SEEN = 0.05  # in the clearest tenth of the pictures; the same figure as in cue_warning_codes.sql
_MOSTLY = 0.5
_SAME_RANKING = 0.85


@dataclass(frozen=True)
class Sightings:
    """`present` and `others` are pictures x words; `boxes` adds the corners to `present`."""

    words: Sequence[str]
    present: Floats
    boxes: Floats
    objects: Sequence[Floats]  # each picture's boxes of the class
    others: Floats


def choose(seen: Sightings, own_names: Sequence[str]) -> list[MinedWord]:
    """The words kept, and the best of those dropped, each with its reason."""
    ranks = _ranks(seen.present)
    clearest = np.argsort(-seen.present, axis=0, kind="stable")[: max(3, len(ranks) // 10)]
    clarity = np.take_along_axis(seen.present, clearest, 0).mean(axis=0)
    auc = _auc(seen.present, seen.others) if len(seen.others) else None
    kept: list[int] = []
    chosen: list[MinedWord] = []
    for word in np.argsort(-(clarity if auc is None else auc), kind="stable"):
        text = seen.words[word]
        if any(same_noun(text, name) for name in own_names):
            continue
        on, inside = _overlaps(seen, word, clearest[:, word])
        twins = [other for other in kept if ranks[:, word] @ ranks[:, other] > _SAME_RANKING]
        if clarity[word] < _SEEN:
            reason = "the detector barely sees it"
        elif auc is not None and auc[word] <= 0.5:
            reason = "it does not go with the class"
        elif on is not None and on >= _MOSTLY:
            reason = "its boxes lie on the object"
        elif (
            inside is not None
            and inside >= _MOSTLY
            and not _stands_alone(seen, word, clarity[word])
        ):
            reason = "its boxes lie inside the object's, as a part's do"
        elif twins:
            reason = f"it ranks the pictures as '{seen.words[twins[0]]}' does"
        else:
            reason = None
            kept.append(word)
        if reason is None or len(chosen) - len(kept) < _DROPS_KEPT:
            apart = (
                (None, None)
                if auc is None
                else (float(auc[word]), float(seen.others[:, word].mean()))
            )
            chosen.append(
                MinedWord(
                    text, reason, apart[0], float(seen.present[:, word].mean()), apart[1], inside
                )
            )
        if len(kept) == CUES_KEPT:
            break
    return chosen


def _auc(present: Floats, others: Floats) -> Floats:
    """How often a picture with the class outscores one without."""
    wins = sum((row > others).sum(axis=0) + (row == others).sum(axis=0) / 2 for row in present)
    return np.asarray(wins / (len(present) * len(others)))


def _ranks(scores: Floats) -> Floats:
    """Centred and of length 1, so that a product of two is their rank correlation."""
    ranks = scores.argsort(axis=0, kind="stable").argsort(axis=0) - (len(scores) - 1) / 2
    return np.asarray(ranks / np.linalg.norm(ranks, axis=0))


def _stands_alone(seen: Sightings, word: int, clarity: float) -> bool:
    """A plate lies inside a table's box, but unlike a part it is as plain without one."""
    return bool(len(seen.others)) and np.sort(seen.others[:, word])[-3:].mean() >= 0.8 * clarity


def _overlaps(
    seen: Sightings, word: int, pictures: NDArray[np.integer]
) -> tuple[float | None, float | None]:
    """The shares of the word's boxes that are an object's own, and that lie within one."""
    on, inside = [], []
    for picture in pictures:
        box, objects = seen.boxes[picture, word], seen.objects[picture]
        if len(objects) and not np.isnan(box).any():
            sides = np.minimum(box[2:], objects[:, 2:]) - np.maximum(box[:2], objects[:, :2])
            shared, own = sides.clip(0).prod(axis=1), (box[2:] - box[:2]).prod()
            on.append((3 * shared >= own + (objects[:, 2:] - objects[:, :2]).prod(axis=1)).any())
            inside.append(on[-1] or (shared >= 0.8 * own).any())
    return (float(np.mean(on)), float(np.mean(inside))) if on else (None, None)
