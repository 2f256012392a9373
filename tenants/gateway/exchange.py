"""One request to a model, and what came of it."""

from collections.abc import AsyncGenerator
from contextlib import aclosing
from typing import Literal

from tenants.gateway.calls import Completion, Failure, Finish, ModelError, Prompt, Usage
from tenants.gateway.dialect import Dialect, Receipt
from tenants.gateway.failures import BROKE_OFF, diagnose
from tenants.gateway.quirks import Parameter, Quirks
from tenants.models import Endpoint
from tenants.vocabulary import ModelRole


class Exchange:
    """Records its outcome instead of raising, so that even a failed or abandoned request can be billed."""

    def __init__(self, dialect: Dialect, prompt: Prompt, quirks: Quirks) -> None:
        self._dialect = dialect
        self._prompt = prompt
        self._quirks = quirks
        self._receipt = Receipt()
        self.outcome: Finish | Failure | Literal["cancelled"] = "cancelled"
        self.cause = ""
        self.retry_after: float | None = None

    async def run(self, stream: bool) -> AsyncGenerator[str]:
        """Send the request and yield the answer's text, piece by piece if it is streamed.

        A request that is turned away over an untested parameter is sent again without it.
        """
        dropped: list[Parameter] = []
        while True:
            prompt = self._quirks.fit(self._prompt, without=dropped)
            try:
                async with aclosing(self._dialect.send(prompt, self._receipt, stream=stream)) as pieces:
                    async for piece in pieces:
                        if prompt.schema and not stream and piece.lstrip()[:1] not in ("", "{"):
                            self._quirks.ignores_schemas = True
                        yield piece
            except Exception as error:
                failed = diagnose(error)
                if suspect := self._quirks.suspect(prompt, failed.objection):
                    dropped.append(suspect)
                    continue
                self.fail(failed.failure, failed.cause)
                self.retry_after = failed.retry_after
            else:
                # Only the last one is known to have made the difference.
                self._quirks.refused.update(dropped[-1:])
                if self._receipt.finish:
                    self.outcome = self._receipt.finish
                else:
                    self.fail("unreachable", BROKE_OFF)
            return

    def fail(self, failure: Failure, cause: str) -> None:
        self.outcome, self.cause = failure, cause

    def usage(self, role: ModelRole, endpoint: Endpoint, seconds: float) -> Usage:
        return Usage(
            role=role,
            endpoint=endpoint.name,
            model=endpoint.model,
            region=endpoint.region,
            input_tokens=self._receipt.input_tokens,
            output_tokens=self._receipt.output_tokens,
            seconds=round(seconds, 3),
            outcome=self.outcome,
        )

    def completion(self, text: str, usage: Usage) -> Completion:
        """Raises `ModelError` if the request failed."""
        match self.outcome:
            case "stop" | "length" | "refused" as finish:
                return Completion(text, finish, usage, self._receipt.tokens)
            case failure:
                assert failure != "cancelled"
                raise ModelError(
                    failure, f"Endpoint {usage.endpoint} {self.cause}.", usage, self.retry_after or 0
                )
