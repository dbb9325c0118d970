"""Prints many findings on one screen, with what to act on first."""

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

from spurlens.cli.terminal import say, say_wrapped, show_grid
from spurlens.errors import some_of
from spurlens.steps import lines
from spurlens.study import short_names

if TYPE_CHECKING:
    from spurlens.results.overview import Overview
    from spurlens.store import Store
    from spurlens.store.rows import Finding

_MOST_ASSOCIATED = 8
_NAME_WIDTH = 14  # of a model, so that the tables fit 80 columns


def show_digest(found: "Overview", store: "Store") -> None:
    from spurlens.results.sentences import STANDINGS

    by_standing = {name: [e for e in found.distinct if e.standing == name] for name in STANDINGS}
    counts = Counter(each.standing for each in found.distinct)
    counts["confirmed"] += len(found.swept.confirmed)
    say("Findings: " + ", ".join(f"{counts[e]} {e}" for e in STANDINGS if counts[e]), bold=True)
    if counts["confirmed"]:
        _show_confirmed(by_standing["confirmed"], found)
    if by_standing["associated"]:
        _show_associated(by_standing["associated"], found, store)
    say()
    for standing in ("unseen", "confounded", "unmeasured"):
        if pairs := list(dict.fromkeys(f"{e.class_} / {e.cue}" for e in by_standing[standing])):
            say_wrapped(f"{standing.upper()}: {STANDINGS[standing]}: {some_of(pairs, 3)}.", "")
    if found.swept.sweeps:
        others = Counter(each.standing for each in found.swept.effects)
        told = [f"{n} {name}" for name, n in others.items() if name not in (None, "confirmed")]
        say(f"Other pairs that sweeps have tested: {', '.join(told) or 'none'}.")
    say("--class CLASS explains each finding, and its warnings (!).")
    say("--published gives the paper's table.")


def _show_confirmed(audited: Sequence["Finding"], found: "Overview") -> None:
    from spurlens.results.formats import flagged, interval, points
    from spurlens.results.sentences import FIX_IT

    models, rows = _models(found), []
    for each in audited:
        probes = [p for p in found.probes if (p.audit_id, p.cue) == (each.audit_id, each.cue)]
        proof = max((p for p in probes if p.confirms), key=lambda probe: probe.effect or 0)
        about = (each.class_, flagged(each.cue, each.warnings), _study(each, found, models))
        rows.append([*about, each.task, points(proof.effect), interval(proof)])
    for pair in found.swept.confirmed:
        about = (pair.class_, flagged(pair.cue, pair.warnings), models[pair.model])
        rows.append([*about, "sweep", points(pair.effect), interval(pair)])
    say("\nCONFIRMED: putting the cue in, or taking it out, moves the answers", bold=True)
    show_grid(["class", "cue", "model", "task", "effect", "95% CI"], rows, numeric=(4, 5))
    say_wrapped(f"Next: Look at the pictures in `spurlens report FILE.html`. {FIX_IT}")


def _show_associated(findings: Sequence["Finding"], found: "Overview", store: "Store") -> None:
    from spurlens.results.formats import flagged, points
    from spurlens.results.sentences import NOT_CONFIRMED

    models, shown = _models(found), findings[:_MOST_ASSOCIATED]
    which = f" (the strongest {len(shown)})" if len(shown) < len(findings) else ""
    say(f"\nASSOCIATED: more than luck, but not shown to be a cause{which}", bold=True)
    show_grid(
        ["class", "cue", "model", "task", "gap", "why not"],
        (
            [
                *(each.class_, flagged(each.cue, each.warnings), _study(each, found, models)),
                *(each.task, points(each.gap), NOT_CONFIRMED[each.reason_code]),
            ]
            for each in shown
        ),
        numeric=(4,),
    )
    steps = (found.probe_steps[e.audit_id] for e in shown if e.audit_id in found.probe_steps)
    for line in lines(steps, store.path):
        say(f"  Next: {line}")


def _models(found: "Overview") -> dict[str, str]:
    names = {each.model for each in found.findings} | {e.model for e in found.swept.confirmed}
    return short_names(names, _NAME_WIDTH)


def _study(finding: "Finding", found: "Overview", models: dict[str, str]) -> str:
    return ", ".join([models[finding.model], *finding.differences(found.findings)])
