"""The images of top and bottom groups, with what was said of each."""

from collections.abc import Sequence
from dataclasses import dataclass

from spurlens.store.session import Session, statement


@dataclass(frozen=True)
class StoredMember:
    audit_id: int
    cue: str
    shows_object: bool
    side: str
    rank: int
    score: float
    folder: str
    image: str
    url: str | None
    content_hash: str
    box: list[float] | None
    recipe: str | None
    replies: list[tuple[str, str, str, float | None]]


def members(db: Session, wanted: Sequence[tuple[int, str]]) -> list[StoredMember]:
    """Those of each (audit_id, cue)."""
    audits, cues = [pair[0] for pair in wanted], [pair[1] for pair in wanted]
    return db.fetch(StoredMember, statement("reads/evidence"), audits=audits, cues=cues)
