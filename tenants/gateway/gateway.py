"""Makes every model call: finds the tenant's endpoint, caps the call and bills it."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from contextlib import aclosing, asynccontextmanager
from functools import partial

from telemetry.metrics import MODEL_CALLS, MODEL_TOKENS
from telemetry.traces import Span, span
from tenants.configuration import Configuration
from tenants.gateway.bills import Bills
from tenants.gateway.calls import Completion, ModelError, Prompt, Usage
from tenants.gateway.exchange import Exchange
from tenants.gateway.providers import Providers
from tenants.gateway.routing import assignment_for, endpoint_for, require_fit
from tenants.gateway.seats import Usher
from tenants.models import Endpoint
from tenants.vocabulary import ModelRole

MAX_WAITS = 2
MAX_WAIT_SECONDS = 5


class Gateway:
    """One per event loop, since it holds that loop's connections."""

    def __init__(self, configuration: Configuration | None = None) -> None:
        self.configuration = configuration or Configuration()
        self._providers = Providers()
        self._bills = Bills()
        self._ushers: dict[int, Usher] = {}

    async def complete(
        self,
        role: ModelRole,
        prompt: Prompt,
        *,
        agent: str,
        conversation: str,
        on_text: Callable[[str], None] | None = None,
        on_usage: Callable[[Usage], None] | None = None,
    ) -> Completion:
        """Ask the current tenant's model for `role`, or raise `ModelError`. `on_text` makes it stream.

        `on_usage` is told of every request that left, even one that fails or is cancelled.
        """
        async with self._seated(role, prompt, agent) as endpoint:
            return await self._call(endpoint, role, prompt, conversation, on_text, on_usage)

    @asynccontextmanager
    async def _seated(self, role: ModelRole, prompt: Prompt, agent: str) -> AsyncIterator[Endpoint]:
        """The endpoint for this call, once it has room. Its timeout does not run meanwhile."""
        endpoint = await self._endpoint(role, prompt, agent)
        while endpoint.max_concurrent is not None:
            if endpoint.id not in self._ushers:
                self._ushers[endpoint.id] = Usher(endpoint)
            async with self._ushers[endpoint.id].seat():
                # The wait may have been long, and the tenant moved or suspended meanwhile.
                awaited, endpoint = endpoint, await self._endpoint(role, prompt, agent)
                if endpoint.id == awaited.id:
                    yield endpoint
                    return
        yield endpoint

    async def _endpoint(self, role: ModelRole, prompt: Prompt, agent: str) -> Endpoint:
        # Preparing can take seconds, and the assignment must be the one in force when the request leaves.
        while not self._providers.is_ready(
            endpoint := await self.configuration.get(endpoint_for, role, agent)
        ):
            await self._providers.prepare(endpoint)
        require_fit(endpoint, prompt)
        return endpoint

    async def _call(
        self,
        endpoint: Endpoint,
        role: ModelRole,
        prompt: Prompt,
        conversation: str,
        on_text: Callable[[str], None] | None,
        on_usage: Callable[[Usage], None] | None,
    ) -> Completion:
        seconds = endpoint.quick_timeout if role == "quick" else endpoint.timeout
        exchange = await self._providers.exchange(endpoint, prompt)
        deadline = time.monotonic() + seconds
        waits: list[float] = []
        while True:
            try:
                with span(f"chat {endpoint.model}", kind="CLIENT") as traced:
                    tell, left = partial(_report, traced, on_usage), deadline - time.monotonic()
                    return await self._request(exchange, endpoint, role, conversation, left, on_text, tell)
            except ModelError:
                wait = exchange.retry_after
                if (
                    wait is None
                    or len(waits) == MAX_WAITS
                    or sum(waits) + wait > MAX_WAIT_SECONDS
                    or time.monotonic() + wait >= deadline
                ):
                    raise
            waits.append(wait)
            await asyncio.sleep(wait)
            exchange = await self._providers.exchange(endpoint, prompt)

    async def is_assigned(self, role: ModelRole, *, agent: str) -> bool:
        return await self.configuration.get(assignment_for, role, agent) is not None

    async def close(self) -> None:
        await asyncio.gather(self._bills.close(), *(usher.close() for usher in self._ushers.values()))
        await self._providers.close()

    async def _request(
        self,
        exchange: Exchange,
        endpoint: Endpoint,
        role: ModelRole,
        conversation: str,
        seconds: float,
        on_text: Callable[[str], None] | None,
        on_usage: Callable[[Usage], None],
    ) -> Completion:
        started = time.monotonic()
        pieces = []
        try:
            async with asyncio.timeout(seconds) as limit, aclosing(exchange.run(bool(on_text))) as answer:
                async for piece in answer:
                    pieces.append(piece)
                    if on_text:
                        on_text(piece)
        except TimeoutError:
            if not limit.expired():
                raise
            exchange.fail("timeout", f"did not finish within {seconds:.3g} s")
        finally:
            usage = exchange.usage(role, endpoint, time.monotonic() - started)
            on_usage(usage)
            await self._bills.add(usage, conversation)
        return exchange.completion("".join(pieces), usage)


def _report(traced: Span | None, on_usage: Callable[[Usage], None] | None, usage: Usage) -> None:
    MODEL_CALLS.labels(usage.endpoint, usage.role, usage.outcome).observe(usage.seconds)
    MODEL_TOKENS.labels(usage.endpoint, "input").inc(usage.input_tokens)
    MODEL_TOKENS.labels(usage.endpoint, "output").inc(usage.output_tokens)
    if traced:
        traced.set_attributes(
            {
                "gen_ai.operation.name": "chat",
                "gen_ai.request.model": usage.model,
                "gen_ai.usage.input_tokens": usage.input_tokens,
                "gen_ai.usage.output_tokens": usage.output_tokens,
                "planloom.endpoint": usage.endpoint,
                "planloom.role": usage.role,
                "planloom.outcome": usage.outcome,
            }
        )
    if on_usage:
        on_usage(usage)
