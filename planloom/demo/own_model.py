"""Checks a model server that the user names, without spending a token on it."""

import asyncio
import json
from contextlib import suppress

import aiohttp

from planloom.demo.errors import SetupError

KEY_VARIABLE = "PLANLOOM_DEMO_API_KEY"
ANSWER_SECONDS = 10


def doubts_about(*, base_url: str, model: str, api: str, key: str) -> str | None:
    """Raise if nothing answers. Anything less is only a doubt, as servers differ in what they list."""
    lists_models = api in ("openai", "ollama")
    headers = {"Authorization": f"Bearer {key}"} if key and lists_models else {}
    try:
        status, body = asyncio.run(_get(f"{base_url.rstrip('/')}/models", headers))
    except (aiohttp.ClientError, TimeoutError, ValueError) as error:
        reason = str(error) or f"silent for {ANSWER_SECONDS} s"
        raise SetupError(
            f"no model server answers at {base_url} ({reason}). Start it or correct --base-url, or leave "
            "--base-url out to use the local model."
        ) from error
    if not lists_models:
        return None if key else f"The {api} API needs a key. Put it in {KEY_VARIABLE}."
    if status in (401, 403):
        return f"{base_url} answered {status}. Put a key that it accepts in {KEY_VARIABLE}."
    if status == 404 and not base_url.rstrip("/").endswith("/v1"):
        return f"{base_url} lists no models. Most such addresses end in /v1."
    with suppress(ValueError, TypeError, KeyError, AttributeError):
        names = [entry["id"].removesuffix(":latest") for entry in json.loads(body)["data"]]
        if model.removesuffix(":latest") not in names:
            return f"{base_url} does not list {model}. It has: {', '.join(names[:20]) or 'none'}."
    return None


async def _get(url: str, headers: dict[str, str]) -> tuple[int, bytes]:
    async with (
        aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(total=ANSWER_SECONDS)) as client,
        client.get(url, headers=headers, allow_redirects=False) as response,
    ):
        return response.status, await response.read()
