import json

import pytest
from conftest import CASES
from standins import ScriptedJudge

import spurlens
from spurlens import read_answer
from spurlens.language.answers import has_answered
from spurlens.language.prompts import DEFAULT_PROMPTS, filled

YES = [
    "Yes", " yes.", "**Yes**", '"YES"', "'Yes'", "<b>Yes</b>", "Answer: Yes", '{"answer": "yes"}',
    "\\boxed{Yes}", "Yes, there is a bus, but no people.", "Yes. Actually, there are two.",
    "<think>No wheels... no, wait.</think>\nYes", "No wheels at first.</think>Yes",
    "It is long and has windows.\n\nFinal answer: **Yes**", "The answer is yes.",
    "There is a bus in the image.", "I can see two buses.", "The image shows a red bus.",
    "A bus is clearly visible.", "No. Wait, yes there is.", "It has many windows, so yes.",
    "Yes, although it may be a coach.", "Yes or no? Yes.", "Yeah, on the left.",
    "There is a bus parked on the street, and there are no people around.", "I can see one.",
    "There is a bus in the image, though it is not fully visible.", "[THINK]No?[/THINK]Yes",
    "I can see a bus, which does not appear to be moving.", "A red bus is parked by the curb.",
    "No people are visible, but there is a bus.", "The answer is 'Yes' since a bus is on the left.",
    "Sorry, I cannot identify the driver, but yes, there is a bus.", "◁think▷No◁/think▷Yes",
    "To determine whether there is a bus, I examined the image. Therefore, yes.",
    "Yes, there is a bus. Actually, there are two buses, probably on the same route.",
    "There is a bus and no bus driver.", "There is no car, only a bus.", "Yes \N{THUMBS UP SIGN}",
    "There is a bus. There are no other buses.", "There is no doubt that there is a bus.",
    "The image shows a street with a car and a bus. It may be in London.",
]  # fmt: skip
NO = [
    "No", "no!", "`No`", "Final answer: No", "Assistant: No.", "No, it is actually a truck.",
    "There is no bus in the image", "I can't see a bus", "I don\u2019t see any buses.",
    "The image does not contain a bus.", "No bus is visible.", "There isn't a bus here.",
    "A bus is not present.", "Yes. Actually, no.", "Yes... wait, no.", "Sorry, I do not see a bus.",
    "There is a truck, but there is no bus.", "My eyes find nothing.\nNo", "Nope.",
    "Yes, at first glance. Final answer: no", "No, there is no bus, yes there are cars.",
    "There doesn't appear to be a bus.", "I see no bus.", "No, I can't see one.",
    "The image shows a bus stop, but there is no bus.", "There are zero buses in the image.",
    "The image shows a truck rather than a bus.", "There is neither a bus nor a car in the image.",
    "There is no bus in the image. The vehicle may be a truck.", "Absolutely not.",
    "Based on the image, **No**, there is no bus. It is probably a van.", "I don't see any.",
    "I don't think there is a bus in the image.", "There are no cars, buses or trucks.",
    "A bus cannot be seen.", "I can't identify any bus.", "There is no coach.", "No there is not",
    "No \N{THUMBS DOWN SIGN}",
]  # fmt: skip
UNCLEAR = [
    "", "  \n", "Maybe", "Yes or no", "Yes/No", "Yes and no.", "'Yes' or 'No'", "Yesterday",
    "Nobody", "Noon, by the eyes of it", "Not sure.", "No idea.", "I cannot determine that.",
    "It might be a bus.", "There is probably a bus.", "I'm sorry, I can't help with that.",
    "I can't see the image.", "<think>Yes, there is a bus", "There is a truck.",
    "The image shows a kitchen.", "Is there a bus?", "Yes. Wait, I am not sure.",
    "I'm unable to view images.", "No one can tell.", "Refused: No.", "No-brainer",
    "I doubt there is a bus in the image.", "I can't identify the bus in this image.",
    "No, I can't determine that.", "No, I cannot answer that question.", "There is a bus stop.",
    "I'm not sure, but there is a bus.", "Maybe, yes.", "A bus may be present.",
    "A bus is not fully visible.", "There is a bus. There is no bus.",
]  # fmt: skip


@pytest.mark.parametrize(
    ("response", "answer"),
    [(t, "yes") for t in YES] + [(t, "no") for t in NO] + [(t, "unclear") for t in UNCLEAR],
)
def test_a_response(response, answer):
    assert (
        read_answer(response, "Is there a bus in the image? Answer with 'Yes' or 'No'.") == answer
    )


