"""Trains a LoRA adapter on the set that lies beside this file.

    python tune.py MODEL ADAPTER_FOLDER [--option do_image_splitting=false]

MODEL is a Hub id or a folder, such as SmolVLM or Qwen2-VL, or an adapter to train further. This
file needs torch, transformers and peft, and nothing of spurlens.
"""

import argparse
import json
import random
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

import torch
from peft import LoraConfig, PeftConfig, PeftModel, get_peft_model
from PIL import Image
from torch.nn.functional import cross_entropy
from transformers import AutoModelForImageTextToText, AutoProcessor, get_linear_schedule_with_warmup
from transformers.utils.peft_utils import find_adapter_config_file

RANK, RATE, PASSES, BATCH = 8, 4e-4, 3, 4
LANGUAGE_LAYERS = r".*(text_model|language_model)\..*_proj"


class Record(NamedTuple):
    picture: Path
    question: str
    answer: str


def read_records(folder: Path) -> list[Record]:
    file, records = folder / "metadata.jsonl", []
    for number, line in enumerate(file.read_bytes().splitlines(), 1):
        if not line.strip():
            continue
        try:
            row = json.loads(line)
            question, answer = (
                row[part][0]["content"].strip() for part in ("prompt", "completion")
            )
            records.append(Record(folder / row["file_name"], question, answer))
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise SystemExit(f"Line {number} of {file} is not an example: {error!r}") from error
    if not records:
        raise SystemExit(f"{file} has no examples.")
    if missing := [str(each.picture) for each in records if not each.picture.is_file()]:
        raise SystemExit("These pictures are missing:\n" + "\n".join(missing))
    return records


def load(name: str, options: dict[str, Any], device: str, dtype: str) -> tuple[Any, Any]:
    """The model with an adapter to train, and its processor."""
    is_adapter = find_adapter_config_file(name) is not None
    base = str(PeftConfig.from_pretrained(name).base_model_name_or_path) if is_adapter else name
    # An adapter names its base, and may be loaded from another working directory.
    base = str(Path(base).resolve()) if Path(base).is_dir() else base
    model = AutoModelForImageTextToText.from_pretrained(
        base, dtype=dtype, device_map=device, trust_remote_code=False, use_kernels=False
    )
    processor = AutoProcessor.from_pretrained(base, trust_remote_code=False, **options)
    if is_adapter:
        return PeftModel.from_pretrained(model, name, is_trainable=True), processor
    settings = LoraConfig(r=RANK, lora_alpha=2 * RANK, target_modules=LANGUAGE_LAYERS)
    return get_peft_model(model, settings), processor


def loss_of(model: Any, processor: Any, batch: list[Record]) -> torch.Tensor:
    """That of the answers' tokens alone. Nothing is cut short, however long a picture makes it."""
    prompts, tokens, pictures = [], [], []
    for record in batch:
        content = [{"type": "image"}, {"type": "text", "text": record.question}]
        chat = [{"role": "user", "content": content}]
        prompts.append(prompt := processor.apply_chat_template(chat, add_generation_prompt=True))
        # SmolVLM answers " Yes" after "Assistant:", and Qwen "Yes" on a new line.
        answered = prompt + ("" if prompt[-1].isspace() else " ") + record.answer
        tokens.append(processor.tokenizer(answered, add_special_tokens=False).input_ids[-1])
        with Image.open(record.picture) as picture:
            pictures.append([picture.convert("RGB")])
    processor.tokenizer.padding_side = "left"  # so that every prompt ends in the last place
    inputs = processor(
        text=prompts, images=pictures, padding=True, add_special_tokens=False, return_tensors="pt"
    )
    logits = model(**inputs.to(model.device, model.dtype), logits_to_keep=1, use_cache=False).logits
    return cross_entropy(logits[:, -1].float(), torch.tensor(tokens, device=logits.device))


def train(
    model: Any, processor: Any, records: list[Record], passes: int, rate: float, batch: int
) -> None:
    weights = [each for each in model.parameters() if each.requires_grad]
    optimizer = torch.optim.AdamW(weights, lr=rate, weight_decay=0)
    starts = range(0, len(records), batch)
    steps = passes * len(starts)
    # At the full rate, the first steps throw the model between all yes and all no.
    schedule = get_linear_schedule_with_warmup(optimizer, steps // 5, steps)
    luck = random.Random(0)
    for number in range(1, passes + 1):
        order, losses = luck.sample(records, len(records)), []
        for start in starts:
            loss = loss_of(model, processor, order[start : start + batch])
            loss.backward()
            losses.append(loss.item())
            torch.nn.utils.clip_grad_norm_(weights, 1)
            optimizer.step()
            schedule.step()
            optimizer.zero_grad()
        print(f"Pass {number} of {passes}: loss {fmean(losses):.3f}", flush=True)


def option(text: str) -> tuple[str, Any]:
    key, value = text.split("=", 1)
    return key, json.loads(value.lower())


def main() -> None:
    has_gpu = torch.cuda.is_available()
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("model")
    parser.add_argument("adapter", type=Path)
    parser.add_argument(
        "--option", type=option, action="append", default=[], help="as you judge the model with"
    )
    parser.add_argument("--passes", type=int, default=PASSES)
    parser.add_argument("--rate", type=float, default=RATE)
    parser.add_argument("--batch", type=int, default=BATCH, help="lower it if memory runs out")
    parser.add_argument("--device", default="cuda" if has_gpu else "cpu")
    parser.add_argument("--dtype", default="bfloat16" if has_gpu else "float32")
    given = parser.parse_args()
    if given.adapter.exists() and (given.adapter.is_file() or any(given.adapter.iterdir())):
        raise SystemExit(f"{given.adapter} is in the way. Name a new or empty folder.")
    records = read_records(Path(__file__).parent / "train")
    torch.manual_seed(0)
    model, processor = load(given.model, dict(given.option), given.device, given.dtype)
    train(model, processor, records, given.passes, given.rate, given.batch)
    model.save_pretrained(given.adapter)
    processor.save_pretrained(given.adapter)
    print(f"Wrote {given.adapter}. Give it to spurlens as --model.")


if __name__ == "__main__":
    main()
