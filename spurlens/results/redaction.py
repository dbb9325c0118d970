"""Keeps the folders and server addresses of this machine out of a file that will be sent away."""

import os
import re
import shlex
from collections.abc import Iterator, Mapping
from pathlib import Path, PurePath
from typing import Any

from spurlens.identity import SERVED, SYSTEM
from spurlens.store import Session, Store, identities, sharing
from spurlens.store.identities import Known
from spurlens.store.ingest import datasets


class Redaction:
    def __init__(self, store: Store, db: Session) -> None:
        known = [*identities.every(db, "judge", forgotten=True), *identities.every(db, "detector")]
        addresses = {each.identity.address for each in known if each.identity.address}
        self._swaps = {f"--base-url {shlex.quote(each)}": "--base-url URL" for each in addresses}
        self._swaps[str(store.path)] = store.path.name
        self._swaps |= _shortened({path for each in known for path in _paths_in(each)})
        longest_first = "|".join(map(re.escape, sorted(self._swaps, key=len, reverse=True)))
        self._private = re.compile(rf"(?<![\w/])(?:{longest_first})(?![\w/])")
        # By the name in the views, what a shared file calls a model.
        self.names = {each.name: self._without_models(each.name) for each in known}
        # By dataset, the start to cut from the images that it lists by their whole paths.
        self.image_roots = _image_roots(store, db)

    def __call__(self, text: str) -> str:
        text = self._without_models(text)
        for root in sorted(self.image_roots.values(), key=len, reverse=True):
            text = re.sub(rf"(?<![\w/:…]){re.escape(root)}(?=\S)", "", text)
        return text

    def _without_models(self, text: str) -> str:
        return self._private.sub(lambda match: self._swaps[match[0]], text)


def _paths_in(model: Known) -> Iterator[str]:
    own = model.identity
    options = {key: value for key, value in own.options.items() if key != SYSTEM}
    texts = [own.checkpoint, own.revision, *_texts_in(options)]
    # A folder that has moved is still shown under its first path.
    if not model.name.startswith(f"{own.checkpoint}@"):
        texts.append(model.name)
    # A server often calls a model by its folder.
    paths = (text.removeprefix(SERVED) for text in texts)
    return (path for path in paths if PurePath(path).is_absolute() and PurePath(path).name)


def _texts_in(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, Mapping | list):
        for inner in value.values() if isinstance(value, Mapping) else value:
            yield from _texts_in(inner)


def _shortened(paths: set[str]) -> dict[str, str]:
    """Of each, no more of the end than tells run1/final from run2/final."""
    parts = {path: path.replace(os.sep, "/").split("/")[1:] for path in paths}
    short = {}
    for path, own in parts.items():
        others = [each for other, each in parts.items() if other != path]
        kept = 1 if own[-1] else 2
        while kept < len(own) and any(each[-kept:] == own[-kept:] for each in others):
            kept += 1
        short[path] = "/".join(["…", *own[-kept:]])
    return short


def _image_roots(store: Store, db: Session) -> dict[str, str]:
    """The dataset's folder if it holds them all, else the deepest folder that does."""
    roots, folders = {}, datasets.folders(db)
    for dataset, first, last in sharing.absolute_images(db):
        shared = os.path.commonprefix([first, last]).rpartition("/")[0] + "/"  # noqa: RUF071
        folder = Path(store.located(folders[dataset])).as_posix().rstrip("/") + "/"
        roots[dataset] = folder if shared.startswith(folder) else shared
    return roots
