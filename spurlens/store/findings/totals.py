"""How much a database holds and lacks, for `status`."""

from dataclasses import dataclass

from spurlens.store.database.session import Session, statement
from spurlens.store.rows import Ranking


@dataclass(frozen=True)
class Scoring:
    dataset: str
    task: str
    detector: str
    classes: int
    classes_pending: int
    scores_done: int
    scores_wanted: int


@dataclass(frozen=True)
class Answering:
    model: str
    answers: int
    unclear: int
    input_tokens: int | None
    output_tokens: int | None


@dataclass(frozen=True)
class Failures:
    model: str
    problem: str
    questions: int


@dataclass(frozen=True)
class SkippedImage:
    dataset: str
    image: str
    problem: str


def scoring(db: Session) -> tuple[list[Scoring], list[Ranking]]:
    """The totals, and the rankings that lack scores."""
    progress = db.keep("from ranking_progress")
    totals = db.fetch(Scoring, statement("scores/scoring_totals"), progress=progress)
    lacking = "from query_table($progress) where scores_done < scores_wanted"
    return totals, db.fetch(Ranking, lacking, progress=progress)


def answering(db: Session) -> list[Answering]:
    return db.fetch(Answering, statement("answers/answer_totals"))


def failures(db: Session) -> list[Failures]:
    return db.fetch(Failures, statement("answers/failure_totals"))


def skipped_images(db: Session) -> list[SkippedImage]:
    return db.fetch(SkippedImage, "from skipped_images order by dataset, image")
