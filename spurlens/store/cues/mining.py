"""The pictures that cues are mined from, and the words that were chosen."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass

from spurlens.scope import MIN_POOL
from spurlens.store import cues
from spurlens.store.database.session import Session, statement

_WORD = {
    **dict.fromkeys(("cue", "reason"), "string"),
    **dict.fromkeys(("auc", "score_present", "score_absent", "inside"), "float64"),
}


@dataclass(frozen=True)
class Sampled:
    class_: str
    present: bool | None
    image_id: int
    folder: str
    image: str
    content_hash: str
    width: int
    height: int
    boxes: list[list[float]] | None


@dataclass(frozen=True)
class MinedWord:
    cue: str
    reason: str | None  # why it was dropped
    auc: float | None
    score_present: float
    score_absent: float | None
    inside: float | None


def sample(
    db: Session, classes: Sequence[str], dataset: str | None, most_present: int, most_others: int
) -> list[Sampled]:
    sizes = {"most_present": most_present, "most_others": most_others, "min_pool": MIN_POOL}
    sql = statement("cues/mining_sample")
    return db.fetch(Sampled, sql, classes=list(classes), dataset=dataset, **sizes)


def classes_with(db: Session, origin: str) -> set[str]:
    return set(db.column("select class from class_cues where origin = $origin", origin=origin))


def keep(db: Session, name: str, words: Sequence[MinedWord], origin: str) -> None:
    cues.intern(db, (word.cue for word in words))
    db.offer("mined", _WORD, map(astuple, words))
    db.run(statement("cues/keep_mined_cues"), words="mined", name=name, origin=origin)
