"""The two promises: a release's programs keep working, and its databases open whole.

Each folder in releases/ was written by that release's own code, and is never made again.
"""

import json
import tarfile

import duckdb
import pytest
from conftest import ROOT
from released import interface, public_rows
from standins import ScriptedJudge, SeededDetector, draw

import spurlens
from spurlens import Failure, Identity, Scope
from spurlens.models.protocols import Unloaded
from spurlens.store.database import schema

FIRST = ROOT / "tests" / "releases" / "1"
PROMISED = json.loads((FIRST / "interface.json").read_text())
EVERY_TASK = Scope(tasks=["recognition", "hallucination", "masked"], negatives="all")


class Lister:
    def reply(self, prompt):
        return "1. tray\n2. kettle"


@pytest.fixture
def released(store, tmp_path):
    """The first release's database, with its pictures and the rows that it gave."""
    with tarfile.open(FIRST / "audit.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    return store


def assert_same_rows(store):
    expected = json.loads(store.path.with_name("rows.json").read_text())
    for view, rows in public_rows(store).items():
        columns = list(expected[view][0])
        assert list(rows[0])[: len(columns)] == columns, view
        assert len(rows) == len(expected[view]), view
        for row, old in zip(rows, expected[view], strict=True):
            # The first release promised a K where none would do.
            old.pop("k_to_settle", None)
            for name, value in old.items():
                close = pytest.approx(value, abs=1e-12) if isinstance(value, float) else value
                assert row[name] == close, (view, name)


def test_reading_gives_the_same_rows_and_leaves_the_file_alone(released):
    before = released.path.read_bytes()
    assert_same_rows(released)
    assert released.path.read_bytes() == before


def test_a_write_keeps_the_same_rows(released):
    before = released.path.read_bytes()
    spurlens.exclude(released, "cup", ["005.png"])
    spurlens.exclude(released, "cup", ["005.png"], undo=True)
    assert released.path.read_bytes() != before
    assert_same_rows(released)
    rejected = spurlens.list_cues(released, rejected=True)
    assert [(row["cue"], row["reason"]) for row in rejected] == [
        ("bowl", "the class itself"),
        ("rim", "a part"),
    ]


def test_a_rerun_asks_nothing(released, server):
    detector, judge = SeededDetector(), ScriptedJudge()
    served = spurlens.open_judge(released, "openai:m", revision="step-1")
    own_prompts = ["Any {object}?", "Is a {object} shown?"]
    summaries = [
        spurlens.score(released, detector, EVERY_TASK),
        spurlens.judge(released, judge, EVERY_TASK, k=10),
        spurlens.judge(released, judge, Scope(["cup"]), k=8, prompts=own_prompts),
        spurlens.judge(released, served, Scope(["cup", "bowl"]), k=10),
    ]
    assert all(summary.finished for summary in summaries)
    assert detector.calls == judge.calls == server.requests == []


def test_only_what_failed_is_asked_again(released):
    spurlens.judge(released, flaky := ScriptedJudge("flaky"), Scope(["cup"]))
    # It has said yes to every cup, so it is also asked about pictures without one.
    assert [(n, len(questions)) for n, questions in flaky.calls if n < 26] == [(4, 3)]


def test_every_function_takes_the_arguments_that_it_took(released):
    today = interface(released)["python"]
    for name, promised in PROMISED["python"].items():
        assert set(promised) <= set(today[name]), name
        positional = [each for each in promised if "positional" in each]
        assert today[name][: len(positional)] == positional, name
        assert all(" = " in each for each in set(today[name]) - set(promised)), name


def test_every_command_takes_the_flags_that_it_took(released):
    today = interface(released)["commands"]
    for command, promised in PROMISED["commands"].items():
        assert set(promised) <= set(today[command]), command
        new = set(today[command]) - set(promised)
        assert not any(word.startswith("requires") for word in new), command


def test_csv_and_json_keep_their_columns(released):
    today = interface(released)["columns"]
    for command, promised in PROMISED["columns"].items():
        assert today[command][: len(promised)] == promised, command


def test_the_lists_of_tasks_and_states_can_grow(released):
    with released.write() as db:
        for table, column in (("rankings", "task"), ("class_cues", "state"), ("runs", "state")):
            assert db.value(f"update {table} set {column} = 'new'") > 0


def test_every_write_survives_a_new_first_column(released, tmp_path):
    with released.write() as db:
        defaults = db.column(
            "select format('alter table {} alter {} set default {}', table_name, column_name, "
            "column_default) from duckdb_columns() "
            "where not internal and column_default is not null"
        )
        for table in db.column("select table_name from duckdb_tables()"):
            db.run(
                f"create temp table old as from {table};"
                f"create or replace table {table} as select null::date as {table}_news, * from old;"
                "drop table old"
            )
        db.run(";".join(defaults))
        db.run("create unique index one_name on datasets (dataset)")
    draw(tmp_path / "pictures/047.png", 300)
    spurlens.ingest(released, "pictures/kitchen.json", "pictures")
    spurlens.add_cues(released, "cup", ["sink"])
    spurlens.exclude(released, "cup", ["005.png"])
    spurlens.propose_cues(released, Unloaded(Identity("lister"), Lister), review=False)
    spurlens.score(released, SeededDetector("another"))
    judge = ScriptedJudge("new", lambda n, _: Failure("busy") if n == 4 else "Yes")
    summary = spurlens.judge(released, judge, detector="another")
    assert (summary.done, summary.failed) == (len(judge.asked) - 6, 6)


def test_retired_definitions_go_and_the_users_own_stay(released):
    with duckdb.connect(released.path) as plain:
        plain.execute("create view mine as select cue from best_cues")
        plain.execute("create table tasks as select 'wash up' as task")
    spurlens.add_cues(released, "jug", ["sink"])
    with duckdb.connect(released.path) as plain:
        stored = plain.execute(
            "select function_name from duckdb_functions() where not internal "
            "union select view_name from duckdb_views() where not internal"
        ).fetchall()
    assert {name for [name] in stored} == {"mine", *schema.definitions()}
    assert len(released.query("from mine")) == 12
    assert released.query("from my_tasks") == [{"task": "wash up"}]
