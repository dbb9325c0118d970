"""Migrations, and the views and macros that are stored in the file."""

import hashlib
import re
import tomllib
from collections.abc import Collection
from functools import cache
from graphlib import TopologicalSorter
from importlib import metadata
from pathlib import Path

import duckdb

from spurlens.errors import SpurlensError
from spurlens.sql import FOLDER
from spurlens.store.database.repairs import REPAIRS
from spurlens.store.database.scrubbing import scrub
from spurlens.store.database.session import Session, quoted

_DEFINITION = re.compile(r"^create or replace (view|macro) ", re.MULTILINE)
_FIRST_TO_LIST_DEFINITIONS = 2  # the migration that makes `defined_names`
_VERSION_TABLES = """
    create table migrations (version integer primary key, release varchar not null);
    comment on table migrations is 'One row per migration applied to this file.';
    create table definitions (digest varchar not null);
    comment on table definitions is 'One row: a hash of the text of the stored views and macros.';
"""


def create(db: Session) -> None:
    db.run(_VERSION_TABLES)
    upgrade(db)


def is_current(db: Session, path: Path) -> bool:
    """Whether the file needs no upgrade. Refuses one that is not ours or is too new."""
    try:
        [(version, release, digest)] = db.table(
            "select max(version), arg_max(release, version), (select digest from definitions) "
            "from migrations"
        ).rows
    except (duckdb.CatalogException, duckdb.BinderException) as error:
        raise foreign_file(path) from error
    newest = max(migrations())
    if version > newest:
        raise SpurlensError(
            f"{path} was written by a newer release, spurlens {release} (format {version}; this "
            f"one reads up to {newest}). Upgrade spurlens to open it."
        )
    return bool(version == newest and digest == _digest())


def foreign_file(path: Path) -> SpurlensError:
    return SpurlensError(f"{path} is not a spurlens database. Name another file with --db.")


def upgrade(db: Session) -> None:
    """Apply each missing migration, with its record, in a transaction of its own."""
    applied = db.column("select version from migrations")
    for version, sql in migrations().items():
        if version not in applied:
            db.run("begin")
            _free_names(db, _tables_made(version) - _tables_made(version - 1))
            if version in REPAIRS:
                REPAIRS[version](db)
            db.run(
                f"{sql}; insert into migrations (version, release) values ($version, $release);"
                "commit",
                version=version,
                release=metadata.version("spurlens"),
            )
    scrub(db)
    db.run("begin")
    _define(db)
    db.run(
        "delete from definitions; insert into definitions (digest) values ($new); commit",
        new=_digest(),
    )


@cache
def migrations() -> dict[int, str]:
    files = sorted((FOLDER / "migrations").glob("*.sql"))
    return {int(file.name.partition("_")[0]): file.read_text("utf-8") for file in files}


@cache
def definitions() -> dict[str, str]:
    """The views and macros. The other files are statements, which are run and not stored."""
    texts = {file.stem: file.read_text("utf-8") for file in sorted(FOLDER.glob("*/*.sql"))}
    return {name: text for name, text in texts.items() if _DEFINITION.search(text)}


@cache
def _glossary() -> str:
    text: str = (FOLDER / "glossary.toml").read_text("utf-8")
    return text


@cache
def _digest() -> str:
    return hashlib.sha256("".join([*definitions().values(), _glossary()]).encode()).hexdigest()


def _define(db: Session) -> None:
    """Replace the views and macros in dependency order, and add the glossary's comments."""
    texts = definitions()
    _free_names(db, texts.keys())
    mentions = {
        name: (set(re.findall(r"\w+", re.sub("--.*", "", text))) & texts.keys()) - {name}
        for name, text in texts.items()
    }
    for name in TopologicalSorter(mentions).static_order():
        comments, _, body = texts[name].partition("create or replace ")
        summary = " ".join(comments.partition("\n--\n")[0].replace("--", "").split())
        kind = "macro table" if " as table\n" in body else body.split()[0]
        db.run(f"{texts[name]}\ncomment on {kind} {name} is {quoted(summary)}")
        db.run("insert into defined_names (kind, name) values ($kind, $name)", kind=kind, name=name)

    meanings = tomllib.loads(_glossary())
    ours = {*texts, *_tables_made(max(migrations()))}
    columns = db.table("select table_name, column_name from duckdb_columns() where not internal")
    for relation, column in columns.rows:
        meaning = meanings.get(f"{relation}.{column}") or meanings.get(column)
        if relation in ours and meaning:
            db.run(f'comment on column {relation}."{column}" is {quoted(meaning)}')


def _tables_made(version: int) -> set[str]:
    """The tables that the migrations up to this one create."""
    history = _VERSION_TABLES + "".join(
        sql for number, sql in migrations().items() if number <= version
    )
    return set(re.findall(r"(?:create table|rename to) (\w+)", history))


def _free_names(db: Session, names: Collection[str]) -> None:
    """Drop our views and macros. A user's table or view with one of `names` becomes my_NAME."""
    if db.value("select max(version) >= $first from migrations", first=_FIRST_TO_LIST_DEFINITIONS):
        for kind, name in db.table("delete from defined_names returning kind, name").rows:
            db.run(f"drop {kind} if exists {name}")
    relations = db.table(
        "select table_name, table_type from information_schema.tables where table_schema = 'main'"
    ).rows
    for name, kind in relations:
        if name.lower() in names:
            db.run(f"alter {'view' if kind == 'VIEW' else 'table'} {name} rename to my_{name}")
