"""The trials that a suite takes from a database, and the record of what it holds."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from spurlens.scope import Scope
from spurlens.store.answers.plans import Plan
from spurlens.store.database import Store
from spurlens.store.database.session import Session, statement

_TRIAL = {"dataset": "string", "image_id": "int32", "alteration": "string", "question": "string"}
_IN_SCOPE = """
    judge_id = $judge and dataset = coalesce($dataset, dataset)
    and (len($classes) = 0 or class in $classes)
"""

Key = tuple[int, str, str, str]  # an image_id, alteration, question and class
Said = tuple[str, float | None]  # an answer and its P(yes)


@dataclass(frozen=True)
class Trial:
    dataset: str
    image_id: int
    alteration: str
    question: str
    class_: str
    present: bool
    part: str = "unedited"  # or screen, with cue, without cue, top group, bottom group
    cue: str | None = None
    cutout_id: int | None = None
    scene: str = ""  # tells apart the pairs that are made of one image
    unit: str = ""  # a finding's trials that share one count as one
    donors: Sequence[int] = ()  # the images that anything was cut from

    @property
    def key(self) -> Key:
        return self.image_id, self.alteration, self.question, self.class_


@dataclass(frozen=True)
class AskedClass:
    dataset: str
    class_: str
    labelled_as: str | None
    question: str
    phrase: str | None


@dataclass(frozen=True)
class Picture:
    dataset: str
    image_id: int
    folder: str
    image: str
    content_hash: str
    alteration: str
    recipe: str | None
    width: int
    height: int


def with_results(db: Session) -> set[int]:
    """The judges that have an audit or a sweep."""
    return set(db.column("select judge_id from audits union select judge_id from sweeps"))


def asked_classes(db: Session, judge: int, scope: Scope) -> list[AskedClass]:
    return db.fetch(AskedClass, statement("suites/asked_classes"), **_work(db, judge, scope))


def edited(db: Session, judge: int, scope: Scope, most: int) -> list[Trial]:
    return db.fetch(Trial, statement("suites/edited_trials"), most=most, **_work(db, judge, scope))


def of_groups(db: Session, audit: int, cue: str, most: int) -> list[Trial]:
    return db.fetch(Trial, statement("suites/group_trials"), audit=audit, cue=cue, most=most)


def answered_photographs(db: Session, judge: int, asked: AskedClass, most: int) -> list[Trial]:
    rows = db.table(
        statement("suites/answered_photographs"),
        judge=judge,
        dataset=asked.dataset,
        labelled_as=asked.labelled_as,
        question=asked.question,
        most=most,
    ).rows
    return [unedited(asked, image_id, present) for image_id, present in rows]


def held_back_images(db: Session, dataset: str) -> list[int]:
    return db.column(
        "select image_id from dataset_images join images using (image_id) "
        "anti join training_images using (image_id) "
        "where dataset = $name and image_id = original_id "
        "and (is_fresh(salt) or split in ('val', 'test'))",
        name=dataset,
    )


def unedited(asked: AskedClass, image_id: int, present: bool) -> Trial:
    return Trial(asked.dataset, image_id, "", asked.question, asked.class_, present)


def pictures(db: Session, trials: Iterable[Trial]) -> list[Picture]:
    _offer(db, trials)
    return db.fetch(Picture, statement("suites/suite_pictures"))


def unanswered(store: Store, db: Session, judge: int, trials: Iterable[Trial]) -> Plan:
    _offer(db, trials)
    wanted = db.keep("select *, $id::integer as judge_id, 0 as turn from suite_trials", id=judge)
    return Plan(store, db, "from unanswered($wanted)", wanted=wanted)


def said(db: Session, judge: int, trials: Iterable[Trial]) -> dict[Key, Said]:
    _offer(db, trials)
    rows = db.table(
        "select image_id, alteration, question, class, answer, p_yes from readings "
        "semi join suite_trials using (image_id, alteration, question) where judge_id = $judge",
        judge=judge,
    ).rows
    return {row[:4]: row[4:] for row in rows}


def record(db: Session, trials: Sequence[Trial]) -> None:
    """From now on, no training set takes these pictures or cut-outs."""
    db.run(
        "insert into pinned_images (image_id) "
        "select unnest($images::integer[]) except select image_id from pinned_images;"
        "insert into pinned_cutouts (cutout_id) "
        "select unnest($cutouts::integer[]) except select cutout_id from pinned_cutouts",
        images=list({image for each in trials for image in (each.image_id, *each.donors)}),
        cutouts=list({each.cutout_id for each in trials} - {None}),
    )


def _work(db: Session, judge: int, scope: Scope) -> dict[str, str]:
    given = {"judge": judge, "dataset": scope.dataset, "classes": list(scope.classes)}
    return {
        "swept_pairs": db.keep(f"from swept_pairs where {_IN_SCOPE}", **given),
        "audits": db.keep(f"from audit_scopes where {_IN_SCOPE}", **given),
    }


def _offer(db: Session, trials: Iterable[Trial]) -> None:
    rows = {(each.dataset, each.image_id, each.alteration, each.question) for each in trials}
    db.offer("suite_trials", _TRIAL, rows)
