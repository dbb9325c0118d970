"""Finds keys and tokens in options and addresses, so that they are never stored or shown."""

import os
import re
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, unquote, urlsplit

MASK = "[secret]"  # replaces a secret in an option
# An upgrade numbers the masks where two old judges differed only in a secret.
ANY_MASK = re.compile(r"\[secret(?:-\d+)?\]")
HIDDEN = "?***"  # ends a stored address from which something secret was removed
# A shorter secret is not blanked out of an error, or a model's reply, as it may be a normal word.
SHORTEST_IN_ERROR, SHORTEST_IN_REPLY = 4, 12

_SECRET_NAME = re.compile(
    r"secret|pass(?:word|wd|phrase)|credential|authori[sz]ation|apikey|cookie"
    r"|\b(?:auth|authentication|pass|pwd|bearer|jwt|sig|signature)\b"
)
_KEY_NAME = re.compile(r"(?:key|token)$|\bapi (?:keys|tokens)$")
_HARMLESS_NAME = re.compile(
    r"\b(?:eos|bos|eot|pad|unk|sep|cls|mask|stop|start|end|image|video|special|max|min|per"
    r"|cache|sort) (?:token|key)$"
)
_SPECIAL_TOKEN = re.compile(r"<.*>|\[.*\]")
# Each finds a secret as its one group. The first few are the providers' own prefixes.
_SECRET_PATTERNS = [
    re.compile(each)
    for each in (
        r"(?<![\w-])((?:sk|xai|nvapi|pplx|glpat|xox[a-z])-[\w-]{12,})",
        r"(?<![\w-])((?:hf|gsk|r8|gh[opsu]|github_pat|sk_live|sk_test)_(?=\w*[A-Z\d])\w{16,})",
        r"\b(AIza[\w-]{30,}|A[KS]IA[A-Z\d]{16}|eyJ[\w-]+\.[\w-]+\.[\w-]*)",
        r"(?i)\b(?:bearer|basic) ((?=[^\s\d]*\d)[\w.~+/=-]{8,})",
        r"://([^\s/@]+)@",
        r"(?i)(?:key|token|secret|password|sig)[\"']?\s*[:=]\s*[\"']?((?=[^\s\d]*\d)[\w.~+/%-]{8,})",
    )
]
_SHORTEST_KEY = 8  # servers that need no key are given one such as "none"
# A token in a path may look like anything, so only the parts that APIs have in common are kept.
_COMMON_PART = re.compile(
    r"|v\d{1,2}(?:alpha|beta)?\d?|api|openai|compat|compatible-mode|inference|deployments|engines"
    r"|models?|serving-endpoints|proxy|gateway|llm|chat|completions|tokens?|keys?|\*\*\*"
)


class Masked(NamedTuple):
    options: dict[str, Any]
    secrets: list[str]


def api_key() -> str:
    return os.environ.get("OPENAI_API_KEY", "").strip()


def masked(options: Mapping[str, Any]) -> Masked:
    """The options with each secret masked, and the secrets."""
    secrets: list[str] = []

    def hide(secret: Any) -> str:
        if ANY_MASK.fullmatch(str(secret)):
            return str(secret)
        secrets.append(str(secret))
        return MASK

    def walk(value: Any, name: str, under_secret: bool) -> Any:
        name = " ".join(re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)).lower()
        secret = under_secret or bool(_SECRET_NAME.search(name))
        if isinstance(value, Mapping):
            return {key: walk(inner, str(key), secret) for key, inner in value.items()}
        if isinstance(value, list | tuple):
            return [walk(inner, name, secret) for inner in value]
        if value is None or value == "" or isinstance(value, bool):
            return value
        if secret or _is_key(name, value):
            # A server may quote the token of "Bearer TOKEN" alone.
            secrets.extend(re.findall(r"^\w+ (\S+)$", str(value)))
            return hide(value)
        if isinstance(value, str):
            for found in _secrets_by_pattern(value):
                value = value.replace(found, hide(found))
        return value

    return Masked(walk(options, "", False), secrets)


def public_address(url: str) -> str:
    """The address without whatever may be secret."""
    parts = urlsplit(url)
    path = "/".join(p if _COMMON_PART.fullmatch(p) else "***" for p in parts.path.split("/"))
    if "@" not in parts.netloc and path == parts.path and not (parts.query or parts.fragment):
        return url
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{path}{HIDDEN}"


def secrets_in_address(url: str) -> list[str]:
    parts = urlsplit(url)
    in_path = [part for part in parts.path.split("/") if not _COMMON_PART.fullmatch(part)]
    values = [value for _, value in parse_qsl(parts.query)]
    return [each for each in (parts.username, parts.password, *in_path, *values) if each]


def same_but_for_tokens(url: str, other: str) -> bool:
    """Whether two addresses with the same public form differ only in what look like tokens."""
    paths = (urlsplit(each).path.split("/") for each in (url, other))
    return all(a == b or (_is_random(a) and _is_random(b)) for a, b in zip(*paths, strict=False))


def blanked(text: str, secrets: Iterable[str], shortest: int = SHORTEST_IN_ERROR) -> str:
    forms = {form for secret in secrets for form in (secret, unquote(secret))}
    for form in sorted(forms, key=len, reverse=True):
        if len(form) >= shortest:
            text = text.replace(form, "***")
    return text


def _is_key(name: str, value: Any) -> bool:
    if not _KEY_NAME.search(name) or _HARMLESS_NAME.search(name):
        return False
    if isinstance(value, str):
        return not _SPECIAL_TOKEN.fullmatch(value)
    return len(str(value)) > 6  # longer than any token id in a vocabulary


def _secrets_by_pattern(text: str) -> list[str]:
    found = [secret for pattern in _SECRET_PATTERNS for secret in pattern.findall(text)]
    if len(key := api_key()) >= _SHORTEST_KEY and key in text:
        found.append(key)
    # Long random text in mixed case is a key. Hexadecimal is not: it may be an adapter's hash.
    looks_random = len(re.findall(r"[a-z][A-Z\d]|\d[A-Za-z]", text)) >= 5
    if looks_random and re.fullmatch(r"(?=.*[a-z])(?=.*[A-Z])[A-Za-z\d]{24,}=*", text):
        found.append(text)
    return sorted(set(found), key=len, reverse=True)


def _is_random(part: str) -> bool:
    return bool(_secrets_by_pattern(part) or re.search(r"(?=[a-z]*\d)[a-z\d]{12,}", part.lower()))
