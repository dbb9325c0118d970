"""What sweeps have found."""

from collections.abc import Sequence
from dataclasses import dataclass

from spurlens.scope import Scope
from spurlens.store.database.session import Session, Table, statement

_IN_SCOPE = """
    dataset = coalesce($dataset, dataset) and $hallucination
    and (len($judges::integer[]) = 0 or judge_id in $judges::integer[])
"""


@dataclass(frozen=True)
class Effect:
    """A row of `effects`."""

    dataset: str
    model: str
    judge_id: int
    class_: str
    cue: str
    stage: str
    question: str
    pictures: int
    cutouts: int
    effect: float | None
    ci_low: float | None
    ci_high: float | None
    standing: str | None  # None in the screen, and until it is finished
    reason: str
    reason_code: str
    warnings: list[str]
    warning_codes: list[str]
    rate_with: float | None
    rate_without: float | None
    outside_pictures: int | None
    outside_rate: float | None
    on_p_yes: bool | None
    n_to_settle: int | None
    has_run_out: bool
    carrying: list[int]
    complete: bool


@dataclass(frozen=True)
class AskedSweep:
    """A row of `sweeps`."""

    judge_id: int
    model: str
    dataset: str
    classes: list[str]
    cues: list[str]
    images: int
    finished: bool

    def covers(self, effect: Effect) -> bool:
        return (
            (effect.judge_id, effect.dataset) == (self.judge_id, self.dataset)
            and effect.class_ in self.classes
            and (not self.cues or effect.cue in self.cues)
        )


@dataclass(frozen=True)
class PairOfPictures:
    """One background with the cue and without it, and the judge's answers."""

    place: int  # of its effect, among those that were asked for
    answered: int  # how many pairs that effect has
    cutout_id: int
    folder: str
    image: str
    content_hash: str
    with_recipe: str
    without_recipe: str
    with_reply: tuple[str, str, str, float | None]  # question, response, answer and P(yes)
    without_reply: tuple[str, str, str, float | None]


@dataclass(frozen=True)
class ComparedPair:
    dataset: str
    class_: str
    cue: str
    pictures: int
    effect_a: float
    effect_b: float
    ci_low: float
    ci_high: float
    verdict: str
    control_a: float
    control_b: float


def swept_classes(db: Session) -> set[str]:
    return set(db.column("select unnest(classes) from sweeps"))


def asked(db: Session, scope: Scope, judges: Sequence[int] = ()) -> list[AskedSweep]:
    return db.fetch(
        AskedSweep,
        "select sweeps.*, name as model from sweeps join judges using (judge_id) "
        f"where {_IN_SCOPE} and (len($classes) = 0 or list_has_any(classes, $classes::varchar[])) "
        "order by all",
        **_given(scope, judges),
    )


def in_scope(db: Session, scope: Scope, judges: Sequence[int] = ()) -> Table:
    """The rows of `effects` by model, the largest first."""
    return db.table(
        "with staged as (from sweep_effects($pairs)) from at_last_stage('staged') "
        "order by dataset, model, effect desc nulls last, class, cue",
        pairs=_pairs(db, scope, judges),
    )


def pictures_of(
    db: Session, wanted: Sequence[Effect], most: int | None = None
) -> list[PairOfPictures]:
    """The first `most` answered pairs of each effect, in the order in which they were made."""
    names = dict.fromkeys(("dataset", "class", "cue", "stage"), "string")
    db.offer(
        "wanted_effects",
        {"place": "int32", "judge_id": "int32", **names},
        ((n, e.judge_id, e.dataset, e.class_, e.cue, e.stage) for n, e in enumerate(wanted)),
    )
    return db.fetch(PairOfPictures, statement("sweeps/pair_pictures"), most=most)


def compared(db: Session, scope: Scope, a: int, b: int) -> Table:
    pairs = _pairs(db, scope, [a, b], "and stage = 'confirm'")
    return db.table(statement("sweeps/compared_pairs"), pairs=pairs, a=a, b=b)


def _pairs(db: Session, scope: Scope, judges: Sequence[int], also: str = "") -> str:
    return db.keep(
        f"from swept_pairs where {_IN_SCOPE} and (len($classes) = 0 or class in $classes) {also}",
        **_given(scope, judges),
    )


def _given(scope: Scope, judges: Sequence[int]) -> dict[str, object]:
    """A sweep is about hallucination, in a wording of its own."""
    applies = "hallucination" in (scope.tasks or ["hallucination"]) and not scope.prompt_set
    return {
        "dataset": scope.dataset,
        "classes": list(scope.classes),
        "hallucination": applies,
        "judges": list(judges),
    }
