"""Queries for adaptive audits: each audit's mode, its leading cue and its next pictures."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from spurlens.defaults import FRESH_GROUPS
from spurlens.store.answers.plans import Plan
from spurlens.store.database import Store
from spurlens.store.database.session import Session, statement

# In multiples of K. In a smaller pool, the measuring half has too few pictures of a rare cue.
LEAST_POOL = 80
# In multiples of K. A full audit of fewer pictures costs too little for screening to save any.
_LEAST_FULL_PICTURES = 24

# An audit_id, an image_id and an alteration.
Pick = tuple[int, int, str]
_PICK = {"audit_id": "int32", "image_id": "int32", "alteration": "string"}


@dataclass(frozen=True)
class Mode:
    """Whether an audit is adaptive or full."""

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
class Leader:
    """The cue that predicts an audit's answers best so far."""

    audit_id: int
    leader: int
    z: float
    lead: float  # its z minus that of the second cue


def choose_modes(
    db: Session, audits: list[int], k: int, cues: Sequence[str], *, wanted: bool
) -> list[Mode]:
    """Set and return the mode of each audit, if adaptive is `wanted` or the audit was adaptive."""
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
    """The ranking of some audits' cues, given the answers about the pictures `seen` so far."""

    def __init__(self, db: Session, audits: list[int], seen: list[Pick], one_wording: bool) -> None:
        self._db, self._one_wording = db, one_wording
        self._ranks = db.keep(statement("adaptive/screening_ranks"), audits=audits)
        self._seen = self._trials(seen)
        self._cues = db.keep(
            statement("adaptive/screening_standings"), ranks=self._ranks, trials=self._seen
        )
        self.leaders = db.fetch(
            Leader, statement("adaptive/screening_leaders"), standings=self._cues
        )

    def pick(
        self, store: Store, pictures: Mapping[int, int], share: float
    ) -> tuple[list[Pick], Plan]:
        """Choose `pictures[audit_id]` new pictures, for the best `share` of each audit's cues."""
        self._db.offer("wanted", {"audit_id": "int32", "pictures": "int32"}, pictures.items())
        tables = {"standings": self._cues, "ranks": self._ranks, "seen": self._seen}
        picks = self._db.table(statement("adaptive/screening_picks"), share=share, **tables).rows
        return picks, Plan(store, self._db, "from unanswered($trials)", trials=self._trials(picks))

    def _trials(self, picks: list[Pick]) -> str:
        self._db.offer("picks", _PICK, picks)
        sql = statement("adaptive/screening_trials")
        return self._db.keep(sql, pictures="picks", one_wording=self._one_wording)


def record_winners(db: Session, leaders: Sequence[Leader]) -> None:
    """An earlier winner stays, so that the p-value is corrected for every cue that has won."""
    db.offer(
        "won", {"audit_id": "int32", "leader": "int32"}, ((s.audit_id, s.leader) for s in leaders)
    )
    db.run(
        "update audit_cues set screened = true, survived = survived or cue_id = won.leader "
        "from won where audit_cues.audit_id = won.audit_id"
    )


def winners(db: Session) -> dict[int, set[str]]:
    found = defaultdict(set)
    for row in db.rows(
        "from tested_cues anti join unscreened_audits using (audit_id) "
        "where adaptive and not removed"
    ):
        found[row["audit_id"]].add(row["cue"])
    return found
