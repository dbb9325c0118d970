"""The rows that Python reads. Each field is a column, which sql/glossary.toml explains."""

from dataclasses import dataclass

from spurlens.experiments import KINDS
from spurlens.study import Study


@dataclass(frozen=True)
class InStudy(Study):
    @property
    def study(self) -> Study:
        return Study(
            self.dataset, self.task, self.negatives, self.model, self.detector, self.prompt_set
        )


@dataclass(frozen=True)
class Ranking:
    ranking_id: int
    dataset: str
    class_: str
    task: str
    negatives: str
    detector_id: int


@dataclass(frozen=True)
class SizedRanking(Ranking):
    pool_size: int


@dataclass(frozen=True)
class Audit(Ranking, InStudy):
    """A row of `audit_scopes`."""

    audit_id: int
    judge_id: int
    k: int
    templates: list[str]
    seems_blind: bool
    adaptive: bool


@dataclass(frozen=True)
class SizedAudit(Audit):
    pool_size: int
    cues_uncovered: int
    skip_code: str | None
    skipped: str | None


@dataclass(frozen=True)
class PendingAudit(Audit):
    unscored: bool


@dataclass(frozen=True)
class ConstantAudit(Audit):
    """A row of `constant_answers`."""

    usual_answer: str
    # How many pictures with the opposite label have been answered, and how many should be.
    answered: int
    wanted: int


@dataclass(frozen=True)
class PendingProbe(Audit):
    cue: str
    images: int


@dataclass(frozen=True)
class AuditState(InStudy):
    audit_id: int
    class_: str
    state: str
    pool_size: int
    cues_tested: int
    cues_scored: int
    cues_complete: int


@dataclass(frozen=True)
class CueOfAudit(InStudy):
    audit_id: int
    class_: str
    cue: str
    k: int


@dataclass(frozen=True)
class Gap(CueOfAudit):
    """A row of `gaps`. Its figures are None until the cue, or the whole audit, is complete."""

    rate_with: float | None
    rate_without: float | None
    gap: float | None
    ci_low: float | None
    ci_high: float | None
    p_adjusted: float | None
    significant: bool | None
    chance_gap: float | None
    same_size_gap: float | None
    same_size_p: float | None
    score_with: float | None
    score_without: float | None
    warnings: list[str]
    warning_codes: list[str]


@dataclass(frozen=True)
class Finding(CueOfAudit):
    """The result of a finished audit: its row of `findings`, and part of its row of `best_cues`."""

    standing: str
    reason: str
    reason_code: str
    gap: float
    held_out_gap: float | None
    effect: float | None
    similar_cues: list[str]
    warnings: list[str]
    warning_codes: list[str]
    adaptive: bool
    suspects: int
    shown: int | None  # pictures of the top group; None if they were not checked
    gap_without_suspects: float | None
    # The largest gap, which is the published statistic. Its cue need not be the finding's.
    best: Gap
    gap_at_most: float
    k_to_settle: int | None
    erased_by: str | None
    pool_size: int
    excluded: int
    relabelled: int
    cues_tested: int
    look: int

    @property
    def beyond_luck(self) -> bool:
        return self.standing not in ("unmeasured", "inconclusive")

    @property
    def confirmed_by_sweep(self) -> bool:
        return self.reason_code == "confirmed_by_sweep"


@dataclass(frozen=True)
class Probe(InStudy):
    audit_id: int
    class_: str
    cue: str
    experiment: str
    images: int
    rate_with: float | None
    rate_without: float | None
    effect: float | None
    ci_low: float | None
    ci_high: float | None
    p: float | None
    confirms: bool
    cutouts: int
    checked: bool
    left_out: int
    left_out_for: list[str]
    complete: bool

    @property
    def tests_cue(self) -> bool:
        return KINDS[self.experiment].tests_cue


@dataclass(frozen=True)
class StudyMeans(InStudy):
    """A row of `model_summary`."""

    classes: int
    classes_pending: int
    classes_significant: int
    classes_skipped: int
    classes_adaptive: int
    rate_with: float | None
    rate_without: float | None
    gap: float | None
    held_out_gap: float | None
    chance_gap: float | None


@dataclass(frozen=True)
class ComparedClass:
    dataset: str
    class_: str
    task: str
    negatives: str
    detector: str
    prompt_set: str
    cue: str
    folds: int
    k: int
    gap_a: float
    gap_b: float
    ci_low: float
    ci_high: float
    verdict: str
    hard_a: float
    hard_b: float
    hard_ci_low: float
    hard_ci_high: float
    easy_a: float
    easy_b: float
    easy_ci_low: float
    easy_ci_high: float
    change: str

    @property
    def study(self) -> Study:
        return Study(
            self.dataset, self.task, self.negatives, "A and B", self.detector, self.prompt_set
        )


@dataclass(frozen=True)
class Checkpoint(CueOfAudit):
    """A row of `spurlens history`."""

    hard_accuracy: float
    easy_accuracy: float
    standing: str | None
    finding_cue: str | None


@dataclass(frozen=True)
class CueCheck:
    class_: str
    task: str
    detector: str
    cue: str
    k: int
    with_cue: int
    auc: float | None
    precision_top: float | None
    precision_bottom: float | None


@dataclass(frozen=True)
class CueVisibility:
    class_: str
    task: str
    model: str
    cue: str
    seen_top: float | None
    seen_bottom: float | None
    unclear: int
    complete: bool
