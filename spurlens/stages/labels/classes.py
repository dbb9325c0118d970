"""Lists the classes, and sets how each is asked about."""

import re
from collections.abc import Sequence

from spurlens.errors import SpurlensError, unknown
from spurlens.language.descriptions import names_of
from spurlens.language.prompts import filled
from spurlens.names import class_name, counted
from spurlens.progress import SILENT, Progress
from spurlens.scope import EVERYTHING, Scope, listed
from spurlens.store import Session, Store, Table, answers, cues, labels
from spurlens.store.answers import descriptions
from spurlens.store.ingest import datasets


def list_classes(store: Store, scope: Scope = EVERYTHING) -> Table:
    """Each class's pool sizes, the K that each pool allows (at most 50), and its phrase."""
    with store.read() as db:
        datasets.classes_in(db, scope)
        table = labels.described(db, scope.classes, scope.dataset)
    asked = [filled("a {object}", "object", row["phrase"]) for row in table.records()]
    rows = [(*row, words) for row, words in zip(table.rows, asked, strict=True)]
    return Table([*table.columns, "asked_as"], rows)


def say_class(store: Store, name: str, phrase: str, progress: Progress = SILENT) -> None:
    """Set the phrase for a class in the detector's queries and in the questions of new audits."""
    words = phrase.split()
    if len(words) > 1 and words[0] in ("a", "an", "A", "An"):
        del words[0]
    if not words:
        raise SpurlensError("A phrase cannot be empty. To remove one, give the class's own name.")
    with store.write() as db:
        [name] = _known(db, [name])
        labels.set_phrase(db, name, " ".join(words))
        if kept := labels.audits_worded_otherwise(db, name):
            progress.note(
                f"{counted(kept, 'audit')} of {name} will keep the old questions. Before you "
                "compare them with new ones, `spurlens forget audit` them and judge again."
            )


def set_lookalikes(
    store: Store, name: str, others: Sequence[str], *, undo: bool = False
) -> list[str]:
    """Keep pictures of `others` out of a class's hallucination pool. Returns its look-alikes.

    Calling a couch a chair is no hallucination.
    """
    with store.write() as db:
        [name], alike = _known(db, [name]), _known(db, listed(others))
        if name in alike or not alike:
            raise SpurlensError(f"Name some other classes that look like {name}.")
        cues.mark_judged(db, [name])
        return labels.set_lookalikes(db, name, alike, alike=not undo)


def set_class_words(
    store: Store, name: str, words: Sequence[str], *, undo: bool = False
) -> list[str]:
    """Let more words count for a class in descriptions, stored ones too. Returns all its words."""
    name, given = class_name(name), [class_name(word) for word in listed(words)]
    if not (name and all(re.search(r"\w", word) for word in given)):
        raise SpurlensError("A class and its words cannot be empty.")
    with store.write() as db:
        _require_class(db, name)
        added = descriptions.set_words(db, name, given, count=not undo)
        if given:
            descriptions.read_again(db)
    return sorted({*names_of(name), *added})


def _require_class(db: Session, name: str) -> None:
    """A sweep's class need not be a dataset's."""
    known = {*datasets.class_names(db), *(each.class_ for each in answers.questions(db))}
    if name not in known:
        raise unknown("class", name, known)


def _known(db: Session, names: Sequence[str]) -> list[str]:
    datasets.classes_in(db, Scope(names))
    return sorted(set(map(class_name, names)))
