"""The demo's own MCP server: a shop's stock room, held in memory."""

import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from planloom.demo.threads import serving_in_thread

PLACEHOLDER_URL = "http://127.0.0.1/demo-tools"

Item = Literal["flour", "sugar", "butter"]


@contextmanager
def stock_room(port_file: Path) -> Iterator[str]:
    """Serve the tools on loopback, and give their URL."""
    listener = _listen(port_file)
    with serving_in_thread(_application, listener):
        port = listener.getsockname()[1]
        port_file.write_text(str(port))
        yield f"http://127.0.0.1:{port}/mcp"


def _listen(port_file: Path) -> socket.socket:
    # A plan that waits for approval has recorded the URL of the start that drafted it.
    with suppress(OSError, ValueError, OverflowError):
        return socket.create_server(("127.0.0.1", int(port_file.read_text())))
    return socket.create_server(("127.0.0.1", 0))


def _application() -> object:
    # The SDK takes a second to import, which the server's thread can spend beside the rest of start-up.
    from mcp import types
    from mcp.server import MCPServer

    server = MCPServer("Stock room", log_level=None)
    kilograms: dict[Item, int] = {"flour": 12, "sugar": 30, "butter": 2}

    @server.tool(annotations=types.ToolAnnotations(read_only_hint=True))
    async def check_stock(item: Item) -> str:
        """Say how many kilograms of an item are in stock."""
        return f"{kilograms[item]} kg of {item} in stock."

    @server.tool()
    async def order_stock(item: Item, quantity: Annotated[int, Field(gt=0)]) -> str:
        """Order more of an item. The quantity is in kilograms."""
        kilograms[item] += quantity
        return f"Ordered {quantity} kg of {item}. Now {kilograms[item]} kg in stock."

    return server.streamable_http_app(json_response=True, stateless_http=True)
