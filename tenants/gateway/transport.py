"""Carries the Anthropic SDK's requests, and decides alone which headers go with them."""

from collections.abc import AsyncIterator, Mapping

import aiohttp
import httpx2

# The SDK fills headers from the server's environment: keys, organisation ids and *_CUSTOM_HEADERS.
# Naming what may pass also holds against whichever variable its next release reads.
SENT_HEADERS = ("accept", "content-type", "anthropic-version", "anthropic-beta")
# Without Location and Set-Cookie, no layer above can follow a redirect or keep a cookie.
READ_HEADERS = (b"content-type", b"retry-after", b"retry-after-ms")


class Transport(httpx2.AsyncBaseTransport):
    """One endpoint's way into the shared session, with that endpoint's credentials and no others."""

    def __init__(self, session: aiohttp.ClientSession, credentials: Mapping[str, str]) -> None:
        self._session = session
        self._credentials = credentials

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        headers = {name: request.headers[name] for name in SENT_HEADERS if name in request.headers}
        try:
            response = await self._session.request(
                request.method,
                str(request.url),
                data=await request.aread(),
                headers={**headers, **self._credentials},
                allow_redirects=False,
            )
        except aiohttp.ClientError as error:
            raise httpx2.ConnectError(type(error).__name__) from error
        kept = [(name, value) for name, value in response.raw_headers if name.lower() in READ_HEADERS]
        return httpx2.Response(response.status, headers=kept, stream=_Body(response))


class _Body(httpx2.AsyncByteStream):
    def __init__(self, response: aiohttp.ClientResponse) -> None:
        self._response = response

    async def __aiter__(self) -> AsyncIterator[bytes]:
        try:
            async for chunk in self._response.content.iter_any():
                yield chunk
        except aiohttp.ClientError as error:
            raise httpx2.ReadError(type(error).__name__) from error

    async def aclose(self) -> None:
        self._response.release()
