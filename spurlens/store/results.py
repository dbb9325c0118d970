"""Detections and judgments."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from spurlens.store.session import Session, statement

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


def save_detections(db: Session, detector: int, rows: Iterable[Sequence[Any]]) -> None:
    db.offer("new_detections", _DETECTION, rows)
    db.run(statement("writes/save_detections"), detector=detector)


def save_judgments(db: Session, judge: int, rows: Iterable[Sequence[Any]]) -> None:
    db.offer("new_judgments", _JUDGMENT, rows)
    db.run(statement("writes/save_judgments"), judge=judge)


def reread(db: Session, read: Callable[[str, str], str]) -> int:
    """Set each answer to `read(response, question)`, and count those that change."""
    stored = db.table("select distinct question, response, answer from judgments").rows
    changes = {
        (question, response, now)
        for question, response, answer in stored
        if (now := read(response, question)) != answer
    }
    db.offer("reread", dict.fromkeys(("question", "response", "answer"), "string"), changes)
    changed = db.value(
        """
        update judgments set answer = reread.answer from reread
        where judgments.question = reread.question and judgments.response = reread.response
            and judgments.answer <> reread.answer
        """
    )
    return int(changed)


def usual_tokens(db: Session, digest: str) -> tuple[float | None, float | None]:
    """The mean input and output tokens of a judge's questions, where its server tells them."""
    [(sent, received)] = db.table(
        "select avg(input_tokens), avg(output_tokens) "
        "from judgments join judges using (judge_id) where digest = $digest",
        digest=digest,
    ).rows
    return sent, received
