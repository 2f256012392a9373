"""Calls to one endpoint on the operator's behalf, which belong to no tenant and are billed to none."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager

from tenants.gateway.calls import Completion, Prompt
from tenants.models import Endpoint


@asynccontextmanager
async def trial_of(endpoint: Endpoint) -> AsyncIterator[Callable[[Prompt], Awaitable[Completion]]]:
    """Yield a function that asks the endpoint, which need not be saved, or raises `ModelError`."""
    # Not at the top, where every command would import an HTTP client along with the console.
    from tenants.gateway.providers import Providers

    providers = Providers()

    async def ask(prompt: Prompt) -> Completion:
        exchange = await providers.exchange(endpoint, prompt)
        started, pieces = time.monotonic(), []
        try:
            async with asyncio.timeout(endpoint.timeout):
                pieces = [piece async for piece in exchange.run(stream=False)]
        except TimeoutError:
            exchange.fail("timeout", f"did not finish within {endpoint.timeout:.3g} s")
        return exchange.completion(
            "".join(pieces), exchange.usage("quick", endpoint, time.monotonic() - started)
        )

    try:
        yield ask
    finally:
        await providers.close()
