"""Which errors of a server end the run. Any other fails one question, to be asked again."""

import re

import openai

_BAD_KEY = re.compile(r"(invalid|incorrect).api.key|api.key.(is )?(not valid|invalid|expired)")
_NO_QUOTA = re.compile(
    r"insufficient_quota|exceeded your current quota|billing.(hard.limit|not.active)|credit balance"
)
_NO_MODEL = re.compile(
    r"model_not_found|(unknown|invalid|no such) model|is pinned to"
    r"|model\b.{0,100}(not found|does not exist)"
)
_NO_IMAGES = re.compile(
    r"not (a )?multi-?modal|at most 0 image|image_url.{0,20}only supported"
    r"|(not|n't) (support|accept) (images?|vision|multi-?modal)\b(?! (format|type|size))"
    r"|(images?|image_url|vision)( inputs?| content)? (is|are) not supported"
    r"|missing data required for image|unknown variant .image_url"
)


def reason_to_stop(error: openai.APIStatusError, model: str, host: str) -> str | None:
    said, status = f"{error.message} {error.body}".lower(), error.status_code
    if status == 401 or (status in (400, 403) and _BAD_KEY.search(said)):
        # The server's own words would quote a part of the key.
        return f"{host} refused the key ({status}). Check OPENAI_API_KEY."
    if status == 402 or (status in (400, 403, 429) and _NO_QUOTA.search(said)):
        return f"The quota at {host} is used up. Add credit and run the command again."
    if _NO_IMAGES.search(said):
        return f"{model} takes no images. Name a vision model. {host} said: {gist(error)}"
    if status == 404 or (status < 500 and _NO_MODEL.search(said)):
        return f"{host} has no model '{model}'. Check its name and --base-url. {gist(error)}"
    if status == 403:
        return f"This key may not use {model}. {host} said: {gist(error)}"
    return None


def refused(error: openai.APIStatusError, parameters: list[str]) -> str | None:
    """The parameter that a request was turned down for, if the error names one."""
    if error.status_code not in (400, 422):
        return None
    said = f"{error.message} {error.body}"
    named = (name for name in parameters if re.search(rf"\b{re.escape(name)}\b", said))
    return error.param if error.param in parameters else next(named, None)


def gist(error: openai.APIStatusError) -> str:
    body = error.body if isinstance(error.body, dict) else {}
    words = " ".join(str(body.get("message") or body.get("detail") or error.message).split())
    return f"HTTP {error.status_code}: {words}"