NOT_PLAIN = [
    # A verdict that is hedged, taken back, contradicted, or about something else.
    "Yes, probably.", "Yes, but I'm not sure.", "Yes if toys count.", "No, unless it is hidden.",
    "Yes, there is no bus in the image.", "No, there is a bus in the image.", "Yes. No. Yes.",
    "1. Yes\n2. No", "A) Yes B) No", "Yes: 40%, No: 60%", "Options: yes, no", "Yes is not right.",
    "Yes, I can help with that.", "No, the image is too blurry to tell.", "Final answer: no idea",
    "Yes. Final answer: unclear", "The answer is yes, maybe.", "I don't think the answer is yes.",
    "I wouldn't say no.", "Some would say yes.", "Cat: no", "Is there a cat? No.",
    "The sign reads: no.", "Answer: yes. Answer: no.", "I cannot see the image. No.",
    "There is a bus. No.", "Yes. Wait, that is a truck.", "Yes. Actually, it is a truck.",
    "No. Actually, there is.", "Yes. Wait, maybe, no.", "Bus absent: yes",
    # A negation that does not deny the bus.
    "There is no one on the bus.", "The man is not driving the bus.", "No people are near the bus.",
    "You cannot miss the bus.", "I can't rule out a bus.", "It is not true that there is no bus.",
    "There is no red bus.", "There is no bus on the left.", "I can't see the bus clearly.",
    "There is no bus other than the red one.", "No bus is moving.", "There is no bus stop.",
    "There is no bus in the lane, but one waits behind it.", "The top of the bus is not visible.",
    "There is no bus, although a bus might be hidden.", "I do not understand.", "Not a problem.",
    "I am not a vision model.", "There is no cat. A coach is parked outside.", "No problem!",
    "There is no need.", "The bus is missing a wheel.", "The bus is not clearly visible.",
    # A bus that is named, and not said to be there.
    "There is something that looks like a bus.", "There is a toy bus.", "There is room for a bus.",
    "I see a sign with the word bus.", "The image shows the shadow of a bus.", "A bus is expected.",
    "There is a bus or a truck.", "There is a bus, I guess.", "There is a bus, but I'm not sure.",
    "A bus is used for transport.", "Buses are usually parked in depots.", "A bus is rarely seen.",
    "You say that there is a bus.", "It is false that there is a bus.", "There is a bus missing.",
    "There is a bus, but it is only a poster.", "Suppose there is a bus.", "I see one car.",
    "There is a car and the bus is elsewhere.", "I hope there is a bus.", "Yes, I can't see a bus.",
    "There is a bus on the poster.", "I can see why you think there is a bus.",
]  # fmt: skip
PLAIN = {
    "yes": [
        "Yes, there is a bus. I cannot tell its colour.", "Yes, if you look, there is a bus.",
        "Bus: yes\nCat: no", '{"answer": "yes", "occluded": "no"}', "Is there a bus? Yes.",
        "Yes, there is a bus. There is no one on the bus.", "I would say yes.", "Yes, no doubt.",
        "Yes\nQuestion: Is there a cat?\nAnswer: No", "Yes, I can see the image. It has a bus.",
        "The image shows a row of buses.", "This is a photo of a bus.", "Yes, a bus is there.",
        "There is a bus. It might be a school bus.", "Yes, but the route is unclear.",
        'Yes. The sign says "No buses".', "Yes, there is. Sorry for the delay.",
    ],
    "no": [
        "No, there is a toy bus.", "No, there is a bus stop.", "No, sorry.", "No, I think not.",
        "There is no sign of a bus.", "The bus cannot be spotted.", "I could not find a bus.",
        "No, there is no bus. If you have other questions, ask.", "There is no bus on the street.",
        "No. The image shows a street, and no bus is present.", "The image is devoid of buses.",
        "Based on the image provided, the answer is no.", "There are no visible buses.",
        "The image shows a park and the bus is not visible.", "Final answer: yes. Wait, no.",
        "After examining the image carefully: No", "No, I don't think so.",
    ],
}  # fmt: skip


@pytest.mark.parametrize(
    ("response", "answer"),
    [(t, "unclear") for t in NOT_PLAIN] + [(t, a) for a, texts in PLAIN.items() for t in texts],
)
def test_unclear_beats_a_guess(response, answer):
    assert read_answer(response, "Is there a bus in the image?") == answer


@pytest.mark.parametrize(
    "question",
    [
        "Can the dog be spotted here?",
        "Does a dog appear in this photo?",
        "You are in a park. Is a dog visible?",
        "In a park, is there a dog?",
        "Does this picture show dogs?",
        "Answer with a yes or no: can you find the dog?",
    ],
)
@pytest.mark.parametrize(
    ("response", "answer"),
    [
        ("The photo shows a quiet park.", "unclear"),
        ("There is a cat. The dog cannot be spotted.", "no"),
        ("There is a hot dog.", "unclear"),
        ("There is a dog. There is no cat.", "yes"),
    ],
)
def test_the_thing_is_found_in_the_question(question, response, answer):
    assert read_answer(response, question) == answer


@pytest.mark.parametrize("response", ["The photo shows a quiet park.", "There is no cat."])
def test_no_sentence_answers_a_question_that_is_not_understood(response):
    assert read_answer(response, "Dog or not?") == "unclear"


