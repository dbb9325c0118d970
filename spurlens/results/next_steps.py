"""Writes the commands that finish pending work, safe to paste into a shell."""

import os
import shlex
from collections.abc import Iterable, Sequence
from itertools import groupby
from pathlib import Path

from spurlens.defaults import DEFAULT_DATABASE, DEFAULT_K
from spurlens.identity import FINGERPRINT, IMPORTED, SERVED, Identity, spelled
from spurlens.store import Row, Store
from spurlens.store.identities import identity_of
from spurlens.store.session import Session


class Commands:
    """Each method takes rows with the columns of `rankings`, or of `audit_scopes`."""

    def __init__(self, store: Store, db: Session) -> None:
        self._store = store
        self._detectors = {row["detector_id"]: row for row in db.rows("from detectors")}
        self._judges = {row["judge_id"]: identity_of(row) for row in db.rows("from judges")}
        self._several_datasets = db.value("select count(*) > 1 from datasets")
        self._any_related = db.value("select bool_or(negatives = 'related') from rankings")

    def score(self, rankings: Iterable[Row]) -> list[str]:
        lines = []
        for first, scope in self._grouped(rankings, ()):
            detectors = [identity_of(row) for row in self._detectors.values()]
            identity = identity_of(self._detectors[first["detector_id"]])
            if identity.revision == IMPORTED:
                words = ["import", "scores", "FILE", "--detector", identity.checkpoint]
            else:
                words = ["score", *scope, "--detector", identity.checkpoint]
                words += _pins(identity, detectors)
                words += _repeated("--query", filter(None, [identity.options.get("query")]))
            lines.append(command(self._store, *words))
        return list(dict.fromkeys(lines))

    def judge(self, audits: Iterable[Row], cues: Sequence[str] = ()) -> list[str]:
        lines = []
        for first, scope in self._grouped(audits, ("judge_id", "prompt_set", "k")):
            identity = self._judges[first["judge_id"]]
            if identity.revision == IMPORTED:
                words = ["import", "answers", "FILE", "--model", identity.checkpoint]
            else:
                words = ["judge", *scope, "--model", identity.checkpoint]
                words += _repeated("--cue", cues) + _pins(identity, list(self._judges.values()))
                options = (f"{key}={spelled(value)}" for key, value in identity.options.items())
                words += _repeated("--option", options)
                words += _repeated("--base-url", filter(None, [identity.address]))
                if first["prompt_set"] != "default":
                    words += _repeated("--prompt", first["templates"])
            words += self._detector(first) + ["-k", str(first["k"])] * (first["k"] != DEFAULT_K)
            lines.append(command(self._store, *words))
        return list(dict.fromkeys(lines))

    def first_judge(self, rankings: Iterable[Row], model: str | None = None) -> list[str]:
        # A name with a suffix is the views' own, and no checkpoint.
        runnable = [each.checkpoint for each in self._judges.values() if each.revision != IMPORTED]
        named = ["--model", model if model and model in runnable else "MODEL"]
        return [
            command(self._store, "judge", *scope, *self._detector(first), *named)
            for first, scope in self._grouped(rankings, ())
        ]

    def _detector(self, row: Row) -> list[str]:
        several = len(self._detectors) > 1
        return ["--detector", self._detectors[row["detector_id"]]["name"]] if several else []

    def _grouped(self, rows: Iterable[Row], also_by: Sequence[str]) -> list[tuple[Row, list[str]]]:
        """A first row and the flags of scope for each set of rows that one command can cover."""

        def key(row: Row) -> list[str]:
            return [str(row[c]) for c in ("dataset", "task", "negatives", "detector_id", *also_by)]

        groups = []
        for _, group in groupby(sorted(rows, key=key), key):
            first, *_ = alike = list(group)
            flags = ["--dataset", first["dataset"]] if self._several_datasets else []
            flags += _repeated("--class", sorted({row["class"] for row in alike}))
            flags += ["--task", first["task"]]
            if self._any_related and first["task"] == "hallucination":
                flags += ["--negatives", first["negatives"]]
            groups.append((first, flags))
        return groups


def command(store: Store, *words: str) -> str:
    """A spurlens command line on this database."""
    default = Path(os.environ.get("SPURLENS_DB", DEFAULT_DATABASE)).resolve()
    near = store.path.is_relative_to(Path.cwd())
    path = store.path.relative_to(Path.cwd()) if near else store.path
    where = [] if store.path == default else ["--db", str(path)]
    return shlex.join(["spurlens", *words, *where])


def _pins(identity: Identity, known: Sequence[Identity]) -> list[str]:
    """The flags without which another identity of the same checkpoint would be meant."""
    first = next(each for each in known if each.checkpoint == identity.checkpoint)
    flags = ["--dtype", identity.dtype] if identity.dtype not in ("", first.dtype) else []
    told_apart = identity.checkpoint.startswith(SERVED) or identity.revision != first.revision
    if identity.revision and told_apart and not identity.revision.startswith(FINGERPRINT):
        flags += ["--revision", identity.revision]
    return flags


def _repeated(flag: str, values: Iterable[str]) -> list[str]:
    return [word for value in values for word in (flag, value)]
