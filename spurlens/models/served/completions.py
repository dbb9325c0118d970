"""A server's reply, and what can be read from it."""

import json
import math
import re
from contextlib import suppress
from typing import Any

import msgspec

from spurlens.language.answers import REFUSED, read_answer
from spurlens.language.special_tokens import reply_text


class Message(msgspec.Struct):
    content: str | list[dict[str, Any]] | None = None
    refusal: str | None = None


class Choice(msgspec.Struct):
    message: Message
    finish_reason: str | None = None
    logprobs: Any = None
    error: Any = None

    @property
    def broken(self) -> bool:
        """Whether the server failed to finish it. Gateways report that with status 200."""
        said_nothing = self.finish_reason is None and self.message == Message()
        return bool(self.error) or self.finish_reason in ("error", "abort") or said_nothing

    @property
    def text(self) -> str:
        content = self.message.content or ""
        if isinstance(content, list):
            parts = (part for part in content if part.get("type", "text") == "text")
            content = "".join(str(part.get("text", "")) for part in parts)
        if (self.finish_reason or "").startswith("content_filter"):
            return f"{REFUSED}the server filtered its reply. {content}".strip()
        return content or (REFUSED + self.message.refusal if self.message.refusal else "")

    @property
    def p_yes(self) -> float | None:
        """P(yes) / (P(yes) + P(no)), if the reply's first word is its answer."""
        with suppress(TypeError, AttributeError, LookupError, ArithmeticError):
            first = _first_token(reply_text(self.text), self.logprobs["content"])
            if first and (answer := _letters(first["token"])) == read_answer(self.text):
                mass = {"yes": 0.0, "no": 0.0}
                for candidate in first["top_logprobs"]:
                    if (word := _letters(candidate["token"])) in mass:
                        mass[word] += math.exp(candidate["logprob"])
                if mass[answer] > 0 and math.isfinite(both := mass["yes"] + mass["no"]):
                    return mass["yes"] / both
        return None


class Completion(msgspec.Struct):
    """Only `choices` is required. Servers differ in all the rest."""

    choices: list[Choice]
    usage: Any = None
    model: Any = None

    @property
    def tokens(self) -> tuple[Any, Any]:
        """The numbers of input and output tokens, as the server states them."""
        usage = self.usage if isinstance(self.usage, dict) else {}
        return usage.get("prompt_tokens"), usage.get("completion_tokens")


def decoded(raw: bytes) -> Any:
    """Parse JSON, or return the text. msgspec would refuse the NaN and -Infinity in logprobs."""
    text = raw.decode("utf-8-sig", errors="replace")
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text


def completion_in(reply: Any) -> Completion | None:
    """None if the reply is malformed or the server failed to finish it."""
    with suppress(msgspec.ValidationError, UnicodeError):
        completion = msgspec.convert(reply, Completion)
        if completion.choices and not completion.choices[0].broken:
            return completion
    return None


def refusal(reason: str) -> Completion:
    return Completion([Choice(Message(refusal=reason), "stop")])


def _first_token(answer: str, tokens: list[Any]) -> Any:
    """The answer's first token. Search from the end, as the tokens may begin with reasoning."""
    wanted, spelled = _letters(answer), ""
    for token in reversed(tokens):
        spelled = _letters(token["token"]) + spelled
        if len(spelled) >= len(wanted):
            return token if spelled == wanted else None
    return None


def _letters(text: str) -> str:
    """Only the letters, in lower case, without special tokens such as `<eos>`."""
    return re.sub(r"<[^<>]*>|[^a-z]", "", text.lower())
