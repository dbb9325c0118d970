"""Goes down a detector's ranking, checking boxes until there are enough or the cue has run out."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import msgspec

from spurlens.identity import Identity
from spurlens.progress import Progress
from spurlens.running.cluster import Cluster
from spurlens.running.examiner import Examiner, Examiners
from spurlens.running.execution import Outcome
from spurlens.running.image_folders import require_pictures
from spurlens.running.recording import recording
from spurlens.running.runners import run_in_order, runner_for
from spurlens.stages.cutouts.examining import BoxJob, Examined, examine
from spurlens.store import Session, Store, cutouts, identities
from spurlens.store.answers.plans import Job, as_it_is
from spurlens.store.cutouts import BoxInPicture, NewCutout
from spurlens.summary import Summary

CLAIM = "cutouts"
_FAILURES_IN_A_ROW = 10  # end the search; sql/findings/seen_cues.sql has the same figure

Verdicts = dict[tuple[object, ...], bool]


@dataclass(frozen=True)
class RankedBoxes:
    """The boxes of a cue, the most promising first. With no `enough`, all that pass are wanted."""

    cue: str
    boxes: Sequence[BoxInPicture]
    enough: int | None = None

    def next_to_check(self, new: Verdicts) -> list[BoxInPicture]:
        passed = [new.get(_key(self.cue, each), each.passed) for each in self.boxes]
        last_pass = max((place + 1 for place, each in enumerate(passed) if each), default=0)
        within_reach = zip(self.boxes[: last_pass + _FAILURES_IN_A_ROW], passed, strict=False)
        unchecked = [each for each, verdict in within_reach if verdict is None and each.box]
        if self.enough is None:
            return unchecked
        return unchecked[: max(0, self.enough - passed.count(True))]

    def likely_checks(self) -> int:
        """A generous guess: all that are wanted, and then a run of failures."""
        unchecked = sum(each.passed is None and bool(each.box) for each in self.boxes)
        if self.enough is None:
            return unchecked
        lacking = self.enough - sum(bool(each.passed) for each in self.boxes)
        return min(unchecked, lacking + _FAILURES_IN_A_ROW)


@dataclass(frozen=True)
class BoxChecker:
    """Where and with what boxes are checked. `summary` adds up all its work."""

    store: Store
    examiners: Examiners
    progress: Progress
    cluster: Cluster | None
    summary: Summary

    def check(self, rankings: Sequence[RankedBoxes], stage: str) -> bool:
        """Returns whether there was anything to do. The caller holds the CLAIM."""
        rankings = [each for each in rankings if each.next_to_check({})]
        unchecked = self._jobs(
            [(own.cue, b) for own in rankings for b in own.boxes if b.passed is None and b.box]
        )
        if not unchecked:
            return False
        with self.store.read() as db:
            require_pictures(self.store, db, {job.found.dataset for job in unchecked})
        with_witness = any(job.needs_witness for job in unchecked)
        model = self.examiners.opened(
            witness=with_witness, segmenter=any(job.needs_segmenter for job in unchecked)
        )
        verdicts: Verdicts = {}
        with runner_for(model, self.cluster) as runner:
            runner.load()
            if isinstance(runner.local_model, Examiner):
                runner.local_model.get_ready(self.progress.note)
            witness_id = self._register(model.identity, unchecked) if with_witness else None
            with recording(
                self.store,
                partial(_save, witness_id),
                self.summary,
                self.progress,
                stage=stage,
                unit="image",
                subject=model.identity.checkpoint,
                claim=CLAIM,
                total=min(len(unchecked), sum(each.likely_checks() for each in rankings)),
            ) as deliver:

                def keep(outcome: Outcome) -> None:
                    passed = not outcome.problem and outcome.results[0].passed
                    verdicts[_key_of(outcome.job)] = passed
                    deliver(outcome)

                while jobs := self._jobs(
                    [(own.cue, box) for own in rankings for box in own.next_to_check(verdicts)]
                ):
                    # Cut-outs are numbered as they are saved, and pasted in that order.
                    run_in_order(runner, examine, jobs, keep, _key_of)
        return True

    def _register(self, witness: Identity, jobs: Sequence[BoxJob]) -> int:
        with self.store.write() as db:
            witness_id = identities.register(db, "witness", witness)
            if self.examiners.required_digest:
                cutouts.drop_other_verdicts(
                    db, witness_id, {(j.found.dataset, j.cue) for j in jobs}
                )
        return witness_id

    def _jobs(self, boxes: Sequence[tuple[str, BoxInPicture]]) -> list[BoxJob]:
        """One for each box, though several audits or classes may want it."""
        distinct = {_key(cue, found): (cue, found) for cue, found in boxes}
        return [
            BoxJob(**as_it_is(self.store, found), texts=[cue], found=found)
            for cue, found in sorted(distinct.values(), key=lambda e: (e[0], e[1].content_hash))
        ]


def _key(cue: str, found: BoxInPicture) -> tuple[object, ...]:
    return cue, found.dataset, found.detector_id, found.image_id


def _key_of(job: Job) -> tuple[object, ...]:
    assert isinstance(job, BoxJob)
    return _key(job.cue, job.found)


def _save(witness_id: int | None, db: Session, outcomes: list[Outcome]) -> None:
    done = [(each.job, each.results[0]) for each in outcomes if isinstance(each.job, BoxJob)]
    cutouts.save_box_checks(
        db,
        [
            (job.found.detector_id, job.image_id, job.cue, witness_id, *result.box)
            for job, result in done
            if result.box
        ],
    )
    cutouts.save(db, [_cutout(job, result, witness_id) for job, result in done if job.candidate])


def _cutout(job: BoxJob, result: Examined, witness_id: int | None) -> NewCutout:
    own, named = job.candidate, result.alone or result.box
    assert own and own.box
    x0, y0, x1, y1 = result.shape.box if result.shape else own.box
    return NewCutout(
        cue=job.cue,
        found_by="label" if own.instance else "detector",
        dataset=own.dataset,
        image_id=own.image_id,
        content_hash=own.content_hash,
        width=own.width,
        height=own.height,
        x0=x0,
        y0=y0,
        x1=x1,
        y1=y1,
        mask=msgspec.json.encode(result.shape.mask).decode() if result.shape else own.mask,
        erasure=own.cue_erasure,
        witness_id=witness_id if job.needs_witness else None,
        shows=result.passed,
        witness_name=named.name if named else None if own.instance else own.witness_name,
    )
