"""Turns an endpoint into a pydantic-ai model. Slow to import, so only the gateway loads it, on a thread."""

import asyncio
import re
from typing import Any, NamedTuple

import aiohttp
import httpx2
from anthropic import AsyncAnthropic
from cryptography.fernet import InvalidToken
from openai import AsyncAzureOpenAI, AsyncOpenAI
from pydantic_ai.models import Model
from pydantic_ai.models.anthropic import AnthropicModel
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.profiles.openai import OpenAIModelProfile
from pydantic_ai.providers.anthropic import AnthropicProvider
from pydantic_ai.providers.azure import AzureProvider
from pydantic_ai.providers.ollama import OllamaProvider
from pydantic_ai.providers.openai import OpenAIProvider

from tenants.gateway.calls import ModelError, Prompt
from tenants.gateway.exchange import Exchange
from tenants.gateway.quirks import Quirks
from tenants.gateway.transport import Transport, open_session
from tenants.models import Endpoint
from tenants.sealing import unseal

CHAT = OpenAIModelProfile(
    supports_json_schema_output=True,
    # Otherwise a stream that breaks off passes for a finished answer.
    openai_chat_streaming_requires_finish_reason=True,
)
# Ollama and its like ignore max_completion_tokens, and enforce the keywords that OpenAI's schemas must drop.
COMPATIBLE_CHAT = CHAT | OpenAIModelProfile(
    openai_chat_supports_max_completion_tokens=False, json_schema_transformer=None
)


class Address(NamedTuple):
    """All of an endpoint that its model is built from."""

    api: str
    base_url: str
    model: str
    api_version: str
    sealed_key: str


class Providers:
    """Keeps a model per endpoint, and rebuilds it when the endpoint changes."""

    def __init__(self) -> None:
        self._session = open_session()
        self._models: dict[int, tuple[Address, Model]] = {}
        self._quirks: dict[int, Quirks] = {}
        self._building = asyncio.Lock()

    async def exchange(self, endpoint: Endpoint, prompt: Prompt) -> Exchange:
        address = Address(*(getattr(endpoint, field) for field in Address._fields))
        if not self._is_built(endpoint, address):
            async with self._building:
                if not self._is_built(endpoint, address):
                    model = await asyncio.to_thread(_build, endpoint.name, address, self._session)
                    self._models[endpoint.pk] = address, model
                    self._quirks.pop(endpoint.pk, None)
        quirks = self._quirks.get(endpoint.pk)
        if quirks is None or quirks.stored != endpoint.profile:
            quirks = self._quirks[endpoint.pk] = Quirks(endpoint.profile)
        return Exchange(self._models[endpoint.pk][1], prompt, quirks)

    async def close(self) -> None:
        await self._session.close()

    def _is_built(self, endpoint: Endpoint, address: Address) -> bool:
        return endpoint.pk in self._models and self._models[endpoint.pk][0] == address


def _build(name: str, address: Address, session: aiohttp.ClientSession) -> Model:
    try:
        transport = Transport(session, _credentials(address))
        model = _model(address, httpx2.AsyncClient(transport=transport, trust_env=False))
    except InvalidToken:
        cause = "a key that cannot be decrypted, as the server's secret has changed. Enter the key again"
    except httpx2.InvalidURL:
        cause = "a base_url that is not a valid address"
    else:
        # The first look at a profile loads a price list, which would otherwise stall the event loop.
        _ = model.profile
        return model
    raise ModelError("rejected", f"Endpoint {name} has {cause}.")


def _credentials(address: Address) -> dict[str, str]:
    key = unseal(address.sealed_key).strip() if address.sealed_key else ""
    if not key:
        return {}
    if address.api == "azure" and address.api_version:
        return {"api-key": key}
    return {"Authorization": f"Bearer {key}"}


def _model(address: Address, http: httpx2.AsyncClient) -> Model:
    url = address.base_url.rstrip("/")
    # The transport adds the real key; a placeholder keeps the SDKs from looking for one elsewhere.
    # The gateway's deadline covers the whole call, so they get no timeout of their own.
    options: dict[str, Any] = {"api_key": "unused", "http_client": http, "max_retries": 0, "timeout": None}
    match address.api:
        case "anthropic":
            claude = AsyncAnthropic(base_url=url.removesuffix("/v1"), open_telemetry=False, **options)
            return AnthropicModel(address.model, provider=AnthropicProvider(anthropic_client=claude))
        case "azure":
            azure = AzureProvider(openai_client=_azure_client(url, address.api_version, options))
            return OpenAIChatModel(address.model, provider=azure, profile=CHAT)
        case "ollama":
            ollama = OllamaProvider(openai_client=AsyncOpenAI(base_url=url, **options))
            return OpenAIChatModel(address.model, provider=ollama, profile=COMPATIBLE_CHAT)
        case _:
            openai = OpenAIProvider(openai_client=AsyncOpenAI(base_url=url, **options))
            hosted = httpx2.URL(url).host.endswith((".openai.com", ".openai.azure.com"))
            return OpenAIChatModel(
                address.model, provider=openai, profile=CHAT if hosted else COMPATIBLE_CHAT
            )


def _azure_client(url: str, api_version: str, options: dict[str, Any]) -> Any:
    resource = re.sub("(/openai)?(/v1)?$", "", url)
    if api_version:
        return AsyncAzureOpenAI(azure_endpoint=resource, api_version=api_version, **options)
    # Azure's versionless API takes a plain OpenAI client, which AzureProvider accepts but does not declare.
    return AsyncOpenAI(base_url=url if url.endswith("/v1") else f"{resource}/openai/v1", **options)
