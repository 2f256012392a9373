"""The MCP client, against a real server and against scripted ones, all on loopback."""

import asyncio
import socket
from ipaddress import ip_network
from typing import Annotated

import pytest
from aiohttp import web
from aiohttp.test_utils import RawTestServer
from pydantic import Field

from planloom.demo.tools import stock_room
from tenants.outbound.guard import Outbound, OutboundError
from tenants.outbound.mcp import ToolResult, call_tool, list_tools
from tenants.outbound.reach import Hosts, Reach
from tests.support.old_tool_server import OldServer, giving, hanging, reply, responding, saying, streaming
from tests.support.tool_server import ToolServer

LOOPBACK = Reach(private=Hosts(networks=frozenset({ip_network("127.0.0.1")})))
HANDSHAKE = ["server/discover", "initialize", "notifications/initialized"]
ONE_CALL = [*HANDSHAKE, "tools/call", "DELETE"]


@pytest.fixture
async def old():
    old = OldServer()
    async with RawTestServer(old.handle) as server:
        old.url = f"http://127.0.0.1:{server.port}/mcp?token=hush"
        yield old


@pytest.fixture
def real():
    with ToolServer() as server:
        yield server


@pytest.fixture
async def options():
    outbound = Outbound()
    yield {"outbound": outbound, "reach": LOOPBACK, "headers": {}, "seconds": 20}
    await outbound.close()


@pytest.fixture
def call(options):
    def call(url, name="act", arguments=None, **changes):
        return call_tool(url, name, arguments or {}, **{**options, "max_bytes": 5000, **changes})

    return call


async def kind_of(call):
    with pytest.raises(OutboundError) as caught:
        await call
    assert "hush" not in str(caught.value)
    return caught.value.kind


async def until(condition):
    async with asyncio.timeout(20):
        while not condition():  # noqa: ASYNC110
            await asyncio.sleep(0.01)


async def test_a_real_server_lists_its_tools(real, options):
    tools = {tool.name: tool for tool in await list_tools(real.url, **options)}
    assert list(tools) == ["look_up", "place_order", "slow", "broken"]
    assert tools["place_order"].description == "Order an item."
    assert tools["place_order"].input_schema["required"] == ["item", "quantity"]


async def test_a_real_tool_runs_once(real, call):
    order = {"item": "Käse", "quantity": 2}
    assert await call(real.url, "place_order", order) == ToolResult(text="ordered 2 Käse", is_error=False)
    assert real.calls == [("place_order", order)]


@pytest.mark.parametrize("name", ["broken", "missing", "place_order"])
async def test_a_tool_that_fails_is_unknown_or_lacks_arguments_gives_an_error_result(name, real, call):
    result = await call(real.url, name)
    assert result.is_error
    assert name in result.text


async def test_an_argument_is_copied_into_a_header_when_a_stateless_server_asks(real, call):
    @real.sdk.tool()
    def route(region: Annotated[str, Field(json_schema_extra={"x-mcp-header": "Region"})]) -> str:
        return region

    assert await call(real.url, "route", {"region": "north"}) == ToolResult(text="north", is_error=False)


async def test_a_slow_tool_times_out_and_is_not_called_again(real, call):
    assert await kind_of(call(real.url, "slow", seconds=3)) == "timeout"
    assert real.calls == [("slow", {})]


async def test_cancelling_ends_a_call_promptly_even_if_the_server_hangs(real, old, call, monkeypatch):
    def noting(outbound, method, *arguments, stream=Outbound.stream, **options):
        allowed[method] = options["seconds"]
        return stream(outbound, method, *arguments, **options)

    allowed = {}
    monkeypatch.setattr(Outbound, "stream", noting)
    old.answers |= {"tools/call": hanging, "DELETE": hanging}
    tasks = [asyncio.create_task(call(server.url, "slow", seconds=600)) for server in (real, old)]
    await until(lambda: real.calls and "tools/call" in old.seen)
    for task in tasks:
        task.cancel()
    # Neither server would answer within this time.
    await asyncio.wait(tasks, timeout=20)
    assert all(task.cancelled() for task in tasks)
    assert allowed["DELETE"] < 1
    await until(lambda: "DELETE" in old.seen)
    assert old.seen == ONE_CALL


async def test_an_old_server_gets_a_handshake_and_the_tenants_headers(old, call):
    assert (await call(old.url, headers={"Authorization": "Bearer k"})).text == "done"
    assert old.seen == ONE_CALL
    assert {headers["Authorization"] for headers in old.headers} == {"Bearer k"}


async def test_an_endless_list_is_followed_for_200_tools(old, options):
    async def page(request, message):
        start = int(message["params"].get("cursor", 0))
        schema = {"type": "object", "required": ["a\x00"]}
        tools = [{"name": f"t{n}", "inputSchema": schema} for n in range(start, start + 70)]
        return reply(message, result={"tools": tools, "nextCursor": str(start + 70)})

    old.answers["tools/list"] = page
    tools = await list_tools(old.url, **options)
    assert [tool.name for tool in tools] == [f"t{n}" for n in range(200)]
    assert tools[0].input_schema["required"] == ["a\ufffd"]


