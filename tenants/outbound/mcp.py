"""Lists and calls the tools of a tenant's MCP server, through the outbound guard."""

import asyncio
from collections.abc import Mapping
from importlib import import_module
from typing import TYPE_CHECKING, Any

from tenants.outbound.guard import Outbound, Reach
from tenants.outbound.tools import Tool, ToolResult

if TYPE_CHECKING:
    from tenants.outbound.mcp_client import Client

__all__ = ["Tool", "ToolResult", "call_tool", "list_tools"]

_loaded: "type[Client] | None" = None


async def list_tools(
    url: str, *, outbound: Outbound, reach: Reach, headers: Mapping[str, str], seconds: float
) -> list[Tool]:
    """No tool is called, so an `OutboundError` is always `forbidden` or `unreachable`."""
    client = await _client_class()
    return await client(url, outbound, reach, headers, seconds).list_tools()


async def call_tool(
    url: str,
    name: str,
    arguments: dict[str, Any],
    *,
    outbound: Outbound,
    reach: Reach,
    headers: Mapping[str, str],
    seconds: float,
    max_bytes: int,
) -> ToolResult:
    """Send the call at most once. An `OutboundError` is `forbidden` or `unreachable` if it was not sent."""
    client = await _client_class()
    return await client(url, outbound, reach, headers, seconds).call_tool(name, arguments, max_bytes)


async def _client_class() -> "type[Client]":
    global _loaded
    if _loaded is None:
        # Importing the SDK takes a second, which would hold up every other run on the loop.
        _loaded = (await asyncio.to_thread(import_module, "tenants.outbound.mcp_client")).Client
    return _loaded
