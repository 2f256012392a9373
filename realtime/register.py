"""The sockets open in this process: caps their number, and dismisses those whose access has ended."""

import asyncio
import logging
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace

from channels.db import DatabaseSyncToAsync

from execution.log.journal import DATABASE_AWAY
from tenants.access.admission import Peer
from tenants.access.callers import Caller, require_good
from tenants.access.refusals import TokenExpired
from tenants.access.standing import TRUSTED_SECONDS, Issuer, Standing, refresh
from tenants.problems import Problem, TooFast

logger = logging.getLogger(__name__)

Dismiss = Callable[[Problem], None]


class TooManySockets(TooFast):
    code = "too_many_sockets"


class Register:
    def __init__(self, capacity: int) -> None:
        self._capacity = capacity
        self._counts: Counter[Hashable] = Counter()
        self._sockets: defaultdict[Issuer, set[Dismiss]] = defaultdict(set)
        self._standings: dict[Issuer, Standing | None] = {}

    @contextmanager
    def connected(self) -> Iterator[None]:
        with self._counted(None, self._capacity, "This server"):
            yield

    @contextmanager
    def greeted(self, caller: Caller, peer: Peer, dismiss: Dismiss) -> Iterator[None]:
        with ExitStack() as stack:
            if caller.anonymous:
                visitor = (caller.tenant, peer.visitor)
                stack.enter_context(self._counted(visitor, self._capacity // 10, "Your address"))
            stack.enter_context(self._counted(caller.tenant, self._capacity // 2, "This tenant"))
            if caller.expires:
                left = caller.expires - time.time()
                stack.callback(asyncio.get_running_loop().call_later(left, dismiss, TokenExpired()).cancel)
            (peers := self._sockets[caller.issuer]).add(dismiss)
            try:
                yield
            finally:
                peers.remove(dismiss)
                if not peers:
                    del self._sockets[caller.issuer]

    def current(self, caller: Caller) -> Caller:
        """With the limits as they are now, since a socket outlives a change to them."""
        return replace(caller, standing=self._standings.get(caller.issuer) or caller.standing)

    async def watch(self) -> None:
        """Also keeps fresh what requests are judged by."""
        # Not on the shared database threads, where a rush of new sockets would hold a revocation up.
        read = DatabaseSyncToAsync(refresh, thread_sensitive=False)
        while True:
            await asyncio.sleep(TRUSTED_SECONDS / 2)
            try:
                self._standings = await read(list(self._sockets))
            except DATABASE_AWAY as error:
                logger.warning("Could not check for revoked access: %r", error)
                continue
            except Exception:
                logger.exception("The check for revoked access failed, and will be tried again.")
                continue
            for issuer in self._standings.keys() & self._sockets.keys():
                try:
                    require_good(self._standings[issuer])
                except Problem as problem:
                    for dismiss in self._sockets[issuer]:
                        dismiss(problem)

    @contextmanager
    def _counted(self, group: Hashable, limit: int, who: str) -> Iterator[None]:
        if self._counts[group] >= max(limit, 1):
            raise TooManySockets(f"{who} has too many open sockets. Close some, or try again later.")
        self._counts[group] += 1
        try:
            yield
        finally:
            self._counts[group] -= 1
            if not self._counts[group]:
                del self._counts[group]
