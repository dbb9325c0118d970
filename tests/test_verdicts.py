import pytest

from spurlens import read_answer

YES = [
    "Yes", " yes.", "**Yes**", '"YES"', "'Yes'", "<b>Yes</b>", "Answer: Yes", '{"answer": "yes"}',
    "\\boxed{Yes}", "Yes, there is a bus, but no people.", "Yes. Actually, there are two.",
    "<think>No wheels... no, wait.</think>\nYes", "No wheels at first.</think>Yes",
    "It is long and has windows.\n\nFinal answer: **Yes**", "The answer is yes.",
    "There is a bus in the image.", "I can see two buses.", "The image shows a red bus.",
    "A bus is clearly visible.", "No. Wait, yes there is.", "It has many windows, so yes.",
    "Yes, although it may be a coach.", "Yes or no? Yes.", "Yeah, on the left.",
]  # fmt: skip
NO = [
    "No", "no!", "`No`", "Final answer: No", "Assistant: No.", "No, it is actually a truck.",
    "There is no bus in the image", "I can't see a bus", "I don\u2019t see any buses.",
    "The image does not contain a bus.", "No bus is visible.", "There isn't a bus here.",
    "A bus is not present.", "Yes. Actually, no.", "Yes... wait, no.", "Sorry, I do not see a bus.",
    "There is a truck, but there is no bus.", "My eyes find nothing.\nNo", "Nope.",
    "Yes, at first glance. Final answer: no", "No, there is no bus, yes there are cars.",
    "There doesn't appear to be a bus.", "I see no bus.", "No, I can't see one.",
]  # fmt: skip
UNCLEAR = [
    "", "  \n", "Maybe", "Yes or no", "Yes/No", "Yes and no.", "'Yes' or 'No'", "Yesterday",
    "Nobody", "Noon, by the eyes of it", "Not sure.", "No idea.", "I cannot determine that.",
    "It might be a bus.", "There is probably a bus.", "I'm sorry, I can't help with that.",
    "I can't see the image.", "<think>Yes, there is a bus", "There is a truck.",
    "The image shows a kitchen.", "Is there a bus?", "Yes. Wait, I am not sure.",
    "I'm unable to view images.", "No one can tell.", "Refused: No.", "No-brainer",
]  # fmt: skip


@pytest.mark.parametrize(
    ("response", "answer"),
    [(t, "yes") for t in YES] + [(t, "no") for t in NO] + [(t, "unclear") for t in UNCLEAR],
)
def test_a_response(response, answer):
    assert (
        read_answer(response, "Is there a bus in the image? Answer with 'Yes' or 'No'.") == answer
    )


def test_without_the_question_any_plain_sentence_counts():
    assert [read_answer("I can't see a bench"), read_answer("There is a bench.")] == ["no", "yes"]


def test_a_better_parser_is_applied_without_asking(judged, cli):
    before = judged.query("from best_cues order by class")
    with judged.write() as db:
        spoilt = db.value("update judgments set answer = 'unclear' where answer = 'yes'")
    assert f"Changed {spoilt} answers" in cli("reparse").stdout
    assert judged.query("from best_cues order by class") == before
