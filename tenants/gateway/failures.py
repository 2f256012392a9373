"""Says why a model call failed. Never quotes the provider, whose errors can echo the key or the prompt."""

import re
from collections.abc import Mapping

import aiohttp

from tenants.gateway.calls import Failure
from tenants.outbound.guard import seconds_of

CONNECT_SECONDS = 3
BROKE_OFF = "broke off before it finished its answer"
GAVE_UP = "reported an error in the middle of its answer"
NO_ADDRESS = "has a base_url that is not an http or https address"
ADVICE = {
    400: "Test it in the operator console, to see what it refuses",
    401: "Check its key",
    403: "Check that its key may use this model",
    404: "Check its base_url and model",
    429: "Its rate limit or quota is used up",
}
OVERLONG = re.compile("context[ _](length|window|size)|prompt is too long")


class Failed(Exception):
    def __init__(
        self, failure: Failure, cause: str, *, objection: str | None = None, retry_after: float | None = None
    ) -> None:
        self.failure = failure
        #: Words that complete "Endpoint so-and-so ...".
        self.cause = cause
        #: The endpoint's words, if it may have failed over a parameter. For matching, never for showing.
        self.objection = objection
        #: How long the endpoint asked us to wait, if it turned the request away as too busy.
        self.retry_after = retry_after


def turned_away(status: int, words: str, headers: Mapping[str, str]) -> Failed:
    if status < 400:
        return Failed("rejected", "answered with a redirect, which is never followed. Check its base_url")
    words, advice = words.lower(), ADVICE.get(status)
    # OpenAI forbids token probabilities with a 403.
    objection = words if status in (400, 422) else "logprobs" if "logprobs" in words else None
    if status in (400, 413, 422) and OVERLONG.search(words):
        advice, objection = "The prompt is longer than the model's context", None
    return Failed(
        "overloaded" if status == 429 or status >= 500 else "rejected",
        f"answered {status}. {advice}" if advice else f"answered {status}",
        objection=objection,
        retry_after=_wait(headers) if status in (429, 503) else None,
    )


def _wait(headers: Mapping[str, str]) -> float | None:
    exact = seconds_of(headers.get("retry-after-ms"))
    return seconds_of(headers.get("retry-after")) if exact is None else exact / 1000


def diagnose(error: Exception) -> Failed:
    cause: BaseException | None = error
    while cause and not isinstance(cause, Failed | aiohttp.ClientError):
        cause = cause.__cause__
    match cause:
        case Failed():
            return cause
        case None:
            return Failed("rejected", f"sent something other than a model's answer ({type(error).__name__})")
        case aiohttp.ConnectionTimeoutError():
            return Failed("unreachable", f"accepted no connection within {CONNECT_SECONDS} s")
        case aiohttp.ClientConnectorError(host=host, port=port, os_error=reason):
            return Failed("unreachable", f"cannot be reached at {host}:{port} ({type(reason).__name__})")
        case aiohttp.InvalidURL() | aiohttp.NonHttpUrlClientError():
            return Failed("unreachable", NO_ADDRESS)
        case _:
            return Failed("unreachable", BROKE_OFF)
