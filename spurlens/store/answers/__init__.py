"""Detections and judgments."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from spurlens.language.prompts import thing
from spurlens.store.database.session import Session, statement

_DETECTION = {
    "image_id": "int32",
    "cue": "string",
    **dict.fromkeys(("score", "x0", "y0", "x1", "y1"), "float32"),
}
_JUDGMENT = {
    "image_id": "int32",
    **dict.fromkeys(("alteration", "question", "problem", "response", "answer"), "string"),
    "p_yes": "float64",
    "input_tokens": "int32",
    "output_tokens": "int32",
}
_MENDING = {
    "judge_id": "int32",
    **dict.fromkeys(("question", "response"), "string"),
    "vetted": "bool",
    **dict.fromkeys(("new_response", "answer", "problem"), "string"),
}


@dataclass(frozen=True)
class Said:
    judge_id: int
    question: str
    response: str
    vetted: bool
    served: bool
    imported: bool


class Mending(NamedTuple):
    """What becomes of the judgments in which this was said. With a `problem`, they go."""

    judge_id: int
    question: str
    response: str
    vetted: bool
    new_response: str
    answer: str
    problem: str | None


def save_detections(db: Session, detector: int, rows: Iterable[Sequence[Any]]) -> None:
    db.offer("new_detections", _DETECTION, rows)
    db.run(statement("scores/save_detections"), detector=detector)


def save_judgments(db: Session, judge: int, rows: Iterable[Sequence[Any]]) -> None:
    db.offer("new_judgments", _JUDGMENT, rows)
    db.run(statement("answers/save_judgments"), judge=judge)


def things_asked_about(db: Session, judge: int | None = None) -> dict[str, str]:
    """The class that each question of an audit names."""
    asked = db.table(
        "select distinct unnest(questions), class, phrase "
        "from audits join rankings using (ranking_id) "
        "where judge_id = coalesce($judge, judge_id) order by len(class)",
        judge=judge,
    )
    return {question: thing(name, phrase) for question, name, phrase in asked.rows}


def said(db: Session) -> list[Said]:
    return db.fetch(Said, statement("answers/distinct_responses"))


def mend(db: Session, mendings: Iterable[Mending]) -> int:
    """Returns how many answers change, or go to be asked again."""
    db.offer("mendings", _MENDING, mendings)
    return int(db.value(statement("answers/mend_judgments")))


def signs_of_blindness(db: Session) -> dict[int, str]:
    """By judge, for the served ones whose sight is not known."""
    signs = db.table(statement("answers/signs_of_blindness")).rows
    return {judge: sign for judge, sign, _ in signs}


def mark_plainly_blind(db: Session) -> None:
    """Those that show both signs, for when they cannot be asked."""
    for judge, _, both in db.table(statement("answers/signs_of_blindness")).rows:
        if both:
            set_sight(db, judge, sees=False)


def set_sight(db: Session, judge: int, *, sees: bool) -> None:
    db.run("update judges set sees_pictures = $sees where judge_id = $id", sees=sees, id=judge)


def usual_tokens(db: Session, digest: str) -> tuple[float | None, float | None]:
    """The mean input and output tokens of a judge's questions, where its server tells them."""
    [(sent, received)] = db.table(
        "select avg(input_tokens), avg(output_tokens) "
        "from judgments join judges using (judge_id) where digest = $digest",
        digest=digest,
    ).rows
    return sent, received
