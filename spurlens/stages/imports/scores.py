"""Imports a detector's scores that were computed elsewhere."""

from spurlens.datasets.files.tables import Source, UserTable, read_table
from spurlens.datasets.files.text_files import NUMBER
from spurlens.errors import SpurlensError
from spurlens.identity import IMPORTED, Identity
from spurlens.names import counted, cue_name
from spurlens.running.detecting import claim_of
from spurlens.stages.imports.rows import Imported, count_changes, distinct_rows, image_ids, refuse
from spurlens.store import Store, cues, identities, imports

_MAX_FLOAT32 = 3.4e38  # scores are stored as float32


def import_scores(
    store: Store,
    file: Source,
    detector: str,
    *,
    dataset: str | None = None,
    replace: bool = False,
) -> Imported:
    """Import a table with the columns `image`, `cue` and `score`: all of it, or nothing."""
    table = read_table(file, ("image", "cue", "score"), others=True)
    faults = _split_decimals(table)
    texts, scores = [], []
    for index, row in enumerate(table.rows):
        # Spreadsheets that separate cells by semicolons do so because the comma marks decimals.
        number = row["score"].replace(",", ".") if table.delimiter == ";" else row["score"]
        if number.isascii() and NUMBER.fullmatch(number) and abs(float(number)) < _MAX_FLOAT32:
            scores.append(float(number))
        else:
            faults[index] = f"the score '{row['score']}' is not a number"
        try:
            texts.append(cue_name(row["cue"]))
        except SpurlensError as error:
            faults[index] = str(error)

    identity = Identity(detector, IMPORTED)
    store.require_writable()
    with store.claim(claim_of(identity), detector), store.write() as db:
        images = image_ids(store, db, table, dataset, faults)
        refuse(table, faults)
        kept = distinct_rows(table, list(zip(images, texts, strict=True)), scores)
        cues.intern(db, set(texts))
        detector_id = identities.register(db, "detector", identity)
        rows = ((n, images[n], texts[n], scores[n]) for n in kept)
        imported = count_changes(
            imports.replace_scores(db, detector_id, rows), table, len(kept), replace
        )
        imported.coverage = [
            f"{each.dataset}: {each.scored:,} of {counted(each.images, 'image')} have "
            f"scores, {each.whole:,} of them for all {counted(each.cues, 'cue')}."
            for each in imports.score_coverage(db, detector_id)
        ]
    return imported


def _split_decimals(table: UserTable) -> dict[int, str]:
    """The rows where a score of `0,75` became two cells, unless the next column holds numbers."""
    after = table.columns[table.columns.index("score") + 1 :]
    if table.delimiter != "," or not after or after[0] in ("image", "cue"):
        return {}
    pairs = {n: (row["score"], row[after[0]]) for n, row in enumerate(table.rows)}
    split = {n: pair for n, pair in pairs.items() if pair[1].isdecimal() and int(pair[1])}
    if any(whole not in ("0", "-0") for whole, _ in split.values()):
        return {}
    return {
        n: f"the score looks like '{whole},{rest}'; write it with a point"
        for n, (whole, rest) in split.items()
    }
