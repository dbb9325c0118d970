"""Describes a stage's estimated cost, its result and the work that it left undone."""

from datetime import timedelta
from typing import TYPE_CHECKING

import click

from spurlens.cli.terminal import note
from spurlens.identity import SERVED
from spurlens.names import counted

if TYPE_CHECKING:
    from spurlens.running.estimate import Estimate
    from spurlens.stages.cues.propose import Proposed
    from spurlens.summary import Summary


def forecast(cost: "Estimate", model: str) -> str:
    from spurlens.running.estimate import SECONDS_A_REQUEST

    served = model.startswith(SERVED)
    asked = counted(cost.questions, "request" if served else "question")
    text = f"{asked} about {counted(cost.images, 'image')}"
    if served:
        text += f"; roughly {cost.input_tokens:,} input and {cost.output_tokens:,} output tokens"
    if cost.seconds is None:
        return f"{text}. To time it, run a little with --limit first. Nothing was asked."
    basis = "the rate that was measured" if cost.timed else f"{SECONDS_A_REQUEST} s a request"
    return f"{text}; about {timedelta(seconds=round(cost.seconds))} at {basis}. Nothing was sent."


def outcome(summary: "Summary", result: str) -> str:
    text = f"No new {result}s."
    if summary.done:
        text = (
            f"{counted(summary.done, result)} for {counted(summary.images, 'image')} in "
            f"{summary.seconds:,.1f} s ({summary.seconds / summary.images:.2f} s an image)."
        )
    elif summary.finished and not summary.unreadable:
        text = f"Nothing to do: all {result}s in scope are there."
    if summary.unreadable:
        text += f" Skipped {counted(summary.unreadable, 'image')}, missing, changed or damaged."
    if summary.failed:
        text += f" {counted(summary.failed, 'question')} failed and will be asked again."
    if summary.unreadable or summary.failed:
        text += " `spurlens status` lists them."
    return text


def proposals(proposed: "Proposed") -> list[str]:
    lines = [
        f"{name}: {counted(len(kept), 'cue')}, {len(proposed.rejected[name])} rejected."
        for name, kept in sorted(proposed.kept.items())
    ]
    return [*lines, f"Asked the model {counted(proposed.asked, 'time')}."]


def conclude(summary: "Summary") -> None:
    """Exit 1 if work was left undone, with the commands that do it."""
    if summary.left:
        note("To finish, run:")
    for line in summary.left:
        note(f"  {line}")
    if not summary.finished:
        raise click.exceptions.Exit(1)
