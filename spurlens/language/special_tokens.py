"""Removes the special tokens and tokenizer symbols that a server left in a reply."""

import re
from contextlib import suppress

from spurlens.language.reasoning import after_reasoning

# Byte-level tokenizers write each byte that does not print as a letter from U+0100 on.
_UNPRINTED = [*range(33), *range(127, 161), 173]
_TO_BYTES = {256 + place: byte for place, byte in enumerate(_UNPRINTED)}
_SPACES = str.maketrans({"Ġ": " ", "▁": " ", "Ċ": "\n", "ĉ": "\t", "\uff5c": "|"})
_BYTES = re.compile(r"(?:<0x[0-9A-Fa-f]{2}>)+")
_INVISIBLE = re.compile(r"[\x00-\x08\u200b-\u200d\u2060\ufeff]")
_END_OF_TURN = re.compile(
    r"</s>|<turn\|>|\[eos\]|\[e~\[|<\|?(?:eos|im_end|eot(?:_id)?|end|return"
    r"|end[_ ]?of[_ ]?(?:text|turn|utterance|sentence)\w*)\|?>"
    r"|\n(?:user|human|question|q) ?:",
    re.IGNORECASE,
)
_SPECIAL_TOKEN = re.compile(
    r"<\|?(?:im_start|start|start_of_turn|start_header_id|turn)\|?>\s*(?:assistant|model)\b"
    r"|<\|[^<>\n]{1,40}>|</?[\w:]{1,40}\|?>|\[/?(?:INST|[BE]OS|PAD|UNK|CLS|SEP)\]"
)


def reply_text(response: str) -> str:
    """What the model said in its own turn, after any reasoning and without special tokens."""
    turns = _END_OF_TURN.split(after_reasoning(_decoded(response)))
    return next(filter(None, (_SPECIAL_TOKEN.sub(" ", turn).strip() for turn in turns)), "")


def _decoded(text: str) -> str:
    if "Ġ" in text or "Ċ" in text:
        with suppress(UnicodeError):
            text = text.translate(_TO_BYTES).encode("latin-1").decode()
    text = _BYTES.sub(
        lambda run: bytes.fromhex(re.sub("<0x|>", "", run[0])).decode(errors="replace"), text
    )
    return _INVISIBLE.sub("", text.translate(_SPACES))
