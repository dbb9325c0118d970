"""Copies the public views, and the questions behind the significant cues, into files."""

from pathlib import Path

from spurlens.store.session import Session, statement

FORMATS = {"parquet": "format parquet, compression zstd", "csv": "format csv, header"}


class Exports:
    """Each method that writes a file returns its number of rows."""

    def __init__(self, db: Session, formula: str) -> None:
        """`formula` matches the text that a spreadsheet would run."""
        self._db, self._formula = db, formula
        # The question set needs the gaps too, and they are the costly view.
        db.run(
            "create temp table all_gaps as from gaps order by audit_id, gap desc nulls last, cue;"
            "create temp table shortcuts as from all_gaps where significant"
        )

    def view(self, name: str, file: Path, format: str) -> int:
        source = "all_gaps" if name == "gaps" else name
        query = self._for_spreadsheets(source) if format == "csv" else f"from {source}"
        return self._copy(query, file, FORMATS[format])

    def questions(self, file: Path) -> int:
        return self._copy(statement("reads/question_set"), file, "format json")

    def blacked_out_cues(self) -> int:
        """The significant cues whose pictures are no files, and so not among the questions."""
        sql = "select count(*) from shortcuts join tasks using (task) where blacks_out"
        return int(self._db.value(sql))

    def _copy(self, query: str, file: Path, settings: str) -> int:
        sql = f"copy ({query}) to $file ({settings})"
        return int(self._db.value(sql, file=str(file), formula=self._formula))

    def _for_spreadsheets(self, source: str) -> str:
        """A query whose cells are those of `formats.write_csv`: no formulas, and lists as JSON."""

        def cell(column: str, kind: str) -> str:
            if kind == "VARCHAR":
                return f"if(regexp_matches({column}, $formula), '''' || {column}, {column})"
            return f"to_json({column})" if kind.endswith("[]") else column

        described = self._db.table(f"describe {source}").rows
        columns = [(f'"{name}"', kind) for name, kind, *_ in described]
        cells = ", ".join(f"{cell(column, kind)} as {column}" for column, kind in columns)
        return f"select {cells} from {source}"
