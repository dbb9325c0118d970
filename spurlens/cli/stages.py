"""`spurlens score`, `judge` and `run`."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from spurlens.cli import options, progress
from spurlens.cli.cues import propose_and_report
from spurlens.cli.gaps import show_overview
from spurlens.cli.ingest import described
from spurlens.cli.terminal import note, say
from spurlens.defaults import DEFAULT_DETECTOR
from spurlens.identity import SERVED
from spurlens.names import counted
from spurlens.scope import Scope
from spurlens.steps import JudgeStep, lines

if TYPE_CHECKING:
    from spurlens.running.cluster import Cluster
    from spurlens.stages.judge.estimate import Estimate
    from spurlens.store import Store
    from spurlens.summary import Summary

_detector = click.option(
    "--detector",
    default=DEFAULT_DETECTOR,
    show_default=True,
    metavar="ID",
    help="An OWLv2 or OWL-ViT checkpoint: a Hub id or a folder.",
)
_model = click.option(
    "--model", required=True, help="The model under test: a Hub id, a folder or openai:NAME."
)
_QUESTIONS = ("k", "whole_pool", "prompts", "limit")


@click.command()
@options.scope()
@_detector
@options.query
@click.option(
    "--revision", help="The detector's revision.  [default: as first used, else the latest]"
)
@click.option("--keep-features", is_flag=True, help="Cache what makes a later cue take seconds.")
@click.option(
    "--features-limit",
    type=click.FloatRange(0, min_open=True),
    default=20,
    show_default=True,
    metavar="GB",
    help="The most that the cache may hold.",
)
@options.hardware
@options.cluster
@options.database
def score(
    store: "Store",
    scope: Scope,
    detector: str,
    keep_features: bool,
    features_limit: float,
    cluster: "Cluster | None",
    **settings: Any,
) -> None:
    """Rank the images of each class by each of its cues."""
    from spurlens.running.opening import open_detector
    from spurlens.stages.score import score

    store.require_writable()
    ranker = open_detector(store, detector, **settings)
    room = round(features_limit * 1e9) if keep_features else 0
    summary = score(store, ranker, scope, progress.on_stderr(), keep_features=room, cluster=cluster)
    say(outcome(summary, "score"))
    conclude(summary, store)


@click.command()
@_model
@options.scope()
@click.option("--cue", "cues", multiple=True, metavar="CUE", help="Only this cue; repeat for more.")
@options.questions
@options.ranked_by
@click.option("--dry-run", is_flag=True, help="Say what it would take, and ask nothing.")
@options.judge_settings
@options.hardware
@options.cluster
@options.database
def judge(
    store: "Store",
    scope: Scope,
    model: str,
    dry_run: bool,
    cluster: "Cluster | None",
    **settings: Any,
) -> None:
    """Ask a model about the top and bottom K images of each cue."""
    from spurlens.running.opening import open_judge
    from spurlens.stages.judge import judge
    from spurlens.stages.judge.estimate import estimate

    store.require_writable()
    order = {name: settings.pop(name) for name in (*_QUESTIONS, "cues", "detector")}
    tested = open_judge(store, model, **settings)
    if dry_run:
        say(_forecast(estimate(store, tested.identity, scope, settings["serving"], **order), model))
        return
    summary = judge(store, tested, scope, progress.on_stderr(), cluster=cluster, **order)
    say(outcome(summary, "answer"))
    conclude(summary, store, settings["serving"].limits)


@click.command()
@options.source
@_model
@click.option("--llm", metavar="MODEL", help="Have this language model propose cues first.")
@options.scope()
@_detector
@options.query
@options.questions
@options.judge_settings
@options.hardware
@options.database
def run(
    store: "Store",
    source: Path,
    scope: Scope,
    model: str,
    llm: str | None,
    detector: str,
    **settings: Any,
) -> None:
    """Ingest, score and judge, then show the gaps."""
    from spurlens.results.overview import overview
    from spurlens.running.opening import open_chat, open_detector, open_judge
    from spurlens.stages.ingest import ingest
    from spurlens.stages.run import audit, tried

    reading = {
        name: settings.pop(name) for name in ("images", "name", "format", "split", "exhaustive")
    }
    reading["name"] = reading["name"] or scope.dataset
    order = {name: settings.pop(name) for name in _QUESTIONS}
    hardware = {name: settings[name] for name in ("device", "dtype")}
    ranker = open_detector(store, detector, query=settings.pop("query"), **hardware)
    serving = settings.pop("serving")
    # --base-url is for whichever of the two models is served.
    served_llm = (llm or "").startswith(SERVED)
    for_judge = None if served_llm and not model.startswith(SERVED) else serving
    tested = tried(store, open_judge(store, model, serving=for_judge, **settings))
    shown = progress.on_stderr()
    dataset = ingest(store, source, progress=shown, **reading)
    for line in described(dataset):
        note(line)
    scope = replace(scope, dataset=dataset.dataset, tasks=scope.stage_tasks)
    if llm:
        for_llm = replace(serving, max_tokens=None) if served_llm else None
        propose_and_report(
            store, open_chat(llm, device=settings["device"], serving=for_llm), scope, serving, note
        )
    scored, judged = audit(store, ranker, tested, scope, shown, **order)
    note(outcome(scored, "score"))
    note(outcome(judged, "answer"))
    show_overview(overview(store, scope), store)
    conclude(judged, store, serving.limits)


@click.command()
@options.database
def reparse(store: "Store") -> None:
    """Read the stored responses again with this release's parser."""
    from spurlens.stages.reparse import reparse

    say(f"Changed {counted(reparse(store), 'answer')}.")


def _forecast(cost: "Estimate", model: str) -> str:
    from spurlens.stages.judge.estimate import SECONDS_A_REQUEST

    served = model.startswith(SERVED)
    asked = counted(cost.questions, "request" if served else "question")
    text = f"{asked} about {counted(cost.images, 'image')}"
    if served:
        text += f"; roughly {cost.input_tokens:,} input and {cost.output_tokens:,} output tokens"
    if cost.seconds is None:
        return f"{text}. To time it, run a little with --limit first. Nothing was asked."
    basis = "the last run's rate" if cost.timed else f"{SECONDS_A_REQUEST} s a request"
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


def conclude(summary: "Summary", store: "Store", limits: Sequence[str] = ()) -> None:
    """Exit 1 if work was left undone, with the commands that do it."""
    if summary.left:
        note("To finish, run:")
    steps = (replace(s, limits=limits) if isinstance(s, JudgeStep) else s for s in summary.steps)
    for line in lines(steps, store.path):
        note(f"  {line}")
    if not summary.finished:
        raise click.exceptions.Exit(1)
