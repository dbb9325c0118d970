"""Deletes audits, models, detectors and datasets."""

from dataclasses import dataclass

from spurlens.scope import Scope
from spurlens.store.database.session import Session, statement
from spurlens.store.rows import InStudy


@dataclass(frozen=True)
class GoneAudit(InStudy):
    class_: str
    ranking_id: int
    audit_id: int | None  # None in the row of a ranking that has no audit in scope


@dataclass(frozen=True)
class Holdings:
    rankings: int
    answers: int
    scores: int
    labels: int
    corrections: int
    exclusions: int
    swept_classes: int  # once for each sweep


def holdings(db: Session) -> Holdings:
    tables = ["rankings", "responses", "detections", "labels", "corrections", "exclusions"]
    tables.append("(select unnest(classes) from sweeps)")
    return Holdings(*(db.value(f"select count(*) from {table}") for table in tables))


def audits(
    db: Session, scope: Scope, judge: int | None, detector: int | None, *, answers: bool
) -> list[GoneAudit]:
    in_scope = db.fetch(
        GoneAudit,
        statement("forgetting/gone_audits"),
        classes=list(scope.classes),
        tasks=list(scope.tasks),
        dataset=scope.dataset,
        negatives=scope.negatives,
        prompt_set=scope.prompt_set,
        judge=judge,
        detector=detector,
    )
    gone = [each for each in in_scope if each.audit_id is not None]
    whole_rankings = judge is None and scope.prompt_set is None
    db.run(
        statement("forgetting/forget_audits"),
        audits=[each.audit_id for each in gone],
        rankings=[each.ranking_id for each in in_scope if whole_rankings],
        answers=answers,
    )
    return gone


def sweeps(db: Session, scope: Scope, judge: int | None) -> None:
    sql = statement("forgetting/forget_sweeps")
    db.run(sql, judge=judge, dataset=scope.dataset, classes=list(scope.classes))


def judge(db: Session, judge_id: int, *, answers: bool) -> None:
    db.run(
        "delete from sweeps where judge_id = $id;"
        "delete from swept_pairs where judge_id = $id;"
        "delete from lost_pastes where judge_id = $id;"
        "delete from failures where judge_id = $id;"
        "delete from responses where judge_id = $id and $answers;"
        "delete from judges where judge_id = $id and $id not in (select judge_id from responses);"
        "update judges set forgotten = true where judge_id = $id",
        id=judge_id,
        answers=answers,
    )


def detector(db: Session, detector_id: int) -> None:
    db.run(
        "delete from detections where detector_id = $id;"
        "delete from box_checks where detector_id = $id;"
        "delete from detectors where detector_id = $id",
        id=detector_id,
    )


def dataset(db: Session, name: str, *, answers: bool, corrections: bool) -> None:
    sql = statement("forgetting/forget_dataset")
    db.run(sql, dataset=name, answers=answers, corrections=corrections)


def corrections_of(db: Session, dataset: str | None) -> int:
    """The user's own work on a dataset: corrected labels and excluded images."""
    both = "select dataset from corrections union all select dataset from exclusions"
    return int(db.value(f"select count(*) from ({both}) where dataset = $name", name=dataset))


def judge_without_answers(db: Session, digest: str) -> None:
    """So that a mistyped name leaves no pending audit."""
    db.run(statement("forgetting/forget_judge"), digest=digest)
