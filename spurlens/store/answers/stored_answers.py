"""The stored answers by which a served model is recognised."""

from collections.abc import Sequence
from typing import NamedTuple

from spurlens.store.answers.plans import Job
from spurlens.store.database import Store
from spurlens.store.database.session import Session, statement


class StoredAnswer(NamedTuple):
    job: Job  # with its one question
    response: str
    p_yes: float | None
    rare: bool
    extra: bool


def counts(db: Session) -> dict[int, int]:
    """By judge, for those that have answers."""
    return dict(db.table("select judge_id, count(*) from responses group by judge_id").rows)


def datasets_of(db: Session, judges: Sequence[int]) -> list[str]:
    """Those that hold a picture which one of the judges has answered about."""
    return db.column(
        "select distinct dataset from dataset_images "
        "semi join (from responses where judge_id in $judges) using (image_id)",
        judges=list(judges),
    )


def sample(
    store: Store,
    db: Session,
    judge: int,
    namesakes: Sequence[int],
    datasets: Sequence[str],
    classes: Sequence[str],
    **sizes: int,
) -> list[StoredAnswer]:
    rows = db.rows(
        statement("answers/asked_again"),
        judge=judge,
        namesakes=list(namesakes),
        datasets=list(datasets),
        classes=list(classes),
        **sizes,
    )
    answers = []
    for row in rows:
        said = [row.pop(name) for name in StoredAnswer._fields[1:]]
        row |= {"texts": [row.pop("question")], "folder": store.located(row["folder"])}
        answers.append(StoredAnswer(Job(**row), *said))
    return answers
