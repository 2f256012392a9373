"""A tenant's request rate, the part of it that anonymous visitors may take, and the rate of strangers."""

from functools import cache
from typing import Literal

from django.conf import settings

from tenants.limits.buckets import Bucket, Buckets
from tenants.problems import TooFast

Use = Literal["requests", "sockets"]

# Opening sockets is counted apart: after a restart all of them return at once, and that must cost no request.
BURST_SECONDS: dict[Use, int] = {"requests": 2, "sockets": 10}
VISITOR_STARTS_AN_HOUR = 60
STRANGER_RATE, STRANGER_BURST = 20, 500


class RateExceeded(TooFast):
    retry_after = 1


class TooManyStrangers(RateExceeded):
    def __init__(self) -> None:
        super().__init__(
            "Too many calls with no valid key or token are coming from your address. Check yours."
        )


@cache
def _buckets() -> Buckets:
    return Buckets(settings.REDIS_URL)


# Each process counts these alone, so that a caller without a key can give Redis no work.
_strangers = Buckets()


def spend(use: Use, *, tenant: int, rate: int, visitor: str | None) -> None:
    """The narrowest bucket goes first, so that what it refuses costs others nothing."""
    rate = max(rate, 1)
    name, burst, take = f"{tenant}:{use}", rate * BURST_SECONDS[use], _buckets().take
    if visitor is not None:
        if not take(Bucket(f"{name}:{visitor}", rate / 4, burst / 2)):
            raise RateExceeded(f"Too many {use} are coming from your address. Wait a moment.")
        if not take(Bucket(f"{name}:visitors", rate * 3 / 4, burst * 3 / 4)):
            raise RateExceeded(f"Too many {use} are coming from visitors. Wait a moment.")
    if not take(Bucket(name, rate, burst)):
        raise RateExceeded(f"This tenant is limited to {rate:,} {use} a second. Wait a moment.")


def spend_start(*, tenant: int, visitor: str) -> None:
    """Without this, one visitor could use up a month's conversations in a minute."""
    bucket = Bucket(f"{tenant}:starts:{visitor}", VISITOR_STARTS_AN_HOUR / 3600, VISITOR_STARTS_AN_HOUR)
    if not _buckets().take(bucket):
        refusal = RateExceeded("Too many conversations were started from your address. Wait a minute.")
        refusal.retry_after = 3600 // VISITOR_STARTS_AN_HOUR
        raise refusal


def spend_stranger(visitor: str) -> None:
    """For a call with no valid key or token, which belongs to no tenant."""
    if not _strangers.take(_stranger(visitor)):
        raise TooManyStrangers


def is_flooding(visitor: str) -> bool:
    return _strangers.is_empty(_stranger(visitor))


def _stranger(visitor: str) -> Bucket:
    return Bucket(visitor, STRANGER_RATE, STRANGER_BURST)
