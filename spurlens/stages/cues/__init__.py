"""Edits the cue lists."""

from collections.abc import Sequence
from pathlib import Path

from spurlens.datasets.files.cue_files import read_cue_file
from spurlens.datasets.files.tables import Source, is_path
from spurlens.errors import SpurlensError, some_of, unknown
from spurlens.language.nouns import same_noun
from spurlens.language.vocabulary import BUILT_IN, builtin_classes, builtin_cues
from spurlens.names import class_name, cue_name
from spurlens.progress import SILENT, Progress
from spurlens.scope import EVERYTHING, Scope, listed
from spurlens.store import Row, Session, Store, cues
from spurlens.store.cues import ListedCue
from spurlens.store.ingest import datasets


def add_cues(store: Store, name: str, texts: Sequence[str]) -> int:
    """Add cues to a class, even ones that were removed or rejected. Returns how many are new."""
    pairs = [_checked_pair(name, text) for text in listed(texts)]
    with store.write(create=True) as db:
        _require_class(db, class_name(name))
        return cues.enlist(db, pairs, "user", overrule=True)


def remove_cues(store: Store, name: str, texts: Sequence[str]) -> int:
    """Take cues off a list. One that was judged still counts in the multiple-testing correction."""
    name, wanted = class_name(name), {cue_name(text) for text in listed(texts)}
    with store.write() as db:
        _require_class(db, name)
        adopt_builtin(db, [name])
        ever = {each.cue for each in cues.ever_listed(db) if each.class_ == name}
        if unknown_names := wanted - ever:
            raise unknown(f"cue of {name}", min(unknown_names), ever)
        in_use = wanted & set(cues.active(db).get(name, ()))
        if in_use:
            cues.remove(db, name, sorted(in_use))
    return len(in_use)


def import_cues(store: Store, file: Source, progress: Progress = SILENT) -> int:
    """Add the cues in a table with the columns `class` and `cue`, or a JSON object of lists."""
    pairs = read_cue_file(file, _checked_pair)
    with store.write(create=True) as db:
        known = _only_classes(db)
        unknown_names = sorted({name for name, _ in pairs} - known) if known else []
        if unknown_names and not known & {name for name, _ in pairs}:
            raise unknown("class", unknown_names[0], known)
        origin = f"file {Path(file).name}" if is_path(file) else "user"
        added = cues.enlist(db, pairs, origin, overrule=True)
    if unknown_names:
        progress.note(f"Warning: no dataset has these classes yet: {some_of(unknown_names)}.")
    return added


def list_cues(store: Store, scope: Scope = EVERYTHING, *, rejected: bool = False) -> list[Row]:
    """The cues in use, with the built-in ones for a class that has no list; or the rejected."""
    stored: list[ListedCue] = []
    names = list(scope.classes)
    if store.exists:
        with store.read() as db:
            stored = cues.ever_listed(db)
            names = names or sorted({each.class_ for each in stored})
            if datasets.unlabelled(db, scope.dataset):
                if not scope.classes and scope.dataset is None:
                    names = sorted({*names, *datasets.class_names(db)})
            elif datasets.folders(db):
                names = sorted({each.class_ for each in datasets.classes_in(db, scope)})
    found = []
    for name in names or builtin_classes():
        own = [each for each in stored if each.class_ == name]
        if all(each.state == "rejected" for each in own):
            own += [ListedCue(name, cue, BUILT_IN) for cue in sorted(builtin_cues(name))]
        found += [each for each in own if each.state == ("rejected" if rejected else "active")]
    fields = {each: "class_" if each == "class" else each for each in list_columns(rejected)}
    return [{column: getattr(each, field) for column, field in fields.items()} for each in found]


def list_columns(rejected: bool) -> list[str]:
    figures = ["auc", "score_present", "score_absent", "inside"]
    return ["class", "cue", "origin", *(["reason"] if rejected else []), *figures]


def adopt_builtin(db: Session, names: Sequence[str]) -> list[str]:
    """Give the built-in list to each class that has never had a list. Returns those classes."""
    lists = cues.active(db)
    pairs = [(name, cue) for name in names if name not in lists for cue in builtin_cues(name)]
    cues.enlist(db, pairs, BUILT_IN)
    return sorted({name for name, _ in pairs})


def _checked_pair(name: str, text: str) -> tuple[str, str]:
    name, cue = class_name(name), cue_name(text)
    if not name:
        raise SpurlensError("A class name cannot be empty.")
    if same_noun(cue, name):
        raise SpurlensError(f"'{cue}' is the class itself. A cue is something seen beside it.")
    return name, cue


def _require_class(db: Session, name: str) -> None:
    known = _only_classes(db)
    if known and name not in known:
        raise unknown("class", name, known)


def _only_classes(db: Session) -> set[str]:
    """The classes that may have a list. It is empty if any may.

    That is so before the first ingest, so that lists can be made ready for `run`, and beside a
    dataset without labels, in which any class can be looked for.
    """
    return set() if datasets.unlabelled(db) else datasets.class_names(db)
