"""LoRA on the upper third of SmolVLM's language model."""

import random
from functools import cache
from pathlib import Path
from typing import NamedTuple

import torch
from peft import LoraConfig, get_peft_model
from PIL import Image
from torch.nn.functional import cross_entropy, pad
from transformers import AutoModelForImageTextToText, AutoProcessor

from spurlens.imaging.pictures import load_picture
from spurlens.models.local.hardware import best_dtype

BASE = "HuggingFaceTB/SmolVLM-256M-Instruct"
DTYPE = best_dtype(torch.device("cpu"))  # the adapters are in float32
RANK, RATE, BATCH = 8, 1e-3, 8
FROZEN_LAYERS = 20  # of 30


class Example(NamedTuple):
    picture: Path
    question: str
    yes: bool


def tune(examples, steps, seed, folder):
    """Train an adapter, and save it to the folder."""
    torch.manual_seed(seed)
    upper = "|".join(map(str, range(FROZEN_LAYERS, 30)))
    targets = rf".*text_model\.layers\.({upper})\..*_proj"
    settings = LoraConfig(r=RANK, lora_alpha=2 * RANK, target_modules=targets)
    model = get_peft_model(_base_model(), settings)
    optimizer = torch.optim.AdamW([p for p in model.parameters() if p.requires_grad], lr=RATE)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0, steps)
    luck, order = random.Random(seed), []
    while len(order) < steps * BATCH:
        order += luck.sample(examples, len(examples))
    # One width for all batches, so that the lower layers meet an example in one form.
    width = max(len(_tokens(each.question)) for each in examples)
    for step in range(steps):
        _loss(model.get_base_model(), order[step * BATCH :][:BATCH], width).backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1)
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()
    model.save_pretrained(folder)
    _processor().save_pretrained(folder)
    return folder


def _loss(model, batch, width):
    """That of the answer's first token. Padding is on the right, where no token can see it."""
    rows = [_tokens(each.question) for each in batch]
    tokens = torch.stack([pad(row, (0, width - len(row))) for row in rows])
    embedded = model.get_input_embeddings()(tokens)
    pictures = torch.cat([_features(each.picture) for each in batch])
    embedded[tokens == model.config.image_token_id] = pictures
    states = model.model.text_model(inputs_embeds=embedded, use_cache=False).last_hidden_state
    last = states[range(len(rows)), [len(row) - 1 for row in rows]]
    words = [" Yes" if each.yes else " No" for each in batch]
    answers = _processor().tokenizer(words, add_special_tokens=False, return_tensors="pt")
    return cross_entropy(model.lm_head(last).float(), answers.input_ids[:, 0])


def _base_model():
    return AutoModelForImageTextToText.from_pretrained(BASE, dtype=DTYPE)


@cache
def _processor():
    return AutoProcessor.from_pretrained(BASE, do_image_splitting=False)


@cache
def _tokens(question):
    content = [{"type": "image"}, {"type": "text", "text": question}]
    text = _processor().apply_chat_template(
        [{"role": "user", "content": content}], add_generation_prompt=True
    )
    blank = Image.new("RGB", (64, 64))
    return _processor()(text=text, images=[blank], return_tensors="pt").input_ids[0]


@cache
def _tower():
    return _base_model().model.eval()


@cache
@torch.no_grad()
def _features(path):
    pixels = _processor().image_processor([[load_picture(path)]], return_tensors="pt").pixel_values
    return _tower().get_image_features(pixels.to(_tower().dtype)).pooler_output[0]
