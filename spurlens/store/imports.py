"""Sets the rows of a user's file beside what is stored, and keeps them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from spurlens.store.database.session import Session, statement

_SCORE = {"row": "int32", "image_id": "int32", "cue": "string", "score": "float32"}
_ANSWER = {
    **dict.fromkeys(("row", "image_id"), "int32"),
    **dict.fromkeys(("class", "question", "response", "answer"), "string"),
}


@dataclass(frozen=True)
class Match:
    """A row of the file whose score or answer is stored already."""

    row: int
    stored: str
    differs: bool


@dataclass(frozen=True)
class AnsweredPool:
    dataset: str
    class_: str
    present: bool
    rows: list[int]


@dataclass(frozen=True)
class ScoreCoverage:
    dataset: str
    cues: int
    images: int
    scored: int
    whole: int


@dataclass(frozen=True)
class CueCoverage:
    ranking_id: int
    class_: str
    cue: str
    share: float


def match_scores(db: Session, detector: int, rows: Iterable[Sequence[Any]]) -> list[Match]:
    """Offer rows of number, image_id, cue and score."""
    db.offer("offered", _SCORE, rows)
    db.run(statement("imports/matched_scores"), detector=detector)
    return _matches(db)


def keep_scores(db: Session, detector: int) -> list[ScoreCoverage]:
    db.run(statement("imports/import_scores"), detector=detector)
    return db.fetch(ScoreCoverage, statement("imports/score_coverage"), detector=detector)


def place_answers(
    db: Session, dataset: str | None, rows: Iterable[Sequence[Any]]
) -> list[AnsweredPool]:
    """Offer rows of number, image_id, class, question, response and answer."""
    db.offer("offered", _ANSWER, rows)
    return db.fetch(AnsweredPool, statement("imports/answered_pools"), dataset=dataset)


def match_answers(db: Session, judge: int, kept: Iterable[int]) -> list[Match]:
    db.offer("kept", {"row": "int32"}, ([row] for row in kept))
    db.run(statement("imports/matched_answers"), judge=judge)
    return _matches(db)


def keep_answers(db: Session, judge: int) -> None:
    db.run(statement("imports/import_answers"), judge=judge)


def cue_coverage(db: Session, rankings: list[int], detector: int) -> list[CueCoverage]:
    return db.fetch(
        CueCoverage, statement("imports/coverage"), rankings=rankings, detector=detector
    )


def _matches(db: Session) -> list[Match]:
    return db.fetch(Match, "select row, stored::varchar as stored, differs from matched")
