"""Rankings and audits: what is wanted. The plans compare it with what is there."""

from collections.abc import Sequence

from spurlens.language.prompts import PromptSet
from spurlens.store.session import Row, Session, statement

# A dataset, a class and a task.
Pool = tuple[str, str, str]


def open_rankings(db: Session, pools: Sequence[Pool], negatives: str, detector: int) -> list[Row]:
    """The rankings of these pools, made where they are new, each with its `pool_size`."""
    return db.rows(
        statement("writes/open_rankings"),
        datasets=[pool[0] for pool in pools],
        classes=[pool[1] for pool in pools],
        tasks=[pool[2] for pool in pools],
        negatives=negatives,
        detector=detector,
    )


def open_audits(
    db: Session,
    rankings: Sequence[Row],
    judge: int,
    prompts: PromptSet,
    k: int,
    cues: Sequence[str] = (),
    questions: Sequence[Sequence[str]] | None = None,
) -> list[int]:
    """The audits of these rankings, made where they are new. `questions` has a list for each."""
    return db.column(
        statement("writes/open_audits"),
        rankings=[ranking["ranking_id"] for ranking in rankings],
        questions=questions or [prompts.questions(ranking["class"]) for ranking in rankings],
        judge=judge,
        prompt_set=prompts.name,
        templates=list(prompts.templates),
        k=k,
        cues=list(cues),
    )


def forget_unheard(db: Session, digest: str) -> None:
    """Drop a judge that has never answered, so that a mistyped name leaves no pending audit."""
    db.run(statement("writes/forget_judge"), digest=digest)
