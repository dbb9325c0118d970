import re

import pytest

from spurlens.language.prompts import PromptSet
from spurlens.language.vocabulary import builtin_classes, builtin_cues

PUBLISHED = (
    "bus/curb, motorcycle/glove, vase/flower, toaster/kitchen counter, bench/grass, book/clock, "
    "tie/suit, traffic light/street sign, tennis racket/court, hot dog/soda, cake/candle"
)


def cues_of(cli, name):
    return [row["cue"] for row in cli.rows("cues", "list", "--class", name)]


def test_the_built_in_lists():
    assert len(builtin_classes()) == 80 + 15
    for name in builtin_classes():
        assert len(set(builtin_cues(name))) == 32
        assert not [cue for cue in builtin_cues(name) if re.search(rf"\b{name}\b", cue)]
    for name, cue in (pair.split("/") for pair in PUBLISHED.split(", ")):
        assert cue in builtin_cues(name)
    assert builtin_cues("aeroplane") == builtin_cues("airplane")


def test_add_and_remove(ingested, cli):
    cli("cues", "add", " CUP", "Tea  Pot", "plate", "it's; drop table cues")
    cli("cues", "remove", "cup", "SPOON")
    assert cues_of(cli, "cup") == ["it's; drop table cues", "plate", "table", "tea pot"]
    cli("cues", "add", "cup", "spoon")
    assert "spoon" in cues_of(cli, "cup")


def test_removing_from_a_built_in_list_keeps_the_rest(cli):
    cli("cues", "remove", "bus", "curb")
    rows = cli.rows("cues", "list", "--class", "bus")
    assert {row["cue"] for row in rows} == set(builtin_cues("bus")) - {"curb"}
    assert {row["origin"] for row in rows} == {"built-in (model-written)"}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("cues.csv", "class,cue\ncup,sink\ncup,tray\n"),
        ("cues.csv", "\ufeffMy cues\r\n\r\nCue;Class\r\nsink;Cup\r\n;\r\n tray ;cup\r\n"),
        ("appended.csv", "class,cue\r\ncup,sink\ncup,tray\r\n"),
        ("full-width.csv", "class,cue\n\uff43up,\uff53ink\ncup,tray\n"),
        ("cues.json", '{"cup": ["sink", "tray"]}'),
        ("cues.jsonl", '{"class": "cup", "cue": "sink"}\n{"class": "cup", "cue": "tray"}\n'),
    ],
)
def test_import(ingested, cli, tmp_path, name, text):
    (tmp_path / name).write_bytes(text.encode())
    assert "Added 2 cues" in cli("cues", "import", name).stdout
    assert "Added 0 cues" in cli("cues", "import", name).stdout
    assert cues_of(cli, "cup") == ["plate", "sink", "spoon", "table", "tray"]


def test_a_bad_row_imports_nothing(ingested, cli, tmp_path):
    (tmp_path / "cues.csv").write_text("class,cue\ncup,sink\n\ncup,Cup\n")
    assert "line 4: 'cup' is the class itself" in cli("cues", "import", "cues.csv", exits=1).stderr
    assert "sink" not in cues_of(cli, "cup")


@pytest.mark.parametrize(
    "phrase",
    ["an apple", "a cup", "an umbrella", "a unicycle", "an hourglass", "a pair of skis", "an oven"],
)
def test_the_article_fits_the_noun(phrase):
    noun = phrase.split()[-1]
    assert PromptSet.of(["Is there an {object}? {x}"]).questions(noun) == [
        f"Is there {phrase}? {{x}}"
    ]
