"""The Chat Completions API, as OpenAI, Azure, Ollama and compatible servers speak it.

Spoken directly, since an SDK costs more for each call and each streamed word than the whole engine does.
"""

import json
import re
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import suppress
from typing import Any

import aiohttp
import orjson
from pydantic import BaseModel, ValidationError
from yarl import URL

from tenants.gateway.calls import Finish, Prompt, Token
from tenants.gateway.dialect import Address, Receipt
from tenants.gateway.failures import GAVE_UP, Failed, turned_away
from tenants.text import storable

# The most that Azure gives.
RIVALS = 5
FINISHES: dict[str, Finish] = {"length": "length", "content_filter": "refused"}
MISTRAL = re.compile("(mis|minis|magis|codes|devs|mix|pix)tral", re.IGNORECASE)
FILTERED = re.compile(r'"code"\s*:\s*"content_filter"')


class Completions:
    def __init__(self, session: aiohttp.ClientSession, address: Address, key: str) -> None:
        self._session, self._model, self._url = session, address.model, _url(address)
        self._headers = {"Content-Type": "application/json"}
        if key and address.api == "azure" and address.api_version:
            self._headers["api-key"] = key
        elif key:
            self._headers["Authorization"] = f"Bearer {key}"
        # OpenAI's reasoning models refuse the older name. Ollama and its like ignore the newer, and Mistral's
        # models on Azure refuse it.
        hosted = address.api == "azure" or (self._url.host or "").endswith(
            (".openai.com", ".openai.azure.com")
        )
        self._cap = "max_completion_tokens" if hosted and not MISTRAL.search(address.model) else "max_tokens"

    async def send(self, prompt: Prompt, receipt: Receipt, *, stream: bool) -> AsyncGenerator[str]:
        watched = prompt.probabilities and prompt.conclude is not None
        body, speech = orjson.dumps(self._body(prompt, stream or watched)), _Speech()
        async with self._session.post(
            self._url, data=body, headers=self._headers, allow_redirects=False
        ) as response:
            if response.status >= 300:
                words = (await response.read()).decode(errors="replace")
                # Azure's filter on the prompt, unlike that on the answer, comes as an error.
                if not (response.status == 400 and FILTERED.search(words)):
                    raise turned_away(response.status, words, response.headers)
                receipt.finish = "refused"
            elif not (stream or watched) or response.content_type == "application/json":
                # Not orjson, which refuses the lone surrogates that a model can write.
                whole = json.loads(await response.read())
                text = speech.hear(_take(whole, "message", receipt))
                receipt.tokens, receipt.finish = _tokens(whole), receipt.finish or "stop"
                if text:
                    yield text
            elif watched:
                if text := speech.hear(await _watch(_events(response.content), prompt, receipt)):
                    yield text
            else:
                async for chunk in _events(response.content):
                    if text := speech.hear(_take(chunk, "delta", receipt)):
                        yield text
        if text := speech.rest():
            yield text

    def _body(self, prompt: Prompt, stream: bool) -> dict[str, Any]:
        said = [("system", prompt.system)] if prompt.system else []
        said += [(line.role, line.text) for line in prompt.lines]
        body = {
            "model": self._model,
            "messages": [{"role": role, "content": storable(text)} for role, text in said],
            self._cap: prompt.max_tokens,
            "stream": stream,
        }
        if stream:
            body["stream_options"] = {"include_usage": True}
        if prompt.temperature is not None:
            body["temperature"] = prompt.temperature
        if prompt.probabilities:
            body |= {"logprobs": True, "top_logprobs": RIVALS}
        if prompt.schema:
            shape = {"name": "answer", "schema": prompt.schema, "strict": True}
            body["response_format"] = {"type": "json_schema", "json_schema": shape}
        return body


def _url(address: Address) -> URL:
    base = address.base_url.rstrip("/")
    if address.api == "azure":
        resource = URL(re.sub("(/openai)?(/v1)?$", "", base))
        if address.api_version:
            deployment = resource / "openai/deployments" / address.model / "chat/completions"
            return deployment % {"api-version": address.api_version}
        if not base.endswith("/v1"):
            return resource / "openai/v1/chat/completions"
    return URL(base) / "chat/completions"


async def _events(content: aiohttp.StreamReader) -> AsyncIterator[Any]:
    unfinished = b""
    async for block in content.iter_any():
        *lines, unfinished = (unfinished + block).split(b"\n")
        for line in lines:
            if line.startswith(b"data:") and (data := line[5:].strip()) != b"[DONE]":
                yield json.loads(data.decode())


async def _watch(chunks: AsyncIterator[Any], prompt: Prompt, receipt: Receipt) -> str:
    assert prompt.conclude
    written, tokens = "", list[Token]()
    async for chunk in chunks:
        written += _take(chunk, "delta", receipt)
        tokens += (new := _tokens(chunk))
        if new and (whole := prompt.conclude(written, new[-1])) is not None:
            # A server counts only at the end, which will not come.
            receipt.count(prompt.estimated_tokens, len(tokens))
            written, receipt.finish = whole, "stop"
            break
    receipt.tokens = tuple(tokens)
    return written


def _take(answer: Any, part: str, receipt: Receipt) -> str:
    """The text of a whole answer or of a chunk. All else that it tells goes on the receipt."""
    if usage := answer.get("usage"):
        receipt.count(usage.get("prompt_tokens") or 0, usage.get("completion_tokens") or 0)
    if answer.get("error"):
        raise Failed("overloaded", GAVE_UP)
    if part == "delta" and not answer.get("choices"):
        return ""
    choice = answer["choices"][0]
    # Azure's verdicts on the text so far come as chunks without a delta.
    message = choice[part] if part == "message" else choice.get(part) or {}
    if message.get("refusal"):
        receipt.finish = "refused"
    if (reason := choice.get("finish_reason")) == "error":
        raise Failed("overloaded", GAVE_UP)
    if reason:
        receipt.finish = receipt.finish or FINISHES.get(reason, "stop")
    if isinstance(content := message.get("content") or "", list):
        # Mistral's reasoning models send thoughts and text as parts.
        content = "".join(each["text"] for each in content if each["type"] == "text")
    return storable(content)


class _Rival(BaseModel):
    token: str
    logprob: float


class _Place(_Rival):
    top_logprobs: list[_Rival] = []


class _Probabilities(BaseModel):
    content: list[_Place]


def _tokens(answer: Any) -> tuple[Token, ...]:
    if answer.get("choices") and (given := answer["choices"][0].get("logprobs")):
        # Some servers give them in a shape of their own, and the answer is good without them.
        with suppress(ValidationError):
            return tuple(
                Token(place.token, {each.token: each.logprob for each in (*place.top_logprobs, place)})
                for place in _Probabilities.model_validate(given).content
            )
    return ()


class _Speech:
    """Leaves out the thoughts, in tags, with which some models open their answer."""

    OPEN, CLOSE = "<think>", "</think>"

    def __init__(self) -> None:
        self._held: str | None = ""

    def hear(self, text: str) -> str:
        if self._held is None:
            return text
        self._held += text
        opening = self._held.lstrip()
        if opening.startswith(self.OPEN):
            said = opening.partition(self.CLOSE)[2].lstrip()
        else:
            said = "" if self.OPEN.startswith(opening) else self._held
        if said:
            self._held = None
        return said

    def rest(self) -> str:
        return self._held if self._held and self.OPEN not in self._held else ""
