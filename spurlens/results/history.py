"""Several checkpoints on the same cues and images, each with its own findings."""

from collections.abc import Sequence
from dataclasses import dataclass

from spurlens.errors import SpurlensError
from spurlens.results.entrants import judges_named, missing_work
from spurlens.scope import EVERYTHING, Scope, listed
from spurlens.steps import lines
from spurlens.store import Store, Table
from spurlens.store.compare import Entrant, Lineup
from spurlens.store.findings.chosen import Chosen


@dataclass
class History:
    models: list[str]  # as the rows name them
    classes: Table  # a row for each model, and each class that all have finished
    commands: list[str]  # those that would finish the comparison
    notes: list[str]


def history(
    store: Store, models: Sequence[str], scope: Scope = EVERYTHING, *, detector: str | None = None
) -> History:
    with store.read() as db:
        judges, notes = judges_named(db, listed(models), exactly=False)
        names = [judge.name for judge in judges]
        if not names or len(set(names)) < len(names):
            raise SpurlensError("Name some models, each once.")
        entrants = [Entrant(judge) for judge in judges]
        chosen = Chosen(db, scope, detector=detector)
        chosen.keep_models(names)
        chosen.drop_prompt_experiments()
        measured = chosen.measure()
        classes = Lineup(chosen, entrants).history(measured)
        steps = missing_work(db, measured.audits(), entrants)
    if not classes.rows and not steps:
        raise SpurlensError("None has an audit in scope that is large enough to compare.")
    return History(names, classes, lines(steps, store.path), notes)
