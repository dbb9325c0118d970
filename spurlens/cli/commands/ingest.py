"""`spurlens ingest`."""

from collections import defaultdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from spurlens.cli import options, progress
from spurlens.cli.terminal import note, say
from spurlens.errors import some_of
from spurlens.names import counted
from spurlens.steps import FIRST_SWEEP

if TYPE_CHECKING:
    from spurlens.stages.ingest import Ingested
    from spurlens.store import Store


@click.command()
@options.source
@options.database
def ingest(store: "Store", source: Path, images: Path | None, **settings: Any) -> None:
    """Read a dataset or a plain folder of pictures.

    A second run updates the labels and keeps all results.
    """
    from spurlens.stages.ingest import ingest

    found = ingest(store, source, images, progress.on_stderr(), **settings)
    for line in described(found):
        say(line)
    if not found.classes:
        note(f"Next: {FIRST_SWEEP.line(store.path)}")


def described(found: "Ingested") -> list[str]:
    labels, classes = "no labels", ""
    if found.classes:
        labels = (
            f"{counted(found.classes, 'class')}, "
            f"{found.present:,} present and {found.absent:,} absent labels"
        )
        classes = f" Classes: {some_of(found.class_names)}."
    lines = [
        f"{found.dataset} ({found.format}): {counted(found.images, 'image')}, {labels}; "
        f"{counted(found.files_read, 'file')} read, "
        f"{counted(found.duplicates, 'duplicate')}, {len(found.skipped):,} skipped.",
        f"Images are in {found.folder.resolve()}.{classes}",
    ]
    if found.splits:
        lines.append("Splits: " + ", ".join(f"{s} {n:,}" for s, n in sorted(found.splits.items())))
    if found.copies:
        lines.append(f"Augmented copies, which count once with their original: {found.copies:,}.")
    if found.contradictory:
        lines.append(f"Labels that contradict each other, now unknown: {found.contradictory:,}.")
    by_problem = defaultdict(list)
    for image, problem in sorted(found.skipped.items()):
        by_problem[problem].append(image)
    lines += [f"Skipped, {problem}: {some_of(images, 3)}" for problem, images in by_problem.items()]
    return lines + found.notes
