"""Subscribes once to each conversation and project that has a socket in this process."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable
from contextlib import asynccontextmanager

from channels.layers import BaseChannelLayer

from execution.log.journal import DATABASE_AWAY
from execution.models import Stream
from execution.news import SEND_SECONDS, group_of
from execution.runtime import in_background
from realtime.feed import Feed
from realtime.outbox import Outbox
from realtime.replay import versions_of
from tenants.threads import in_thread

logger = logging.getLogger(__name__)

CHECK_SECONDS = 1.0


class Hub:
    def __init__(self, layer: BaseChannelLayer, channel: str) -> None:
        self._layer = layer
        self._channel = channel
        self._feeds: dict[str, Feed] = {}
        self._subscribed: set[str] = set()

    @asynccontextmanager
    async def follow(self, row: Stream, outbox: Outbox) -> AsyncIterator[None]:
        """Enter this after reading the stream's row, and before reading a snapshot.

        The feed then starts no later than any reader's snapshot, so nothing falls between the two.
        """
        home = str(row.id)
        if (feed := self._feeds.get(home)) is None:
            feed = self._feeds[home] = Feed(row)
        # Or each socket would keep its row for as long as it is open.
        del row
        feed.outboxes.add(outbox)
        try:
            if home not in self._subscribed:
                await self._subscribe(home)
            yield
        finally:
            feed.outboxes.remove(outbox)
            if not feed.outboxes:
                del self._feeds[home]

    async def listen(self) -> None:
        while True:
            letter = await self._layer.receive(self._channel)
            if feed := self._feeds.get(letter["home"]):
                feed.receive(letter["news"])

    async def check_heads(self) -> None:
        """Heals the loss that no later news would reveal: that of the last notification."""
        while True:
            await asyncio.sleep(CHECK_SECONDS * 0.6)
            if streams := [stream for feed in self._feeds.values() for stream in feed.streams()]:
                try:
                    versions = await in_thread(versions_of)(streams)
                except DATABASE_AWAY as error:
                    logger.warning("Could not check for missed news: %r", error)
                    continue
                # News of those versions may still be on its way, and reading the log costs far more.
                await asyncio.sleep(CHECK_SECONDS * 0.4)
                for feed in self._feeds.values():
                    feed.check(versions)

    async def keep_subscriptions(self) -> None:
        """Drops those that no socket needs, retries those that failed, and renews those that expire."""
        clock = asyncio.get_running_loop().time
        renewed = clock()
        while True:
            await asyncio.sleep(CHECK_SECONDS)
            for home in list(self._subscribed):
                if home not in self._feeds:
                    self._subscribed.remove(home)
                    await _attempt(self._layer.group_discard(group_of(home), self._channel))
                    # A socket that came meanwhile may have subscribed just before the discard took effect.
                    self._subscribed.discard(home)
            expiring = clock() - renewed > getattr(self._layer, "group_expiry", float("inf")) / 3
            renewed = clock() if expiring else renewed
            for home in list(self._feeds):
                if (expiring or home not in self._subscribed) and not await self._subscribe(home):
                    break

    async def _subscribe(self, home: str) -> bool:
        if done := await _attempt(self._layer.group_add(group_of(home), self._channel)):
            self._subscribed.add(home)
        return done


async def _attempt(call: Awaitable[None]) -> bool:
    try:
        async with asyncio.timeout(SEND_SECONDS):
            await call
    except Exception as error:
        logger.warning("The channel layer is away; sockets are served from the log meanwhile: %r", error)
        return False
    return True


@asynccontextmanager
async def open_hub(layer: BaseChannelLayer) -> AsyncIterator[Hub]:
    hub = Hub(layer, await layer.new_channel())
    async with (
        in_background(hub.listen()),
        in_background(hub.check_heads()),
        in_background(hub.keep_subscriptions()),
    ):
        yield hub
