"""The detectors and judges that a database knows, and their names."""

import json
from typing import Literal

from spurlens.errors import SpurlensError, unknown
from spurlens.identity import Identity
from spurlens.store.database import Store
from spurlens.store.session import Row, Session

Role = Literal["detector", "judge"]


def identity_of(row: Row) -> Identity:
    return Identity(
        row["checkpoint"],
        row["revision"],
        row["dtype"],
        json.loads(row["options"]),
        row["folder_stamp"],
        row["address"],
    )


def known(store: Store, role: Role) -> list[Identity]:
    """Oldest first."""
    rows = store.query(f"from {role}s order by {role}_id") if store.exists else []
    return [identity_of(row) for row in rows]


def named(db: Session, role: Role, name: str) -> Row:
    """The one that the views show under this name."""
    rows = {row["name"]: row for row in db.rows(f"from {role}s")}
    if name not in rows:
        raise unknown("model" if role == "judge" else role, name, rows)
    return rows[name]


def register(db: Session, role: Role, identity: Identity) -> int:
    """The identity's id. The first of a name is shown as typed, later ones with a suffix."""
    if not identity.checkpoint.strip():
        raise SpurlensError(f"A {role} needs a name.")
    rows = db.rows(f"from {role}s order by {role}_id")
    whereabouts = {"stamp": identity.folder_stamp, "address": identity.address}
    for row in rows:
        if row["digest"] == identity.digest:
            if (row["folder_stamp"], row["address"]) != tuple(whereabouts.values()):
                db.run(
                    f"update {role}s set checkpoint = $checkpoint, folder_stamp = $stamp, "
                    "address = $address where digest = $digest",
                    checkpoint=identity.checkpoint,
                    digest=identity.digest,
                    **whereabouts,
                )
            return int(row[f"{role}_id"])

    taken = {row["name"]: identity_of(row) for row in rows}
    name = identity.checkpoint
    if name in taken:
        name += "@" + identity.suffix_beside(taken[name])
    if name in taken:
        name += "," + identity.digest[:8]
    new_id = 1 + int(rows[-1][f"{role}_id"] if rows else 0)
    db.run(
        f"insert into {role}s values "
        "($id, $name, $digest, $checkpoint, $revision, $dtype, $options, $stamp, $address)",
        id=new_id,
        name=name,
        digest=identity.digest,
        checkpoint=identity.checkpoint,
        revision=identity.revision,
        dtype=identity.dtype,
        options=json.dumps(dict(identity.options), sort_keys=True),
        **whereabouts,
    )
    return new_id
