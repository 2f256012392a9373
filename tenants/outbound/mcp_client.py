"""One visit to an MCP server: agree on a revision, do one thing, and leave."""

import json
from collections.abc import Awaitable, Callable, Mapping
from importlib.metadata import version
from typing import Any, TypeVar

from mcp import ClientSession, MCPError, types
from pydantic import ValidationError

from tenants.outbound.guard import Outbound, OutboundError, Reach
from tenants.outbound.mcp_wire import Wire
from tenants.outbound.tools import Tool, ToolResult
from tenants.text import storable

MAX_TOOLS = 200
PLANLOOM = types.Implementation(name="planloom", version=version("planloom"))

T = TypeVar("T")


class Client:
    def __init__(
        self, url: str, outbound: Outbound, reach: Reach, headers: Mapping[str, str], seconds: float
    ) -> None:
        self._seconds = seconds
        self._wire = Wire(url, outbound, reach, headers, seconds)
        # Validating would ask the server for the schema after the tool has acted, and could lose the result.
        self._session = ClientSession(
            dispatcher=self._wire, client_info=PLANLOOM, validate_tool_results=False
        )

    async def list_tools(self) -> list[Tool]:
        return await self._visit(self._list)

    async def call_tool(self, name: str, arguments: dict[str, Any], max_bytes: int) -> ToolResult:
        self._wire.max_call_bytes = max_bytes
        return await self._visit(lambda: self._call(name, arguments))

    async def _visit(self, errand: Callable[[], Awaitable[T]]) -> T:
        async with self._session:
            try:
                await self._greet()
                return await errand()
            # The SDK has no one error for an answer that it cannot use.
            except Exception as error:
                failure = self._explain(error)
            finally:
                await self._wire.close()
        # Raised in the block, it would come out wrapped in an exception group.
        raise failure

    async def _greet(self) -> None:
        try:
            await self._session.discover()
            return
        except OutboundError as error:
            if error.kind != "broken":
                raise
        # Servers from before 2026-07-28 turn the question down, each in its own way.
        except (MCPError, RuntimeError, ValidationError):
            pass
        self._wire.agree_on((await self._session.initialize()).protocol_version)

    async def _list(self) -> list[Tool]:
        tools: dict[str, Tool] = {}
        cursor = None
        for _ in range(MAX_TOOLS):
            page = await self._session.list_tools(params=types.PaginatedRequestParams(cursor=cursor))
            tools |= {tool.name: tool for tool in map(_tool, page.tools)}
            if not (cursor := page.next_cursor) or len(tools) >= MAX_TOOLS:
                break
        return list(tools.values())[:MAX_TOOLS]

    async def _call(self, name: str, arguments: dict[str, Any]) -> ToolResult:
        if self._session.discover_result:
            # A stateless server may want arguments copied into headers. The SDK learns which from the list.
            await self._list()
        try:
            result = await self._session.call_tool(name, arguments, allow_input_required=True)
        except MCPError as error:
            return ToolResult(text=storable(error.message), is_error=True)
        if isinstance(result, types.InputRequiredResult):
            return ToolResult(text="The tool asked for more input, which cannot be given.", is_error=True)
        return ToolResult(text=storable(_text(result)), is_error=result.is_error)

    def _explain(self, error: Exception) -> OutboundError:
        match error:
            case OutboundError(kind="timeout"):
                # The guard's own words name only the time that was left for the last request.
                known = OutboundError(
                    "timeout", f"The tool server did not answer within {self._seconds:g} s."
                )
            case OutboundError():
                known = error
            case MCPError():
                known = OutboundError("broken", f"The tool server refused: {storable(error.message[:200])}")
            case _:
                known = OutboundError("broken", "A message to or from the tool server was not valid MCP.")
        if self._wire.may_have_acted:
            return (
                OutboundError("broken", str(known)) if known.kind in ("forbidden", "unreachable") else known
            )
        return known if known.kind == "forbidden" else OutboundError("unreachable", str(known))


def _tool(tool: types.Tool) -> Tool:
    return Tool(
        name=storable(tool.name),
        description=storable(tool.description or ""),
        input_schema=_storable_json(tool.input_schema),
    )


def _storable_json(value: Any) -> Any:
    match value:
        case str():
            return storable(value)
        case list():
            return [_storable_json(item) for item in value]
        case dict():
            return {storable(key): _storable_json(item) for key, item in value.items()}
        case _:
            return value


def _text(result: types.CallToolResult) -> str:
    parts = [part.resource if isinstance(part, types.EmbeddedResource) else part for part in result.content]
    text = "\n".join(
        part.text for part in parts if isinstance(part, types.TextContent | types.TextResourceContents)
    )
    if text or result.structured_content is None:
        return text
    return json.dumps(result.structured_content, ensure_ascii=False)
