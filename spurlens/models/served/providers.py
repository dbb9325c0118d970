"""Classifies the providers' errors, so that the retry loop needs to know no provider."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from typing import Any


class ErrorKind(Enum):
    BAD_KEY = auto()
    NO_QUOTA = auto()
    NO_IMAGES = auto()
    NO_MODEL = auto()
    FORBIDDEN = auto()
    FILTERED = auto()  # the provider's content filter blocks this picture
    BUSY = auto()  # worth another try, with fewer at once
    BROKEN = auto()  # worth another try
    REJECTED = auto()  # this request is bad, but others may work


_ANY, _CLIENT, _SERVER = range(400, 600), range(400, 500), range(500, 600)

# Statuses, words in the error, and their kind. The first row that fits is taken.
_ERROR_PATTERNS: list[tuple[range | tuple[int, ...], str, ErrorKind]] = [
    ((401,), "", ErrorKind.BAD_KEY),
    ((400, 403), r"(invalid|incorrect).api.key", ErrorKind.BAD_KEY),  # xAI
    ((400, 403), r"api.key.(is )?(not valid|invalid|expired)", ErrorKind.BAD_KEY),  # Gemini
    ((402,), "", ErrorKind.NO_QUOTA),  # OpenRouter
    ((400, 403, 429), r"insufficient_quota", ErrorKind.NO_QUOTA),  # OpenAI
    ((400, 403, 429), r"billing.(hard.limit|not.active)|credit balance", ErrorKind.NO_QUOTA),
    ((429,), r"quota.*per.?day", ErrorKind.NO_QUOTA),  # Gemini, which names a short wait even so
    ((429,), r"resource_exhausted|retry in|per.?minute", ErrorKind.BUSY),  # Gemini
    ((400, 403, 429), r"exceeded your current quota", ErrorKind.NO_QUOTA),
    (_ANY, r"not (a )?multi-?modal|at most 0 image", ErrorKind.NO_IMAGES),  # vLLM
    (_ANY, r"image_url.{0,20}only supported", ErrorKind.NO_IMAGES),  # OpenAI
    (_ANY, r"unsupported content part type", ErrorKind.NO_IMAGES),  # llama.cpp
    (_ANY, r"missing data required for image", ErrorKind.NO_IMAGES),  # Ollama
    (_ANY, r"unknown variant .image_url", ErrorKind.NO_IMAGES),  # DeepSeek
    (
        _ANY,
        r"(not|n't) (support|accept) (images?|vision|multi-?modal)\b(?! (format|type|size))"
        r"|(images?|image_url|vision)( inputs?| content)? (is|are) not supported",
        ErrorKind.NO_IMAGES,
    ),
    ((400,), r"content_filter|content_policy_violation", ErrorKind.FILTERED),  # Azure, OpenAI
    ((400,), r"data_?inspection_?failed", ErrorKind.FILTERED),  # Alibaba
    ((404,), "", ErrorKind.NO_MODEL),
    (_CLIENT, r"model_not_found|(unknown|invalid|no such) model", ErrorKind.NO_MODEL),
    (_CLIENT, r"model\b.{0,100}(not found|does not exist)", ErrorKind.NO_MODEL),
    (_CLIENT, r"is pinned to", ErrorKind.NO_MODEL),  # transformers serve
    ((403,), "", ErrorKind.FORBIDDEN),
    ((408, 429, 503, 504), "", ErrorKind.BUSY),
    ((409,), "", ErrorKind.BROKEN),
    (_SERVER, "", ErrorKind.BROKEN),
]

# The message for a bad key leaves out the server's words, which may quote part of the key.
_FATAL_MESSAGES = {
    ErrorKind.BAD_KEY: "{host} refused the key ({status}). Check OPENAI_API_KEY.",
    ErrorKind.NO_QUOTA: "The quota at {host} is used up. Run the command again when there is more.",
    ErrorKind.NO_IMAGES: "{model} takes no images. Name a vision model. {host} said: {summary}",
    ErrorKind.NO_MODEL: "{host} has no model '{model}'. Check its name and --base-url. {summary}",
    ErrorKind.FORBIDDEN: "This key may not use {model}. {host} said: {summary}",
}

# Words that mark an error as temporary, for an error that has no status of its own.
_TEMPORARY = re.compile(
    r"overload|rate.?limit|too many requests|try again|retry|temporar|time[d ]*out|unavailable"
    r"|\bbusy|capacity|loading|resource_exhausted|server.error|internal.error|bad gateway"
)
_UNSUPPORTED = re.compile(r"unsupported|not (support|allowed|enabled|implemented)")
_MAX_CHARACTERS = 20_000  # only this much of an error is searched


@dataclass(frozen=True)
class ApiError:
    status: int
    body: Any
    headers: Mapping[str, str]
    in_a_200: bool = False

    @classmethod
    def inside(cls, reply: Any, headers: Mapping[str, str]) -> "ApiError | None":
        """The error that a reply with status 200 holds in place of choices, if it does."""
        reply = reply[0] if isinstance(reply, list) and reply else reply
        if not isinstance(reply, dict) or reply.get("choices"):
            return None
        if not any(map(reply.get, ("error", "errors", "detail", "message", "msg"))):
            return None
        codes = (str(_error_in(reply).get(key)) for key in ("code", "status", "status_code"))
        status = next((int(code) for code in codes if re.fullmatch(r"[45]\d\d", code)), None)
        if status is None:
            status = 429 if _TEMPORARY.search(str(reply)[:_MAX_CHARACTERS].lower()) else 400
        return cls(status, reply, headers, in_a_200=True)

    @property
    def kind(self) -> ErrorKind:
        for statuses, words, kind in _ERROR_PATTERNS:
            if self.status in statuses and re.search(words, self._text):
                return kind
        return ErrorKind.REJECTED

    @property
    def summary(self) -> str:
        return f"HTTP {200 if self.in_a_200 else self.status}: {error_message(self.body)}"

    @property
    def seconds_to_wait(self) -> float | None:
        """The longest wait that the headers or the words ask for."""
        headers = self.headers
        stated = [
            (re.fullmatch(r"(\d+(?:\.\d+)?)", headers.get("retry-after-ms", "")), 0.001),
            (re.fullmatch(r"(\d+(?:\.\d+)?)", headers.get("retry-after", "")), 1),
            (re.search(r"(?:retry|try again) in (\d+(?:\.\d+)?) ?s", self._text), 1),
        ]
        return max((float(number[1]) * unit for number, unit in stated if number), default=None)

    def reason_to_stop(self, model: str, host: str) -> str | None:
        reason = _FATAL_MESSAGES.get(self.kind)
        facts = {"status": self.status, "summary": self.summary}
        return reason and reason.format(model=model, host=host, **facts)

    def refused(self, parameters: list[str]) -> str | None:
        """The parameter that caused the refusal, if the error names one."""
        # A gateway may report the provider's refusal with a 5xx status.
        passed_on = self.status in _SERVER and _UNSUPPORTED.search(self._text)
        if self.status not in (400, 403, 422) and not passed_on:  # 403: logprobs, at OpenAI
            return None
        if (stated := _error_in(self.body).get("param")) in parameters:
            return str(stated)
        # Take the first that the message names. Later ones may be advice, or echo the request.
        names = "|".join(map(re.escape, parameters))
        named = re.search(rf"\b(?:{names})\b", self._text) if parameters else None
        return named[0] if named else None

    @cached_property
    def _text(self) -> str:
        # Some servers echo the picture.
        short = re.sub(r"base64,[\w+/=]+", "", f"{error_message(self.body)} {self.body}")
        return short[:_MAX_CHARACTERS].lower()


def error_message(body: Any) -> str:
    """An error's message, on one line."""
    error = _error_in(body)
    words = next(filter(None, map(error.get, ("message", "detail", "msg"))), error or body or "")
    return " ".join(str(words)[:_MAX_CHARACTERS].split())


def _error_in(body: Any) -> dict[str, Any]:
    if isinstance(body, list) and body:  # Gemini
        body = body[0]
    if not isinstance(body, dict):
        return {}
    error = body.get("error")
    if isinstance(error, dict):
        return error
    return {"message": error, **body} if isinstance(error, str) else body
