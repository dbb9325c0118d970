"""Reads the stored responses again with today's parser. Nothing is asked."""

from spurlens.language.answers import read_answer
from spurlens.store import Store, results


def reparse(store: Store) -> int:
    """Returns how many answers changed."""
    with store.write() as db:
        return results.reread(db, read_answer)
