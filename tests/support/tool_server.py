"""A real MCP server, made with the SDK, on loopback in its own thread."""

import asyncio
import socket
import threading
import time

from mcp.server import MCPServer

from planloom.demo.threads import serving_in_thread

GATE_SECONDS = 60


class ToolServer:
    """`calls` holds the name and arguments of each tool that began to run. `slow` waits for `gate`."""

    def __init__(self) -> None:
        self.calls: list[tuple[str, dict[str, object]]] = []
        self.gate = threading.Event()
        self.sdk = MCPServer("tools", log_level=None)
        for tool in (self.look_up, self.place_order, self.slow, self.broken):
            self.sdk.add_tool(tool)

    def __enter__(self) -> "ToolServer":
        listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{listener.getsockname()[1]}/mcp"
        self._serving = serving_in_thread(self.sdk.streamable_http_app, listener)
        self._serving.__enter__()
        return self

    def __exit__(self, *_: object) -> None:
        self.gate.set()
        self._serving.__exit__(None, None, None)

    async def look_up(self, item: str) -> str:
        """Give the price of an item."""
        self.calls.append(("look_up", {"item": item}))
        return f"{item} costs 5"

    async def place_order(self, item: str, quantity: int) -> str:
        """Order an item."""
        self.calls.append(("place_order", {"item": item, "quantity": quantity}))
        return f"ordered {quantity} {item}"

    async def slow(self) -> str:
        """Take a long time."""
        self.calls.append(("slow", {}))
        deadline = time.monotonic() + GATE_SECONDS
        # Polled, since a thread that waited would outlive a cancelled call.
        while not self.gate.is_set() and time.monotonic() < deadline:  # noqa: ASYNC110
            await asyncio.sleep(0.01)
        return "done"

    async def broken(self) -> str:
        """Fail."""
        self.calls.append(("broken", {}))
        raise RuntimeError("The tool is out of order.")
