"""Anthropic's API, through pydantic-ai, which knows what each Claude model takes. Slow to import."""

import json
from collections.abc import AsyncGenerator
from contextlib import aclosing
from typing import Any

import aiohttp
import httpx2
from anthropic import APIStatusError, AsyncAnthropic
from pydantic_ai import direct, exceptions, messages
from pydantic_ai.models import Model, ModelRequestParameters
from pydantic_ai.models.anthropic import AnthropicModel
from pydantic_ai.output import OutputObjectDefinition
from pydantic_ai.providers.anthropic import AnthropicProvider
from pydantic_ai.settings import ModelSettings
from pydantic_ai.tools import ToolDefinition

from tenants.gateway.calls import Finish, Prompt
from tenants.gateway.dialect import Address, Receipt
from tenants.gateway.failures import BROKE_OFF, GAVE_UP, Failed, turned_away
from tenants.gateway.transport import Transport
from tenants.text import storable

ANSWER = "answer"


class Claude:
    def __init__(self, session: aiohttp.ClientSession, address: Address, key: str) -> None:
        transport = Transport(session, {"Authorization": f"Bearer {key}"} if key else {})
        # The transport adds the real key; a placeholder keeps the SDK from looking for one elsewhere.
        # The gateway's deadline covers the whole call, so it gets no timeout of its own.
        client = AsyncAnthropic(
            base_url=address.base_url.rstrip("/").removesuffix("/v1"),
            api_key="unused",
            http_client=httpx2.AsyncClient(transport=transport, trust_env=False),
            max_retries=0,
            timeout=None,
            open_telemetry=False,
        )
        self._model = AnthropicModel(address.model, provider=AnthropicProvider(anthropic_client=client))
        # The first look at a profile loads a price list, which would otherwise stall the event loop.
        _ = self._model.profile

    async def send(self, prompt: Prompt, receipt: Receipt, *, stream: bool) -> AsyncGenerator[str]:
        try:
            async with aclosing(self._send(prompt, receipt, stream)) as pieces:
                async for piece in pieces:
                    if piece:
                        yield storable(piece)
        except exceptions.ModelAPIError as error:
            if isinstance(cause := error.__cause__, APIStatusError) and cause.status_code >= 300:
                raise turned_away(cause.status_code, str(cause.body), cause.response.headers) from None
            if error.in_stream:
                raise Failed("overloaded", GAVE_UP) from None
            raise

    async def _send(self, prompt: Prompt, receipt: Receipt, stream: bool) -> AsyncGenerator[str]:
        settings = ModelSettings(max_tokens=prompt.max_tokens)
        if prompt.temperature is not None:
            settings["temperature"] = prompt.temperature
        options: dict[str, Any] = {
            "model_settings": settings,
            "model_request_parameters": _parameters(self._model, prompt.schema),
            "instrument": False,
        }
        if stream:
            async with direct.model_request_stream(self._model, _history(prompt), **options) as events:
                try:
                    async for event in events:
                        yield _new_text(event)
                finally:
                    receipt.count(events.usage.input_tokens, events.usage.output_tokens)
            response = events.get()
            yield _tool_input(response)
        else:
            response = await direct.model_request(self._model, _history(prompt), **options)
            receipt.count(response.usage.input_tokens, response.usage.output_tokens)
            texts = (part.content for part in response.parts if isinstance(part, messages.TextPart))
            yield _tool_input(response) or "".join(texts)
        receipt.finish = _finish(response)


def _finish(response: messages.ModelResponse) -> Finish:
    match response.finish_reason:
        case "length":
            return "length"
        case "content_filter":
            return "refused"
        case "error":
            raise Failed("overloaded", GAVE_UP)
        case None if "finish_reason" not in (response.provider_details or {}):
            raise Failed("unreachable", BROKE_OFF)
        case _:
            return "stop"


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
