"""What each provider's API is reduced to: text as it arrives, and a receipt for the rest."""

from collections.abc import AsyncGenerator
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from tenants.gateway.calls import Finish, Prompt, Token

MAX_TOKEN_COUNT = 2**31 - 1


class Address(NamedTuple):
    """All of an endpoint that its dialect is built from."""

    api: str
    base_url: str
    model: str
    api_version: str
    sealed_key: str


@dataclass(slots=True)
class Receipt:
    """Filled in as the answer arrives, so that an abandoned one can be billed for as much as is known."""

    input_tokens: int = 0
    output_tokens: int = 0
    tokens: tuple[Token, ...] = ()
    finish: Finish | None = None

    def count(self, read: int, written: int) -> None:
        self.input_tokens = min(max(int(read), 0), MAX_TOKEN_COUNT)
        self.output_tokens = min(max(int(written), 0), MAX_TOKEN_COUNT)


class Dialect(Protocol):
    def send(self, prompt: Prompt, receipt: Receipt, *, stream: bool) -> AsyncGenerator[str]:
        """Raises `Failed`, an error of aiohttp's or, if the answer is garbled, any exception at all."""
