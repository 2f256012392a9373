"""What goes into a model call and what comes out. Free of Django, so that the pure core can name it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from tenants.vocabulary import ModelRole

# Few tokenisers fit more text than this into a token, so an estimate errs on the low side.
BYTES_PER_TOKEN = 4

Finish = Literal["stop", "length", "refused"]
Failure = Literal[
    "unassigned", "out_of_region", "too_long", "unreachable", "timeout", "overloaded", "rejected"
]


@dataclass(frozen=True)
class Line:
    role: Literal["user", "assistant"]
    text: str


@dataclass(frozen=True)
class Token:
    text: str
    #: The likeliest tokens at this place, itself included, with their log probabilities.
    rivals: Mapping[str, float]


@dataclass(frozen=True, kw_only=True)
class Prompt:
    system: str
    lines: tuple[Line, ...]
    max_tokens: int
    temperature: float | None = None
    schema: dict[str, Any] | None = None
    #: Asks for the answer's `tokens`, which not every endpoint gives.
    probabilities: bool = False
    #: Sees the text so far and its last token. Once it returns a text, that is the answer and the call ends.
    conclude: Callable[[str, Token], str | None] | None = None

    @property
    def estimated_tokens(self) -> int:
        texts = (self.system, *(line.text for line in self.lines))
        return sum(len(text.encode(errors="replace")) for text in texts) // BYTES_PER_TOKEN


class Usage(BaseModel):
    model_config = ConfigDict(frozen=True)

    role: ModelRole
    endpoint: str
    model: str
    region: str
    input_tokens: int
    output_tokens: int
    seconds: float
    outcome: Finish | Failure | Literal["cancelled"]


@dataclass(frozen=True)
class Completion:
    text: str
    finish: Finish
    usage: Usage
    tokens: tuple[Token, ...] = ()


class ModelError(Exception):
    """The call gave no answer. `usage` is None if no request left this process."""

    def __init__(
        self, failure: Failure, detail: str, usage: Usage | None = None, retry_after: float = 0
    ) -> None:
        super().__init__(detail)
        self.failure = failure
        self.usage = usage
        self.retry_after = retry_after

    @property
    def transient(self) -> bool:
        return self.failure in ("unreachable", "overloaded")

    @property
    def worth_retrying_now(self) -> bool:
        return self.transient and not self.retry_after
