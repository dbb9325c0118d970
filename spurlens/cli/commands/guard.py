"""`spurlens compare` and `history`, and how a gate's result is printed."""

from dataclasses import replace
from itertools import groupby
from statistics import fmean
from typing import TYPE_CHECKING, Any

import click

from spurlens.cli import options
from spurlens.cli.remedies import show_remedied
from spurlens.cli.sweeps import show_compared
from spurlens.cli.terminal import note, say, say_wrapped, show_grid, show_table
from spurlens.names import counted
from spurlens.scope import Scope

if TYPE_CHECKING:
    from spurlens.results.gate import GateResult
    from spurlens.store import Store
    from spurlens.store.rows import Checkpoint, ComparedClass


def announce(verdict: "GateResult") -> None:
    """Print a gate's result, and exit 1 unless it is a pass."""
    for failure in verdict.failures:
        note(f"FAIL {failure}")
    if not verdict.failures:
        for met in verdict.met:
            note(f"PASS: {met}")
    for remark in verdict.notes:
        note(f"Note: {remark}")
    if verdict.failures:
        raise click.exceptions.Exit(1)


@click.command()
@click.argument("a", metavar="MODEL_A")
@click.argument("b", metavar="MODEL_B")
@options.scope()
@click.option(
    "--prompt-set",
    "prompt_sets",
    multiple=True,
    metavar="NAME",
    help="Only this prompt set. Give it twice for A's and B's; A and B may then be one model.",
)
@options.fraction(
    "--fail-worse",
    "LOSS",
    "Exit 1 if B is clearly less accurate than A by over this fraction, or work is missing.",
)
@options.ranked_by
@options.output_format
@options.database
def compare(
    store: "Store",
    a: str,
    b: str,
    scope: Scope,
    prompt_sets: tuple[str, ...],
    style: str,
    **settings: Any,
) -> None:
    """Say whether B is better than A, on the same cues and images."""
    from spurlens.results.comparison import compare
    from spurlens.results.sentences import HARD_GROUP, SHARED_CUE
    from spurlens.store.effects import ComparedPair
    from spurlens.store.remedy import ComparedRemedy
    from spurlens.store.rows import ComparedClass

    if len(prompt_sets) == 1 and a == b:
        prompt_sets = ("default", *prompt_sets)
    elif len(prompt_sets) == 1:
        scope, prompt_sets = replace(scope, prompt_set=prompt_sets[0]), ()
    compared = compare(store, a, b, scope, prompt_sets=prompt_sets, **settings)
    for assumed in compared.notes:
        note(assumed)
    if style == "table":
        prompts = [f", prompts {name}" for name in prompt_sets] or ["", ""]
        say(f"A: {a}{prompts[0]}\nB: {b}{prompts[1]}")
        pairs = compared.pairs.typed(ComparedPair) if compared.pairs else None
        if compared.remedies:
            is_whole = not compared.commands
            show_remedied(compared.remedies.typed(ComparedRemedy), pairs if is_whole else None)
        headings = [
            "class",
            "B's accuracy",
            "cue",
            "K",
            "hard A",
            "hard B",
            "B - A",
            "easy A",
            "easy B",
        ]
        headings += ["B - A", "gap A", "gap B", "gaps"]
        for study, group in groupby(compared.classes.typed(ComparedClass), lambda row: row.study):
            say(
                f"\n{(replace(study, prompt_set='default') if prompt_sets else study).title}",
                bold=True,
            )
            show_grid(headings, map(_compared, group), numeric=range(3, 12))
        if compared.classes.rows:
            say()
            also = "B - A is a 95% interval. A gap also shrinks when B gets worse."
            say_wrapped(f"{HARD_GROUP} {also} {SHARED_CUE}")
        if pairs is not None:
            show_compared(pairs)
    elif compared.pairs and compared.pairs.rows and not compared.classes.rows:
        show_table(compared.pairs, style)
    else:
        show_table(compared.classes, style)
    _print_missing_work(compared.commands)
    if compared.verdict:
        announce(compared.verdict)
    if compared.commands:
        raise click.exceptions.Exit(1)


def _compared(row: "ComparedClass") -> list[Any]:
    from spurlens.results.formats import between, points

    cue = f"{row.cue} ({row.folds} of 5 folds)" if row.folds < 5 else row.cue
    return [
        *(row.class_, row.change, cue, row.k),
        *(points(row.hard_a), points(row.hard_b), between(row.hard_ci_low, row.hard_ci_high)),
        *(points(row.easy_a), points(row.easy_b), between(row.easy_ci_low, row.easy_ci_high)),
        *(points(row.gap_a), points(row.gap_b), row.verdict),
    ]


@click.command()
@click.argument("models", metavar="MODEL...", nargs=-1, required=True)
@options.scope(prompts=True)
@options.ranked_by
@options.output_format
@options.database
def history(
    store: "Store", models: tuple[str, ...], scope: Scope, detector: str | None, style: str
) -> None:
    """Show the hard group's accuracy and the findings over several checkpoints."""
    from spurlens.results.history import history
    from spurlens.results.sentences import HARD_GROUP
    from spurlens.store.rows import Checkpoint

    found = history(store, models, scope, detector=detector)
    for assumed in found.notes:
        note(assumed)
    if style == "table":
        rows = found.classes.typed(Checkpoint)
        for study, group in groupby(rows, lambda row: replace(row.study, model="Hard group")):
            say(study.title, bold=True)
            _show_checkpoints(list(group), found.models)
        say_wrapped(f"{HARD_GROUP} Beside each is that model's own finding.")
    else:
        show_table(found.classes, style)
    _print_missing_work(found.commands)
    if found.commands:
        raise click.exceptions.Exit(1)


def _show_checkpoints(rows: "list[Checkpoint]", models: list[str]) -> None:
    from spurlens.results.formats import points

    def cell(row: "Checkpoint") -> str:
        finding = row.standing or "pending"
        if finding in ("confirmed", "associated", "unseen", "confounded"):
            finding += f": {row.finding_cue}"
        return f"{points(row.hard_accuracy):>5}  {finding}"

    by_class = [list(own) for _, own in groupby(rows, lambda row: row.class_)]
    grid = [[own[0].class_, own[0].cue, *map(cell, own)] for own in by_class]
    by_model = list(zip(*by_class, strict=True))
    hard = (fmean(row.hard_accuracy for row in own) for own in by_model)
    easy = (fmean(row.easy_accuracy for row in own) for own in by_model)
    for title, means in (
        (f"mean of {counted(len(by_class), 'class')}", hard),
        ("easy group", easy),
    ):
        grid.append([title, "", *(f"{points(mean):>5}" for mean in means)])
    show_grid(["class", "cue", *models], grid)
    say()


def _print_missing_work(commands: list[str]) -> None:
    if commands:
        note("To compare the rest, run:\n  " + "\n  ".join(commands))
