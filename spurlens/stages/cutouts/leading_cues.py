"""Checks that the cues which lead an audit are really in their pictures."""

from collections.abc import Sequence
from itertools import groupby

from spurlens.scope import EVERYTHING
from spurlens.stages.cutouts.ranked_boxes import CLAIM, BoxChecker, RankedBoxes
from spurlens.store import cutouts
from spurlens.store.findings.chosen import Chosen


def check_leading_cues(checker: BoxChecker, audits: Sequence[int]) -> None:
    """A cue that only follows the leader is checked once the leader has turned out to be unseen."""
    with checker.store.claim(CLAIM, "the witness"):
        while True:
            with checker.store.read() as db:
                chosen = Chosen(db, EVERYTHING)
                chosen.keep_audits(audits)
                boxes = cutouts.leading_boxes(chosen, checker.examiners.required_digest)
            groups = [list(own) for _, own in groupby(boxes, lambda b: (b.audit_id, b.cue))]
            leaders = [RankedBoxes(own[0].cue, own) for own in groups if own[0].is_first]
            followers = [RankedBoxes(own[0].cue, own) for own in groups if not own[0].is_first]
            if not checker.check(leaders, "check"):
                checker.check(followers, "check")
                return
