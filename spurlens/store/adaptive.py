"""Adaptive audits: which are, how their cues stand, and the pictures to ask about next."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from spurlens.defaults import FRESH_GROUPS
from spurlens.store.answers.plans import Plan
from spurlens.store.database import Store
from spurlens.store.database.session import Session, statement

# In multiples of K. In a smaller pool, the fresh half holds too few pictures of a rare cue.
LEAST_POOL = 80
_LEAST_FULL_PICTURES = 24

# An audit_id, an image_id and an alteration.
Pick = tuple[int, int, str]
_PICK = {"audit_id": "int32", "image_id": "int32", "alteration": "string"}


@dataclass(frozen=True)
class Mode:
    audit_id: int
    class_: str
    task: str
    prompts: int
    adaptive: bool
    was_adaptive: bool
    has_looks: bool
    screening: bool
    full_pictures: int


@dataclass(frozen=True)
class Standing:
    audit_id: int
    leader: int
    z: float
    lead: float  # over the second


def choose_modes(
    db: Session, audits: list[int], k: int, cues: Sequence[str], *, wanted: bool
) -> list[Mode]:
    """Those of the audits that are wanted adaptive, or were so."""
    if not (wanted or db.value("select count(*) from audits where adaptive")):
        return []
    return db.fetch(
        Mode,
        statement("adaptive/choose_adaptive"),
        audits=audits,
        wanted=wanted,
        cues=list(cues),
        fresh_k=FRESH_GROUPS * k,
        least_pool=LEAST_POOL * k,
        least_pictures=_LEAST_FULL_PICTURES * k,
    )


class Round:
    def __init__(self, db: Session, audits: list[int], seen: list[Pick], one_wording: bool) -> None:
        self._db = db
        db.offer("seen", _PICK, seen)
        sql = statement("adaptive/screening_standings")
        self.standings = db.fetch(Standing, sql, audits=audits, one_wording=one_wording)

    def pick(
        self, store: Store, pictures: Mapping[int, int], share: float
    ) -> tuple[list[Pick], Plan]:
        self._db.offer("wanted", {"audit_id": "int32", "pictures": "int32"}, pictures.items())
        picks = self._db.table(statement("adaptive/screening_picks"), share=share).rows
        self._db.offer("picked", _PICK, picks)
        return picks, Plan(store, self._db, "adaptive/unscreened")


def crown(db: Session, standings: Sequence[Standing]) -> None:
    """An earlier survivor stays, so that screening again is paid for in the p."""
    db.offer(
        "won", {"audit_id": "int32", "leader": "int32"}, ((s.audit_id, s.leader) for s in standings)
    )
    db.run(
        "update audit_cues set screened = true, survived = survived or cue_id = won.leader "
        "from won where audit_cues.audit_id = won.audit_id"
    )


def survivors(db: Session) -> dict[int, set[str]]:
    found = defaultdict(set)
    for row in db.rows(
        "from tested_cues anti join unscreened_audits using (audit_id) "
        "where adaptive and not removed"
    ):
        found[row["audit_id"]].add(row["cue"])
    return found
