"""Whether a judge sees a cue in the pictures of its two groups."""

from collections.abc import Sequence

from spurlens.store.database import Store
from spurlens.store.plans import Plan
from spurlens.store.rows import CueOfAudit
from spurlens.store.session import Session, Table, statement


class Sightings:
    def __init__(self, db: Session, cues: Sequence[CueOfAudit]) -> None:
        self._db = db
        db.run(
            statement("reads/sightings"),
            audits=[each.audit_id for each in cues],
            cues=[each.cue for each in cues],
        )

    def unasked(self, store: Store, judge: int) -> Plan:
        return Plan(store, self._db, "unverified", judge=judge)

    def shares(self, digest: str) -> Table:
        return self._db.table(statement("reads/cue_visibility"), digest=digest)
