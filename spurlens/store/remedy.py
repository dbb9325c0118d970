"""The pictures that can be spared for training, and the record of those that went out."""

from collections.abc import Iterable
from dataclasses import dataclass

from spurlens.experiments.photographs import Photograph
from spurlens.store.cutouts import BoxInPicture
from spurlens.store.database.session import Session, statement


@dataclass(frozen=True)
class SparePicture(Photograph, BoxInPicture):
    ranks_high: bool  # for the cue

    @property
    def shows_cue(self) -> bool:
        return bool(self.passed)


@dataclass(frozen=True)
class OtherLabel:
    image_id: int
    class_: str
    present: bool


def spare(db: Session, audit_id: int, cue: str, most: int) -> list[SparePicture]:
    """At most `most` of each label with the cue, and as many without; the fittest first."""
    return db.fetch(
        SparePicture, statement("remedy/spare_pictures"), audit=audit_id, cue=cue, most=most
    )


def other_labels(
    db: Session, dataset: str, classes: list[str], images: list[int]
) -> list[OtherLabel]:
    sql = statement("remedy/other_labels")
    return db.fetch(OtherLabel, sql, dataset=dataset, classes=classes, images=images)


def fewest_left(db: Session, audit_id: int, going: Iterable[int]) -> int:
    return int(db.value(statement("remedy/fewest_left"), audit=audit_id, going=list(going)))


def record(db: Session, images: Iterable[int]) -> None:
    db.run(
        "insert into training_images (image_id, last_judge_id) "
        "select image_id, (select max(judge_id) from judges) "
        "from (select distinct unnest($images::integer[]) as image_id) "
        "anti join training_images using (image_id)",
        images=list(images),
    )
