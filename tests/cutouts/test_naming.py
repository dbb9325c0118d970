"""Which words count as a cue, and which may beat it."""

import pytest

from spurlens.language.naming import choices_for, every_word, naming
from spurlens.language.vocabulary import class_aliases, word_file, words_in


def seen_as(cue, *words):
    """The verdict of a witness that likes these words, the first best."""
    return naming(cue, [-words.index(w) if w in words else -99 for w in choices_for(cue)])


@pytest.mark.parametrize(
    ("cue", "liked", "verdict"),
    [
        ("cup", ["mug"], (True, "mug")),
        ("bottle", ["wine bottle"], (True, "wine bottle")),
        ("television", ["tv"], (True, "tv")),
        ("road", ["road marking"], (True, "road marking")),
        ("dog", ["hot dog", "dog"], (False, "hot dog")),
        ("ice bucket", ["trash can", "ice bucket"], (False, "trash can")),
        ("ice bucket", ["bucket", "ice bucket"], (False, "bucket")),
        ("puppy", ["dog", "puppy"], (False, "dog")),
        ("sofa", ["couch", "sofa"], (True, "couch")),
        ("stove", ["oven", "stove"], (True, "oven")),
        ("skis", ["jet ski", "skis"], (False, "jet ski")),
        ("stop sign", ["bus stop sign", "stop sign"], (False, "bus stop sign")),
        ("coaster", ["roller coaster", "coaster"], (False, "roller coaster")),
        # What is on a container or a ground is no rival.
        ("plate", ["cheesecake", "plate"], (True, "plate")),
        ("road", ["bus", "road"], (True, "road")),
        ("road", ["grass", "road"], (False, "grass")),
        ("gene sequencer", ["gene sequencer"], (True, "gene sequencer")),
    ],
)
def test_verdicts(cue, liked, verdict):
    assert seen_as(cue, *liked) == verdict


def test_a_witness_that_cannot_choose_passes_nothing():
    assert not any(seen_as(cue).shows_cue for cue in ("zucchini", "abacus", "zzz", "water"))


def test_every_rival_is_a_known_word():
    surfaces = word_file("related_things")["surfaces"].values()
    assert {word for text in surfaces for word in words_in(text)} <= every_word()


def test_sql_knows_the_same_aliases(macros):
    for alias, name in {**class_aliases(), "cup": "cup"}.items():
        assert macros.value("select usual_name($alias)", alias=alias) == name
