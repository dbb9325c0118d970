"""An image-text model run here with transformers."""

from collections.abc import Sequence
from typing import Any

import torch
from transformers import AutoModelForImageTextToText, AutoProcessor

from spurlens.errors import SpurlensError
from spurlens.identity import Identity
from spurlens.models import checkpoints, cpu_kernels, hardware
from spurlens.models.chat_inputs import ChatInputs
from spurlens.models.packing import pack
from spurlens.models.protocols import Reply, Request

# Families whose packed logits are tested against their plain forward pass.
PACKED_FAMILIES = ("idefics3",)
MAX_NEW_TOKENS = 64
# With less of the first token's probability on yes and no, the reply is generated instead.
_ENOUGH_MASS = 0.5
_GENERATE_BATCH = 4


class LocalJudge:
    def __init__(self, identity: Identity, device: str | None = None) -> None:
        self.identity = identity
        self._device = hardware.pick_device(device)
        options = dict(identity.options)
        self._max_new_tokens = options.pop("max_new_tokens", MAX_NEW_TOKENS)
        if not isinstance(self._max_new_tokens, int) or self._max_new_tokens < 1:
            raise SpurlensError("The option max_new_tokens takes a whole number above 0.")
        where = checkpoints.location(identity)
        with checkpoints.loading(identity.checkpoint, "a model that answers about images"):
            model = AutoModelForImageTextToText.from_pretrained(**where, dtype=identity.dtype)
            self._chat = ChatInputs(AutoProcessor.from_pretrained(**where), options)
            self._model: Any = model.to(self._device).eval()
        family = self._model.config.model_type
        self._packs = family in PACKED_FAMILIES
        if family == "idefics3" and cpu_kernels.applies(self._device, identity.dtype):
            cpu_kernels.speed_up(self._model.model.vision_model)
        self._yes, self._no = self._chat.spellings("yes"), self._chat.spellings("no")
        self._bench = hardware.Workbench(self._device)
        self.pace = self._bench.pace

    @torch.inference_mode()
    def ask(self, requests: Sequence[Request]) -> list[list[Reply]]:
        replies = {}
        for row, per_question in enumerate(self.next_token_logits(requests) or []):
            for column, logits in enumerate(per_question):
                if (p_yes := self._p_yes(logits)) is not None:
                    word = self._chat.tokenizer.decode(int(logits.argmax())).strip()
                    replies[row, column] = Reply(word, p_yes)
        places = [[(row, n) for n in range(len(r.texts))] for row, r in enumerate(requests)]
        left = [place for row in places for place in row if place not in replies]
        for first in range(0, len(left), _GENERATE_BATCH):
            batch = left[first : first + _GENERATE_BATCH]
            pictures = [requests[row].picture for row, _ in batch]
            questions = [requests[row].texts[column] for row, column in batch]
            replies.update(zip(batch, self._generate(pictures, questions), strict=True))
        return [[replies[place] for place in row] for row in places]

    @torch.inference_mode()
    def next_token_logits(self, requests: Sequence[Request]) -> list[torch.Tensor] | None:
        """Per picture, a row of logits for each question, all from one forward pass.

        None where the model's family or template does not allow that.
        """
        if not self._packs:
            return None
        shared = self._chat.encode_shared(requests, self._model.config.image_token_id)
        if shared is None:
            return None
        inputs, rows = shared
        packed = pack(rows, self._chat.tokenizer.pad_token_id)
        inputs.update(
            input_ids=packed.tokens, position_ids=packed.positions, attention_mask=packed.visible
        )
        with self._bench.turn():
            inputs = inputs.to(self._device, self._model.dtype)
            logits = self._model(
                **inputs, logits_to_keep=max(map(len, rows)), use_cache=False
            ).logits
            return [logits[index, -len(row) :].cpu() for index, row in enumerate(rows)]

    def _generate(self, pictures: Sequence[Any], questions: Sequence[str]) -> list[Reply]:
        inputs = self._chat.encode(pictures, questions)
        with self._bench.turn():
            output = self._model.generate(
                **inputs.to(self._device, self._model.dtype),
                do_sample=False,
                repetition_penalty=1.0,
                max_new_tokens=self._max_new_tokens,
                pad_token_id=self._chat.tokenizer.pad_token_id,
                output_logits=True,
                return_dict_in_generate=True,
            )
        echoed = 0 if self._model.config.is_encoder_decoder else inputs.input_ids.shape[1]
        texts = self._chat.tokenizer.batch_decode(
            output.sequences[:, echoed:], skip_special_tokens=True
        )
        firsts = zip(texts, output.logits[0], strict=True)
        return [Reply(text.strip(), self._p_yes(logits)) for text, logits in firsts]

    def _p_yes(self, logits: torch.Tensor) -> float | None:
        """P(yes) given yes or no, if the first token is plainly one of the two."""
        chances = logits.float().softmax(-1)
        yes, no = float(chances[self._yes].sum()), float(chances[self._no].sum())
        plain = yes + no >= _ENOUGH_MASS and int(logits.argmax()) in self._yes + self._no
        return yes / (yes + no) if plain else None
