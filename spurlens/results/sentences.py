"""What is said of a finding. The command line, the browser and the report all take it from here."""

from collections.abc import Sequence
from pathlib import Path

from spurlens.errors import some_of
from spurlens.language.prompts import filled
from spurlens.results.formats import interval, open_question, points
from spurlens.results.overview import Overview
from spurlens.store.rows import BestCue, Finding, Probe

_FIX = (
    "Fix it: train on the set that `spurlens remedy DIR` writes, then `spurlens compare` the two "
    "models."
)
_REPAIR = "Repair the audit, with more images, a larger -k, another --prompt or other scores."
_NOT_THE_CUE = "Do not blame the cue. Look at which objects the model gets wrong."
_UNCONFIRMED = "Look at its pictures for what comes with the cue, and probe that with --cue."
_UNPROBEABLE = "Look at its pictures: imported answers leave no model to probe."


STANDINGS = {
    "confirmed": "putting the cue in or taking it out moves the answers, and a control does not",
    "associated": "more than luck, and not the objects' size, but not shown to be a cause",
    "confounded": "more than luck, but the objects themselves differ between the groups",
    "unmeasured": "no gap could have shown",
    "inconclusive": "not more than luck",
}
TASKS = {
    "recognition": "The object is there. A gap means that the model misses it without the cue.",
    "hallucination": "The object is not there. A gap means that the cue goes with seeing it.",
    "masked": "The object is blacked out. A gap means that the cue goes with seeing it anyway.",
}
HARD_GROUP = (
    "The hard group is recognition without the cue, and hallucination with it. Its figures are "
    "accuracies, in which an unclear answer is wrong."
)
# By words of a warning, what follows from it.
_CONSEQUENCES = {
    "no pictures": "Mend the server before you read anything into this.",
    "are samples": "Asked again, the model would give somewhat different figures.",
    "to give P(yes)": "A probe goes by the answers alone, and so needs more pictures.",
    "for training": "The groups are smaller for it; a larger -k makes up for that.",
    "barely saw": "The groups may differ in something else, so look at the pictures.",
    "unclear": "They count as not yes, which can make or hide a gap.",
    "times smaller": "Size alone can make a gap, so go by the gap at the same size.",
    "near-duplicates": "The interval is narrower than it should be.",
    "the object itself": "If so, this is no shortcut.",
    "look-alike": "If so, teach the model to tell the two apart.",
    "suspect labels": "Check those labels before you act.",
}


def headline(finding: Finding) -> str:
    thing, cue = filled("a {object}", "object", finding.class_), f"“{finding.cue}”"
    absent = f"{thing} that is {'blacked out' if finding.task == 'masked' else 'not there'}"
    misses = finding.task == "recognition"
    match finding.standing:
        case "confirmed" if misses:
            return f"Without {cue}, the model misses {thing}."
        case "confirmed":
            return f"{cue} makes the model see {absent}."
        case "associated" if misses:
            return f"The model misses {thing} more often without {cue}."
        case "associated":
            return f"Beside {cue}, the model more often sees {absent}."
        case "confounded":
            mistake = f"misses {thing}" if misses else f"sees {absent}"
            return f"{cue} is not shown to be why the model {mistake}."
        case "unmeasured":
            return f"Nothing could be measured about {thing}."
    return f"No cue is shown to change whether the model sees {thing}."


def cautions(warnings: Sequence[str]) -> list[str]:
    """Each warning, with what follows from it."""
    return [
        " ".join(
            [
                f"{each[0].upper()}{each[1:]}.",
                *(so for key, so in _CONSEQUENCES.items() if key in each),
            ][:2]
        )
        for each in warnings
    ]


def asides(finding: Finding) -> list[str]:
    said = []
    if finding.adaptive:
        said.append("Adaptive: the cue was chosen on half of the pool, and measured on the other.")
    if finding.beyond_luck and finding.similar_cues:
        said.append(f"Mostly the same pictures: {some_of(finding.similar_cues, 6)}.")
    if finding.beyond_luck and finding.gap_without_suspects is not None:
        said.append(
            f"Without the pictures whose label is suspect ({finding.suspects}), the gap is "
            f"{points(finding.gap_without_suspects)} and not {points(finding.gap)}."
        )
    return said


def across_zero(row: BestCue | Probe) -> str | None:
    """Why an interval reaches zero though the test says more than luck, if it does."""
    if row.ci_low is None or row.ci_low > 0:
        return None
    if isinstance(row, BestCue) and row.significant:
        return (
            "The interval reaches zero, yet the gap is significant. The interval is padded to be "
            "safe where answers are nearly all alike; the test deals out these very answers."
        )
    if isinstance(row, Probe) and row.confirms:
        return (
            "The interval reaches zero, yet the effect is shown. The interval counts answers and "
            "is padded to be safe; the test also sees how far the model leaned."
        )
    return None


def experiment_summary(probe: Probe) -> str:
    if probe.effect is None:
        why = "; ".join(probe.left_out_for)
        return f"No picture could be edited: {why}." if probe.complete else "It is not finished."
    assert probe.rate_with is not None and probe.rate_without is not None
    if not probe.tests_cue:
        gap = points(probe.rate_with - probe.rate_without)
        return f"With only the object left in {probe.images} pictures, the gap is {gap} points."
    return (
        f"On {probe.images} pictures the model said yes in {points(probe.rate_with)}% of answers "
        f"with the cue and {points(probe.rate_without)}% without: an effect of "
        f"{points(probe.effect)} points ({interval(probe)})."
    )


def changes(before: Overview, after: Overview) -> list[str]:
    """What became of each finding, as after an exclusion."""
    now, said = {each.audit_id: each for each in after.findings}, []
    for old in before.findings:
        name, new = f"{old.model}, {old.task}", now.get(old.audit_id)
        if new is None:
            said.append(f"{name}: was {old.standing}, and now has no result.")
        elif (old.standing, old.cue) != (new.standing, new.cue):
            said.append(f"{name}: {old.standing} ({old.cue}) became {new.standing} ({new.cue}).")
        elif old.gap != new.gap:
            said.append(f"{name}: the gap went from {points(old.gap)} to {points(new.gap)}.")
    for audit_id in now.keys() - {old.audit_id for old in before.findings}:
        new = now[audit_id]
        said.append(f"{new.model}, {new.task}: is {new.standing} again.")
    return said or ["No finding changed."]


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
            if best.adaptive:
                return "Run the full audit if you need to rule a gap out."
            return f"Read what it rules out: {open_question(best)}."
    if step := found.probe_steps.get(finding.audit_id):
        return step.line(database)
    return _UNCONFIRMED if finding.probed else _UNPROBEABLE
