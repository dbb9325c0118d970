"""The two promises: a release's programs keep working, and its databases open whole.

Each folder in releases/ was written by that release's own code, and is never made again.
"""

import json
import tarfile

import duckdb
import pytest
from conftest import ROOT
from drawn import ColourDetector, PixelJudge, ball_size, sees
from released import interface
from standins import ScriptedJudge, SeededDetector, draw

import spurlens
from spurlens import Failure, Identity, Scope
from spurlens.models.protocols import Unloaded
from spurlens.store.database import schema

RELEASES = ROOT / "tests" / "releases"
# Aliases that no manual showed. CHANGELOG.md names what replaces them.
DROPPED_FLAGS = {"--from", "--requests-per-minute"}
EVERY_TASK = Scope(tasks=["recognition", "hallucination", "masked"], negatives="all")


class Lister:
    def reply(self, prompt):
        return "1. tray\n2. kettle"


def unpack(version, store):
    """A release's database, with its pictures and the rows that it gave."""
    with tarfile.open(RELEASES / version / "audit.tar.xz") as archive:
        archive.extractall(store.path.parent, filter="data")
    return store


@pytest.fixture
def released(store):
    return unpack("1", store)


@pytest.fixture(params=["1", "8"])
def interfaces(store, request):
    """The one that a release promised, and today's."""
    promised = json.loads((RELEASES / request.param / "interface.json").read_text())
    return promised, interface(unpack(request.param, store), promised["columns"])


def assert_same_rows(store):
    expected = json.loads(store.path.with_name("rows.json").read_text())
    for view, old_rows in expected.items():
        rows = store.query(f"from {view} order by all")
        if view.startswith(("findings", "best_cues", "gaps", "model_summary", "cue_groups")):
            # Release 8 counted the pictures that this model was trained on.
            rows, old_rows = ([r for r in own if r["model"] != "after"] for own in (rows, old_rows))
        assert len(rows) == len(old_rows), view
        for row, old in zip(rows, old_rows, strict=True):
            assert list(row)[: len(old)] == list(old), view
            # The first release promised a K where none would do.
            old.pop("k_to_settle", None)
            for name, value in old.items():
                # Release 8 rounded a tie in the ninth digit of this one either way.
                margin = 1.1e-9 if name == "p_yes_effect" else 1e-12
                close = pytest.approx(value, abs=margin) if isinstance(value, float) else value
                assert row[name] == close, (view, name)


@pytest.mark.parametrize("version", ["1", "8"])
def test_reading_gives_the_same_rows_and_leaves_the_file_alone(store, version):
    before = unpack(version, store).path.read_bytes()
    assert_same_rows(store)
    assert store.path.read_bytes() == before


def test_probes_and_a_remedy_are_kept_and_nothing_is_asked_again(store):
    unpack("8", store)
    detector, scope = ColourDetector(), Scope(["ball"], EVERY_TASK.tasks)
    spurlens.score(store, detector, scope)
    for judge, probed in [
        (PixelJudge("before", sees("red")), {"n": 12}),
        (PixelJudge("other", ball_size), {"n": 8, "cues": ["red", "blue"]}),
        (PixelJudge("after", sees("ball")), {"n": 8, "cues": ["red"]}),
    ]:
        assert spurlens.judge(store, judge, scope, k=40).finished
        assert spurlens.probe(store, detector, judge, **probed).finished
        assert judge.asked == 0
    spurlens.verify_by_judge(store, witness := PixelJudge("witness", sees("red")))
    assert (witness.asked, detector.looks) == (0, 0)
    assert_same_rows(store)
    assert len(store.query("from training_images")) == 48
    assert all(row["k"] < 40 for row in store.query("from findings where model = 'after'"))


def test_another_model_is_shown_the_edited_pictures_that_the_release_made(store):
    unpack("8", store)
    with store.write() as db:
        db.run("delete from training_images")
    twin = PixelJudge("twin", sees("red"))
    spurlens.judge(store, twin, Scope(["ball"], EVERY_TASK.tasks), k=40)
    spurlens.probe(store, detector := ColourDetector(), twin, n=12)
    effects = "select task, experiment, effect, p from probes where model = $name order by all"
    assert store.query(effects, name="twin") == store.query(effects, name="before") != []
    assert detector.looks == 0


def test_the_first_releases_cut_off_replies_are_repaired(released):
    cut_off = "Let me look at the picture " * 5 + "and I see that there"
    stored = [
        ("", "unclear", None),
        (cut_off, "yes", None),
        ("Yes", "yes", 0.02),
        ("No", "no", 0.3),
    ]
    served = "judge_id = (select judge_id from judges where name = 'openai:m')"
    with duckdb.connect(released.path) as plain:
        plain.execute(f"update judgments set p_yes = null where {served}")
        rows = plain.execute(f"select rowid from judgments where {served}").fetchall()
        for [row], values in zip(rows, stored, strict=False):
            sql = "update judgments set response = ?, answer = ?, p_yes = ? where rowid = ?"
            plain.execute(sql, [*values, row])
    kept = released.query(f"select p_yes from judgments where {served}")
    assert (len(kept), len(released.query(f"from failures where {served}"))) == (len(rows) - 2, 2)
    assert {row["p_yes"] for row in kept} == {None, 0.3}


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


def test_every_function_takes_the_arguments_that_it_took(interfaces):
    release, today = (each["python"] for each in interfaces)
    for name, promised in release.items():
        assert set(promised) <= set(today[name]), name
        positional = [each for each in promised if "positional" in each]
        assert today[name][: len(positional)] == positional, name
        assert all(" = " in each for each in set(today[name]) - set(promised)), name


def test_every_command_takes_the_flags_that_it_took(interfaces):
    release, today = (each["commands"] for each in interfaces)
    for command, promised in release.items():
        assert set(promised) - DROPPED_FLAGS <= set(today[command]), command
        new = set(today[command]) - set(promised)
        assert not any(word.startswith("requires") for word in new), command


def test_csv_and_json_keep_their_columns(interfaces):
    release, today = (each["columns"] for each in interfaces)
    for command, promised in release.items():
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
        for name in ("tasks", "questions"):
            plain.execute(f"create table {name} as select 'wash up' as task")
    spurlens.add_cues(released, "jug", ["sink"])
    with duckdb.connect(released.path) as plain:
        stored = plain.execute(
            "select function_name from duckdb_functions() where not internal "
            "union select view_name from duckdb_views() where not internal"
        ).fetchall()
    assert {name for [name] in stored} == {"mine", *schema.definitions()}
    assert len(released.query("from mine")) == 12
    assert (
        released.query("from my_tasks")
        == released.query("from my_questions")
        == [{"task": "wash up"}]
    )
