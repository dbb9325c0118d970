import tomllib

import pytest

from spurlens import SpurlensError
from spurlens.datasets.suites.settings import Limits, read_settings, settings_text

PAIRS = {("cup", "bowl"), ("car", "truck")}
GOOD = """\
[limits]
shortcut = 0.2

[[accepted]]
class = "car"
cue = "truck"
effect = 0.5
reason = '''Trucks count
as cars here.'''

[[accepted]]
class = "Cup"
cue = "bowl"
effect = 0.3
reason = "Known."
"""


def read(tmp_path, text):
    (tmp_path / "suite.toml").write_text(text, "utf-8")
    return read_settings(tmp_path / "suite.toml", PAIRS)


def test_what_is_left_out_has_its_default(tmp_path):
    settings = read(tmp_path, GOOD)
    assert (settings.limits, settings.accepted.keys()) == (Limits(shortcut=0.2), PAIRS)


@pytest.mark.parametrize(
    ("right", "typed", "said"),
    [
        ("[limits]", "[limit]", "line 1: Unknown key 'limit'. Did you mean 'limits'"),
        ("shortcut =", "shortcuts =", "line 2: Unknown key 'shortcuts'"),
        ("0.2", "20", "line 2: 'shortcut' takes a number from 0 to 1"),
        ("0.2", "nan", "line 2: 'shortcut' takes a number"),
        ("0.2", "true", "line 2: 'shortcut' takes a number"),
        ("0.2", "0,2", "at line 2"),
        ('"Cup"', '"cups"', "line 12: Unknown class 'cups'. Did you mean 'cup'"),
        ('"bowl"', '"truck"', "line 13: Unknown cue 'truck'"),
        ("0.3", '"0.3"', "line 14: 'effect' takes a number"),
        ('reason = "Known."', 'raeson = "Known."', "line 15: Unknown key 'raeson'"),
        ('"Known."', '" "', "line 15: The reason takes some words"),
        ('reason = "Known."', "", "line 14: Accepted finding 2 has no reason"),
        ('"Cup"\ncue = "bowl"', '"car"\ncue = "truck"', "line 15: car / truck is accepted twice"),
    ],
)
def test_a_typo_is_an_error_that_names_its_line(tmp_path, right, typed, said):
    with pytest.raises(SpurlensError, match=said):
        read(tmp_path, GOOD.replace(right, typed))


def test_a_name_stays_text_in_the_file_that_is_written():
    name = 'a "b" \\ #\x7f\n[limits] é😀'
    block = settings_text([(name, name, 0.5)]).partition("# [[accepted]]")[2]
    entry = tomllib.loads(block.replace("\n# ", "\n"))
    assert entry["class"] == entry["cue"] == name
