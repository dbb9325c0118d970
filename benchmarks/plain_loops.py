"""The baselines, straight from transformers: the plain loops, and a careful engineer's."""

import torch
from PIL import Image
from transformers import (
    AutoModelForImageTextToText,
    AutoModelForZeroShotObjectDetection,
    AutoProcessor,
)


class PlainDetector:
    """One float32 pass for each image and class."""

    def __init__(self, checkpoint, device="cpu"):
        self.processor = AutoProcessor.from_pretrained(checkpoint)
        self.model = AutoModelForZeroShotObjectDetection.from_pretrained(checkpoint).to(device)

    @torch.inference_mode()
    def scores(self, path, queries):
        picture = Image.open(path).convert("RGB")
        inputs = self.processor(text=[queries], images=picture, return_tensors="pt")
        return self.model(**inputs.to(self.model.device)).logits[0].sigmoid().amax(dim=0).tolist()


class PlainJudge:
    """One greedy `generate` for each question."""

    def __init__(self, checkpoint, dtype, options, device="cpu"):
        self.processor, self.options = AutoProcessor.from_pretrained(checkpoint), options
        self.model = AutoModelForImageTextToText.from_pretrained(checkpoint, dtype=dtype).to(device)

    def prompt(self, question):
        content = [{"type": "image"}, {"type": "text", "text": question}]
        return self.processor.apply_chat_template(
            [{"role": "user", "content": content}], add_generation_prompt=True
        )

    @torch.inference_mode()
    def response(self, path, question):
        picture = Image.open(path).convert("RGB")
        inputs = self.processor(
            text=self.prompt(question), images=[picture], return_tensors="pt", **self.options
        )
        tokens = self.model.generate(
            **inputs.to(self.model.device, self.model.dtype), do_sample=False, max_new_tokens=8
        )
        return self.processor.decode(tokens[0, inputs.input_ids.shape[1] :], True)


class CarefulDetector(PlainDetector):
    """Batches in bfloat16, with every cue of every class in one pass."""

    def __init__(self, checkpoint, dtype, device="cpu"):
        super().__init__(checkpoint, device)
        self.model.to(getattr(torch, dtype))

    @torch.inference_mode()
    def scores_of(self, paths, queries):
        """The texts are embedded once, and not for each picture as the model's own call would."""
        pictures = [Image.open(path).convert("RGB") for path in paths]
        pixels = self.processor(images=pictures, return_tensors="pt").pixel_values
        if queries != getattr(self, "_queries", None):
            tokens = self.processor(text=queries, return_tensors="pt").to(self.model.device)
            self._queries = queries
            self._embedded = self.model.base_model.get_text_features(**tokens).pooler_output
        patches = self.model.image_embedder(pixels.to(self.model.device, self.model.dtype))[0]
        features = patches.flatten(1, 2)
        self.model.box_predictor(features, patches)
        logits = self.model.class_predictor(features, self._embedded.expand(len(paths), -1, -1))[0]
        return logits.float().sigmoid().amax(dim=1).tolist()


class CarefulJudge(PlainJudge):
    """Batches in bfloat16, and one forward pass in place of `generate`."""

    @torch.inference_mode()
    def responses(self, pairs):
        self.processor.tokenizer.padding_side = "left"
        inputs = self.processor(
            text=[self.prompt(question) for _, question in pairs],
            images=[[Image.open(path).convert("RGB")] for path, _ in pairs],
            padding=True,
            return_tensors="pt",
            **self.options,
        )
        inputs = inputs.to(self.model.device, self.model.dtype)
        logits = self.model(**inputs, logits_to_keep=1, use_cache=False).logits
        return self.processor.tokenizer.batch_decode(logits.argmax(dim=-1))
