"""The sentences about a finding, for the command line, the browser and the report.

They are chosen by codes. The text of a reason or a warning itself comes from sql/sentences/.
"""

import math
import shlex
from pathlib import Path
from typing import NamedTuple

from spurlens.defaults import FEWEST_CUTOUTS
from spurlens.errors import some_of
from spurlens.language.prompts import filled
from spurlens.results.formats import interval, points
from spurlens.results.overview import Overview
from spurlens.store.effects import Effect
from spurlens.store.rows import Finding, Gap, Probe, SizedAudit

STANDINGS = {
    "confirmed": "putting the cue in or taking it out moves the answers, and a control does not",
    "associated": "more than luck, and not the objects' size, but not shown to be a cause",
    "unseen": "more than luck, but the pictures do not show the cue",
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
    "The hard group is the one without the cue for recognition, and the one with it for "
    "hallucination. The figures are accuracies, and an unclear answer counts as wrong."
)
SHARED_CUE = (
    "So that neither model is favoured, the cue is chosen for both on four fifths of the pictures, "
    "and measured on the other fifth, five times over. So these gaps differ from those of a "
    "model's own audit, and are usually smaller."
)
FIX_IT = (
    "Fix it: train on the set that `spurlens remedy DIR` writes, then `spurlens compare` the two "
    "models."
)
# Why a finding that is more than luck is not confirmed, in a few words.
NOT_CONFIRMED = {
    "not_probed": "not probed yet",
    "no_probe_result": "nothing to edit",
    "not_confirmed": "no effect shown",
    "too_few_cutouts": "too few cut-outs",
    "too_few_edits": "too few edits",
    "unchecked_probe": "probe it again",
}
# What each warning code means for the user.
_CONSEQUENCES = {
    "no_pictures": "Fix the server before you trust this result.",
    "sampled_answers": "Asked again, the model would give somewhat different figures.",
    "no_p_yes": "The answers still count, and every verdict rests on them.",
    "trained_on": "That makes the groups smaller; a larger -k makes up for it.",
    "cue_not_seen": "The groups may differ in something else, so look at the pictures.",
    "unclear_answers": "They do not count as yes, which can make or hide a gap.",
    "smaller_with_cue": "Size alone can make a gap, so go by the gap at the same size.",
    "smaller_without_cue": "Size alone can make a gap, so go by the gap at the same size.",
    "near_duplicates": "The interval is narrower than it should be.",
    "cue_is_object": "If so, this is not a shortcut.",
    "look_alike": "If so, teach the model to tell the two apart.",
    "suspect_labels": "Check those labels before you act.",
}
_ADVICE_BY_STANDING = {
    "confirmed": FIX_IT,
    "associated": "Look at its pictures for what comes with the cue, and probe that with --cue.",
    "unseen": "Look at what its pictures do show, and test that with `spurlens cues add`.",
    "confounded": "Do not blame the cue. Look at which objects the model gets wrong.",
    "unmeasured": "Repair the audit, with more images, a larger -k, another --prompt or other "
    "scores.",
}


class Advice(NamedTuple):
    text: str
    is_command: bool = False


def advice(finding: Finding, found: Overview, database: Path) -> Advice:
    if finding.standing == "associated" and (step := found.probe_steps.get(finding.audit_id)):
        return Advice(step.line(database), is_command=True)
    match finding.reason_code:
        case "not_probed" | "unchecked_probe":
            return Advice("Look at its pictures: imported answers leave no model to probe.")
        case "too_few_cutouts":
            cue = shlex.quote(finding.cue)
            return Advice(
                f"Search more pictures with `spurlens cutouts make --cue {cue}`, or supply your "
                f"own with `spurlens cutouts add {cue} FILE...`. Then probe again."
            )
        case "too_few_edits":
            return Advice(
                f"Probe again with -n {FEWEST_CUTOUTS} or more, once it has pictures to edit."
            )
        case "screened_within_luck":
            return Advice("Run the full audit if you need to rule a gap out.")
        case "within_luck":
            return Advice(f"Read what it rules out: {_ruled_out(finding)}.")
    return Advice(_ADVICE_BY_STANDING[finding.standing])


