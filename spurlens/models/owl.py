"""OWLv2 and OWL-ViT. The image tower never sees the cues, so each picture passes it once."""

import threading
from collections.abc import Sequence
from typing import Any

import torch
from torch.nn.functional import elu
from transformers import AutoConfig, AutoModelForZeroShotObjectDetection, AutoProcessor

from spurlens.errors import SpurlensError
from spurlens.identity import Identity
from spurlens.models import checkpoints, cpu_kernels, hardware
from spurlens.models.protocols import Detection, Request
from spurlens.prompts import filled


class OwlDetector:
    def __init__(self, identity: Identity, device: str | None = None) -> None:
        self.identity = identity
        self._device = hardware.pick_device(device)
        where = checkpoints.location(identity)
        with checkpoints.loading(identity.checkpoint, "a detector"):
            config = AutoConfig.from_pretrained(**where)
            if config.model_type not in ("owlv2", "owlvit"):
                raise SpurlensError(
                    f"{identity.checkpoint} is a {config.model_type} model. --detector takes an "
                    "OWLv2 or OWL-ViT checkpoint; `spurlens import scores` takes any other's."
                )
            self._processor: Any = AutoProcessor.from_pretrained(**where)
            model = AutoModelForZeroShotObjectDetection.from_pretrained(**where, dtype="float32")
        self._model: Any = model.to(self._device).eval()
        # Only the tower is narrowed: heads in bfloat16 would round scores into ties.
        self._tower = self._model.base_model.vision_model
        if cpu_kernels.applies(self._device, identity.dtype):
            cpu_kernels.speed_up(self._tower)
        for part in (self._tower.embeddings, self._tower.pre_layernorm, self._tower.encoder):
            part.to(getattr(torch, identity.dtype))
        self._pads = getattr(self._processor.image_processor, "do_pad", False)
        self._max_tokens = config.text_config.max_position_embeddings
        self._queries: dict[str, torch.Tensor] = {}
        self._embedding = threading.Lock()
        self._bench = hardware.Workbench(self._device)
        self.pace = self._bench.pace

    def too_long(self, cues: Sequence[str]) -> list[str]:
        """The cues whose query the text tower would cut short."""
        tokens = self._processor.tokenizer([self._query(cue) for cue in cues]).input_ids
        return [cue for cue, ids in zip(cues, tokens, strict=True) if len(ids) > self._max_tokens]

    @torch.inference_mode()
    def detect(self, requests: Sequence[Request]) -> list[list[Detection]]:
        pictures = [request.picture for request in requests]
        pixels = self._processor.image_processor(pictures, return_tensors="pt").pixel_values
        with self._bench.turn():
            patches = self._patches(pixels.to(self._device))
            return [self._best(*pair) for pair in zip(requests, patches, strict=True)]

    def _patches(self, pixels: torch.Tensor) -> torch.Tensor:
        tower = self._tower
        hidden = tower.embeddings(pixels.to(tower.pre_layernorm.weight.dtype))
        hidden = tower.encoder(inputs_embeds=tower.pre_layernorm(hidden)).last_hidden_state
        hidden = tower.post_layernorm(hidden.float())
        patches: torch.Tensor = self._model.layer_norm(hidden[:, 1:] * hidden[:, :1])
        return patches

    def _best(self, request: Request, patches: torch.Tensor) -> list[Detection]:
        head = self._model.class_head
        likeness = _unit(head.dense0(patches)) @ self._embedded(request.texts).T
        logits = (likeness + head.logit_shift(patches)) * (elu(head.logit_scale(patches)) + 1)
        best, winners = logits.max(dim=0)
        shapes = (self._model.box_head(patches[winners]) + self._model.box_bias[winners]).sigmoid()
        centres, halves = shapes[:, :2], shapes[:, 2:] / 2
        corners = torch.cat([centres - halves, centres + halves], dim=1)
        if self._pads:
            width, height = request.picture.size
            corners *= max(width, height) / corners.new_tensor([width, height] * 2)
        return list(map(Detection, best.sigmoid().tolist(), corners.clamp(0, 1).tolist()))

    def _embedded(self, cues: Sequence[str]) -> torch.Tensor:
        with self._embedding:
            if new := [cue for cue in cues if cue not in self._queries]:
                self._queries.update(zip(new, self._embed(new), strict=True))
        return torch.stack([self._queries[cue] for cue in cues])

    def _embed(self, cues: Sequence[str]) -> torch.Tensor:
        tokens = self._processor.tokenizer(
            [self._query(cue) for cue in cues],
            padding=True,
            truncation=True,
            max_length=self._max_tokens,
            return_tensors="pt",
        ).to(self._device)
        towers = self._model.base_model
        text = towers.text_model(input_ids=tokens.input_ids, attention_mask=tokens.attention_mask)
        return _unit(towers.text_projection(text.pooler_output))

    def _query(self, cue: str) -> str:
        return filled(self.identity.options["query"], "cue", cue)


def _unit(vectors: torch.Tensor) -> torch.Tensor:
    unit: torch.Tensor = vectors / (vectors.norm(dim=-1, keepdim=True) + 1e-6)
    return unit
