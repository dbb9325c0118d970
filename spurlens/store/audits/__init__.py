"""Rankings and audits: what is wanted. The plans compare it with what is there."""

from collections.abc import Sequence
from itertools import starmap

from spurlens.language.prompts import PromptSet
from spurlens.store import answers, labels
from spurlens.store.answers.plans import Plan
from spurlens.store.database import Store
from spurlens.store.database.session import Session, statement
from spurlens.store.rows import (
    Audit,
    AuditState,
    ConstantAudit,
    PendingAudit,
    Ranking,
    SizedRanking,
)

# A dataset, a class and a task.
Pool = tuple[str, str, str]


def open_rankings(
    db: Session, pools: Sequence[Pool], negatives: str, detector: int
) -> list[SizedRanking]:
    """The rankings of these pools, made where they are new."""
    return db.fetch(
        SizedRanking,
        statement("scores/open_rankings"),
        datasets=[pool[0] for pool in pools],
        classes=[pool[1] for pool in pools],
        tasks=[pool[2] for pool in pools],
        negatives=negatives,
        detector=detector,
    )


def open_audits(
    db: Session,
    rankings: Sequence[Ranking],
    judge: int,
    prompts: PromptSet,
    k: int,
    cues: Sequence[str] = (),
    questions: Sequence[Sequence[str]] | None = None,
) -> list[int]:
    """The audits of these rankings, made where they are new. `questions` has a list for each."""
    said = labels.phrases(db)
    worded = questions or [prompts.questions(said.get(r.class_, r.class_)) for r in rankings]
    opened = db.column(
        statement("audits/open_audits"),
        rankings=[ranking.ranking_id for ranking in rankings],
        questions=worded,
        judge=judge,
        prompt_set=prompts.name,
        templates=list(prompts.templates),
        k=k,
    )
    asked = db.table(
        "select unnest(questions), class, phrase from audits join rankings using (ranking_id) "
        "where audit_id in $ids::integer[]",
        ids=opened,
    )
    answers.add_questions(db, starmap(answers.Question, asked.rows))
    # The run that finished them at another K may have been killed before it noted that.
    record_looks(db, opened, unless=k)
    db.run(statement("audits/extend_audits"), audits=opened, k=k, cues=list(cues))
    return opened


def record_looks(db: Session, ids: Sequence[int], unless: int | None = None) -> None:
    """Remember the K at which these audits are finished: a look at another is paid for."""
    others = "select count(*) from audits where audit_id in $ids::integer[] and k <> $k"
    if unless is None or db.value(others, ids=list(ids), k=unless):
        db.run(statement("audits/record_looks"), audits=list(ids), unless=unless)


def rankings(db: Session) -> list[Ranking]:
    return db.fetch(Ranking, "from rankings")


def drop_rankings(db: Session, ids: Sequence[int]) -> None:
    db.run("delete from rankings where ranking_id in $ids::integer[]", ids=list(ids))


def unscored_rankings(db: Session, ids: Sequence[int]) -> list[Ranking]:
    if not ids:
        return []
    return db.fetch(
        Ranking,
        "with waiting as (from rankings where ranking_id in $ids) "
        "from score_counts('waiting') where scores_done < scores_wanted",
        ids=list(ids),
    )


def by_id(db: Session, ids: Sequence[int]) -> list[Audit]:
    return db.fetch(Audit, "from audit_scopes where audit_id in $ids", ids=list(ids))


def latest(db: Session, model: str | None, prompt_set: str | None) -> Audit | None:
    """The newest audit, of this model and prompt set if given; else one with the default set."""
    found = db.fetch(
        Audit,
        "from audit_scopes "
        "where model = coalesce($model, model) and prompt_set = coalesce($prompts, prompt_set) "
        "order by prompt_set <> 'default', audit_id desc limit 1",
        model=model,
        prompts=prompt_set,
    )
    return found[0] if found else None


def states(db: Session, ids: Sequence[int]) -> list[AuditState]:
    sql = "from audit_states where audit_id in $ids order by audit_id"
    return db.fetch(AuditState, sql, ids=list(ids))


def pending(db: Session, ids: Sequence[int], cues: Sequence[str] = ()) -> list[PendingAudit]:
    """Those with a cue that is not complete: any of their cues, or one of `cues`."""
    sql = statement("audits/pending_audits")
    return db.fetch(PendingAudit, sql, audits=list(ids), cues=list(cues))


def constant(db: Session, ids: Sequence[int]) -> list[ConstantAudit]:
    """Those that a model with one constant answer could have given."""
    return db.fetch(
        ConstantAudit,
        "with chosen as (from audit_scopes where audit_id in $ids::integer[]) "
        "from chosen join constant_answers('chosen') using (audit_id) order by audit_id",
        ids=list(ids),
    )


def classes_without_regions(db: Session, rankings: Sequence[Ranking]) -> list[str]:
    """Those with labels that lack the box or mask which their task needs."""
    return db.column(
        "select distinct class from task_labels join rankings using (dataset, class, task) "
        "where ranking_id in $ids::integer[] and alteration is null order by class",
        ids=[ranking.ranking_id for ranking in rankings],
    )


def unjudged(
    store: Store, db: Session, ids: list[int], cues: Sequence[str], whole_pool: bool
) -> Plan:
    sql = statement("audits/unjudged")
    return Plan(store, db, sql, audits=ids, cues=list(cues), whole_pool=whole_pool)


def other_kind(store: Store, db: Session, ids: list[int]) -> Plan:
    return Plan(store, db, statement("audits/other_kind"), audits=ids)
