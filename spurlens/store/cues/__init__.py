"""The cue list of each class."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from spurlens.store.database.session import Session, statement


@dataclass(frozen=True)
class ListedCue:
    class_: str
    cue: str
    origin: str
    state: str = "active"
    reason: str | None = None
    auc: float | None = None
    score_present: float | None = None
    score_absent: float | None = None
    inside: float | None = None


def intern(db: Session, cues: Iterable[str]) -> None:
    """Give a cue_id to each text that has none."""
    db.run(
        """
        insert into cues (cue_id, cue, salt)
        select (select coalesce(max(cue_id), 0) from cues) + row_number() over (order by cue),
            cue, salt_of(cue)
        from (select distinct unnest($cues::varchar[]) as cue)
        anti join cues using (cue)
        """,
        cues=list(cues),
    )


def enlist(
    db: Session,
    pairs: Sequence[tuple[str, str]],
    origin: str,
    *,
    rejected_for: str | None = None,
    overrule: bool = False,
) -> int:
    """Add (class, cue) pairs and count the new ones.

    A cue that was removed or rejected stays so, unless `overrule` is set.
    """
    if not pairs:
        return 0
    names, cues = map(list, zip(*pairs, strict=True))
    intern(db, cues)
    added: int = db.value(
        statement("cues/enlist_cues"),
        classes=names,
        cues=cues,
        origin=origin,
        reason=rejected_for,
        overrule=overrule,
    )
    return added


def remove(db: Session, name: str, cues: Sequence[str]) -> None:
    mark_judged(db, [name])
    db.run(
        """
        update class_cues set state = 'removed'
        where class = $name and cue_id in (select cue_id from cues where cue in $cues)
        """,
        name=name,
        cues=list(cues),
    )


def mark_judged(db: Session, classes: Sequence[str]) -> None:
    """Mark the cues that have a gap. They stay in the multiple-testing correction from then on."""
    db.run(statement("audits/mark_judged"), classes=list(classes))


def active(db: Session) -> dict[str, list[str]]:
    """The cues in use, for every class that has ever had a list."""
    lists = db.table(
        """
        select class, coalesce(list(cue order by cue) filter (state = 'active'), [])
        from class_cues join cues using (cue_id)
        where state <> 'rejected'
        group by class
        """
    )
    return dict(lists.rows)


def ever_listed(db: Session) -> list[ListedCue]:
    return db.fetch(ListedCue, "from class_cues join cues using (cue_id) order by class, cue")


def proposals(db: Session, llm: str) -> dict[str, str]:
    """A language model's stored replies, by prompt."""
    return dict(db.table("select prompt, response from proposals where llm = $llm", llm=llm).rows)


def save_proposal(db: Session, llm: str, prompt: str, response: str) -> None:
    sql = "insert into proposals (llm, prompt, response) values ($llm, $prompt, $response)"
    db.run(sql, llm=llm, prompt=prompt, response=response)
