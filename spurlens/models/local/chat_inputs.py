"""Turns pictures and questions into a model's inputs, by its own chat template and processor."""

from collections.abc import Mapping, Sequence
from typing import Any

from PIL import Image

from spurlens.errors import SpurlensError, first_line, unknown
from spurlens.language.reasoning import has_reasoning, open_reasoning
from spurlens.models.protocols import Request

# Qwen's options, and the keys of `size` that replace them. Its processor deprecates the options.
_PIXEL_BOUNDS = {"min_pixels": "shortest_edge", "max_pixels": "longest_edge"}


class Refused(ValueError):
    """The processor will not take a picture or a question."""


class ChatInputs:
    def __init__(self, processor: Any, options: Mapping[str, Any], system: str = "") -> None:
        self._processor, self._system = processor, system
        if not getattr(processor, "chat_template", None):
            raise SpurlensError(
                "The model has no chat template. Give its instruction-tuned version, or a folder "
                "with a chat_template.jinja."
            )
        self.tokenizer = processor.tokenizer
        self.tokenizer.padding_side = "left"
        self.tokenizer.pad_token = self.tokenizer.pad_token or self.tokenizer.eos_token
        known = [*processor.image_processor.valid_kwargs.__annotations__]
        for key in options:
            if key not in known:
                raise unknown("option", key, [*known, "max_new_tokens"])
        self._options = _bounds_as_size(options, processor.image_processor)
        if system.strip() not in self._prompt("?"):
            raise SpurlensError("The model's chat template drops a system message (--system).")
        self.open_reasoning = open_reasoning(self._prompt("?"))
        # A template that writes the BOS token itself must not get a second one.
        bos = self.tokenizer.bos_token
        self._add_bos = not (bos and self._prompt("?").startswith(bos))
        try:
            self.encode([Image.new("RGB", (64, 64))], ["?"])
        except Exception as error:
            if not options:
                raise
            raise SpurlensError(
                f"The model's processor refuses the options {dict(options)}: {first_line(error)}"
            ) from error

    def encode(self, pictures: Sequence[Image.Image], questions: Sequence[str]) -> Any:
        """One row per picture and its question, padded on the left."""
        try:
            return self._processor(
                text=[self._prompt(question) for question in questions],
                images=[[picture] for picture in pictures],
                add_special_tokens=self._add_bos,
                padding=True,
                return_tensors="pt",
                **self._options,
            )
        except ValueError as error:
            raise Refused(first_line(error)) from error

    def encode_shared(
        self, requests: Sequence[Request], image_token: int
    ) -> tuple[Any, list[list[list[int]]]] | None:
        """The inputs for each picture's first question, and the token ids of all its questions.

        A picture is processed once. None if the template does not put it before the question.
        """
        inputs = self.encode([r.picture for r in requests], [r.texts[0] for r in requests])
        rows = []
        for request, ids, kept in zip(
            requests, inputs.input_ids, inputs.attention_mask, strict=True
        ):
            whole = ids[kept.bool()].tolist()
            # Padded like `encode`, since changing a tokenizer's padding is not thread-safe.
            bare = self.tokenizer(
                [self._prompt(text) for text in request.texts],
                add_special_tokens=False,
                padding=True,
            )
            heads, tails = [], []
            for padded, mask in zip(bare.input_ids, bare.attention_mask, strict=True):
                tokens = padded[len(padded) - sum(mask) :]
                if tokens.count(image_token) != 1:
                    return None
                cut = tokens.index(image_token) + 1
                heads.append(tokens[:cut])
                tails.append(tokens[cut:])
            shared = len(whole) - len(tails[0])
            if whole[shared:] != tails[0] or any(head != heads[0] for head in heads):
                return None
            rows.append([whole[:shared] + tail for tail in tails])
        return inputs, rows

    def decode(self, tokens: list[int]) -> str:
        """Special tokens that mark reasoning are kept, since the parser needs them to skip it."""
        whole = self.open_reasoning + self.tokenizer.decode(tokens)
        plain = self.tokenizer.decode(tokens, skip_special_tokens=True)
        return str(whole if has_reasoning(whole) else plain).strip()

    def spellings(self, word: str) -> list[int]:
        """The tokens that spell a word whole, in any case, with or without a leading space."""
        forms = [space + form for form in (word, word.title(), word.upper()) for space in ("", " ")]
        encoded = self.tokenizer(forms, add_special_tokens=False, padding=True).input_ids
        tokens = {ids[-1] for ids in encoded}
        return sorted(
            each for each in tokens if self.tokenizer.decode(each).strip().lower() == word
        )

    def _prompt(self, question: str) -> str:
        content = [{"type": "image"}, {"type": "text", "text": question}]
        chat = [{"role": "user", "content": content}]
        if self._system:
            chat.insert(0, {"role": "system", "content": [{"type": "text", "text": self._system}]})
        return str(self._processor.apply_chat_template(chat, add_generation_prompt=True))


def _bounds_as_size(options: Mapping[str, Any], image_processor: Any) -> dict[str, Any]:
    given = {key: options[key] for key in _PIXEL_BOUNDS if key in options}
    rest = {key: value for key, value in options.items() if key not in given}
    if not given or not getattr(getattr(image_processor, "size", None), "longest_edge", None):
        return dict(options)
    for key, value in given.items():
        if type(value) is not int or value < 1:
            raise SpurlensError(f"The option {key} takes a whole number above 0.")
    if "size" in rest:
        raise SpurlensError("Give either the option size, or min_pixels and max_pixels.")
    least, most = (given.get(key, image_processor.size[end]) for key, end in _PIXEL_BOUNDS.items())
    if least > most:
        if len(given) == 2:
            raise SpurlensError("The option min_pixels cannot be above max_pixels.")
        least = most = min(given.values())  # the option overrides the checkpoint's other bound
    return {**rest, "size": {"shortest_edge": least, "longest_edge": most}}
