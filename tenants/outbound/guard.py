"""Calls a tenant-supplied URL, within that tenant's reach and within limits of time and size."""

import errno
import math
import socket
import time
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass
from email.utils import mktime_tz, parsedate_tz
from functools import partial
from ipaddress import ip_address
from string import punctuation
from typing import Literal
from urllib.parse import quote, urlsplit

import aiohttp
import orjson
from yarl import URL

from tenants.outbound.reach import Networks, Reach, may_connect
from tenants.outbound.tally import Purpose, Tally

__all__ = ["Outbound", "OutboundError", "Reach", "Response", "Stream", "seconds_of"]

Kind = Literal["forbidden", "unreachable", "timeout", "broken", "too_large"]

CONNECT_SECONDS = 5
# A connection that the other side has just closed fails as "broken", which cannot safely be retried.
KEEP_ALIVE_SECONDS = 1


class OutboundError(Exception):
    """`forbidden` and `unreachable` mean that nothing was sent. Otherwise the host may have acted."""

    def __init__(self, kind: Kind, detail: str) -> None:
        super().__init__(detail)
        self.kind = kind


@dataclass(frozen=True)
class Response:
    status: int
    body: bytes
    retry_after: float | None
    location: str | None = None


@dataclass(frozen=True)
class Stream:
    status: int
    headers: Mapping[str, str]
    chunks: AsyncIterator[bytes]

    async def read(self) -> bytes:
        return b"".join([chunk async for chunk in self.chunks])


class _AddressRefused(OSError):
    """An OSError, so that aiohttp goes on to the host's other addresses."""


class Outbound:
    """One per event loop, since it holds that loop's connections."""

    def __init__(self) -> None:
        self._sessions: dict[Networks, aiohttp.ClientSession] = {}
        self._tally = Tally()

    async def post_json(
        self,
        url: str,
        body: object,
        *,
        reach: Reach,
        headers: Mapping[str, str],
        seconds: float,
        max_bytes: int,
        sign: Callable[[bytes], Mapping[str, str]] | None = None,
        purpose: Purpose = "member",
    ) -> Response:
        """Send one POST and return whatever status comes back, or raise `OutboundError`."""
        data = orjson.dumps(body)
        headers = {"Content-Type": "application/json", **headers, **(sign(data) if sign else {})}
        return await self._send("POST", url, data, reach, headers, seconds, max_bytes, purpose)

    async def get(self, url: str, *, reach: Reach, seconds: float, max_bytes: int) -> Response:
        """Send one GET. A redirect is returned, so that following it takes another guarded call."""
        return await self._send("GET", url, None, reach, {}, seconds, max_bytes, "research")

    async def close(self) -> None:
        while self._sessions:
            await self._sessions.popitem()[1].close()
        await self._tally.close()

    async def _send(
        self,
        method: str,
        url: str,
        data: bytes | None,
        reach: Reach,
        headers: Mapping[str, str],
        seconds: float,
        max_bytes: int,
        purpose: Purpose,
    ) -> Response:
        async with self.stream(
            method,
            url,
            data,
            reach=reach,
            headers=headers,
            seconds=seconds,
            max_bytes=max_bytes,
            purpose=purpose,
        ) as answer:
            retry_after = seconds_of(answer.headers.get("Retry-After"))
            return Response(answer.status, await answer.read(), retry_after, answer.headers.get("Location"))

    @asynccontextmanager
    async def stream(
        self,
        method: str,
        url: str,
        data: bytes | None,
        *,
        reach: Reach,
        headers: Mapping[str, str],
        seconds: float,
        max_bytes: int,
        purpose: Purpose = "tool",
    ) -> AsyncIterator[Stream]:
        """Send one request and give its answer as it arrives. Both limits cover the whole answer."""
        target, host = _parse(url, verbatim=method == "GET")
        sent = True
        try:
            response = await self._request(method, target, host, data, reach, headers, seconds)
        except OutboundError as error:
            sent = error.kind not in ("forbidden", "unreachable")
            raise
        finally:
            # Also when cancelled, since the request may have left.
            if reach.tenant is not None:
                self._tally.count(reach.tenant, purpose, host, sent=sent)
        async with response:
            yield Stream(response.status, response.headers, _chunks(response, host, seconds, max_bytes))

    async def _request(
        self,
        method: str,
        target: URL,
        host: str,
        data: bytes | None,
        reach: Reach,
        headers: Mapping[str, str],
        seconds: float,
    ) -> aiohttp.ClientResponse:
        if not reach.allows_host(host):
            raise OutboundError(
                "forbidden", f"This tenant is pinned to regions, and {host} is not in its approved_hosts."
            )
        # Connecting gives up first, so that a short limit still tells "never sent" from "no answer".
        limits = aiohttp.ClientTimeout(
            total=seconds, connect=min(CONNECT_SECONDS, seconds * 0.9), ceil_threshold=math.inf
        )
        try:
            return await self._session(reach.granted_for(host)).request(
                method, target, data=data, headers=headers, timeout=limits, allow_redirects=False
            )
        except (aiohttp.ClientError, OSError, ValueError) as error:
            # aiohttp's own messages quote the whole URL, which may hold a secret.
            raise _explain(error, host, seconds) from None

    def _session(self, granted: Networks) -> aiohttp.ClientSession:
        # An address is checked only when a connection opens, so only equal grants may share a pool.
        if granted not in self._sessions:
            connector = aiohttp.TCPConnector(
                limit=0,
                keepalive_timeout=KEEP_ALIVE_SECONDS,
                socket_factory=partial(_checked_socket, granted),
            )
            self._sessions[granted] = aiohttp.ClientSession(
                connector=connector, cookie_jar=aiohttp.DummyCookieJar(), trust_env=False
            )
        return self._sessions[granted]


