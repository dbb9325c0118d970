"""Cut-outs, and what a witness has said about the detector's boxes."""

from collections.abc import Iterable, Sequence
from dataclasses import astuple, dataclass, fields
from typing import NamedTuple

from spurlens.store import cues
from spurlens.store.answers.plans import Plan
from spurlens.store.database import Store
from spurlens.store.database.session import Session, statement
from spurlens.store.findings.chosen import Chosen

_MOST_CANDIDATES = 80  # for a cue; boxes further down a ranking are seldom right
_NEW_CUTOUT = {
    **dict.fromkeys(("cue", "found_by", "dataset", "file", "content_hash", "erasure"), "string"),
    **dict.fromkeys(("image_id", "width", "height", "witness_id"), "int32"),
    **dict.fromkeys(("x0", "y0", "x1", "y1"), "float64"),
    **dict.fromkeys(("mask", "witness_name", "cut_from"), "string"),
    "shows": "bool",
    "carries": "list<string>",
}


class Wanted(NamedTuple):
    """Cut-outs of a cue. With a `class_`, only ones that do not carry it."""

    dataset: str
    cue: str
    detector_id: int | None
    class_: str | None = None
    among: list[int] | None = None  # image ids


@dataclass(frozen=True)
class BoxInPicture:
    dataset: str
    detector_id: int | None
    image_id: int
    folder: str
    image: str
    content_hash: str
    width: int
    height: int
    box: list[float] | None
    passed: bool | None  # None until it has been checked


@dataclass(frozen=True)
class LeadingBox(BoxInPicture):
    audit_id: int
    cue: str
    is_first: bool  # false for a cue that is checked only if the leader is not there


@dataclass(frozen=True)
class Candidate(BoxInPicture):
    cue_regions: str | None  # of a label, as JSON
    cue_erasure: str | None
    instance: str | None  # the one of those regions that is to be cut
    has_mask: bool
    is_whole: bool  # by its label
    mask: str | None  # from an earlier try
    box_shows: bool | None
    witness_name: str | None

    @property
    def is_ready(self) -> bool:
        """Whether its label is the cut-out. A segmenter may outline the person on the couch."""
        return self.has_mask and self.is_whole


@dataclass(frozen=True, kw_only=True)
class NewCutout:
    cue: str
    found_by: str  # label, detector or user
    dataset: str | None = None
    image_id: int | None = None
    file: str | None = None
    content_hash: str
    width: int
    height: int
    x0: float
    y0: float
    x1: float
    y1: float
    mask: str | None
    erasure: str | None = None
    witness_id: int | None = None
    shows: bool
    witness_name: str | None = None
    cut_from: str | None = None  # of an exported file: the content hash of its photograph
    carries: Sequence[str] = ()


@dataclass(frozen=True)
class StoredCutout:
    """A row of `cutouts`, with what is needed to draw it."""

    cutout_id: int
    cue: str
    dataset: str | None
    image_id: int | None
    folder: str | None  # None for the user's own
    image: str
    content_hash: str
    width: int
    height: int
    x0: float
    y0: float
    x1: float
    y1: float
    mask: str | None
    checked_by: str | None
    witness_name: str | None
    rejected: bool
    carries: list[str]
    went_out: bool  # in a training set


def listed(
    db: Session, cue: str | None = None, dataset: str | None = None, class_: str | None = None
) -> list[StoredCutout]:
    """The checked ones first. With a dataset and a class, only those that may be pasted."""
    wanted = {"cue": cue, "dataset": dataset, "class": class_}
    return db.fetch(StoredCutout, statement("cutouts/cutout_files"), **wanted)


def candidates(db: Session, wanted: Wanted, witness: str | None) -> list[Candidate]:
    """`witness` is the digest of the only one whose verdicts are to count, if there is one."""
    given = {**wanted._asdict(), "class": wanted.class_, "detector": wanted.detector_id}
    sql = statement("cutouts/candidates")
    return db.fetch(Candidate, sql, witness=witness, most=_MOST_CANDIDATES, **given)


def leading_boxes(chosen: Chosen, witness: str | None) -> list[LeadingBox]:
    """By audit and cue, in the order of the detector's scores."""
    statistics = chosen.keep_in_parts("from cue_statistics($some_cues) where is_candidate")
    sql = statement("cutouts/checks_wanted")
    return chosen.fetch(LeadingBox, sql, statistics=statistics, witness=witness)


def unscanned(
    store: Store,
    db: Session,
    dataset: str,
    detector: int | None,
    names: Sequence[str],
    most: int,
    among: Sequence[int] | None = None,
) -> Plan:
    wanted = {"dataset": dataset, "detector": detector, "cues": list(names), "most": most}
    return Plan(store, db, statement("cutouts/unscanned"), among=among, **wanted)


def given_by_user(db: Session) -> set[str]:
    """The cues that the user has added cut-outs of."""
    sql = "select cue from stored_cutouts join cues using (cue_id) where found_by = 'user'"
    return set(db.column(sql))


def fully_labelled(db: Session, dataset: str) -> set[str]:
    """The cues whose every instance in the dataset has a box, so that no detector finds more."""
    return set(db.column(statement("cutouts/fully_labelled_cues"), dataset=dataset))


def drop_other_verdicts(db: Session, witness: int, pairs: set[tuple[str, str]]) -> None:
    """`pairs` holds datasets and cues."""
    datasets, names = zip(*pairs, strict=True)
    sql = statement("cutouts/drop_other_verdicts")
    db.run(sql, witness=witness, datasets=list(datasets), cues=list(names))


def save_box_checks(db: Session, rows: Iterable[tuple[object, ...]]) -> None:
    """Each row is a detector_id, image_id, cue, witness_id, shows and witness_name."""
    types = {"detector_id": "int32", "image_id": "int32", "cue": "string", "witness_id": "int32"}
    db.offer("new_checks", {**types, "shows": "bool", "witness_name": "string"}, rows)
    db.run(statement("cutouts/save_box_checks"))


def save(db: Session, new: Sequence[NewCutout]) -> None:
    """They are numbered in this order."""
    cues.intern(db, {each.cue for each in new})
    types = {field.name: _NEW_CUTOUT[field.name] for field in fields(NewCutout)}
    rows = ((*astuple(each), place) for place, each in enumerate(new))
    db.offer("new_cutouts", types | {"place": "int64"}, rows)
    db.run(statement("cutouts/save_cutouts"))


def move_in_recipes(db: Session, dataset: str, before: str, now: str) -> None:
    """Both paths start at the dataset's folder."""
    db.run(
        "update recipes set recipe = replace(recipe, to_json($before), to_json($now)) "
        "where dataset = $dataset and contains(recipe::varchar, to_json($before)::varchar)",
        dataset=dataset,
        before=before,
        now=now,
    )


def set_rejected(db: Session, ids: Sequence[int], rejected: bool) -> None:
    sql = "update stored_cutouts set rejected = $rejected where cutout_id in $ids::integer[]"
    db.run(sql, rejected=rejected, ids=list(ids))
