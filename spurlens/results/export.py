"""Writes the public views, and the questions behind the significant cues, for other tools."""

from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb

from spurlens.errors import SpurlensError, first_line, unknown
from spurlens.results.formats import FORMULA
from spurlens.results.redaction import Redaction
from spurlens.store import Session, Store, effects
from spurlens.store.audits import prompt_sets
from spurlens.store.sharing import FORMATS, Exports

VIEWS = (
    "best_cues",
    "gaps",
    "findings",
    "probes",
    "model_summary",
    "cue_groups",
    "answers",
    "cue_scores",
)
QUESTIONS = "questions.jsonl"


@dataclass(frozen=True)
class Exported:
    rows: dict[str, int]  # by file name
    masked_cues: int  # significant, but not in the question set


def export_results(
    store: Store, folder: str | Path, format: str = "parquet", *, prompt_set: str | None = None
) -> Exported:
    """Write a file per public view and `questions.jsonl`. If one fails, none is written."""
    if format not in FORMATS:
        raise unknown("format", format, FORMATS)
    target = Path(folder).expanduser().resolve()
    # Drafts go on the target's own file system, from where a rename cannot fail half-way.
    nearest = next(each for each in (target, *target.parents) if each.exists())
    try:
        with TemporaryDirectory(prefix=".spurlens-", dir=nearest) as drafts:
            with store.read() as db:
                exported = _write_all(store, db, Path(drafts), format, prompt_set)
            for name in exported.rows:
                if (target / name).is_dir() or target / name == store.path:
                    raise SpurlensError(f"Cannot export to {folder}: {name} is in the way.")
            target.mkdir(parents=True, exist_ok=True)
            for name in exported.rows:
                Path(drafts, name).replace(target / name)
    except OSError as error:
        raise SpurlensError(f"Cannot export to {folder}: {error.strerror}.") from error
    except duckdb.IOException as error:
        raise SpurlensError(f"Cannot export to {folder}: {first_line(error)}") from error
    return exported


def _write_all(
    store: Store, db: Session, folder: Path, format: str, prompt_set: str | None
) -> Exported:
    prompt_set, private = (
        prompt_set and prompt_sets.named(db, prompt_set).name,
        Redaction(store, db),
    )
    exports = Exports(db, FORMULA, prompt_set, private.names, private.image_roots)
    rows = {}
    for view in [*VIEWS, "effects"] if effects.swept_classes(db) else VIEWS:
        name = f"{view}.{format}"
        rows[name] = exports.view(view, folder / name, format)
    rows[QUESTIONS] = exports.questions(folder / QUESTIONS)
    return Exported(rows, exports.blacked_out_cues())