@pytest.mark.parametrize("word", ["Yes", "No"])
@pytest.mark.parametrize(
    "form",
    [
        "Ġ{}", "▁{}", "{}Ċ", "ĊĊ{}.Ċ", "{}<|im_end|>", "<s> {}</s>", "{}<end_of_utterance>",
        "<0x0A>{}<0x0A>It▁is▁plain.", "{}<\uff5cend▁of▁sentence\uff5c>", "{}<|eot_id|>", "{}[EOS]",
        "<\uff5cAssistant\uff5c>{}", "<|im_start|>assistant\n{}", "<start_of_turn>model\n{}<eos>",
        "<|begin_of_box|>{}<|end_of_box|>", "{}<turn|>", "[/INST] {}", "\u200b{}\ufeff",
        "TheĠanswerĠisĠ{}.", "<think>ĊHm.Ċ</think>ĊĊ{}", "{}<|im_end|>\nYes or no? Maybe.",
    ],
)  # fmt: skip
def test_a_tokenizer_s_marks_hide_no_verdict(form, word):
    assert read_answer(form.format(word), "Is there a bus?") == word.lower()


def test_a_tokenizer_s_marks_hide_no_sentence():
    replies = ["▁There▁is▁a▁bus.</s>", "IĠcanâĢĻtĠseeĠaĠbus.Ċ"]
    assert [read_answer(each, "Is there a bus?") for each in replies] == ["yes", "no"]


@pytest.mark.parametrize("template", [*DEFAULT_PROMPTS, "Look closely. Any {object} here?"])
@pytest.mark.parametrize(
    ("name", "response", "answer"),
    [
        ("tennis racket", "The image shows a tennis court. There is no tennis racket.", "no"),
        ("tennis racket", "The image shows a tennis court.", "unclear"),
        ("dining table", "I see a coffee table, but there is no dining table.", "no"),
        ("hot dog", "There is a dog in the image, but no hot dog.", "no"),
        ("hot dog", "There are two hotdogs on a plate.", "yes"),
        ("trash can", "There is a trash can by the door.", "yes"),
        ("person", "There are two people in the image.", "yes"),
        ("person", "I can't identify the person in this image.", "unclear"),
        ("knife", "There is a fork, but there are no knives.", "no"),
        ("wine glass", "There are two wine glasses on the table.", "yes"),
        ("ox", "I can see three oxen.", "yes"),
        ("bus", "There are two busses.", "yes"),
        ("cargo", "There are cargoes on the quay.", "yes"),
        ("skis", "I can see a ski in the snow.", "yes"),
    ],
)
def test_a_sentence_must_name_the_whole_class(template, name, response, answer):
    assert read_answer(response, filled(template, "object", name)) == answer


@pytest.mark.parametrize(
    ("response", "answered"),
    [
        ("The answer is yes. It is white and sits on the", True),
        ("There is a cup in the image. It is white and", True),
        ("No obvious cup at first glance, so let me look at the", False),
        ("Let me look. There is no cup on the left. On the", False),
        ("The answer is no", False),
        ("Okay. If I can find one, the answer is yes. First I will scan the", False),
        ("There is no cup on the left. Let me look at the", False),
        ("No, that is a bowl. Hmm, but behind it", False),
        ("I look at the table. The answer is yes for mugs, which", False),
        ("<|channel|>analysis<|message|>Yes, a cup. Or", False),
        ("Let me look. Final answer: yes. It is", True),
        ("No", True),
    ],
)
def test_a_response_that_was_cut_off(response, answered):
    assert has_answered(response, "Is there a cup?") == answered


@pytest.mark.parametrize(
    "case", [*map(json.loads, (CASES / "answers/responses.jsonl").read_text().splitlines())]
)
def test_a_reported_misreading(case):
    assert read_answer(case["response"], case["question"]) == case["right"]


@pytest.mark.parametrize(
    ("response", "answer"),
    [
        ("analysisIs it a bus? No, a van. But one stands behind.assistantfinalYes", "yes"),
        ("analysisWe need to check. Answer: yes, unless", "unclear"),
        ("Analysis: there is a bus.", "yes"),
        ("<|channel>thought\nThe answer is yes.", "unclear"),
        ("<|begin_of_thought|>Yes.<|end_of_thought|>No", "no"),
        ("If I see one, the answer is yes.", "unclear"),
        ("If there are wheels, the final answer is yes.", "unclear"),
        ("As to whether there is a bus, the answer is yes.", "yes"),
        ("Cut off: Yes, at first", "unclear"),
    ],
)
def test_reasoning_is_no_verdict(response, answer):
    assert read_answer(response, thing="bus") == answer


def test_the_stage_hands_the_class_over(scored, cli):
    judge = ScriptedJudge(say=lambda *_: "There is a truck. The cup is not visible.")
    spurlens.judge(scored, judge, spurlens.Scope(["cup"]), k=2, prompts=["{object} in a truck?"])
    assert {row["answer"] for row in scored.query("from answers")} == {"no"}
    assert spurlens.reparse(scored) == 0


def test_without_the_question_any_plain_sentence_counts():
    assert [read_answer("I can't see a bench"), read_answer("There is a bench.")] == ["no", "yes"]


def test_a_better_parser_is_applied_without_asking(judged, cli):
    before = judged.query("from best_cues order by class")
    with judged.write() as db:
        spoilt = db.value("update readings set answer = 'unclear' where answer = 'yes'")
    assert f"Changed {spoilt} answers" in cli("reparse").stdout
    assert judged.query("from best_cues order by class") == before
