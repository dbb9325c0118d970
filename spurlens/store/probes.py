"""The cues that are to be probed, and the edits of their pictures."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from spurlens.imaging.alterations import Alteration
from spurlens.store.answers.plans import Plan
from spurlens.store.database import Store
from spurlens.store.database.session import Session, statement
from spurlens.store.rows import PendingProbe, Probe

NO_DONOR = "no picture without the class offers a cut-out"

_EDIT = {
    **dict.fromkeys(("ranking_id", "cue_id", "image_id"), "int32"),
    **dict.fromkeys(("experiment", "erasure", "problem"), "string"),
    "donors": "list<string>",
    **dict.fromkeys(("with_alteration", "with_recipe"), "string"),
    **dict.fromkeys(("without_alteration", "without_recipe"), "string"),
}


@dataclass(frozen=True)
class Trial:
    """An image of an experiment, with the detector's `box` for the cue and its `object_box`."""

    ranking_id: int
    cue_id: int
    cue: str
    experiment: str
    rank: int
    gone_below: float
    present: bool
    blacks_out: bool
    image_id: int
    folder: str
    image: str
    content_hash: str
    width: int
    height: int
    regions: str | None
    erasure: str | None
    score: float
    box: list[float] | None
    object_box: list[float] | None


@dataclass(frozen=True)
class Donor:
    shows_cue: bool
    image: str
    content_hash: str
    width: int
    height: int
    box: list[float] | None  # of the cue; in a donor that lacks it, of something else if labelled


@dataclass(frozen=True)
class Arms:
    """The picture with the cue and without it; for `isolate`, with the scene and without it."""

    with_cue: Alteration
    without_cue: Alteration
    donors: Sequence[str] = ()


# The two arms of a trial, or why it is left out.
Draft = Arms | str


def open_probes(db: Session, wanted: Sequence[tuple[int, str]], images: int) -> None:
    """Ask for each (audit_id, cue) to be probed."""
    audits, cues = [pair[0] for pair in wanted], [pair[1] for pair in wanted]
    db.run(statement("probes/open_probes"), audits=audits, cues=cues, images=images)


def drop_stale_edits(db: Session, audits: list[int]) -> None:
    db.run(statement("probes/drop_stale_edits"), audits=audits, no_donor=NO_DONOR)


def undrafted(db: Session, audits: list[int]) -> list[Trial]:
    return db.fetch(Trial, statement("probes/undrafted_trials"), audits=audits)


def donors(db: Session, trial: Trial, most: int, among: list[int] | None = None) -> list[Donor]:
    return db.fetch(
        Donor,
        statement("probes/donors"),
        ranking=trial.ranking_id,
        cue=trial.cue_id,
        gone_below=trial.gone_below,
        most=most,
        among=among,
    )


def save_drafts(db: Session, drafts: Iterable[tuple[Trial, Draft]]) -> None:
    rows: list[tuple[object, ...]] = []
    for trial, draft in drafts:
        key = (trial.ranking_id, trial.cue_id, trial.image_id, trial.experiment, trial.erasure)
        if isinstance(draft, Arms):
            one, other = draft.with_cue, draft.without_cue
            rows.append((*key, None, draft.donors, one.key, one.recipe, other.key, other.recipe))
        else:
            rows.append((*key, draft, [], None, None, None, None))
    db.offer("new_edits", _EDIT, rows)
    db.run(statement("probes/save_edits"))


def unscored_donors(store: Store, db: Session, audits: list[int], detector: int, most: int) -> Plan:
    return Plan(store, db, "probes/unscored_donors", audits=audits, detector=detector, most=most)


def unprobed(store: Store, db: Session, audits: list[int], *, undrafted: bool = False) -> Plan:
    return Plan(store, db, "probes/unprobed", audits=audits, undrafted=undrafted)


def of_audits(db: Session, audits: list[int]) -> list[Probe]:
    return db.fetch(
        Probe,
        "with tested as (from tested_cues where audit_id in $audits) from probe_effects('tested')",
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
