"""Whether a judge sees a cue in the pictures of its two groups."""

from collections.abc import Sequence
from itertools import starmap

from spurlens.store import answers
from spurlens.store.answers.plans import Plan
from spurlens.store.database import Store
from spurlens.store.database.session import Session, Table, statement
from spurlens.store.rows import CueOfAudit


def add_questions(db: Session, cues: Sequence[CueOfAudit]) -> None:
    asked = db.table(
        "select visibility_question(cue), cue from (select unnest($cues::varchar[]) as cue)",
        cues=[each.cue for each in cues],
    )
    answers.add_questions(db, starmap(answers.Question, asked.rows))


def unanswered(store: Store, db: Session, judge: int, cues: Sequence[CueOfAudit]) -> Plan:
    return Plan(store, db, "from unanswered($trials)", trials=_trials(db, judge, cues))


def visibility(db: Session, judge: int, cues: Sequence[CueOfAudit]) -> Table:
    return db.table(statement("verify/cue_visibility"), trials=_trials(db, judge, cues))


def _trials(db: Session, judge: int, cues: Sequence[CueOfAudit]) -> str:
    audits, names = [each.audit_id for each in cues], [each.cue for each in cues]
    return db.keep(statement("verify/cue_check_trials"), judge=judge, audits=audits, cues=names)
