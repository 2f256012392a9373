"""Whom a decision may ask. Live turns and `planloom eval` differ only in the counsel that they pass."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass

from tenants.gateway.calls import Completion, Prompt

Ask = Callable[[Prompt], Awaitable[Completion]]
Compare = Callable[[Sequence[str], Sequence[str]], Awaitable[list[list[float]] | None]]


@dataclass(frozen=True)
class Counsel:
    #: Raises `ModelError`.
    ask: Ask
    #: How alike each of the first texts is to each of the second. None if there is no telling.
    compare: Compare
