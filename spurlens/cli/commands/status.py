"""`spurlens status`."""

from itertools import groupby
from typing import TYPE_CHECKING

import click

from spurlens import steps
from spurlens.cli import options
from spurlens.cli.terminal import say
from spurlens.names import counted

if TYPE_CHECKING:
    from spurlens.store import Store
    from spurlens.store.findings.totals import Answering
    from spurlens.store.rows import Probe

_MOST_LINES = 20


@click.command()
@options.database
def status(store: "Store") -> None:
    """Say what is done, pending and failed, and what to run next."""
    from spurlens.results.status import status

    state = status(store)
    if not store.exists:
        say(f"There is no database at {store.path} yet.")
    sections = {
        "Datasets": [
            f"{row.dataset}: {counted(row.images, 'image')}, "
            + (
                f"{counted(row.classes, 'class')}, {row.present:,} present labels"
                if row.classes
                else "no labels"
            )
            for row in state.datasets
        ],
        "Scores": [
            f"{row.detector}, {row.task} on {row.dataset}: {row.scores_done:,} of "
            f"{row.scores_wanted:,} done; {counted(row.classes, 'class')}, "
            f"{row.classes_pending} pending"
            for row in state.scoring
        ],
        "Audits": [
            f"{row.title}: {row.classes + row.classes_adaptive} finished, "
            f"{row.classes_pending} pending, {row.classes_skipped} skipped"
            for row in state.studies
        ],
        "Probes": _probes(state.probes),
        "Sweeps": [
            f"{row.model} on {row.dataset}, {counted(len(row.classes), 'class')} and "
            f"{counted(len(row.cues), 'cue') if row.cues else 'any cue'}: "
            + ("finished" if row.finished else "pending")
            for row in state.swept.sweeps
        ],
        "Answers": [_answers(row) for row in state.judges],
        "Failed questions, asked again by the next run": [
            f"{row.model}: {row.questions:,} x {row.problem}" for row in state.failures
        ],
        f"Skipped images ({len(state.skipped_images):,}; all are in the view skipped_images)": [
            f"{row.dataset}: {row.image} ({row.problem})" for row in state.skipped_images
        ],
        "Last runs": [
            f"{row.stage} {row.subject}: {row.state}, {row.done:,} of {row.total:,} "
            f"done, {row.failed:,} failed"
            for row in state.runs
        ],
        "Next": steps.lines(state.next, store.path),
    }
    for title, lines in sections.items():
        if lines:
            say(title, bold=True)
        for line in lines[:_MOST_LINES]:
            say(f"  {line}")
        if len(lines) > _MOST_LINES:
            say(f"  and {len(lines) - _MOST_LINES:,} more")


def _probes(probes: "list[Probe]") -> list[str]:
    said = []
    for study, group in groupby(probes, lambda row: row.study):
        rows = list(group)
        finished = sum(row.complete and row.images > 0 for row in rows)
        said.append(
            f"{study.title}: {counted(finished, 'experiment')} finished, "
            f"{sum(not row.complete for row in rows)} pending, "
            f"{sum(row.images == 0 for row in rows)} impossible"
        )
    return said


def _answers(judge: "Answering") -> str:
    text = f"{judge.model}: {judge.answers:,}, of which {judge.unclear:,} unclear"
    if judge.input_tokens is None:
        return text
    return f"{text}; {judge.input_tokens:,} tokens in, {judge.output_tokens or 0:,} out"
