import csv
import io
import subprocess
import sys
import textwrap

import pytest
from conftest import EXAMPLE
from standins import ScriptedJudge

import spurlens
from spurlens.study import short_names


def test_the_published_table_has_best_cues_then_the_average(judged, cli):
    assert "Acc_s" not in cli("gaps").stdout
    said = cli("gaps", "--published").stdout
    assert "associated" in said and "significant" not in said
    lines = [" ".join(line.split()) for line in said.splitlines()]
    assert any(line.startswith("cup spoon 10 100.0 0.0 100.0") for line in lines)
    average = lines.index("Recognition on kitchen, averaged over 2 classes: bowl, cup")
    assert lines[average + 3].startswith("scripted 100.0 0.0 100.0")
    assert [row["cue"] for row in cli.rows("gaps")] == ["spoon", "spoon"]


def test_the_example_fits_a_screen_and_leads_with_what_is_confirmed(cli):
    said = cli("gaps", "--db", EXAMPLE).stdout
    assert sum(len(textwrap.wrap(line, 80)) or 1 for line in said.splitlines()) <= 40
    confirmed = " ".join(said.partition("ASSOCIATED")[0].split())
    assert "chair couch ! …500M… hallucination 50.0 19 to 81" in confirmed


def test_a_pair_that_a_sweep_confirmed_is_no_suspect_as_well(cli):
    said = " ".join(cli("gaps", "--db", EXAMPLE).stdout.split())
    confirmed, _, suspects = said.partition("ASSOCIATED")
    assert "3 confirmed, 9 associated" in confirmed and "cup bowl …500M… sweep" in confirmed
    assert "cup bowl" not in suspects and "bottle cup ! …500M… hallucination" in suspects
    audits = "select standing, reason_code, round(effect, 2) as effect from findings where "
    audits += "(class, cue, source) = ('cup', 'bowl', 'audit')"
    assert spurlens.Store(EXAMPLE).query(audits) == [
        {"standing": "confirmed", "reason_code": "confirmed_by_sweep", "effect": 0.25}
    ]


def test_history_says_which_cue_a_standing_is_about(cli):
    models = [f"HuggingFaceTB/SmolVLM-{size}-Instruct" for size in ("256M", "500M")]
    said = cli("history", *models, "--class", "bottle", "--db", EXAMPLE).stdout
    assert "unseen: cheese" in said


def test_a_digest_names_the_probes_to_run(judged, cli):
    for name in ("second", "third"):
        spurlens.judge(judged, ScriptedJudge(name), k=10)
    said = " ".join(cli("gaps").stdout.split())
    assert said.startswith("Findings: 6 associated ASSOCIATED")
    assert "cup spoon ! third recognition 100.0 not probed yet" in said
    assert "Next: spurlens probe --class cup --task recognition --model third" in said


@pytest.mark.parametrize(
    ("names", "short"),
    [
        (["m", "n"], ["m", "n"]),
        (["owner/a", "other-owner/b"], ["a", "b"]),
        (["Org/Smol-256M-Instruct", "Org/Smol-500M-Instruct"], ["…256M…", "…500M…"]),
        (["runs/one/final", "runs/two/final"], ["…one…", "…two…"]),
        (["abcdefghijk1", "abcdefghijk2"], ["1 abcdef…", "2 abcdef…"]),
    ],
)
def test_short_names_tell_models_apart(names, short):
    assert short_names(names, 9) == dict(zip(names, short, strict=True))


def test_gaps_of_a_class_shows_every_cue(judged, cli):
    rows = list(
        csv.DictReader(io.StringIO(cli("gaps", "--class", "Cup", "--format", "csv").stdout))
    )
    assert sorted(row["cue"] for row in rows) == ["plate", "spoon", "table"]
    assert "plate" in cli("gaps", "--class", "cup").stdout


def test_pending_work_goes_beside_json_not_into_it(scored, cli):
    spurlens.judge(scored, ScriptedJudge(options={"size": "a b"}), k=10, limit=3)
    result = cli("gaps", "--format", "json")
    assert result.stdout == "[]\n"
    assert "--model scripted --option 'size=a b' -k 10" in result.stderr


