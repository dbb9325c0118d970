"""The detectors and judges that a database knows, and their names."""

import json
from dataclasses import dataclass
from typing import Literal

from spurlens.errors import SpurlensError, unknown
from spurlens.identity import IMPORTED, Identity
from spurlens.store.database import Store
from spurlens.store.session import Session

Role = Literal["detector", "judge"]


@dataclass(frozen=True)
class Known:
    """A detector or judge, with its number and the name that the views show."""

    id: int
    name: str
    digest: str
    identity: Identity

    @property
    def imported(self) -> bool:
        return self.identity.revision == IMPORTED


def every(db: Session, role: Role) -> list[Known]:
    """Oldest first."""
    stored = db.table(
        f"select {role}_id, name, digest, checkpoint, revision, dtype, options, folder_stamp, "
        f"address from {role}s order by {role}_id"
    )
    found = []
    for number, name, digest, checkpoint, revision, dtype, options, stamp, address in stored.rows:
        identity = Identity(checkpoint, revision, dtype, json.loads(options), stamp, address)
        found.append(Known(number, name, digest, identity))
    return found


def known(store: Store, role: Role) -> list[Identity]:
    """Oldest first."""
    if not store.exists:
        return []
    with store.read() as db:
        return [each.identity for each in every(db, role)]


def named(db: Session, role: Role, name: str) -> Known:
    """The one that the views show under this name."""
    by_name = {each.name: each for each in every(db, role)}
    if name not in by_name:
        raise unknown("model" if role == "judge" else role, name, by_name)
    return by_name[name]


def find(db: Session, role: Role, identity: Identity) -> Known | None:
    return next((each for each in every(db, role) if each.digest == identity.digest), None)


def name_of(store: Store, role: Role, identity: Identity) -> str:
    """What the views call a model that has run."""
    with store.read() as db:
        found = find(db, role, identity)
    assert found
    return found.name


def register(db: Session, role: Role, identity: Identity) -> int:
    """The identity's id. The first of a name is shown as typed, later ones with a suffix."""
    if not identity.checkpoint.strip():
        raise SpurlensError(f"A {role} needs a name.")
    facts = {
        "checkpoint": identity.checkpoint,
        "digest": identity.digest,
        "stamp": identity.folder_stamp,
        "address": identity.address,
    }
    if same := find(db, role, identity):
        was = same.identity
        if (was.folder_stamp, was.address) != (identity.folder_stamp, identity.address):
            db.run(
                f"update {role}s set checkpoint = $checkpoint, folder_stamp = $stamp, "
                "address = $address where digest = $digest",
                **facts,
            )
        return same.id

    others = every(db, role)
    taken = {each.name: each.identity for each in others}
    name = identity.checkpoint
    if name in taken:
        name += "@" + identity.suffix_beside(taken[name])
    if name in taken:
        name += "," + identity.digest[:8]
    new_id = others[-1].id + 1 if others else 1
    db.run(
        f"insert into {role}s "
        f"({role}_id, name, digest, checkpoint, revision, dtype, options, folder_stamp, address) "
        "values ($id, $name, $digest, $checkpoint, $revision, $dtype, $options, $stamp, $address)",
        id=new_id,
        name=name,
        revision=identity.revision,
        dtype=identity.dtype,
        options=json.dumps(dict(identity.options), sort_keys=True),
        **facts,
    )
    return new_id
