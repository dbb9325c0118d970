"""What does shrinking a picture before OWLv2's processor save, and do to the scores?

python benchmarks/large_pictures.py COCO_FOLDER

The pictures are mosaics of 12 megapixels. OWL-ViT's weights stand behind OWLv2's processor.
"""

import argparse
from pathlib import Path

import numpy as np
import torch
from measuring import machine, timed
from PIL import Image
from plain_loops import PlainDetector
from transformers import Owlv2ImageProcessor

from spurlens.language.vocabulary import builtin_cues
from spurlens.models.local.owl import shrunk

SIDE, MOSAICS = 768, 6


def mosaic(paths):
    """One photograph, enlarged, with others at their own size along the bottom."""
    picture = Image.open(paths[0]).convert("RGB").resize((4000, 3000), Image.Resampling.LANCZOS)
    for place, path in enumerate(paths[1:]):
        picture.paste(Image.open(path).convert("RGB").resize((1000, 750)), (1000 * place, 2250))
    return picture


@torch.inference_mode()
def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("coco", type=Path)
    paths = sorted((parser.parse_args().coco / "images").iterdir())
    detector = PlainDetector("google/owlvit-base-patch32")
    processor = Owlv2ImageProcessor(size={"height": SIDE, "width": SIDE})
    cues = [cue for name in ("cup", "car", "chair") for cue in builtin_cues(name)]
    tokens = detector.processor(text=[cues], return_tensors="pt")
    seconds, scores = np.zeros((2, MOSAICS)), np.zeros((2, MOSAICS, len(cues)))
    for number in range(MOSAICS):
        picture = mosaic(paths[5 * number :][:5])
        for way, prepare in enumerate([lambda each: each, lambda each: shrunk(each, SIDE)]):
            first, smaller = timed(prepare, picture)
            then, inputs = timed(processor, smaller, return_tensors="pt")
            seconds[way, number] = first + then
            logits = detector.model(**tokens, pixel_values=inputs.pixel_values).logits
            scores[way, number] = logits[0].sigmoid().amax(dim=0)
    apart = abs(scores[0] - scores[1])
    ranks = scores.reshape(2, -1).argsort().argsort()
    print(
        f"{machine()}: {seconds[0].mean():.2f} s whole, {seconds[1].mean():.2f} s shrunk. Scores "
        f"differ by {apart.mean():.4f} on average and {apart.max():.3f} at most; their ranks "
        f"correlate at {np.corrcoef(ranks)[0, 1]:.3f}."
    )


if __name__ == "__main__":
    main()
