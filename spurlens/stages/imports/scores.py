"""Takes in a detector's scores that were computed elsewhere."""

import re
from pathlib import Path

from spurlens.datasets.tables import read_table
from spurlens.errors import SpurlensError
from spurlens.identity import IMPORTED, Identity
from spurlens.names import counted, cue_name
from spurlens.stages.imports.rows import Imported, first_of_each, image_ids, refuse, settle
from spurlens.store import Store, cues, identities
from spurlens.store.session import statement

_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?", re.IGNORECASE | re.ASCII)
_LARGEST_FLOAT = 3.4e38


def import_scores(
    store: Store,
    file: str | Path,
    detector: str,
    *,
    dataset: str | None = None,
    replace: bool = False,
) -> Imported:
    """Import a table with the columns `image`, `cue` and `score`: all of it, or nothing."""
    table = read_table(Path(file), ("image", "cue", "score"))
    faults: dict[int, str] = {}
    texts, scores = [], []
    for index, row in enumerate(table.rows):
        # Spreadsheets that separate cells by semicolons do so because the comma marks decimals.
        number = row["score"].replace(",", ".") if table.delimiter == ";" else row["score"]
        if _NUMBER.fullmatch(number) and abs(float(number)) < _LARGEST_FLOAT:
            scores.append(float(number))
        else:
            faults[index] = f"the score '{row['score']}' is not a number"
        try:
            texts.append(cue_name(row["cue"]))
        except SpurlensError as error:
            faults[index] = str(error)

    identity = Identity(detector, IMPORTED)
    store.require_writable()
    with store.claim(f"score-{identity.digest}", detector), store.write() as db:
        images = image_ids(store, db, table, dataset, faults)
        refuse(table, faults)
        kept = first_of_each(table, list(zip(images, texts, strict=True)), scores)
        columns = {"row": "int32", "image_id": "int32", "cue": "string", "score": "float32"}
        db.offer("offered", columns, ((n, images[n], texts[n], scores[n]) for n in kept))
        cues.intern(db, set(texts))
        detector_id = identities.register(db, "detector", identity)
        db.run(statement("reads/matched_scores"), detector=detector_id)
        imported = settle(db, table, len(kept), replace)
        db.run(statement("writes/import_scores"), detector=detector_id)
        imported.coverage = [
            f"{row['dataset']}: {row['scored']:,} of {counted(row['images'], 'image')} have "
            f"scores, {row['whole']:,} of them for all {counted(row['cues'], 'cue')}."
            for row in db.rows(statement("reads/score_coverage"), detector=detector_id)
        ]
    return imported
