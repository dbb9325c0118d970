"""`spurlens forget`."""

from itertools import groupby
from typing import TYPE_CHECKING, Any

import click

from spurlens.cli import options
from spurlens.cli.terminal import say
from spurlens.errors import SpurlensError, some_of
from spurlens.names import counted
from spurlens.scope import Scope

if TYPE_CHECKING:
    from spurlens.store import Store

_yes = click.option("--yes", "-y", is_flag=True, help="Do not ask for confirmation.")
_shared = options.together(
    click.option("--answers", is_flag=True, help="Also delete the stored answers."),
    _yes,
    options.database,
)


@click.group()
def forget() -> None:
    """Remove an audit, a sweep, a model, a detector or a dataset.

    It lists what it would remove and asks first. Answers are kept, so repeating an audit is free.
    """


@forget.command()
@options.scope(prompts=True)
@click.option("--model", help="Only this model. Without it, the pools also count as not scored.")
@options.only_detector
@_shared
def audit(**given: Any) -> None:
    """Remove the audits in a scope, with their probes and the Ks that were tried."""
    _forget("audit", **given)


@forget.command()
@options.scope(tasks=False)
@click.option("--model", help="Only this model.")
@_yes
@options.database
def sweep(**given: Any) -> None:
    """Remove the sweeps in a scope. Their pictures and answers are kept."""
    _forget("sweep", **given)


@forget.command()
@click.argument("model")
@_shared
def model(**given: Any) -> None:
    """Remove a model and its audits."""
    _forget("model", **given)


@forget.command()
@click.argument("detector")
@_shared
def detector(**given: Any) -> None:
    """Remove a detector, its scores, and the audits that it ranked."""
    _forget("detector", **given)


@forget.command()
@click.argument("name")
@click.option("--corrections", is_flag=True, help="Also delete your corrections and exclusions.")
@_shared
def dataset(name: str, **given: Any) -> None:
    """Remove a dataset, its labels and its audits. No picture file is touched."""
    _forget("dataset", scope=Scope(dataset=name), **given)


def _forget(kind: str, store: "Store", yes: bool, **given: Any) -> None:
    from spurlens.stages.forgetting import forget

    planned = forget(store, kind, dry_run=True, **given)
    counts = {
        "audit": len(planned.audits),
        "swept class": planned.swept_classes,
        "ranking": planned.rankings,
        "label": planned.labels,
        "correction": planned.corrections,
        "exclusion": planned.exclusions,
        "score": planned.scores,
        "answer": planned.answers,
    }
    parts = [] if kind in ("audit", "sweep") else [f"the {kind}"]
    parts += [counted(count, noun) for noun, count in counts.items() if count]
    say(f"This removes {', '.join(parts)}.")
    for study, audits in groupby(planned.audits, lambda audit: audit.study):
        say(f"  {study.title}: {some_of([each.class_ for each in audits], 8)}")
    if not given.get("answers", True):
        say("The answers are kept; --answers deletes them too.")
    if planned.corrections_kept:
        say(
            f"Your corrections and exclusions ({planned.corrections_kept:,}) are kept, and apply "
            "again to a dataset of this name; --corrections deletes them too."
        )
    if not (yes or click.confirm("Go on?", err=True)):
        raise SpurlensError("Nothing was changed.")
    forget(store, kind, **given)
    say("Done.")
