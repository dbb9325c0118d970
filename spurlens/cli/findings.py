"""Prints the findings and the experiments behind them."""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from typing import TYPE_CHECKING

from spurlens.cli.terminal import say, say_wrapped, show_grid
from spurlens.errors import some_of

if TYPE_CHECKING:
    from spurlens.results.overview import Overview
    from spurlens.store import Store
    from spurlens.store.rows import Finding, Probe


def show_findings(findings: Sequence["Finding"], found: "Overview", store: "Store") -> None:
    from spurlens.results.sentences import advice, details, explained_warnings, remarks

    if not findings:
        return
    standings = Counter(finding.standing for finding in findings)
    counts = ", ".join(f"{n} {name}" for name, n in standings.items())
    say(f"{found.heading}: {counts}", bold=True)
    for finding in findings:
        study = finding.short_title(findings)
        say(f"\n{finding.standing.upper()}  {finding.class_} / {finding.cue}  ({study})", bold=True)
        warnings = [f"! {each}" for each in explained_warnings(finding)]
        for line in (finding.reason, *details(finding), *warnings):
            say_wrapped(line)
        if notes := remarks(finding, ruled_out=False):
            say_wrapped(f"Note: {'; '.join(notes)}.")
        # Not wrapped, as it may be a command to copy.
        say(f"  Next: {advice(finding, found, store.path).text}")
    say()


def show_probes(probes: Sequence["Probe"]) -> None:
    from spurlens.results.formats import interval, points

    headings = ["class", "cue", "experiment", "images", "with", "without", "effect", "95% CI", "p"]
    for study, group in groupby(probes, lambda probe: probe.study):
        say(f"Probes of {study.title}", bold=True)
        own = list(group)
        show_grid(
            headings,
            (
                [
                    *(row.class_, row.cue, row.experiment, row.images),
                    *map(points, (row.rate_with, row.rate_without, row.effect)),
                    interval(row),
                    _p_value(row),
                ]
                for row in own
            ),
            numeric=range(3, 9),
        )
        for row in own:
            if row.left_out:
                why = "; ".join(row.left_out_for)
                say_wrapped(
                    f"{row.class_} / {row.cue}, {row.experiment}: {row.left_out} left out ({why})"
                )
        say()
    if names := sorted({row.experiment for row in probes if not row.tests_cue}):
        say(f"For {some_of(names)}, with and without are the two groups after the edit, and the")
        say("effect is how much of their gap the edit removed.\n")


def _p_value(row: "Probe") -> str:
    if row.p is not None:
        return f"{row.p:.3f}"
    return "pending" if row.images else ""
