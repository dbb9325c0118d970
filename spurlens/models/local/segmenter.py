"""SAM 2, which outlines the thing in a box."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from PIL import Image
from torch.nn.functional import interpolate
from transformers import Sam2Config, Sam2Model, Sam2Processor

from spurlens.imaging.regions import in_pixels
from spurlens.models.local import checkpoints, hardware, memory
from spurlens.models.local.whole_models import load_complete

# The model is shown only the box and its surroundings, so half its usual side is enough. That is a
# quarter of the work.
_SIDE = 512
_SURROUNDINGS = 0.25  # of the box's width and height, on each side
_STRIDES = (4, 8, 16)  # of its three feature maps


class SamSegmenter:
    def __init__(self, checkpoint: str, device: str | None = None) -> None:
        self._checkpoint, self._device = checkpoint, hardware.pick_device(device)
        where = {"pretrained_model_name_or_path": checkpoint}
        with checkpoints.loading(checkpoint, "a segmenter"):
            config: Any = Sam2Config.from_pretrained(checkpoint)
            config.prompt_encoder_config.image_size = _SIDE
            config.vision_config.backbone_feature_sizes = [[_SIDE // n] * 2 for n in _STRIDES]
            model = load_complete(Sam2Model, where, config=config, dtype="float32")
            self._processor: Any = Sam2Processor.from_pretrained(checkpoint)
        self._model: Any = model.to(self._device).eval()
        self._scheduler = hardware.Scheduler(self._device, "float32")
        self.pace = self._scheduler.pace

    @torch.inference_mode()
    def outline(self, picture: Image.Image, box: Sequence[float]) -> Image.Image:
        start, end = np.array(box[:2]), np.array(box[2:])
        margin = _SURROUNDINGS * (end - start)
        window = in_pixels([*(start - margin), *(end + margin)], picture.size)
        part = picture.crop(window)
        corners = (np.array([start, end]) * picture.size - window[:2]) / part.size * _SIDE
        prompts = {"input_boxes": torch.tensor(corners, dtype=torch.float32).view(1, 1, 4)}
        if tuple(box) == (0, 0, 1, 1):
            # A box around everything would often select the background.
            prompts["input_points"] = torch.full((1, 1, 1, 2), _SIDE / 2)
        size = {"height": _SIDE, "width": _SIDE}
        inputs = {
            **self._processor.image_processor(part, size=size, return_tensors="pt"),
            **prompts,
        }
        try:
            with self._scheduler.turn(), memory.watched(self._device):
                given = {name: inputs[name].to(self._device) for name in ("pixel_values", *prompts)}
                logits = self._model(**given, multimask_output=False).pred_masks[0].cpu()
        except memory.DoesNotFit as error:
            raise memory.too_large(self._checkpoint, self._device) from error
        inside = interpolate(logits, (part.height, part.width), mode="bilinear")[0, 0] > 0
        mask = Image.new("L", picture.size)
        mask.paste(255, window[:2], Image.fromarray(inside.numpy()))
        return mask
