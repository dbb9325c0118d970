"""Writes a fine-tuning set against the findings, and records which pictures are in it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from spurlens.datasets.splits import covers
from spurlens.defaults import DEFAULT_CELL
from spurlens.errors import SpurlensError, some_of, unknown
from spurlens.models.protocols import Detector, Unloaded
from spurlens.progress import SILENT, Progress
from spurlens.running import opening
from spurlens.running.examiner import Examiners, WitnessChoice
from spurlens.running.new_folders import drafted, require_free
from spurlens.running.recording import readmit_images
from spurlens.scope import EVERYTHING, Scope
from spurlens.stages.cutouts.ranked_boxes import BoxChecker
from spurlens.stages.cutouts.search import Finder, loaded_once
from spurlens.stages.remedy.examples import LEAST_A_CELL
from spurlens.stages.remedy.folder import write_set
from spurlens.stages.remedy.parts import Part, PartMaker, TooFew
from spurlens.stages.remedy.targets import Target, targets_in
from spurlens.store import Store, identities
from spurlens.store import remedy as training
from spurlens.store.effects import Effect
from spurlens.store.ingest import datasets, files
from spurlens.store.remedy import Division
from spurlens.store.rows import Finding
from spurlens.summary import Summary


@dataclass(frozen=True)
class Remedy:
    findings: list[Finding | Effect]  # those that the set is against
    examples: int
    edited: int
    pictures: int  # in the set, with those that anything was cut from
    lacking: list[str]  # a sentence for each finding that was left out


def remedy(
    store: Store,
    folder: str | Path,
    scope: Scope = EVERYTHING,
    *,
    model: str | None = None,
    standing: str = "confirmed",
    n: int = DEFAULT_CELL,
    source: str | None = None,
    split: str | None = None,
    detector: Detector | Unloaded[Detector] | None = None,
    witness: WitnessChoice = None,
    progress: Progress = SILENT,
) -> Remedy:
    """Write up to `4 * n` examples against every finding of this standing or better.

    They are drawn from the finding's dataset or from the dataset `source`, and from no test or
    validation split unless `split` names it. The `detector` is by default the finding's own.
    """
    if n < LEAST_A_CELL:
        raise SpurlensError(f"A cell needs at least {LEAST_A_CELL} examples.")
    destination = require_free(folder)
    store.require_writable()
    targets = targets_in(store, scope, model, standing)
    readmit_images(store)
    checker = BoxChecker(store, Examiners(store, witness), progress, None, Summary())
    divide = cache(lambda drawn, checked: _division(store, drawn, split, checked))
    targeted = [each.finding.class_ for each in targets]

    parts, lacking, going, finders = list[Part](), [], set[int](), dict[str, Finder | None]()
    for target in targets:
        drawn = source or target.finding.dataset
        try:
            division = divide(drawn, target.finding.dataset)
            if finder := detector or _own_detector(store, target):
                finder = finders.setdefault(finder.identity.digest, loaded_once(finder))
            maker = PartMaker(checker, finder, target, drawn, division)
            parts.append(maker.part(n, going, targeted))
            going |= parts[-1].image_ids
        except TooFew as problem:
            lacking.append(f"{target.title}: {problem}")
    _name_skipped(store, progress)
    if not parts:
        raise SpurlensError("\n  ".join(["Nothing was written.", *lacking]))

    with drafted(destination) as draft:
        write_set(store, draft, parts)
        # Before the folder appears, or a crash could leave a set whose pictures still count.
        _record(store, parts)
    examples = [each for part in parts for each in part.examples]
    edited = sum(each.recipe is not None for each in examples)
    findings = [part.target.finding for part in parts]
    return Remedy(findings, len(examples), edited, len(going), lacking)


def _division(store: Store, source: str, split: str | None, checked_on: str) -> Division:
    with store.read() as db:
        datasets.require_dataset(db, source)
        [counts] = datasets.counts(db, source)
        splits = [each for each in counts.splits if split and covers(split, each)]
        if split and not splits:
            raise unknown("split", split, counts.splits, f"That is of the dataset {source}.")
        division = training.divide(db, source, splits, checked_on)
    for_testing = [each for each in ("test", "val") if each in counts.splits]
    if for_testing and not (division.spare or split):
        raise TooFew(
            f"the pictures of {source} are in a test or validation split. Ingest others and name "
            f"them with --from DATASET, or give up half of these with --split {for_testing[0]}."
        )
    return division


def _own_detector(store: Store, target: Target) -> Finder | None:
    """None where its scores were imported or came from Python."""
    if not (audit := target.audit):
        return opening.latest_detector(store, None, None)
    with store.read() as db:
        [own] = (each for each in identities.every(db, "detector") if each.id == audit.detector_id)
    return opening.reopened(own.identity, None) if own.identity.dtype else None


def _name_skipped(store: Store, progress: Progress) -> None:
    with store.read() as db:
        if lost := [each.image for each in files.skipped(db)]:
            progress.note(f"Skipped, as they are missing, changed or damaged: {some_of(lost)}.")


def _record(store: Store, parts: Sequence[Part]) -> None:
    with store.write() as db:
        for part in parts:
            given = [each.cutout_id for each in part.cutouts if each.image_id is None]
            training.record(db, training.with_copies(db, part.image_ids), given)
            training.save_checks(db, part.checked_on, part.checks)
