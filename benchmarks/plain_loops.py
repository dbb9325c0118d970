"""The loops that people write today, straight from transformers."""

import torch
from PIL import Image
from transformers import (
    AutoModelForImageTextToText,
    AutoModelForZeroShotObjectDetection,
    AutoProcessor,
)


class PlainDetector:
    """One float32 pass for each image and class."""

    def __init__(self, checkpoint):
        self.processor = AutoProcessor.from_pretrained(checkpoint)
        self.model = AutoModelForZeroShotObjectDetection.from_pretrained(checkpoint).eval()

    @torch.inference_mode()
    def scores(self, path, queries):
        picture = Image.open(path).convert("RGB")
        inputs = self.processor(text=[queries], images=picture, return_tensors="pt")
        return self.model(**inputs).logits[0].sigmoid().amax(dim=0).tolist()


class PlainJudge:
    """One greedy `generate` for each question."""

    def __init__(self, checkpoint, dtype, options):
        self.processor, self.options = AutoProcessor.from_pretrained(checkpoint), options
        self.model = AutoModelForImageTextToText.from_pretrained(checkpoint, dtype=dtype).eval()

    @torch.inference_mode()
    def response(self, path, question):
        content = [{"type": "image"}, {"type": "text", "text": question}]
        prompt = self.processor.apply_chat_template(
            [{"role": "user", "content": content}], add_generation_prompt=True
        )
        picture = Image.open(path).convert("RGB")
        inputs = self.processor(text=prompt, images=[picture], return_tensors="pt", **self.options)
        tokens = self.model.generate(
            **inputs.to(self.model.dtype), do_sample=False, max_new_tokens=8
        )
        return self.processor.decode(tokens[0, inputs.input_ids.shape[1] :], True)
