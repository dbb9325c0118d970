"""Writes the public views, and the questions behind the significant cues, for other tools."""

from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb

from spurlens.errors import SpurlensError, first_line, unknown
from spurlens.results.formats import FORMULA
from spurlens.store import Session, Store
from spurlens.store.session import statement

VIEWS = ("cue_scores", "cue_groups", "answers", "gaps", "best_cues", "model_summary")
QUESTIONS = "questions.jsonl"
_FORMATS = {"parquet": "format parquet, compression zstd", "csv": "format csv, header"}


@dataclass(frozen=True)
class Exported:
    rows: dict[str, int]  # by file name
    masked_cues: int  # significant, but not in the question set


def export_results(store: Store, folder: str | Path, format: str = "parquet") -> Exported:
    """Write a file per public view and `questions.jsonl`. If one fails, none is written."""
    if format not in _FORMATS:
        raise unknown("format", format, _FORMATS)
    target = Path(folder).expanduser().resolve()
    # Drafts go on the target's own file system, from where a rename cannot fail half-way.
    nearest = next(each for each in (target, *target.parents) if each.exists())
    try:
        with TemporaryDirectory(prefix=".spurlens-", dir=nearest) as drafts:
            with store.read() as db:
                exported = _write_all(db, Path(drafts), format)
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


def _write_all(db: Session, folder: Path, format: str) -> Exported:
    # The question set needs the gaps too, and they are the costly view.
    db.run(
        "create temp table all_gaps as from gaps order by audit_id, gap desc nulls last, cue;"
        "create temp table shortcuts as from all_gaps where p_adjusted < 0.05"
    )
    rows = {}
    for view in VIEWS:
        source = "all_gaps" if view == "gaps" else view
        query = _for_spreadsheets(db, source) if format == "csv" else f"from {source}"
        name = f"{view}.{format}"
        rows[name] = _copy(db, query, folder / name, _FORMATS[format])
    rows[QUESTIONS] = _copy(db, statement("reads/question_set"), folder / QUESTIONS, "format json")
    return Exported(rows, db.value("select count(*) from shortcuts where task = 'masked'"))


def _copy(db: Session, query: str, file: Path, settings: str) -> int:
    sql = f"copy ({query}) to $file ({settings})"
    rows: int = db.value(sql, file=str(file), formula=FORMULA)
    return rows


def _for_spreadsheets(db: Session, source: str) -> str:
    """A query whose cells are those of `formats.write_csv`: no formulas, and lists as JSON."""

    def cell(column: str, kind: str) -> str:
        if kind == "VARCHAR":
            return f"if(regexp_matches({column}, $formula), '''' || {column}, {column})"
        return f"to_json({column})" if kind.endswith("[]") else column

    columns = [(f'"{name}"', kind) for name, kind, *_ in db.table(f"describe {source}").rows]
    cells = ", ".join(f"{cell(column, kind)} as {column}" for column, kind in columns)
    return f"select {cells} from {source}"
