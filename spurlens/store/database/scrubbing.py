"""Removes the secrets that an earlier release stored, while a database is upgraded."""

import json
import shutil
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from spurlens.identity import Identity
from spurlens.language.secrets import (
    ANY_MASK,
    HIDDEN,
    MASK,
    SHORTEST_IN_ERROR,
    SHORTEST_IN_REPLY,
    blanked,
    masked,
    public_address,
    secrets_in_address,
)
from spurlens.store.database import private_files
from spurlens.store.database.session import Row, Session, log_of, quoted

# Of judges that differed only in a key, the first in this order is the one that commands will use.
_JUDGES = """
    select judges.*
    from judges
    left join (select judge_id, count(*) as answers from responses group by judge_id)
        using (judge_id)
    order by forgotten, answers desc nulls last, judge_id desc
"""
_UPDATE = """
    update judges set name = $name, digest = $digest, options = $options, address = $address
    where judge_id = $id;
    update runs set claim = 'judge-' || $digest where claim = 'judge-' || $was
"""


def scrub(db: Session) -> None:
    db.run("begin")
    secrets = [secret for row in db.rows(_JUDGES) for secret in _scrub_judge(db, row)]
    for secret in sorted(set(secrets), key=len, reverse=True):
        db.run(
            "update failures set problem = replace(problem, $secret, '***') "
            "where contains(problem, $secret) and len($secret) >= $in_error;"
            "update responses set response = replace(response, $secret, '***') "
            "where contains(response, $secret) and len($secret) >= $in_reply",
            secret=secret,
            in_error=SHORTEST_IN_ERROR,
            in_reply=SHORTEST_IN_REPLY,
        )
    db.run("commit")
    # Look for masks rather than at `secrets`, so that the next upgrade finishes an interrupted one.
    judges = db.table("select options, coalesce(address, '') from judges").rows
    if any(ANY_MASK.search(options) or "/***" in address for options, address in judges):
        _rewrite_file(db)


def _scrub_judge(db: Session, row: Row) -> list[str]:
    options, address = json.loads(row["options"]), row["address"]
    old = Identity(row["checkpoint"], row["revision"], row["dtype"], options, address=address)
    public, secrets = masked(options)
    new, mask = replace(old, options=public, address=_public(address)), MASK
    if not secrets and new.address == address:
        return []
    others = db.table("select digest, name from judges where judge_id <> $id", id=row["judge_id"])
    digests, names = ({other[place] for other in others.rows} for place in (0, 1))
    if new.digest in digests:
        mask = f"[secret-{row['judge_id']}]"
        new = replace(new, options=json.loads(json.dumps(public).replace(MASK, mask)))
    name = _name_without(row["name"], secrets, mask)
    db.run(
        _UPDATE,
        name=f"{name},{new.digest[:8]}" if name in names else name,
        digest=new.digest,
        options=json.dumps(dict(new.options), sort_keys=True),
        address=new.address,
        id=row["judge_id"],
        was=row["digest"],
    )
    _keep_privately(old, new)
    return secrets + secrets_in_address((address or "").removesuffix(HIDDEN))


def _public(address: str | None) -> str | None:
    if not address or "://" not in address:
        return address
    public = public_address(address.removesuffix(HIDDEN))
    return public if public.endswith(HIDDEN) else address


def _name_without(name: str, secrets: list[str], mask: str) -> str:
    checkpoint, at, marks = name.partition("@")
    spellings = [*secrets, *(json.dumps(each)[1:-1] for each in secrets)]
    return checkpoint + at + blanked(marks, spellings, shortest=1).replace("***", mask)


def _keep_privately(old: Identity, new: Identity) -> None:
    """Save the secrets for suggested commands. Ones that are saved already are newer, and stay."""
    if old.options != new.options and not private_files.options(new):
        private_files.keep_options(new, old.options)
    if (new.address or "").endswith(HIDDEN) and not private_files.address(new):
        url = private_files.address(old) if (old.address or "").endswith(HIDDEN) else old.address
        if url:
            private_files.keep_address(new, url)


def _rewrite_file(db: Session) -> None:
    """Copy into a new file, because DuckDB leaves old values in its free space."""
    [(name, file)] = db.table(
        "select database_name, path from duckdb_databases() "
        "where database_name = current_database()"
    ).rows
    path, own = Path(file), '"' + name.replace('"', '""') + '"'
    draft = path.with_name(f"{path.name}.new")
    _remove(draft)
    try:
        db.run(
            f"checkpoint; attach {quoted(draft)} as spurlens_draft;"
            f"copy from database {own} to spurlens_draft; detach spurlens_draft;"
            f"attach ':memory:' as spurlens_draft; use spurlens_draft; detach {own}"
        )
        shutil.copymode(path, draft)
        draft.replace(path)
    finally:
        _remove(draft)
    db.run(f"attach {quoted(path)} as {own}; use {own}; detach spurlens_draft")


def _remove(database: Path) -> None:
    for file in (database, log_of(database)):
        with suppress(OSError):
            file.unlink()
