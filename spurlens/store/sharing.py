"""Copies the public views, and the questions behind the significant cues, into files."""

from collections.abc import Mapping
from pathlib import Path

from spurlens.store.database.session import Session, statement

FORMATS = {"parquet": "format parquet, compression zstd", "csv": "format csv, header"}
_OF_THE_SET = "where prompt_set = coalesce($prompt_set::varchar, prompt_set)"
_ABSOLUTE = "'^(/|[A-Za-z]:/)'"


def _looked_up(column: str, pairs: str) -> str:
    return f"(${pairs}_to::varchar[])[list_position(${pairs}_from::varchar[], {column})]"


_ROOT = _looked_up("dataset", "roots")
# The columns that may hold a path of this machine, as they are shared.
_SHARED = {
    "model": f"coalesce({_looked_up('model', 'names')}, model)",
    "detector": f"coalesce({_looked_up('detector', 'names')}, detector)",
    "image": f"if(starts_with(image, {_ROOT}), substring(image, len({_ROOT}) + 1), image)",
    "url": f"if(regexp_matches(url, {_ABSOLUTE}) or url ilike 'file:%', null, url)",
}


def absolute_images(db: Session) -> list[tuple[str, ...]]:
    """For each dataset that lists images by their whole paths, the first and the last of these."""
    return db.table(
        "select dataset, min(image), max(image) from dataset_images "
        f"where regexp_matches(image, {_ABSOLUTE}) group by dataset"
    ).rows


class Exports:
    """Each method that writes a file returns its number of rows."""

    def __init__(
        self,
        db: Session,
        formula: str,
        prompt_set: str | None,
        names: Mapping[str, str],
        image_roots: Mapping[str, str],
    ) -> None:
        """`formula` matches the text that a spreadsheet would run. `names` replaces those of
        models and detectors, and `image_roots` is what to cut from each dataset's image paths."""
        self._db = db
        self._parameters = {
            "formula": formula,
            "prompt_set": prompt_set,
            "names_from": list(names),
            "names_to": list(names.values()),
            "roots_from": list(image_roots),
            "roots_to": list(image_roots.values()),
        }
        # The question set needs the gaps too, and they are the costly view.
        gaps = db.keep(
            f"from gaps {_OF_THE_SET} order by audit_id, gap desc nulls last, cue",
            prompt_set=prompt_set,
        )
        shortcuts = db.keep("from query_table($gaps) where significant", gaps=gaps)
        self._parameters |= {"gaps": gaps, "shortcuts": shortcuts}

    def view(self, name: str, file: Path, format: str) -> int:
        query = "from query_table($gaps)" if name == "gaps" else f"from {name}"
        if name not in ("cue_scores", "effects"):
            query += f" {_OF_THE_SET}"
        return self._copy(query, file, FORMATS[format], for_spreadsheets=format == "csv")

    def questions(self, file: Path) -> int:
        return self._copy(statement("sharing/question_set"), file, "format json")

    def blacked_out_cues(self) -> int:
        """The significant cues whose pictures are no files, and so not among the questions."""
        sql = (
            "select count(*) from query_table($shortcuts) join tasks using (task) where blacks_out"
        )
        return int(self._db.value(sql, **self._parameters))

    def _copy(self, query: str, file: Path, settings: str, for_spreadsheets: bool = False) -> int:
        cells = []
        for name, kind, *_ in self._db.table(f"describe {query}", **self._parameters).rows:
            cell = _SHARED.get(name, f'"{name}"')
            cells.append(f'{_in_spreadsheet(cell, kind) if for_spreadsheets else cell} as "{name}"')
        sql = f"copy (select {', '.join(cells)} from ({query})) to $file ({settings})"
        return int(self._db.value(sql, file=str(file), **self._parameters))


def _in_spreadsheet(cell: str, kind: str) -> str:
    """The cell of `formats.write_csv`: no formula, and a list as JSON."""
    if kind == "VARCHAR":
        return f"if(regexp_matches({cell}, $formula), '''' || {cell}, {cell})"
    return f"to_json({cell})" if kind.endswith("[]") else cell