def _parse(url: str, *, verbatim: bool) -> tuple[URL, str]:
    try:
        target = URL(url)
        if target.scheme in ("http", "https") and target.raw_host:
            return _as_spelled(target, url) if verbatim else target, target.raw_host
    except ValueError:
        pass
    raise OutboundError("forbidden", "The URL is not an http or https address.")


def _as_spelled(target: URL, url: str) -> URL:
    """yarl tidies percent-escapes, which would break the signature of a download link."""
    parts = urlsplit(url)
    return URL.build(
        scheme=target.scheme,
        authority=target.raw_authority,
        path=quote(parts.path, safe=punctuation),
        query_string=quote(parts.query, safe=punctuation),
        encoded=True,
    )


def _checked_socket(granted: Networks, candidate: aiohttp.AddrInfoType) -> socket.socket:
    """Sees the very address that is dialled, so a name cannot resolve differently after the check."""
    family, kind, protocol, _, address = candidate
    if not may_connect(ip_address(address[0]), granted):
        # When every address fails, the error keeps its type only if all the messages are the same.
        raise _AddressRefused(errno.EACCES, "not a public address")
    return socket.socket(family, kind, protocol)


async def _chunks(
    response: aiohttp.ClientResponse, host: str, seconds: float, max_bytes: int
) -> AsyncIterator[bytes]:
    size = 0
    try:
        async for chunk in response.content.iter_any():
            size += len(chunk)
            if size > max_bytes:
                raise OutboundError("too_large", f"{host} answered with more than {max_bytes} bytes.")
            yield chunk
    except (aiohttp.ClientError, OSError) as error:
        raise _explain(error, host, seconds) from None


def seconds_of(retry_after: str | None) -> float | None:
    if not retry_after:
        return None
    try:
        date = parsedate_tz(retry_after)
        seconds = mktime_tz(date) - time.time() if date else float(retry_after)
    except (ValueError, OverflowError):
        return None
    return max(seconds, 0) if math.isfinite(seconds) else None


def _explain(error: Exception, host: str, seconds: float) -> OutboundError:
    match error:
        case aiohttp.ClientConnectorError(os_error=_AddressRefused()):
            return OutboundError(
                "forbidden", f"{host} is not a public address, and is not in this tenant's private_hosts."
            )
        case aiohttp.ClientSSLError():
            return OutboundError("unreachable", f"{host} offered no TLS connection that can be trusted.")
        case aiohttp.ClientConnectorError() | aiohttp.ConnectionTimeoutError():
            return OutboundError("unreachable", f"No connection to {host} could be made.")
        case TimeoutError():
            return OutboundError("timeout", f"{host} did not answer within {seconds:g} s.")
        case ValueError():
            return OutboundError("forbidden", f"The URL or a header for {host} is not valid.")
        case _:
            return OutboundError("broken", f"The answer from {host} broke off or was not HTTP.")
