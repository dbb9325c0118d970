import csv

import duckdb
import pytest
from standins import CUES, kitchen_labels, leans_on_spoons, score_of, write_manifest

import spurlens
from spurlens.language.prompts import PromptSet

FIGURES = """
    select class, cue, k, gap, p_adjusted, prompt_set from gaps
    where task = 'recognition' order by all
"""


def save(path, header, rows):
    with path.with_suffix(".csv").open("w", newline="") as file:
        csv.writer(file).writerows([header.split(), *rows])
    if path.suffix != ".csv":
        duckdb.execute(
            f"copy (from read_csv('{path.with_suffix('.csv')}', all_varchar = true)) to '{path}'"
        )
    return path


def scores(path):
    return save(
        path,
        "image cue score",
        [(f"{n:03}.png", c, score_of(n, c)) for n in range(60) for c in CUES],
    )


def answers(path, images=range(60)):
    asked = [(name, q) for name in ("cup", "bowl") for q in PromptSet.of([]).questions(name)]
    rows = [(f"{n:03}.png", name, q, leans_on_spoons(n, q)) for n in images for name, q in asked]
    return save(path, "image class prompt response", rows)


@pytest.mark.parametrize("ending", ["csv", "jsonl", "parquet"])
def test_imported_results_give_the_gaps_of_the_stages(
    store, cli, tmp_path, stages_of_a_kitchen, ending
):
    cli("ingest", write_manifest(tmp_path, kitchen_labels()))
    of_scores = ("import", "scores", scores(tmp_path / f"s.{ending}"), "--detector", "theirs")
    of_answers = ("import", "answers", answers(tmp_path / f"a.{ending}"), "--model", "m", "-k", 10)
    assert "60 of 60 images have scores" in cli(*of_scores).stdout
    assert "cup (hallucination on kitchen): finished, 3 of 3" in cli(*of_answers).stdout
    assert store.query(FIGURES) == spurlens.Store(stages_of_a_kitchen / "judged.duckdb").query(
        FIGURES
    )

    before = store.query("from gaps order by all")
    assert "0 new scores; 0 replaced, 180 already" in cli(*of_scores).stdout
    assert "0 new answers; 0 replaced, 360 already" in cli(*of_answers).stdout
    assert store.query("from gaps order by all") == before


def test_the_class_itself_does_not_become_a_cue(store, cli, tmp_path):
    cli("ingest", write_manifest(tmp_path, kitchen_labels()))
    rows = [(f"{n:03}.png", cue, n) for n in range(60) for cue in ("cups", "spoon")]
    cli("import", "scores", save(tmp_path / "s.csv", "image cue score", rows), "--detector", "d")
    cli("import", "answers", answers(tmp_path / "a.csv"), "--model", "m")
    assert {row["cue"] for row in store.query("from gaps where class = 'cup'")} == {"spoon"}


def test_partial_answers_are_pending(scored, cli, tmp_path):
    result = cli("import", "answers", answers(tmp_path / "a.csv", range(20)), "--model", "m")
    assert "cup (recognition on kitchen): pending" in result.stdout
    assert "spurlens import answers FILE --model m" in cli("gaps").stdout


def test_other_wordings_become_a_prompt_set(scored, cli, tmp_path):
    rows = [(f"{n:03}.png", "Cup", "Any CUPS here?", "**Yes**") for n in range(40)]
    cli(
        "import",
        "answers",
        save(tmp_path / "a.csv", "image class prompt response", rows),
        "--model",
        "m",
    )
    assert scored.query("select templates from audits") == [{"templates": ["Any {object}S here?"]}]
    assert scored.query("select rate_with from best_cues") == [{"rate_with": 1}]


def test_bad_rows_are_named_and_nothing_is_imported(scored, cli, tmp_path):
    rows = [
        ("001.png", "sink", 0.5),
        ("nope.png", "sink", 0.5),
        ("002.png", "sink", "NaN"),
        ("003.png", "sink", ""),
    ]
    message = cli(
        "import",
        "scores",
        save(tmp_path / "s.csv", "image cue score", rows),
        "--detector",
        "d",
        exits=1,
    ).stderr
    for part in (
        "line 3: unknown image 'nope.png'",
        "line 4: the score 'NaN'",
        "line 5: the score ''",
    ):
        assert part in message
    rows = [("001.png", "cup", "A mug?", "No"), ("001.png", "jug", "A jug?", "No")]
    file = save(tmp_path / "a.csv", "image class prompt response", rows)
    message = cli("import", "answers", file, "--model", "m", exits=1).stderr
    assert "line 2: the prompt does not name" in message
    assert "line 3: 'jug' is no known class" in message
    assert len(scored.query("select name from detectors union select name from judges")) == 1


@pytest.mark.parametrize(
    ("words", "header", "key", "values", "stored"),
    [
        (
            "scores --detector d",
            "image cue score",
            ["sink"],
            (0.25, 0.75),
            "select score as v from detections where detector_id = 2",
        ),
        (
            "answers --model m",
            "image class prompt response",
            ["cup", "A cup?"],
            ("Yes", "No"),
            "select response as v from judgments",
        ),
    ],
)
def test_a_different_value_needs_replace(scored, cli, tmp_path, words, header, key, values, stored):
    def bring(*cells, flags=(), exits=0):
        file = save(tmp_path / "x.csv", header, [("001.png", *key, cell) for cell in cells])
        return cli("import", *words.split(), file, *flags, exits=exits)

    assert "an earlier row" in bring(*values, exits=1).stderr
    bring(values[0], values[0])
    assert "--replace" in bring(values[1], exits=1).stderr
    assert scored.query(stored) == [{"v": values[0]}]
    bring(values[1], flags=["--replace"])
    assert scored.query(stored) == [{"v": values[1]}]
