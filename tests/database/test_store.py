import re

import duckdb
import pytest
from conftest import ROOT

import spurlens
from spurlens.store.database import schema


def alter(store, sql):
    with duckdb.connect(store.path) as plain:
        plain.execute(sql)


def test_everything_is_described(store):
    bare = store.query(
        """
        select table_name || '.' || column_name as name from duckdb_columns()
        where not internal and comment is null
        union all select table_name from duckdb_tables() where comment is null
        union all select view_name from duckdb_views() where not internal and comment is null
        union all select function_name from duckdb_functions()
        where not internal and comment is null
        """
    )
    assert [row["name"] for row in bare] == []


def test_the_file_is_in_the_format_of_duckdb_1_4(judged):
    [row] = judged.query("select tags from duckdb_databases() where path is not null")
    assert row["tags"]["storage_version"].startswith("v1.4.0")


def test_reading_an_older_file_leaves_it_alone_and_writing_upgrades_it(judged, monkeypatch):
    later = {**schema.migrations(), 9999: "alter table runs add column remark varchar"}
    monkeypatch.setattr(schema, "migrations", lambda: later)
    before = judged.path.read_bytes()
    assert judged.query("select remark from runs limit 1") == [{"remark": None}]
    assert len(judged.query("from best_cues")) == 2
    assert judged.path.read_bytes() == before
    spurlens.add_cues(judged, "cup", ["sink"])
    with duckdb.connect(judged.path) as plain:
        assert plain.execute("select max(version) from migrations").fetchall() == [(9999,)]


def test_a_migration_that_fails_leaves_nothing(judged, monkeypatch):
    later = {**schema.migrations(), 9999: "delete from readings; select error('no')"}
    with monkeypatch.context() as patch, pytest.raises(duckdb.Error):
        patch.setattr(schema, "migrations", lambda: later)
        spurlens.add_cues(judged, "cup", ["sink"])
    assert len(judged.query("from best_cues")) == 2


def test_changed_views_are_replaced(judged):
    alter(
        judged, "create or replace view best_cues as select 1; update definitions set digest = ''"
    )
    assert len(judged.query("from best_cues")) == 2


def test_a_newer_file_is_refused_by_name(judged, cli):
    alter(judged, "insert into migrations values (9999, '7.1')")
    for words in (["gaps"], ["cues", "add", "cup", "sink"]):
        assert re.search("newer release, spurlens 7.1", cli(*words, exits=1).stderr)


def test_someone_elses_database_is_not_touched(cli, tmp_path):
    with duckdb.connect(tmp_path / "theirs.duckdb") as plain:
        plain.execute("create table migrations (id int); create table definitions (word text)")
    before = (tmp_path / "theirs.duckdb").read_bytes()
    result = cli("cues", "add", "cup", "sink", "--db", "theirs.duckdb", exits=1)
    assert "not a spurlens database" in result.stderr
    assert (tmp_path / "theirs.duckdb").read_bytes() == before


def test_only_the_store_talks_to_the_database():
    """`datasets` has a DuckDB of its own, in memory, to read users' tables."""
    talk = re.compile(
        r"\b(db|store)\.(run|table|rows|fetch|column|value|offer|query|connection\.\w+)\("
    )
    files = [*ROOT.glob("spurlens/**/*.py"), *ROOT.glob("tui/**/*.py")]
    talkers = {file.relative_to(ROOT).parts[1] for file in files if talk.search(file.read_text())}
    assert talkers == {"store"}


def test_the_guide_to_the_sql_names_every_definition():
    guide = (ROOT / "sql/README.md").read_text()
    assert {name for name in schema.definitions() if f"`{name}" not in guide} == set()
