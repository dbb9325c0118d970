"""The cues that are to be probed, and the edits of their pictures."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from spurlens.experiments import KINDS
from spurlens.experiments.kind import Control, Target
from spurlens.experiments.photographs import Arms, LeftOut
from spurlens.store import answers
from spurlens.store.answers.plans import Plan
from spurlens.store.cutouts import Wanted
from spurlens.store.database import Store
from spurlens.store.database.session import Session, statement
from spurlens.store.rows import PendingProbe, Probe

_MOST_CONTROLS = 100
_EDIT = {
    **dict.fromkeys(("experiment_id", "image_id", "cutout_id"), "int32"),
    **dict.fromkeys(("erasure", "with_alteration", "without_alteration", "problem"), "string"),
    "donors": "list<string>",
    "try_again": "bool",
}


@dataclass(frozen=True)
class Unedited(Target):
    """A photograph that an experiment has still to edit."""

    experiment_id: int
    experiment: str
    dataset: str
    class_: str
    cue: str
    detector_id: int
    blacks_out: bool
    erasure: str | None  # changes with the object's label
    shows: bool | None  # the cue
    is_rejected: bool  # by the user, as a cut-out of the cue
    cue_regions: str | None  # of a label, as JSON
    cutout_mask: str | None
    cutout_box: list[float]
    gone_below: float  # the score under which the cue counts as not there


@dataclass(frozen=True)
class ProbedPair:
    dataset: str
    class_: str
    cue: str
    detector_id: int
    earlier_donors: list[int] | None  # the images that were cut from before edits were checked


def open_probes(
    db: Session, wanted: Sequence[tuple[int, str]], images: int, probed: list[int]
) -> None:
    """Ask for each (audit_id, cue) to be probed, by every experiment that suits its task."""
    kinds = ((kind.name, kind.verb, kind.side) for kind in KINDS.values())
    db.offer("kinds", dict.fromkeys(("experiment", "verb", "side"), "string"), kinds)
    audits, cues = [pair[0] for pair in wanted], [pair[1] for pair in wanted]
    record_looks(db, probed)  # a run may have been killed before it did
    db.run(statement("probes/open_probes"), audits=audits, cues=cues, images=images, probed=probed)


def record_looks(db: Session, audits: list[int]) -> None:
    db.run(statement("probes/record_probe_looks"), audits=audits)


def pairs(db: Session, audits: list[int]) -> list[ProbedPair]:
    return db.fetch(ProbedPair, statement("probes/probed_pairs"), audits=audits)


def adopt_earlier_edits(db: Session, audits: list[int]) -> None:
    db.run(statement("probes/adopt_earlier_edits"), audits=audits)


def drop_stale_edits(db: Session, audits: list[int]) -> None:
    db.run(statement("probes/drop_stale_edits"), audits=audits)


def unedited(db: Session, audits: list[int]) -> list[Unedited]:
    return db.fetch(Unedited, statement("probes/unedited_images"), audits=audits)


def controls(db: Session, wanted: Wanted) -> list[Control]:
    given = {**wanted._asdict(), "class": wanted.class_, "detector": wanted.detector_id}
    return db.fetch(Control, statement("probes/controls"), most=_MOST_CONTROLS, **given)


def cutouts_used(db: Session, experiment_id: int) -> list[int]:
    """Each as often as the experiment has pasted it."""
    sql = "select cutout_id from edits where experiment_id = $id and cutout_id is not null"
    return db.column(sql, id=experiment_id)


def pictures_to_erase(db: Session, audits: list[int]) -> dict[int, int]:
    """By experiment_id, how many pictures of the top group were checked to show the cue."""
    return dict(db.table(statement("probes/pictures_to_erase"), audits=audits).rows)


def save_edits(db: Session, edits: Iterable[tuple[Unedited, Arms | LeftOut]]) -> None:
    rows: list[tuple[object, ...]] = []
    pictures = []
    for photo, edit in edits:
        key = (photo.experiment_id, photo.image_id)
        if isinstance(edit, Arms):
            one, other = edit.alterations(blacked_out=photo.object if photo.blacks_out else None)
            made = (one.key, other.key, None, edit.donors, False)
            rows.append((*key, edit.cutout_id, photo.erasure, *made))
            pictures += [(photo.dataset, photo.image_id, arm) for arm in (one, other)]
        else:
            rows.append((*key, None, photo.erasure, None, None, edit.problem, [], edit.try_again))
    answers.add_recipes(db, pictures)
    db.offer("new_edits", _EDIT, rows)
    db.run(
        "insert into edits by name from new_edits anti join edits using (experiment_id, image_id)"
    )


def unscored_donors(store: Store, db: Session, audits: list[int], detector: int, most: int) -> Plan:
    sql = statement("probes/unscored_donors")
    return Plan(store, db, sql, audits=audits, detector=detector, most=most)


def unprobed(store: Store, db: Session, audits: list[int], *, unedited: bool = False) -> Plan:
    return Plan(store, db, statement("probes/unprobed"), audits=audits, unedited=unedited)


def of_audits(db: Session, audits: list[int]) -> list[Probe]:
    return db.fetch(
        Probe,
        "with tested as (from tested_cues where audit_id in $audits::integer[]) "
        "from probe_effects('tested')",
        audits=audits,
    )


def pending(db: Session, rows: Iterable[Probe]) -> list[PendingProbe]:
    """The probed cues that have an unfinished experiment among these rows."""
    unfinished = {(row.audit_id, row.cue) for row in rows if not row.complete}
    every = db.fetch(
        PendingProbe,
        "from audit_scopes join probed_cues using (audit_id) join cues using (cue_id) "
        "order by audit_id, cue",
    )
    return [each for each in every if (each.audit_id, each.cue) in unfinished]
