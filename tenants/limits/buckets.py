"""Token buckets that all web processes share through Redis, and that each keeps alone while it is away."""

import logging
import threading
import time
from collections import OrderedDict
from dataclasses import dataclass
from typing import NamedTuple

logger = logging.getLogger(__name__)

MAX_BUCKETS = 50_000
REDIS_SECONDS = 0.5
AWAY_SECONDS = 5.0
# A process draws this much of a bucket's rate at once, so that most requests never wait for Redis.
DRAW_SECONDS = 0.05
MAX_DRAW = 20

DRAW = """
local rate, burst, wanted = tonumber(ARGV[1]), tonumber(ARGV[2]), tonumber(ARGV[3])
local time = redis.call('TIME')
local now = time[1] + time[2] / 1e6
local kept = redis.call('HMGET', KEYS[1], 'level', 'at')
local level = kept[1] and math.min(burst, kept[1] + math.max(0, now - kept[2]) * rate) or burst
local given = math.min(wanted, math.floor(level))
redis.call('HSET', KEYS[1], 'level', level - given, 'at', now)
redis.call('EXPIRE', KEYS[1], math.ceil(burst / rate))
return given
"""


class Bucket(NamedTuple):
    name: str
    #: Tokens a second.
    rate: float
    burst: float


@dataclass(slots=True)
class _Own:
    """This process's own copy of a bucket, which only this process drains."""

    level: float
    at: float
    #: Drawn from Redis, and not yet spent.
    drawn: int = 0
    drawing: int = 0


class Buckets:
    def __init__(self, redis_url: str = "") -> None:
        self._own: OrderedDict[Bucket, _Own] = OrderedDict()
        self._lock = threading.Lock()
        self._away_until = 0.0
        self._script = None
        if redis_url:
            # Embedded mode starts faster for never importing it.
            from redis import Redis

            redis = Redis.from_url(
                redis_url, socket_timeout=REDIS_SECONDS, socket_connect_timeout=REDIS_SECONDS
            )
            self._script = redis.register_script(DRAW)

    def take(self, bucket: Bucket) -> bool:
        with self._lock:
            own = self._refilled(bucket)
            if own.level < 1:
                return False
            own.level -= 1
            if own.drawn:
                own.drawn -= 1
                return True
            # If all the threads of a burst drew ahead, they would empty the bucket with a tenth of it spent.
            wanted = 1 if own.drawing else max(1, min(MAX_DRAW, int(bucket.rate * DRAW_SECONDS)))
            own.drawing += 1
        given = self._draw(bucket, wanted)
        with self._lock:
            own.drawing -= 1
            own.drawn += given
            if not own.drawn:
                own.level += 1
                return False
            own.drawn -= 1
            return True

    def is_empty(self, bucket: Bucket) -> bool:
        """By this process's own count."""
        with self._lock:
            return bucket in self._own and self._refilled(bucket).level < 1

    def _refilled(self, bucket: Bucket) -> _Own:
        now = time.monotonic()
        if (own := self._own.get(bucket)) is None:
            own = self._own[bucket] = _Own(bucket.burst, now)
            if len(self._own) > MAX_BUCKETS:
                self._own.popitem(last=False)
        self._own.move_to_end(bucket)
        own.level, own.at = min(bucket.burst, own.level + (now - own.at) * bucket.rate), now
        return own

    def _draw(self, bucket: Bucket, wanted: int) -> int:
        if self._script is None or time.monotonic() < self._away_until:
            return 1
        try:
            return int(self._script([f"planloom:rate:{bucket.name}"], [bucket.rate, bucket.burst, wanted]))
        except Exception as error:
            logger.warning("Redis is away; this process limits rates by itself meanwhile: %r", error)
            self._away_until = time.monotonic() + AWAY_SECONDS
            return 1
