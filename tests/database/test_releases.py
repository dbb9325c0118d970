"""The two promises: a release's programs keep working, and its databases open whole.

Each folder in releases/ was written by that release's own code, and is never made again.
"""

import json
import tarfile

import duckdb
import pytest
from conftest import ROOT
from drawn import ColourDetector, ColourWitness, PixelJudge, sees
from loopback import picture_in
from released import interface
from standins import ScriptedJudge, SeededDetector, draw, number_of

import spurlens
from spurlens import Failure, Identity, Scope
from spurlens.imaging.alterations import altered
from spurlens.imaging.pictures import load_picture
from spurlens.models.protocols import Unloaded
from spurlens.store.database import schema

RELEASES = ROOT / "tests" / "releases"
# Aliases that no manual showed. CHANGELOG.md names what replaces them.
DROPPED_FLAGS = {"--from", "--requests-per-minute"}
# Columns that the check of cues and the new rule for `confirmed` have corrected.
CORRECTED = {
    "findings": {"standing", "reason", "effect"},
    "probes": {"ci_low", "ci_high", "p", "standard_error", "confirms"},
}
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
            for name in old.keys() - CORRECTED.get(view, set()):
                value = old[name]
                # Release 8 rounded a tie in the ninth digit of this one either way.
                margin = 1.1e-9 if name == "p_yes_effect" else 1e-12
                close = pytest.approx(value, abs=margin) if isinstance(value, float) else value
                assert row[name] == close, (view, name)


@pytest.mark.parametrize("version", ["1", "8"])
def test_reading_gives_the_same_rows_and_leaves_the_file_alone(store, version):
    before = unpack(version, store).path.read_bytes()
    assert_same_rows(store)
    assert store.path.read_bytes() == before


def test_old_probes_confirm_nothing_until_their_edits_pass(store):
    unpack("8", store)
    old = json.loads(store.path.with_name("rows.json").read_text())["findings"]
    assert "confirmed" in {row["standing"] for row in old if row["model"] == "before"}
    standings = "select distinct standing, reason_code from findings where model = 'before'"
    assert store.query(standings) == [{"standing": "associated", "reason_code": "unchecked_probe"}]
    assert not store.query("from probes where confirms")
    of_others = "from probes where model <> 'before' order by all"
    kept = store.query(of_others), store.query("from edits order by all")

    spurlens.probe(store, ColourDetector(), judge := PixelJudge("before", sees("red")), n=12)
    assert "confirmed" in {row["standing"] for row in store.query(standings)}
    # Only an erasure of several boxes is made and asked about anew.
    [anew] = store.query(
        "select count(distinct (image_id, with_alteration)) as pictures from edits "
        "join experiments using (experiment_id) "
        "where not predates_checks and experiment <> 'isolate' and with_alteration not in ("
        "select with_alteration from edits join experiments using (experiment_id) "
        "where predates_checks and problem is null)"
    )
    assert judge.asked == 6 * anew["pictures"] < 6 * 12 * 2
    assert store.query(of_others) == kept[0]
    assert all(row in store.query("from edits") for row in kept[1])


def test_old_edits_that_fail_the_check_are_not_taken_over(store):
    doubter = ColourWitness()
    doubter._name = lambda pixels, cue: "grass"
    judge = PixelJudge("before", sees("red"))
    spurlens.probe(unpack("8", store), ColourDetector(), judge, n=12, witness=doubter)
    assert store.query("select distinct standing from findings where model = 'before'") == [
        {"standing": "unseen"}
    ]


def test_audits_and_a_remedy_are_kept_and_nothing_is_asked_again(store):
    unpack("8", store)
    detector, scope = ColourDetector(), Scope(["ball"], EVERY_TASK.tasks)
    spurlens.score(store, detector, scope)
    for name in ("before", "other", "after"):
        assert spurlens.judge(store, judge := PixelJudge(name, sees("red")), scope, k=40).finished
        assert judge.asked == 0
    spurlens.verify_by_judge(store, witness := PixelJudge("witness", sees("red")))
    assert (witness.asked, detector.looks) == (0, 0)
    assert len(store.query("from training_images")) == 48
    assert all(row["k"] < 40 for row in store.query("from findings where model = 'after'"))


def test_the_edited_pictures_of_the_release_are_made_as_they_were(store):
    unpack("8", store)
    judge = PixelJudge("before", sees("red"))
    rows = store.query(
        "select folder, image, recipe, list(question order by question) as questions, "
        "list(p_yes order by question) as p_yes from responses join recipes "
        "using (image_id, alteration) join image_files using (dataset, image_id) "
        "where judge_id = 1 group by all"
    )
    assert len(rows) > 100
    for row in rows:
        folder = store.located(row["folder"])
        picture = altered(load_picture(folder / row["image"]), row["recipe"], folder)
        [replies] = judge.ask([(picture, row["questions"])])
        assert [each.p_yes for each in replies] == pytest.approx(row["p_yes"])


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
    reached = spurlens.Serving(server.url)
    served = spurlens.open_judge(released, "openai:m", revision="step-1", serving=reached)
    own_prompts = ["Any {object}?", "Is a {object} shown?"]
    summaries = [
        spurlens.score(released, detector, EVERY_TASK),
        spurlens.judge(released, judge, EVERY_TASK, k=10),
        spurlens.judge(released, judge, Scope(["cup"]), k=8, prompts=own_prompts),
        spurlens.judge(released, served, Scope(["bowl"]), k=10),
    ]
    assert all(summary.finished for summary in summaries)
    assert detector.calls == judge.calls == server.requests == []
    # Its answers about cups follow only the wording, so it is shown pictures without one.
    spurlens.judge(released, served, Scope(["cup"]), k=10)
    assert min(number_of(picture_in(request)) for request in server.requests) >= 26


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
