"""One conversation on a Planloom server, over its public API."""

import asyncio
import json
import os
import random
from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from typing import Any

import aiohttp

KEY_VARIABLE = "PLANLOOM_API_KEY"
CALL_SECONDS = 60
RENEW_SECONDS = 3600
LONGEST_WAIT_SECONDS = 15
REFUSING_CLOSE_CODES = (4401, 4404)


class Refused(Exception):
    """`status` is 0 when no usable answer came. There is a `code` only if Planloom itself answered."""

    def __init__(self, status: int, detail: str, code: str | None = None) -> None:
        super().__init__(detail)
        self.status, self.code = status, code

    @property
    def passing(self) -> bool:
        return self.status in (0, 429) or self.status >= 500


def usable_key(given: str | None = None) -> str | None:
    """The one given, or else the environment's, if a header can carry it."""
    key = (given or os.environ.get(KEY_VARIABLE, "")).strip()
    return key if key and key.isascii() and key.isprintable() else None


async def back_off(failures: int) -> None:
    await asyncio.sleep(min(LONGEST_WAIT_SECONDS, 0.5 * 2 ** min(failures, 5)) * random.uniform(0.5, 1))


class Remote:
    def __init__(self, http: aiohttp.ClientSession, origin: str, key: str) -> None:
        self._http, self._origin, self._key = http, origin, key
        self._token = key
        self.conversation = ""

    async def start(self, fields: dict[str, str]) -> None:
        entry = await self.call("POST", "/conversations", json=fields)
        self.conversation, self._token = entry["id"], entry["token"]

    async def resume(self, conversation: str) -> None:
        self.conversation = conversation
        await self._renew()

    async def post(self, path: str, **request: Any) -> Any:
        return await self.call("POST", f"/conversations/{self.conversation}/{path}", **request)

    async def call(self, method: str, path: str, *, bearer: str = "", **request: Any) -> Any:
        try:
            async with self._http.request(
                method,
                f"{self._origin}/api/v1{path}",
                headers={"Authorization": f"Bearer {bearer or self._token}"},
                allow_redirects=False,
                timeout=aiohttp.ClientTimeout(total=CALL_SECONDS),
                **request,
            ) as response:
                status, content = response.status, await response.read()
        except (aiohttp.ClientError, TimeoutError) as error:
            raise Refused(0, f"{self._origin} does not answer ({str(error) or 'timed out'}).") from error
        body = None
        with suppress(ValueError):
            body = json.loads(content)
        if isinstance(body, dict) and status < 300:
            return body
        if isinstance(body, dict) and "code" in body and "detail" in body:
            raise Refused(status, str(body["detail"]), str(body["code"]))
        raise Refused(
            status, f"{self._origin} answered {status}, and not as Planloom does. Check the address."
        )

    async def frames(self, after: Callable[[], int]) -> AsyncIterator[Any]:
        """Reconnects for as long as a token can be had. None stands for a lost connection."""
        failures = 0
        while True:
            try:
                async with self._http.ws_connect(
                    f"{self._origin}/ws/v1/conversations/{self.conversation}", heartbeat=20, max_msg_size=0
                ) as socket:
                    await socket.send_json({"type": "hello", "token": self._token, "after": after()})
                    async for message in socket:
                        if message.type is aiohttp.WSMsgType.TEXT:
                            frame = message.json()
                            failures = 0 if frame["type"] == "snapshot" else failures
                            yield frame
                if socket.close_code in REFUSING_CLOSE_CODES:
                    await self._renew()
            except (aiohttp.ClientError, OSError):
                pass
            except Refused as refusal:
                if not refusal.passing:
                    raise
            yield None
            await back_off(failures)
            failures += 1

    async def keep_fresh(self) -> None:
        """A visitor's token can be renewed only while it is good."""
        while True:
            await asyncio.sleep(RENEW_SECONDS)
            with suppress(Refused):
                await self._renew()

    async def _renew(self) -> None:
        bearer = self._token if self._key.startswith("pl_client_") else self._key
        self._token = (await self.post("token", bearer=bearer))["token"]
