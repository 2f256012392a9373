"""Counts what this process commits, and logs each plan's end."""

import logging
from collections.abc import Sequence
from functools import cache
from typing import Any

from prometheus_client import Counter

from execution.core.orders import Change
from execution.kinds import conversation_of, is_over
from telemetry.metrics import EVENTS, PLANS_ENDED

logger = logging.getLogger(__name__)


def observe(changes: Sequence[Change[Any]]) -> None:
    for change in changes:
        for event in change.events:
            _counter(event.type).inc()
        if is_over(head := change.head) and not is_over(change.before):
            PLANS_ENDED.labels(head.state.kind, head.state.stage).inc()
            ids = {"plan": head.id, "conversation": conversation_of(head)}
            logger.info("A %s plan has ended as %s.", head.state.kind, head.state.stage, extra={"ids": ids})


@cache
def _counter(type: str) -> Counter:
    return EVENTS.labels(type)