def headline(finding: Finding) -> str:
    thing, cue = filled("a {object}", "object", finding.class_), f"“{finding.cue}”"
    absent = f"{thing} that is {'blacked out' if finding.task == 'masked' else 'not there'}"
    misses = finding.task == "recognition"
    match finding.standing:
        case "confirmed" if misses:
            return f"Without {cue}, the model misses {thing}."
        case "confirmed":
            return f"{cue} makes the model see {absent}."
        case "unseen":
            return f"The gap for {thing} is real, but the pictures behind it do not show {cue}."
        case "associated" if finding.shown is None:
            more = f"sees {thing}" if misses else f"sees {absent}"
            return f"In pictures that rank high for {cue}, the model more often {more}."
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


def explained_warnings(row: Finding | Gap | Effect) -> list[str]:
    """Each warning as a sentence, followed by what it means for the user."""
    return [
        f"{text[0].upper()}{text[1:]}. {_CONSEQUENCES[code]}"
        for text, code in zip(row.warnings, row.warning_codes, strict=True)
    ]


def remarks(finding: Finding, *, ruled_out: bool = True) -> list[str]:
    """Short notes to print beside the audit's largest gap."""
    notes = [
        finding.adaptive and "adaptive, so not the published statistic",
        ruled_out and not finding.best.significant and _ruled_out(finding),
        finding.look > 1 and f"look {finding.look} at this audit; p is corrected for that",
        finding.excluded and f"{finding.excluded:,} excluded",
        finding.relabelled and f"{finding.relabelled:,} relabelled",
        finding.erased_by and f"blacked out by {finding.erased_by}",
    ]
    return [str(note) for note in notes if note]


def _ruled_out(finding: Finding) -> str:
    """What an inconclusive audit rules out, and what would settle it."""
    if finding.adaptive:
        return "it rules out nothing about the cues that screening dropped"
    text = f"no cue above {math.ceil(100 * finding.gap_at_most)} points"
    if finding.k_to_settle is None:
        return f"{text}; no larger K is likely to settle it in a pool of {finding.pool_size:,}"
    return f"{text}; about K={finding.k_to_settle} would settle it"


def details(finding: Finding) -> list[str]:
    """Sentences to print after the finding's reason."""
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


def across_zero(row: Gap) -> str | None:
    """Explains an interval that reaches zero although the test is significant."""
    if row.ci_low is None or row.ci_low > 0 or not row.significant:
        return None
    return (
        "The interval reaches zero, yet the gap is more than luck. The interval is widened to be "
        "safe where nearly all answers are alike, while the test shuffles the actual answers."
    )


def why_no_finding(audit: SizedAudit, found: Overview, database: Path) -> str:
    if audit.skipped:
        return f"Skipped: {audit.skipped}. The pool holds {audit.pool_size:,}."
    return "No result yet." + (f" Next: {found.steps[0].line(database)}" if found.steps else "")


def experiment_summary(probe: Probe) -> str:
    why = "; ".join(probe.left_out_for)
    if probe.effect is None:
        return f"No picture could be edited: {why}." if probe.complete else "It is not finished."
    assert probe.rate_with is not None and probe.rate_without is not None
    left_out = f" {probe.left_out} more could not be edited: {why}." if probe.left_out else ""
    if not probe.tests_cue:
        gap = points(probe.rate_with - probe.rate_without)
        said = f"With only the object left in {probe.images} pictures, the gap is {gap} points."
        return said + left_out
    return (
        f"On {probe.images} pictures the model said yes in {points(probe.rate_with)}% of answers "
        f"with the cue and {points(probe.rate_without)}% without: an effect of "
        f"{points(probe.effect)} points ({interval(probe)}).{left_out}"
    ) + ("" if probe.checked else " What was pasted or erased has not all passed a check.")


def changes(before: Overview, after: Overview) -> list[str]:
    """How each finding changed, for example when an image was excluded."""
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
