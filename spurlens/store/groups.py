"""The images of top and bottom groups, with what was said of each."""

from collections.abc import Sequence
from dataclasses import dataclass

from spurlens.store.database.session import Session, statement


@dataclass(frozen=True)
class StoredMember:
    audit_id: int
    cue: str
    shows_object: bool
    side: str
    rank: int
    score: float
    shows_cue: bool | None  # None if that was not checked
    folder: str
    image: str
    url: str | None
    content_hash: str
    box: list[float] | None
    recipe: str | None
    area: float | None
    objects: list[list[float]]
    replies: list[tuple[str, str, str, float | None]]


@dataclass(frozen=True)
class StoredArm:
    audit_id: int
    cue: str
    experiment: str
    content_hash: str
    arm: str
    recipe: str | None
    replies: list[tuple[str, str, str, float | None]]


@dataclass(frozen=True)
class SuspectLabel:
    dataset: str
    class_: str
    folder: str
    image: str
    content_hash: str
    objects: list[list[float]]


def members(db: Session, wanted: Sequence[tuple[int, str]]) -> list[StoredMember]:
    """Those of each (audit_id, cue)."""
    audits, cues = [pair[0] for pair in wanted], [pair[1] for pair in wanted]
    return db.fetch(StoredMember, statement("groups/evidence"), audits=audits, cues=cues)


def arms(db: Session, wanted: Sequence[tuple[int, str]]) -> list[StoredArm]:
    audits, cues = [pair[0] for pair in wanted], [pair[1] for pair in wanted]
    return db.fetch(StoredArm, statement("probes/trial_evidence"), audits=audits, cues=cues)


def suspect_labels(db: Session) -> list[SuspectLabel]:
    return db.fetch(SuspectLabel, statement("labels/labels_to_review"))
