"""Says why a model call failed. Never quotes the provider, whose errors can echo the key or the prompt."""

import aiohttp
from pydantic_ai import exceptions

from tenants.gateway.calls import Failure
from tenants.gateway.transport import CONNECT_SECONDS

BROKE_OFF = "broke off before it finished its answer"
ADVICE = {
    400: "Test it in the operator console, to see what it refuses",
    401: "Check its key",
    403: "Check that its key may use this model",
    404: "Check its base_url and model",
    429: "Its rate limit or quota is used up",
}


def diagnose(error: Exception) -> tuple[Failure, str]:
    """The kind of failure, and words that complete "Endpoint so-and-so ..."."""
    match error:
        case _ if 300 <= getattr(error.__cause__, "status_code", 0) < 400:
            return "rejected", "answered with a redirect, which is never followed. Check its base_url"
        case exceptions.ModelHTTPError(in_stream=False, status_code=status):
            failure: Failure = "overloaded" if status == 429 or status >= 500 else "rejected"
            advice = ADVICE.get(status)
            if isinstance(error, exceptions.ModelContextWindowExceededError):
                advice = "The prompt is longer than the model's context"
            return failure, f"answered {status}. {advice}" if advice else f"answered {status}"
        case exceptions.ModelAPIError(in_stream=True):
            return "overloaded", "reported an error in the middle of its answer"
        case exceptions.ModelConnectionError():
            return "unreachable", _connection_fault(error)
        case _:
            return "rejected", f"sent something other than a model's answer ({type(error).__name__})"


def retry_after(error: Exception) -> float | None:
    """How long the endpoint asked us to wait, if it turned the request away as too busy."""
    match error:
        case exceptions.ModelHTTPError(in_stream=False, status_code=429 | 503):
            return error.retry_after
        case _:
            return None


def objection(error: Exception) -> str | None:
    """The endpoint's words, if it may have failed over a parameter. For matching, never for showing."""
    match error:
        case exceptions.ModelContextWindowExceededError():
            return None
        case exceptions.ModelHTTPError(in_stream=False, status_code=400 | 422):
            return str(error.body).lower()
        case exceptions.ModelHTTPError(in_stream=False) | exceptions.UnexpectedModelBehavior():
            # OpenAI forbids them with a 403, and some servers send them in a shape of their own.
            return "logprobs" if "logprobs" in str(error) else None
        case _:
            return None


def _connection_fault(error: BaseException | None) -> str:
    while error and not isinstance(error, aiohttp.ClientError):
        error = error.__cause__
    match error:
        case aiohttp.ConnectionTimeoutError():
            return f"accepted no connection within {CONNECT_SECONDS} s"
        case aiohttp.ClientConnectorError():
            return f"cannot be reached at {error.host}:{error.port} ({type(error.os_error).__name__})"
        case aiohttp.InvalidURL() | aiohttp.NonHttpUrlClientError():
            return "has a base_url that is not an http or https address"
        case _:
            return BROKE_OFF
