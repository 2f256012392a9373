"""One request to a model through pydantic-ai, and what came of it."""

import json
from collections.abc import AsyncGenerator
from contextlib import aclosing
from typing import Any, Literal

from pydantic_ai import direct, messages
from pydantic_ai.models import Model, ModelRequestParameters
from pydantic_ai.models.openai import OpenAIChatModelSettings
from pydantic_ai.output import OutputObjectDefinition
from pydantic_ai.tools import ToolDefinition
from pydantic_ai.usage import RequestUsage

from tenants.gateway.calls import Completion, Failure, Finish, ModelError, Prompt, Token, Usage
from tenants.gateway.failures import BROKE_OFF, diagnose, objection, retry_after
from tenants.gateway.quirks import Parameter, Quirks
from tenants.models import Endpoint
from tenants.text import storable
from tenants.vocabulary import ModelRole

ANSWER = "answer"
MAX_TOKEN_COUNT = 2**31 - 1
# The most that Azure gives.
RIVALS = 5


class Exchange:
    """Records its outcome instead of raising, so that even a failed or abandoned request can be billed."""

    def __init__(self, model: Model, prompt: Prompt, quirks: Quirks) -> None:
        self._model = model
        self._prompt = prompt
        self._quirks = quirks
        self.outcome: Finish | Failure | Literal["cancelled"] = "cancelled"
        self.cause = ""
        self.retry_after: float | None = None
        self.input_tokens = self.output_tokens = 0
        self.tokens: tuple[Token, ...] = ()

    async def run(self, stream: bool) -> AsyncGenerator[str]:
        """Send the request and yield the answer's text, piece by piece if it is streamed.

        A request that is turned away over an untested parameter is sent again without it.
        """
        dropped: list[Parameter] = []
        while True:
            prompt = self._quirks.fit(self._prompt, without=dropped)
            try:
                async with aclosing(self._send(prompt, stream)) as pieces:
                    async for piece in pieces:
                        yield piece
            except Exception as error:
                if suspect := self._quirks.suspect(prompt, objection(error)):
                    dropped.append(suspect)
                    continue
                # The SDKs trust a 200's shape, so a garbled one surfaces as any exception at all.
                self.fail(*diagnose(error))
                self.retry_after = retry_after(error)
            else:
                # Only the last one is known to have made the difference.
                self._quirks.refused.update(dropped[-1:])
            return

    async def _send(self, prompt: Prompt, stream: bool) -> AsyncGenerator[str]:
        options: dict[str, Any] = {
            "model_settings": _settings(prompt),
            "model_request_parameters": _parameters(self._model, prompt.schema),
            "instrument": False,
        }
        if stream:
            async with direct.model_request_stream(self._model, _history(prompt), **options) as events:
                try:
                    async for event in events:
                        if piece := _new_text(event):
                            yield storable(piece)
                finally:
                    self._count(events.usage)
            response = events.get()
            rest = _tool_input(response)
        else:
            response = await direct.model_request(self._model, _history(prompt), **options)
            self._count(response.usage)
            texts = (part.content for part in response.parts if isinstance(part, messages.TextPart))
            rest = _tool_input(response) or "".join(texts)
            if prompt.schema and rest.strip() and not rest.lstrip().startswith("{"):
                self._quirks.ignores_schemas = True
        if rest:
            yield storable(rest)
        self.tokens = _tokens(response)
        self._finish(response)

    def fail(self, failure: Failure, cause: str) -> None:
        self.outcome, self.cause = failure, cause

    def usage(self, role: ModelRole, endpoint: Endpoint, seconds: float) -> Usage:
        return Usage(
            role=role,
            endpoint=endpoint.name,
            model=endpoint.model,
            region=endpoint.region,
            input_tokens=self.input_tokens,
            output_tokens=self.output_tokens,
            seconds=round(seconds, 3),
            outcome=self.outcome,
        )

    def completion(self, text: str, usage: Usage) -> Completion:
        """Raises `ModelError` if the request failed."""
        match self.outcome:
            case "stop" | "length" | "refused" as finish:
                return Completion(text, finish, usage, self.tokens)
            case failure:
                assert failure != "cancelled"
                raise ModelError(
                    failure, f"Endpoint {usage.endpoint} {self.cause}.", usage, self.retry_after or 0
                )

    def _count(self, usage: RequestUsage) -> None:
        self.input_tokens = min(max(int(usage.input_tokens), 0), MAX_TOKEN_COUNT)
        self.output_tokens = min(max(int(usage.output_tokens), 0), MAX_TOKEN_COUNT)

    def _finish(self, response: messages.ModelResponse) -> None:
        match response.finish_reason:
            case "length":
                self.outcome = "length"
            case "content_filter":
                self.outcome = "refused"
            case "error":
                self.fail("overloaded", "gave up in the middle of its answer")
            case None if "finish_reason" not in (response.provider_details or {}):
                self.fail("unreachable", BROKE_OFF)
            case _:
                self.outcome = "stop"


def _history(prompt: Prompt) -> list[messages.ModelMessage]:
    history: list[messages.ModelMessage] = []
    if prompt.system:
        history.append(messages.ModelRequest([messages.SystemPromptPart(storable(prompt.system))]))
    for line in prompt.lines:
        if line.role == "user":
            history.append(messages.ModelRequest([messages.UserPromptPart(storable(line.text))]))
        else:
            history.append(messages.ModelResponse([messages.TextPart(storable(line.text))]))
    return history


def _settings(prompt: Prompt) -> OpenAIChatModelSettings:
    settings = OpenAIChatModelSettings(max_tokens=prompt.max_tokens)
    if prompt.temperature is not None:
        settings["temperature"] = prompt.temperature
    if prompt.probabilities:
        settings["openai_logprobs"], settings["openai_top_logprobs"] = True, RIVALS
    return settings


def _tokens(response: messages.ModelResponse) -> tuple[Token, ...]:
    return tuple(
        Token(each["token"], {rival["token"]: rival["logprob"] for rival in (*each["top_logprobs"], each)})
        for each in (response.provider_details or {}).get("logprobs", ())
    )


def _parameters(model: Model, schema: dict[str, Any] | None) -> ModelRequestParameters:
    if schema is None:
        return ModelRequestParameters()
    if model.profile.get("supports_json_schema_output"):
        shape = OutputObjectDefinition(schema, name=ANSWER, strict=True)
        return ModelRequestParameters(output_mode="native", output_object=shape)
    # Older Claude models keep to a schema only as the input of a tool that they are made to call.
    tool = ToolDefinition(
        name=ANSWER, description="Give your answer.", parameters_json_schema=schema, kind="output"
    )
    return ModelRequestParameters(output_mode="tool", output_tools=[tool], allow_text_output=False)


def _new_text(event: messages.ModelResponseStreamEvent) -> str:
    match event:
        case messages.PartStartEvent(part=messages.TextPart(content=text)):
            return text
        case messages.PartDeltaEvent(delta=messages.TextPartDelta(content_delta=text)):
            return text
        case _:
            return ""


def _tool_input(response: messages.ModelResponse) -> str:
    for call in response.tool_calls:
        if call.tool_name == ANSWER:
            return (
                call.args if isinstance(call.args, str) else json.dumps(call.args or {}, ensure_ascii=False)
            )
    return ""
