"""Copies the public views, and the questions behind the significant cues, into files."""

from pathlib import Path

from spurlens.store.session import Session, statement

FORMATS = {"parquet": "format parquet, compression zstd", "csv": "format csv, header"}
_OF_THE_SET = "where prompt_set = coalesce($prompt_set::varchar, prompt_set)"


class Exports:
    """Each method that writes a file returns its number of rows."""

    def __init__(self, db: Session, formula: str, prompt_set: str | None) -> None:
        """`formula` matches the text that a spreadsheet would run."""
        self._db, self._formula, self._prompt_set = db, formula, prompt_set
        # The question set needs the gaps too, and they are the costly view.
        db.run(
            f"create temp table all_gaps as from gaps {_OF_THE_SET} "
            "order by audit_id, gap desc nulls last, cue;"
            "create temp table shortcuts as from all_gaps where significant",
            prompt_set=prompt_set,
        )

    def view(self, name: str, file: Path, format: str) -> int:
        source = "all_gaps" if name == "gaps" else name
        query = self._for_spreadsheets(source) if format == "csv" else f"from {source}"
        if name != "cue_scores":
            query += f" {_OF_THE_SET}"
        return self._copy(query, file, FORMATS[format])

    def questions(self, file: Path) -> int:
        return self._copy(statement("reads/question_set"), file, "format json")

    def blacked_out_cues(self) -> int:
        """The significant cues whose pictures are no files, and so not among the questions."""
        sql = "select count(*) from shortcuts join tasks using (task) where blacks_out"
        return int(self._db.value(sql))

    def _copy(self, query: str, file: Path, settings: str) -> int:
        sql = f"copy ({query}) to $file ({settings})"
        return int(
            self._db.value(sql, file=str(file), formula=self._formula, prompt_set=self._prompt_set)
        )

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