@pytest.mark.parametrize(
    ("result", "text"),
    [
        (saying("a\x00b\ud800"), "a\ufffdb\ufffd"),
        ({"content": [], "structuredContent": {"stock": "ä"}}, '{"stock": "ä"}'),
        ({"content": [{"type": "resource", "resource": {"uri": "note:1", "text": "hi"}}]}, "hi"),
        ({"content": [{"type": "image", "data": "", "mimeType": "image/png"}]}, ""),
    ],
)
async def test_a_result_becomes_storable_text(result, text, old, call):
    old.answers["tools/call"] = giving(result=result)
    assert await call(old.url) == ToolResult(text=text, is_error=False)


@pytest.mark.parametrize("status", [200, 400])
async def test_a_json_rpc_error_is_an_error_result(status, old, call):
    old.answers["tools/call"] = giving(status=status, error={"code": -32000, "message": "No\x00"})
    assert await call(old.url) == ToolResult(text="No\ufffd", is_error=True)


async def test_a_ping_is_answered_and_the_result_is_taken_from_a_stream_that_stays_open(old, call):
    async def answer(request, message):
        await streaming(
            request, {"id": "p", "method": "ping"}, {"id": message["id"], "result": saying("streamed")}
        )
        await hanging(request, message)

    async def pong(request, message):
        pongs.append(message)
        return web.Response(status=202)

    pongs = []
    old.answers |= {"tools/call": answer, "POST": pong}
    assert (await call(old.url)).text == "streamed"
    assert pongs == [{"jsonrpc": "2.0", "id": "p", "result": {}}]


async def breaking_off(request, message):
    response = await streaming(request)
    request.transport.close()
    return response


REDIRECT = responding(status=307, headers={"Location": "/elsewhere"})
FAILURES = {
    "a stream that breaks": (breaking_off, "broken"),
    "a stream that ends early": (lambda request, message: streaming(request), "broken"),
    "a redirect": (REDIRECT, "broken"),
    "a gateway's error": (responding(status=502, text="Bad gateway"), "broken"),
    "a malformed result": (giving(result={"content": 1}), "broken"),
    "an oversize answer": (giving(result=saying("x" * 3_000_000)), "too_large"),
    "silence": (hanging, "timeout"),
}


@pytest.mark.parametrize("failure", FAILURES)
async def test_a_call_that_fails_may_have_acted_and_is_neither_sent_again_nor_resumed(failure, old, call):
    old.answers["tools/call"], kind = FAILURES[failure]
    assert await kind_of(call(old.url, seconds=2 if failure == "silence" else 20)) == kind
    assert old.seen == ONE_CALL


@pytest.mark.parametrize("failure", FAILURES)
async def test_any_failure_in_the_handshake_means_that_the_call_was_not_sent(failure, old, call):
    old.answers["initialize"], _ = FAILURES[failure]
    assert await kind_of(call(old.url, seconds=2 if failure == "silence" else 20)) == "unreachable"
    assert old.seen == ["server/discover", "initialize"]


async def test_a_server_that_goes_away_after_the_handshake_was_not_sent_the_call(old, call):
    async def last_answer(request, message):
        listening.close()
        response = web.Response(status=202)
        response.force_close()
        return response

    old.answers["notifications/initialized"] = last_answer
    listener = socket.create_server(("127.0.0.1", 0))
    listening = await asyncio.get_running_loop().create_server(web.Server(old.handle), sock=listener)
    assert await kind_of(call(f"http://127.0.0.1:{listener.getsockname()[1]}")) == "unreachable"
    assert old.seen == HANDSHAKE


@pytest.mark.parametrize("reach", [Reach(), Reach(pinned=True)])
async def test_an_address_that_was_not_granted_gets_no_request(reach, old, call, options):
    assert await kind_of(call(old.url, reach=reach)) == "forbidden"
    assert await kind_of(list_tools(old.url, **options | {"reach": reach})) == "forbidden"
    assert old.seen == []


async def test_the_environments_proxy_is_not_used(real, old, call, monkeypatch):
    for name in ("http_proxy", "all_proxy"):
        monkeypatch.setenv(name, old.url)
    monkeypatch.setenv("no_proxy", "")
    assert (await call(real.url, "look_up", {"item": "tea"})).text == "tea costs 5"
    assert old.seen == []


async def test_the_demos_stock_room_takes_orders_and_keeps_its_port_while_that_is_free(call, tmp_path):
    with stock_room(tmp_path / "port") as first:
        assert not (await call(first, "order_stock", {"item": "butter", "quantity": 5})).is_error
        assert (await call(first, "order_stock", {"item": "butter", "quantity": -1})).is_error
        assert (await call(first, "check_stock", {"item": "butter"})).text == "7 kg of butter in stock."
    with stock_room(tmp_path / "port") as second, stock_room(tmp_path / "port") as third:
        assert first == second != third
