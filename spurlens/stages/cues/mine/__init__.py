"""Finds cues in the user's pictures: the words that a detector sees together with a class."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np

from spurlens.datasets.files.cue_files import read_vocabulary
from spurlens.errors import some_of
from spurlens.identity import Identity
from spurlens.language.vocabulary import visible_things
from spurlens.models.protocols import Detector, LimitsCues, Unloaded
from spurlens.names import MAX_CUE_LENGTH, cue_name
from spurlens.progress import SILENT, Progress
from spurlens.running.detecting import claim_of
from spurlens.running.execution import Outcome, Work, detecting
from spurlens.running.image_folders import require_pictures
from spurlens.running.recording import readmit_images, recording
from spurlens.running.runners import Runner, runner_for
from spurlens.running.threads import batches
from spurlens.scope import EVERYTHING, MIN_POOL, Scope
from spurlens.stages.cues.mine.choosing import Floats, WordDetections, choose
from spurlens.stages.cues.mine.scratch import Scratch
from spurlens.store import Session, Store, cues, identities, labels
from spurlens.store.answers.plans import Job
from spurlens.store.cues import mining
from spurlens.store.cues.mining import Sampled
from spurlens.store.ingest import datasets
from spurlens.store.scores import save_detections
from spurlens.summary import Summary

MOST_PRESENT, MOST_OTHERS = 100, 200  # pictures sampled per class, with it and without it
_SAVE_BATCH = 200  # pictures whose scores are written at once


def mine_cues(
    store: Store,
    detector: Detector | Unloaded[Detector],
    scope: Scope = EVERYTHING,
    progress: Progress = SILENT,
    *,
    vocabulary: str | Path | None = None,
) -> dict[str, list[str]]:
    """Add mined cues to the classes that the scope names, or else to those that have no list.

    `vocabulary` is a file with a word on each line. Returns the cues of each class mined now.
    """
    store.require_writable()
    identity = detector.identity
    with store.claim(claim_of(identity), identity.checkpoint), runner_for(detector, None) as runner:
        readmit_images(store)
        with store.read() as db:
            names = {each.class_ for each in datasets.classes_in(db, scope)}
            listed = set() if scope.classes else names & cues.active(db).keys()
        if listed:
            progress.note(f"Already have cues; add more with --class: {some_of(sorted(listed))}.")
        miner = Miner(store, runner, identity, progress)
        if vocabulary:
            miner.use_vocabulary(Path(vocabulary))
        return miner.run(sorted(names - listed), scope.dataset)


@dataclass
class Miner:
    """Mines cues with a detector. The caller must hold the detector's claim."""

    store: Store
    runner: Runner
    detector: Identity
    progress: Progress
    work: Work = detecting
    summary: Summary = field(default_factory=Summary)
    vocabulary: list[str] = field(default_factory=visible_things)
    origin: str = "mined (model-written words)"

    def use_vocabulary(self, file: Path) -> None:
        self.vocabulary = sorted(set(read_vocabulary(file)))
        version = hashlib.sha256("\0".join(self.vocabulary).encode()).hexdigest()[:6]
        self.origin = f"mined ({file.name}, {version})"

    def run(self, names: Sequence[str], dataset: str | None) -> dict[str, list[str]]:
        with self.store.read() as db:
            phrases = labels.phrases(db)
            samples = self._samples(db, names, dataset)
        if not samples:
            return {}
        self.runner.load()
        if isinstance(model := self.runner.local_model, LimitsCues):
            self.vocabulary = sorted({*self.vocabulary} - {*model.too_long(self.vocabulary)})
        own = {name: cue_name(phrases.get(name, name)[:MAX_CUE_LENGTH]) for name in samples}
        words = [*self.vocabulary, *sorted({*own.values()} - {*self.vocabulary})]
        scratch = Scratch(self.store.path, self.detector, words)
        self._detect_words(samples, words, scratch)

        mined, warned_classes = {}, defaultdict(list)
        with self.store.write() as db:
            for name, sample in samples.items():
                seen = [each for each in sample if scratch.has(each.content_hash)]
                if _enough_present(seen):
                    detections = self._detections(seen, scratch, words.index(own[name]))
                    chosen = choose(detections, [name, *own[name].split(" or ")])
                    mining.keep(db, name, chosen, self.origin)
                    mined[name] = [word.cue for word in chosen if word.reason is None]
                    for warning in _warnings(seen, detections):
                        warned_classes[warning].append(name)
            lists = {name: [own[name], *mined[name]] for name in mined}
            self._keep_scores(db, samples, lists, words, scratch)
        scratch.clear()
        for warning, classes in warned_classes.items():
            self.progress.note(warning.format(some_of(classes)))
        return mined

    def _samples(
        self, db: Session, names: Sequence[str], dataset: str | None
    ) -> dict[str, list[Sampled]]:
        wanted = sorted(set(names) - mining.classes_with(db, self.origin))
        rows = mining.sample(db, wanted, dataset, MOST_PRESENT, MOST_OTHERS) if wanted else []
        samples = {name: list(own) for name, own in groupby(rows, lambda row: row.class_)}
        samples = {name: own for name, own in samples.items() if _enough_present(own)}
        if samples:
            holders = datasets.classes_in(db, Scope(list(samples), dataset=dataset))
            require_pictures(self.store, db, (each.dataset for each in holders))
        return samples

    def _detect_words(
        self, samples: dict[str, list[Sampled]], words: list[str], scratch: Scratch
    ) -> None:
        """Score each picture once, for every word, however many classes sampled it."""
        pictures = {each.image_id: each for sample in samples.values() for each in sample}
        located = self.store.located
        jobs = [
            Job(id, located(p.folder), p.image, p.content_hash, "", None, p.width, p.height, words)
            for id, p in pictures.items()
            if not scratch.has(p.content_hash)
        ]
        with recording(
            self.store,
            lambda db, outcomes: None,
            self.summary,
            self.progress,
            stage="mine",
            unit="image",
            subject=self.detector.checkpoint,
            claim=claim_of(self.detector),
            total=len(jobs),
        ) as deliver:

            def keep(outcome: Outcome) -> None:
                if not outcome.problem:
                    scratch.write(outcome.job.content_hash, outcome.results)
                deliver(Outcome(outcome.job, problem=outcome.problem))

            self.runner.run(self.work, jobs, keep)

    def _detections(self, sample: list[Sampled], scratch: Scratch, own_word: int) -> WordDetections:
        holding = [each for each in sample if each.present]
        present = np.stack([scratch.read(each.content_hash) for each in holding])
        others = [scratch.read(each.content_hash)[:, 0] for each in sample if not each.present]
        # If a label has no box, use the detector's box for the class's own name.
        objects = [
            np.array(each.boxes) if each.boxes else _box_if_any(rows[own_word, 1:])
            for each, rows in zip(holding, present, strict=True)
        ]
        scores = np.stack(others) if len(others) >= MIN_POOL else present[:0, :, 0]
        return WordDetections(
            self.vocabulary,
            present[:, : len(self.vocabulary), 0],
            present[..., 1:],
            objects,
            scores[:, : len(self.vocabulary)],
        )

    def _keep_scores(
        self,
        db: Session,
        samples: dict[str, list[Sampled]],
        lists: dict[str, list[str]],
        words: list[str],
        scratch: Scratch,
    ) -> None:
        """Save the chosen cues' scores, so that `score` need not run these pictures again."""
        detector_id = identities.register(db, "detector", self.detector)
        places = {word: place for place, word in enumerate(words)}
        wanted = sorted({word for listed in lists.values() for word in listed})
        cues.intern(db, wanted)
        pictures = {p.image_id: p.content_hash for sample in samples.values() for p in sample}

        def rows(image_id: int) -> Iterator[tuple[Any, ...]]:
            found = scratch.read(pictures[image_id])[[places[word] for word in wanted]]
            for word, (score, *box) in zip(wanted, found.tolist(), strict=True):
                yield image_id, word, score, *([None] * 4 if np.isnan(box[0]) else box)

        for batch in batches(
            (n for n in pictures if wanted and scratch.has(pictures[n])), _SAVE_BATCH
        ):
            save_detections(db, detector_id, (row for n in batch for row in rows(n)))


def _enough_present(sample: list[Sampled]) -> bool:
    return sum(each.present is True for each in sample) >= MIN_POOL


def _box_if_any(box: Floats) -> Floats:
    return box[None][: int(not np.isnan(box).any())]


def _warnings(sample: list[Sampled], seen: WordDetections) -> list[str]:
    """Reasons to trust a class's list less. `{}` stands for the classes."""
    warnings = []
    if not len(seen.others):
        warnings.append(
            "No pictures lack {}, so its cues are just the most visible things, and may be poor."
        )
    elif any(each.present is None for each in sample):
        warnings.append(
            "No absences are known for {}, so pictures of other classes were used. The list is "
            "worse if some of them show it."
        )
    if not any(map(len, seen.objects)):
        warnings.append(
            "There are no boxes for {}, so parts and synonyms are left in. Read the list."
        )
    elif not any(each.boxes for each in sample):
        warnings.append(
            "There are no boxes for {}, so the detector's were used. Check the list for parts."
        )
    return warnings
