"""Whether a judge sees a cue in the pictures of its two groups."""

from collections.abc import Sequence

from spurlens.store.answers.plans import Plan
from spurlens.store.database import Store
from spurlens.store.database.session import Session, Table, statement
from spurlens.store.rows import CueOfAudit


class Sightings:
    def __init__(self, db: Session, cues: Sequence[CueOfAudit]) -> None:
        self._db = db
        db.run(
            statement("verify/sightings"),
            audits=[each.audit_id for each in cues],
            cues=[each.cue for each in cues],
        )

    def unasked(self, store: Store, judge: int) -> Plan:
        return Plan(store, self._db, "verify/unverified", judge=judge)

    def shares(self, digest: str) -> Table:
        return self._db.table(statement("verify/cue_visibility"), digest=digest)
