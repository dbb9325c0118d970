"""The phrase by which models are asked about each class, and its look-alike classes."""

from collections.abc import Sequence

from spurlens.names import cue_name
from spurlens.store import cues
from spurlens.store.database.session import Session, Table, statement


def phrases(db: Session) -> dict[str, str]:
    return {row["class"]: row["phrase"] for row in db.rows("from phrases")}


def set_phrase(db: Session, name: str, phrase: str) -> None:
    """Set a class's phrase. Giving the class's own name removes it."""
    cues.intern(db, [cue_name(phrase)])
    db.run(
        "delete from phrases where class = $name;"
        "insert into phrases (class, phrase, cue_id) "
        "select $name, $phrase, cue_id from cues where cue = $cue and $phrase <> $name",
        name=name,
        phrase=phrase,
        cue=cue_name(phrase),
    )


def audits_worded_otherwise(db: Session, name: str) -> int:
    return int(
        db.value(
            "select count(*) from audits join rankings using (ranking_id) "
            "left join phrases using (class) "
            "where class = $name and audits.phrase is distinct from phrases.phrase",
            name=name,
        )
    )


def set_lookalikes(db: Session, name: str, others: Sequence[str], *, alike: bool) -> list[str]:
    """Add or remove look-alikes. Returns all that the class then has."""
    return db.column(
        "delete from lookalikes where class = $name and lookalike in $others;"
        "insert into lookalikes (class, lookalike) select $name, unnest($others) where $alike;"
        "select lookalike from lookalikes where class = $name order by lookalike",
        name=name,
        others=list(others),
        alike=alike,
    )


def described(db: Session, classes: Sequence[str], dataset: str | None) -> Table:
    return db.table(statement("labels/described_classes"), classes=list(classes), dataset=dataset)
