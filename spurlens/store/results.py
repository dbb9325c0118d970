"""Writes detections and judgments."""

from collections.abc import Iterable, Sequence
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
