"""Keeps a dialect for each endpoint, and builds it anew when the endpoint changes."""

import asyncio
from collections import defaultdict
from dataclasses import dataclass
from importlib import import_module

import aiohttp
from cryptography.fernet import InvalidToken
from yarl import URL

from tenants.gateway.calls import ModelError, Prompt
from tenants.gateway.completions import Completions
from tenants.gateway.dialect import Address, Dialect
from tenants.gateway.exchange import Exchange
from tenants.gateway.failures import CONNECT_SECONDS, NO_ADDRESS
from tenants.gateway.quirks import Quirks
from tenants.models import Endpoint
from tenants.sealing import unseal


@dataclass(slots=True)
class _Line:
    address: Address
    dialect: Dialect
    quirks: Quirks


class Providers:
    """One per event loop, and made on it."""

    def __init__(self) -> None:
        self._session = aiohttp.ClientSession(
            # Idle connections go before the five seconds after which common model servers close theirs.
            connector=aiohttp.TCPConnector(limit=0, keepalive_timeout=4),
            timeout=aiohttp.ClientTimeout(connect=CONNECT_SECONDS),
            cookie_jar=aiohttp.DummyCookieJar(),
            trust_env=False,
        )
        self._lines: dict[int, _Line] = {}
        self._building: defaultdict[int, asyncio.Lock] = defaultdict(asyncio.Lock)

    def is_ready(self, endpoint: Endpoint) -> bool:
        return endpoint.pk in self._lines and self._lines[endpoint.pk].address == _address(endpoint)

    async def prepare(self, endpoint: Endpoint) -> None:
        """It can take seconds, if a library has to be imported."""
        async with self._building[endpoint.pk]:
            if not self.is_ready(endpoint):
                address = _address(endpoint)
                dialect = await asyncio.to_thread(_build, endpoint.name, address, self._session)
                self._lines[endpoint.pk] = _Line(address, dialect, Quirks(endpoint.profile))

    async def exchange(self, endpoint: Endpoint, prompt: Prompt) -> Exchange:
        if not self.is_ready(endpoint):
            await self.prepare(endpoint)
        line = self._lines[endpoint.pk]
        if line.quirks.stored != endpoint.profile:
            line.quirks = Quirks(endpoint.profile)
        return Exchange(line.dialect, prompt, line.quirks)

    async def close(self) -> None:
        await self._session.close()


def import_libraries() -> None:
    """Before work begins: beside a busy event loop the import crawls, and a first call would wait for it."""
    if Endpoint.objects.filter(api="anthropic").exists():
        import_module("tenants.gateway.claude")


def _address(endpoint: Endpoint) -> Address:
    return Address(endpoint.api, endpoint.base_url, endpoint.model, endpoint.api_version, endpoint.sealed_key)


def _build(name: str, address: Address, session: aiohttp.ClientSession) -> Dialect:
    try:
        key = unseal(address.sealed_key).strip() if address.sealed_key else ""
        URL(address.base_url)
    except InvalidToken:
        cause = "has a key that cannot be decrypted, as the server's secret has changed. Enter the key again"
    except ValueError:
        cause = NO_ADDRESS
    else:
        if address.api != "anthropic":
            return Completions(session, address, key)
        from tenants.gateway.claude import Claude

        return Claude(session, address, key)
    raise ModelError("rejected", f"Endpoint {name} {cause}.")
