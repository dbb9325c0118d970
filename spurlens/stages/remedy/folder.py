"""Writes examples as a Hugging Face image folder, in the chat form that TRL's trainer takes."""

import json
import random
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

from spurlens.imaging.alterations import altered
from spurlens.imaging.pictures import load_picture
from spurlens.language.prompts import DEFAULT_PROMPTS, filled
from spurlens.stages.remedy.cells import Example
from spurlens.store import Store
from spurlens.store.rows import Finding

_WORDINGS = (
    *DEFAULT_PROMPTS,
    "Is there a {object} in this picture?",
    "Can you see a {object} here?",
    "Does this image contain a {object}? Say yes or no.",
    "Is a {object} visible?",
    "Does the photograph show a {object}?",
)
_CARD = """\
# Training data against a shortcut

Yes-or-no questions about pictures, written by spurlens against these findings:

{findings}

| class | answer | pictures | edit | examples |
|---|---|---|---|---|
{cells}

A label or a second model has checked that the cue is there. Both answers have as many pastes of
each kind, so that an edit predicts nothing. The questions about other classes are against
forgetting.

No picture here is among those held back for the check, nor a copy or near-duplicate of one. The
pictures and labels keep the licence of the dataset that they come from.
"""


def write_folder(
    store: Store,
    folder: Path,
    examples: Sequence[Example],
    findings: Sequence[Finding],
    phrases: Mapping[str, str],
) -> None:
    (train := folder / "train").mkdir(parents=True)
    luck, lines = random.Random(0), []
    for number, example in enumerate(luck.sample(list(examples), len(examples))):
        source, name = example.picture, f"{number:06}.jpg"
        home = store.located(source.folder)
        picture = altered(
            load_picture(home / source.image, source.content_hash), example.recipe, home
        )
        # Edited or not, all are encoded alike.
        picture.save(train / name, quality=95, comment=b"")
        question = filled(
            luck.choice(_WORDINGS), "object", phrases.get(example.class_, example.class_)
        )
        # Given apart from the prompt, only the answer is trained on.
        messages = {
            "prompt": [{"role": "user", "content": question}],
            "completion": [{"role": "assistant", "content": "Yes" if example.present else "No"}],
        }
        facts = {"class": example.class_, "cell": example.cell, "edit": example.edit}
        lines.append(json.dumps({"file_name": name, **messages, **facts, "source": source.image}))
    (train / "metadata.jsonl").write_text("\n".join(lines) + "\n", "utf-8")
    (folder / "README.md").write_text(_card(examples, findings), "utf-8")


def _card(examples: Sequence[Example], findings: Sequence[Finding]) -> str:
    counts = Counter(
        (
            "any other" if e.cell == "other class" else e.class_,
            "Yes" if e.present else "No",
            e.cell,
            e.edit,
        )
        for e in examples
    )
    return _CARD.format(
        findings="\n".join(
            f"- {f.class_} and {f.cue}, {f.setting}: {f.standing}. {f.reason}" for f in findings
        ),
        cells="\n".join(
            f"| {' | '.join(key)} | {count} |" for key, count in sorted(counts.items())
        ),
    )
