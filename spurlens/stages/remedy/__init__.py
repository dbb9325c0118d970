"""Writes a fine-tuning set against the findings, and records which pictures are in it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from spurlens.defaults import DEFAULT_CELL
from spurlens.errors import SpurlensError, UnreadableImage, unknown
from spurlens.progress import SILENT, Progress
from spurlens.results.next_steps import NextSteps
from spurlens.results.overview import overview
from spurlens.running.examiner import Examiners, WitnessChoice
from spurlens.scope import EVERYTHING, MIN_POOL, Scope
from spurlens.stages.cutouts.pasting import Supply
from spurlens.stages.cutouts.ranked_boxes import CLAIM, BoxChecker, RankedBoxes
from spurlens.stages.cutouts.search import cut_out
from spurlens.stages.remedy.cells import LEAST_A_CELL, Cells, Example
from spurlens.stages.remedy.folder import write_folder
from spurlens.steps import lines
from spurlens.store import Session, Store, labels
from spurlens.store import remedy as training
from spurlens.store.cutouts import Wanted
from spurlens.store.ingest import datasets
from spurlens.store.remedy import SparePicture
from spurlens.store.rows import Audit, Finding
from spurlens.summary import Summary

_STANDINGS = {"confirmed": ["confirmed"], "associated": ["confirmed", "associated"]}


class _TooFewPictures(Exception):
    """Why the pool cannot spare a set against a finding."""


@dataclass(frozen=True)
class Remedy:
    findings: list[Finding]  # those that the set is against
    examples: int
    edited: int
    pictures: int  # in the set, with those that a cue was cut from
    lacking: list[str]  # a sentence for each finding that the pool cannot spare enough for


def remedy(
    store: Store,
    folder: str | Path,
    scope: Scope = EVERYTHING,
    *,
    model: str | None = None,
    standing: str = "confirmed",
    n: int = DEFAULT_CELL,
    witness: WitnessChoice = None,
    progress: Progress = SILENT,
) -> Remedy:
    """Write four cells of up to `n` examples for every finding of this standing or better."""
    target = Path(folder).expanduser().resolve()
    if standing not in _STANDINGS:
        raise unknown("standing", standing, _STANDINGS)
    if n < LEAST_A_CELL:
        raise SpurlensError(f"A cell needs at least {LEAST_A_CELL} examples.")
    if target.exists() and not (target.is_dir() and not any(target.iterdir())):
        raise SpurlensError(f"{folder} is in the way. Name a new or empty folder.")
    store.require_writable()
    with store.read() as db:
        datasets.classes_in(db, scope)
    found = overview(store, scope, model=model)
    audits = {audit.audit_id: audit for audit in found.audits}
    fitting = [each for each in found.findings if each.standing in _STANDINGS[standing]]
    wanted = _strongest_of_each_cue(fitting)
    if not wanted:
        raise SpurlensError(f"No finding in scope is {standing}. See `spurlens gaps`.")

    checker = BoxChecker(store, Examiners(store, witness), progress, None, Summary())
    for finding in wanted:
        _check_and_cut(checker, audits[finding.audit_id], finding.cue, n)

    covered, lacking, examples, used = [], [], list[Example](), set[int]()
    with store.read() as db:
        for finding in wanted:
            try:
                own, pictures = _examples_against(
                    store, db, audits[finding.audit_id], finding.cue, n, used
                )
            except _TooFewPictures as problem:
                lacking.append(f"{finding.class_} / {finding.cue}: {problem}")
                continue
            covered.append(finding)
            examples += own + _questions_about_other_classes(db, finding.dataset, own, wanted)
            used |= pictures
        said = labels.phrases(db)
    if not covered:
        raise SpurlensError("\n  ".join(["Nothing was written.", *lacking]))

    target.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".spurlens-", dir=target.parent) as drafts:
        try:
            write_folder(store, draft := Path(drafts, "set"), examples, covered, said)
        except UnreadableImage as error:
            raise SpurlensError(
                f"Nothing was written: a picture is {error}. Run `ingest`."
            ) from error
        # Record them first. Else a crash could leave a set whose pictures still count in the gaps.
        with store.write() as db:
            training.record(db, used)
        draft.replace(target)
    edited = sum(each.recipe is not None for each in examples)
    return Remedy(covered, len(examples), edited, len(used), lacking)


def _strongest_of_each_cue(findings: Sequence[Finding]) -> list[Finding]:
    """The same examples serve every task and model, so each class and cue needs them once."""
    first: dict[tuple[str, str, str], Finding] = {}
    for each in findings:
        first.setdefault((each.dataset, each.class_, each.cue), each)
    return list(first.values())


def _check_and_cut(checker: BoxChecker, audit: Audit, cue: str, n: int) -> None:
    """Find out which of the spare pictures really show the cue, and cut it out of some."""
    with checker.store.claim(CLAIM, "the witness"):
        with checker.store.read() as db:
            spare = training.spare(db, audit.audit_id, cue, 2 * n)
        high = [each for each in spare if each.ranks_high]
        by_label = [[each for each in high if each.present == present] for present in (True, False)]
        checker.check([RankedBoxes(cue, own) for own in by_label], "check")
    cut_out(checker, [_wanted(audit, cue, spare)])


def _wanted(audit: Audit, cue: str, spare: Sequence[SparePicture]) -> Wanted:
    among = [each.image_id for each in spare]
    return Wanted(audit.dataset, cue, audit.detector_id, audit.class_, among)


def _examples_against(
    store: Store, db: Session, audit: Audit, cue: str, n: int, used: set[int]
) -> tuple[list[Example], set[int]]:
    """The examples, and the pictures that they are made of. Raises _TooFewPictures."""
    spare = training.spare(db, audit.audit_id, cue, 2 * n)
    if len({each.present for each in spare}) < 2:
        scope = Scope([audit.class_], ["recognition", "hallucination"], audit.dataset)
        command = lines(NextSteps(db).begin(scope, audit)[:1], store.path)[0]
        raise _TooFewPictures(
            f"it needs scored pictures with the class and without. If there are any: {command}"
        )
    # A picture that ranks high and has not passed the check is no example of either kind.
    sure = [each for each in spare if each.shows_cue or not each.ranks_high]
    cells = Cells(audit.class_, sure, Supply(store, db, _wanted(audit, cue, spare)))
    left = None
    for examples in cells.largest_first(n):
        names = {name for each in examples for name in (each.picture.image, each.donor)}
        pictures = {each.image_id for each in spare if each.image in names}
        if (left := training.fewest_left(db, audit.audit_id, used | pictures)) >= MIN_POOL:
            return examples, pictures
    if left is None:
        raise _TooFewPictures(_shortage(cells))
    # Of new pictures, half fall into each group, and half of those are held back.
    raise _TooFewPictures(
        f"a group would keep only {left} for the check. It needs a larger -k, and about "
        f"{4 * (MIN_POOL - left)} more pictures for that."
    )


def _shortage(cells: Cells) -> str:
    # Half of any new pictures are held back too.
    needs = [
        f"about {2 * (LEAST_A_CELL - len(real))} more {'with' if present else 'without'} the class "
        f"and {'with' if cued else 'without'} the cue"
        for (present, cued), real in cells.real.items()
        if len(real) < LEAST_A_CELL
    ]
    return f"the pool cannot spare {LEAST_A_CELL} pictures a cell. It needs {', and '.join(needs)}."


def _questions_about_other_classes(
    db: Session, dataset: str, own: list[Example], findings: Sequence[Finding]
) -> list[Example]:
    """Ordinary questions about the same pictures: up to a cell's worth, as many yes as no."""
    pictures = {each.picture.image_id: each.picture for each in own}
    labels = training.other_labels(db, dataset, [each.class_ for each in findings], list(pictures))
    by_answer = ([each for each in labels if each.present == answer] for answer in (True, False))
    pairs = list(zip(*by_answer, strict=False))[: len(own) // 8]
    return [
        Example(pictures[e.image_id], e.class_, e.present, "other class")
        for pair in pairs
        for e in pair
    ]