@pytest.mark.parametrize(
    ("stage", "step"),
    [
        ("store", "ingest SOURCE"),
        ("ingested", "score"),
        ("scored", "judge --class bowl"),
        ("judged", "gaps"),
    ],
)
def test_status_names_the_next_command(request, cli, stage, step):
    request.getfixturevalue(stage)
    assert f"Next\n  spurlens {step}" in cli("status").stdout


@pytest.mark.parametrize(
    ("words", "exits", "message"),
    [
        ("ingest nowhere.json", 1, "nowhere.json"),
        ("ingest pictures/kitchen.csv --images nowhere", 1, "--images"),
        ("ingest pictures/kitchen.csv --images empty", 1, "000.png is missing"),
        ("gaps --class cupp", 1, "Did you mean 'cup'?"),
        ("gaps --model scriptd", 1, "Did you mean 'scripted'?"),
        ("gaps --dataset kitchn", 1, "Did you mean 'kitchen'?"),
        ("gaps --task recognise", 2, "'recognition'"),
        ("gaps --db nowhere.duckdb", 1, "no database at"),
        ("gaps --db pictures/000.png", 1, "not a spurlens database"),
        ("gaps --db pictures/kitchen.csv", 1, "not a spurlens database"),
        ("cues add cups sink", 1, "Did you mean 'cup'?"),
        ("cues remove cup spon", 1, "Did you mean 'spoon'?"),
        ("score --query photo", 1, "needs {cue}"),
        ("score --detector ./pictures", 1, "no config.json"),
        ("judge --model ./nowhere/at/all", 1, "no folder here"),
        ("judge --model x --option size", 2, "KEY=VALUE"),
        ("judge --model x -k 0", 2, "-k"),
        ("sql selec", 1, "syntax error"),
    ],
)
def test_a_mistake_gets_one_message_and_changes_nothing(judged, cli, words, exits, message):
    judged.path.with_name("empty").mkdir()
    before = judged.path.read_bytes()
    result = cli(*words.split(), exits=exits)
    assert message in result.stderr
    assert result.stdout == ""
    assert judged.path.read_bytes() == before


@pytest.mark.parametrize(
    "query",
    [
        "delete from responses",
        "select 1; drop view gaps",
        "create table x as select 1",
        "copy (select 1) to 'out.csv'",
        "explain analyze copy (select 1) to 'out.csv'",
        "attach 'out.csv' as other (read_write)",
    ],
)
def test_sql_only_reads(judged, cli, tmp_path, query):
    assert "Only queries" in cli("sql", query, exits=1).stderr
    assert not (tmp_path / "out.csv").exists()


@pytest.mark.parametrize(
    "query",
    [
        "describe gaps",
        "summarize runs",
        "explain select 1",
        "pivot gaps on cue using max(gap) group by class",
    ],
)
def test_sql_takes_every_kind_of_query(judged, cli, query):
    assert cli.rows("sql", query)


def test_text_stays_text(cli):
    query = "select '[/bold' || chr(27) || '[2J' as a, '=1+1' as b, -1.5 as c, 'nan'::double as d"
    assert "[/bold\\x1b[2J" in cli("sql", query).stdout
    assert cli("sql", query, "--format", "csv").stdout.endswith(",'=1+1,-1.5,nan\n")
    assert cli.rows("sql", query) == [{"a": "[/bold\x1b[2J", "b": "=1+1", "c": -1.5, "d": None}]


@pytest.mark.parametrize("words", ["--help", "gaps", "status", "sql from(gaps)"])
def test_reading_imports_no_model_and_no_interface(judged, words):
    words = words.replace("from(gaps)", "from\tgaps").split(" ")
    command = [sys.executable, "-X", "importtime", "-m", "spurlens", *words]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = {line.split("|")[-1].strip() for line in log.splitlines()}
    assert "click" in imported
    assert not imported & {"torch", "transformers", "openai", "textual"}
