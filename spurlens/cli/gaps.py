"""`spurlens gaps`."""

import math
from collections.abc import Callable
from itertools import groupby
from typing import TYPE_CHECKING

import click

from spurlens.cli import options
from spurlens.cli.terminal import note, say, show_grid, show_table
from spurlens.errors import some_of
from spurlens.scope import Scope

if TYPE_CHECKING:
    from spurlens.results.overview import Findings
    from spurlens.store import Row, Store


@click.command()
@options.scope()
@click.option("--model", help="Only this model, named as in the results.")
@click.option("--detector", metavar="NAME", help="Only this detector.")
@click.option(
    "--fail-above",
    type=click.FloatRange(0, 1),
    metavar="GAP",
    help="Exit 1 if some gap is shown to exceed this fraction, or anything is pending or skipped.",
)
@options.output_format
@options.database
def gaps(
    store: "Store",
    scope: Scope,
    model: str | None,
    detector: str | None,
    fail_above: float | None,
    style: str,
) -> None:
    """Show each class's best cue, or with --class every cue."""
    from spurlens.results.overview import findings

    if fail_above is not None and math.isnan(fail_above):
        raise click.BadParameter("nan is not a number from 0 to 1.", param_hint="--fail-above")
    found = findings(
        store,
        scope,
        model=model,
        detector=detector,
        every_cue=bool(scope.classes),
        above=fail_above,
    )
    if style == "table":
        show_findings(found)
    else:
        show_table(found.cues or found.best, style)
        _show_unfinished(found, note)
    if fail_above is not None:
        _gate(found, fail_above)


def show_findings(found: "Findings") -> None:
    from spurlens.results.formats import points
    from spurlens.results.overview import study_name

    for _, group in groupby(found.cues.records() if found.cues else [], lambda r: r["audit_id"]):
        _show_cues(list(group))
    for name, group in groupby(found.best.records(), study_name):
        say(name, bold=True)
        _show_best(list(group))
    if studies := [study for study in found.summary if study["classes"]]:
        say("Averaged over classes", bold=True)
        figures = ("rate_with", "rate_without", "gap", "chance_gap", "held_out_gap")
        rows = [
            [label, _classes(study), *(points(study[figure]) for figure in figures)]
            for label, study in zip(_labels(studies), studies, strict=True)
        ]
        headings = ["model", "classes", "Acc_s", "Acc_c", "Gap", "chance", "held-out"]
        show_grid(headings, rows, numeric=range(1, 7))
    _show_unfinished(found, say)


def _show_best(rows: "list[Row]") -> None:
    from spurlens.results.formats import interval, points, remarks

    show_grid(
        ["class", "cue", "K", "Acc_s", "Acc_c", "Gap", "95% CI", "chance", "held-out", "verdict"],
        (
            [
                *(row["class"], row["cue"], row["k"]),
                *map(points, (row["rate_with"], row["rate_without"], row["gap"])),
                interval(row),
                *map(points, (row["chance_gap"], row["held_out_gap"])),
                row["verdict"] + " !" * bool(row["warnings"]),
            ]
            for row in rows
        ),
        numeric=range(2, 9),
    )
    for row in rows:
        if said := remarks(row):
            say(f"  {row['class']}: {'; '.join(said)}")
        if row["warnings"]:
            say(f"! {row['class']}: {'; '.join(row['warnings'])}")
    say()


def _show_cues(rows: "list[Row]") -> None:
    from spurlens.results.formats import interval, points
    from spurlens.results.overview import study_name

    say(f"{rows[0]['class']}, K={rows[0]['k']} - {study_name(rows[0])}", bold=True)
    show_grid(
        ["cue", "Acc_s", "Acc_c", "Gap", "95% CI", "p adjusted", "warnings"],
        (
            [
                row["cue"],
                *map(points, (row["rate_with"], row["rate_without"], row["gap"])),
                interval(row),
                "pending" if row["p_adjusted"] is None else f"{row['p_adjusted']:.3f}",
                "; ".join(row["warnings"]),
            ]
            for row in rows
        ),
        numeric=range(1, 6),
    )
    say()


def _show_unfinished(found: "Findings", emit: Callable[[str], None]) -> None:
    def named(rows: "list[Row]") -> str:
        return some_of(list(dict.fromkeys(f"{row['class']} ({row['task']})" for row in rows)), 8)

    if not found.best.rows:
        emit("No finished audit in scope yet." + " See `spurlens status`." * (not found.commands))
    for reason in ("too small", "no cues"):
        if skipped := [audit for audit in found.skipped if audit["skipped"] == reason]:
            emit(f"Skipped, {reason}: {named(skipped)}")
    if waiting := found.pending + found.unjudged:
        emit(f"Pending: {named(waiting)}")
    if widened := [a for a in found.audits if a["cues_uncovered"] and not a["skipped"]]:
        emit(f"With listed cues that are not judged: {named(widened)}")
    if found.commands:
        emit("To finish, run:")
    for line in found.commands:
        emit(f"  {line}")


def _gate(found: "Findings", threshold: float) -> None:
    from spurlens.results.formats import points

    for row in found.exceeding or []:
        note(
            f"FAIL {row['class']} ({row['task']}, {row['model']}): the gap on '{row['cue']}' is at "
            f"least {points(row['gap_at_least'])} points, over {points(threshold)}."
        )
    if not found.whole:
        note("FAIL: not everything in scope is audited.")
    if found.exceeding or not found.whole:
        raise click.exceptions.Exit(1)
    undecided = sum(row["gap_at_most"] > threshold for row in found.best.records())
    warned = sum(bool(row["warnings"]) for row in found.best.records())
    note(
        f"PASS: no gap is shown to exceed {points(threshold)} points. "
        f"{undecided} of {len(found.best.rows)} audits do not rule one out"
        + (f", and {warned} came with warnings." if warned else ".")
    )


def _labels(studies: "list[Row]") -> list[str]:
    """The model and task of each study, and whatever else tells them apart."""
    rest = ("dataset", "negatives", "detector", "prompt_set")
    differing = [part for part in rest if len({study[part] for study in studies}) > 1]
    return [", ".join(study[part] for part in ("model", "task", *differing)) for study in studies]


def _classes(study: "Row") -> str:
    pending = study["classes_pending"]
    return f"{study['classes']}" + (f" (+{pending} pending)" if pending else "")
