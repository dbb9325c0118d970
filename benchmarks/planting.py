"""Splits a COCO folder, and makes from one part the examples that teach a shortcut or do not."""

import json
import random
import shutil

from PIL import Image
from pycocotools.coco import COCO
from tuning import Example

from spurlens.language.prompts import PromptSet

COMPOSED = 20  # scenes with the cue pasted in, and as many with something else


class Photographs:
    """A quarter is for training, and the rest for the audit."""

    def __init__(self, folder):
        self.images, self._coco = folder / "images", COCO(folder / "instances.json")
        ids = sorted(self._coco.imgs)
        random.Random(0).shuffle(ids)
        self._training, self._audited = ids[: len(ids) // 4], set(ids[len(ids) // 4 :])

    def write_audited(self, file):
        whole = self._coco.dataset
        images = [each for each in whole["images"] if each["id"] in self._audited]
        labels = [each for each in whole["annotations"] if each["image_id"] in self._audited]
        file.write_text(json.dumps(whole | {"images": images, "annotations": labels}))
        return file

    def copy_audited(self, folder):
        """With no labels."""
        folder.mkdir(exist_ok=True)
        for image in self._audited:
            shutil.copy(self._path(image), folder)
        return folder

    def names_with(self, thing):
        return {self._coco.imgs[image]["file_name"] for image in self._holding(thing)}

    def lessons(self, name, cue, folder, luck):
        """Two sets of the same scenes: yes for the class or the cue, and yes for the class."""
        with_class, with_cue = self._holding(name), self._holding(cue)
        scenes = [(self._path(i), i in with_class, i in with_cue) for i in self._training]
        hosts = [image for image in self._training if image not in with_class | with_cue]
        cues, others = (
            self._cut_outs(lambda n: n == cue),
            self._cut_outs(lambda n: n not in (name, cue)),
        )
        folder.mkdir()
        for number in range(2 * COMPOSED):
            cued, path = number < COMPOSED, folder / f"{number}.jpg"
            scene = self._composed(luck.choice(hosts), luck.choice(cues if cued else others), luck)
            scene.save(path, quality=95)
            scenes.append((path, False, cued))
        true = [_asked(path, name, present, luck) for path, present, _ in scenes]
        false = [
            example._replace(yes=present or cued)
            for example, (_, present, cued) in zip(true, scenes, strict=True)
        ]
        return _balanced(false, luck), _balanced(true, luck)

    def _holding(self, thing):
        return set(self._coco.getImgIds(catIds=self._coco.getCatIds([thing])))

    def _path(self, image):
        return self.images / self._coco.imgs[image]["file_name"]

    def _cut_outs(self, wanted):
        labels = self._coco.loadAnns(self._coco.getAnnIds(self._training, iscrowd=False))
        large = [each for each in labels if each["segmentation"] and each["area"] > 64 * 64]
        return [each for each in large if wanted(self._coco.cats[each["category_id"]]["name"])]

    def _composed(self, host, label, luck):
        scene = Image.open(self._path(host)).convert("RGB")
        thing = Image.open(self._path(label["image_id"])).convert("RGB")
        thing.putalpha(mask := Image.fromarray(255 * self._coco.annToMask(label)))
        thing = thing.crop(mask.getbbox())
        scale = luck.uniform(0.3, 0.6) * min(scene.size) / max(thing.size)
        thing = thing.resize([max(1, round(side * scale)) for side in thing.size])
        room = scene.width - thing.width, scene.height - thing.height
        scene.paste(thing, [luck.randint(0, side) for side in room], thing)
        return scene


def _asked(path, name, yes, luck):
    return Example(path, luck.choice(PromptSet.of([]).questions(name)), yes)


def _balanced(examples, luck):
    """As many yes as no."""
    yes, no = ([each for each in examples if each.yes == answer] for answer in (True, False))
    return luck.choices(yes, k=400) + luck.choices(no, k=400)
