"""What a reader should do about a finding."""

from pathlib import Path

from spurlens.results.formats import open_question
from spurlens.results.overview import Overview
from spurlens.store.rows import Finding

_FIX = (
    "Fix it: train on pictures that have the cue without the class and the class without the cue, "
    "then `spurlens compare` the two models."
)
_REPAIR = "Repair the audit, with more images, a larger -k, another --prompt or other scores."
_NOT_THE_CUE = "Do not blame the cue. Look at which objects the model gets wrong."
_UNCONFIRMED = "Look at its pictures for what comes with the cue, and probe that with --cue."
_UNPROBEABLE = "Look at its pictures: imported answers leave no model to probe."


def advice(finding: Finding, found: Overview, database: Path) -> str:
    match finding.standing:
        case "confirmed":
            return _FIX
        case "unmeasured":
            return _REPAIR
        case "confounded":
            return _NOT_THE_CUE
        case "inconclusive":
            [best] = [each for each in found.best if each.audit_id == finding.audit_id]
            return f"Read what it rules out: {open_question(best)}."
    if step := found.probe_steps.get(finding.audit_id):
        return step.line(database)
    return _UNCONFIRMED if finding.probed else _UNPROBEABLE
