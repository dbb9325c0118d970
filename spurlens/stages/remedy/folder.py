"""Writes a set as a Hugging Face image folder, with its card, contact sheets and recipe."""

import json
import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from importlib.resources import files
from zipfile import ZipFile

from PIL import Image, ImageOps

from spurlens.errors import SpurlensError, some_of
from spurlens.imaging.alterations import altered
from spurlens.imaging.pictures import is_intact, load_picture
from spurlens.language.prompts import DEFAULT_PROMPTS, filled
from spurlens.stages.remedy.examples import Example
from spurlens.stages.remedy.parts import Part
from spurlens.stages.remedy.sheet import MOST_SHOWN, THUMBNAIL, contact_sheet
from spurlens.store import Store, labels

Kind = tuple[str, str, str, str]  # the class, answer, cell and edit of an example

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

Yes-or-no questions about pictures, written by spurlens. Look at the contact sheets, then train:

```
python tune.py MODEL ADAPTER_FOLDER
```

A label, the user or a second model has checked each cue. Both answers have as many pastes of each
kind, so that an edit predicts nothing. Any questions about other classes are against forgetting.

No picture here is among those held back for the check, nor a copy or near-duplicate of one. The
pictures and labels keep the licence of the dataset that they come from.
"""
_PART = """
## {title}

The finding is {finding.standing}. {finding.reason}

The pictures are from `{source}`. {answers}
The cue is pasted from {cutouts} cut-outs. See the [contact sheet]({sheet}).

| class | answer | pictures | edit | examples |
|---|---|---|---|---|
{cells}
"""
_ANSWERS = {
    True: "Its labels give the answers, or where they do not say, two models that agree.",
    False: "The answers are model-labelled: a detector and a second model agree on each.",
}


def write_set(store: Store, draft: ZipFile, parts: Sequence[Part]) -> None:
    _require_pictures(store, parts)
    with store.read() as db:
        phrases = labels.phrases(db)
    luck, total = random.Random(0), sum(len(part.examples) for part in parts)
    names = (f"{number:06}.jpg" for number in luck.sample(range(total), total))
    card, lines = _CARD, list[str]()
    for number, part in enumerate(parts, 1):
        named = {next(names): each for each in part.examples}
        _save(draft, sheet := f"sheet-{number}.jpg", _write_pictures(store, draft, named))
        card += _described(part, sheet)
        lines += _records(named, phrases, luck)
    draft.writestr("tune.py", (files("spurlens.models.local") / "tune.py").read_bytes())
    draft.writestr("README.md", card)
    # Last, so that a folder that has it is whole.
    draft.writestr("train/metadata.jsonl", "\n".join(sorted(lines)) + "\n")


def _require_pictures(store: Store, parts: Sequence[Part]) -> None:
    photographs = (own for part in parts for each in part.examples for own in each.photographs)
    hashes = {store.located(each.folder) / each.image: each.content_hash for each in photographs}
    if lost := [str(path) for path, own in hashes.items() if not is_intact(path, own)]:
        raise SpurlensError(
            f"Nothing was written, as these pictures are missing or changed: {some_of(lost)}. "
            "Restore them, or run `spurlens ingest` again."
        )


def _write_pictures(store: Store, draft: ZipFile, named: Mapping[str, Example]) -> Image.Image:
    """Returns their contact sheet."""
    kinds: dict[Kind, list[tuple[str, Image.Image]]] = defaultdict(list)
    counts = Counter(map(_kind, named.values()))
    for name, example in named.items():
        source, home = example.picture, store.located(example.picture.folder)
        original = load_picture(home / source.image, source.content_hash)
        _save(draft, f"train/{name}", picture := altered(original, example.recipe, home))
        if len(own := kinds[_kind(example)]) < MOST_SHOWN:
            caption = f"{name} {example.class_}" if example.cell == "other class" else name
            own.append((caption, ImageOps.contain(picture, (THUMBNAIL, THUMBNAIL))))
    return contact_sheet({_heading(kind, counts[kind]): kinds[kind] for kind in sorted(kinds)})


def _save(draft: ZipFile, name: str, picture: Image.Image) -> None:
    """Edited or not, all pictures are encoded alike."""
    with draft.open(name, "w") as file:
        picture.save(file, "JPEG", quality=95, comment=b"")


def _records(
    named: Mapping[str, Example], phrases: Mapping[str, str], luck: random.Random
) -> Iterator[str]:
    wordings: dict[tuple[int, bool], str] = {}
    for name, each in named.items():
        # Twins get the same words, so that they differ only in what is pasted.
        key = each.picture.image_id, each.recipe is None
        wording = wordings.setdefault(key, luck.choice(_WORDINGS))
        question = filled(wording, "object", phrases.get(each.class_, each.class_))
        # Given apart from the prompt, only the answer is trained on.
        messages = {
            "prompt": [{"role": "user", "content": question}],
            "completion": [{"role": "assistant", "content": _answer(each)}],
        }
        facts = {"class": each.class_, "cell": each.cell, "edit": each.edit}
        yield json.dumps({"file_name": name, **messages, **facts, "source": each.picture.image})


def _answer(example: Example) -> str:
    return "Yes" if example.present else "No"


def _kind(example: Example) -> Kind:
    name = "any other" if example.cell == "other class" else example.class_
    return name, _answer(example), example.cell, example.edit


def _heading(kind: Kind, count: int) -> str:
    name, answer, cell, edit = kind
    return f"{name}? {answer}. {cell}, {'unedited' if edit == 'none' else edit} ({count})"


def _described(part: Part, sheet: str) -> str:
    counts = sorted(Counter(map(_kind, part.examples)).items())
    return _PART.format(
        title=part.target.title,
        finding=part.target.finding,
        source=part.examples[0].picture.dataset,
        answers=_ANSWERS[part.by_label],
        cutouts=len(part.cutouts),
        sheet=sheet,
        cells="\n".join(f"| {' | '.join(kind)} | {count} |" for kind, count in counts),
    )
