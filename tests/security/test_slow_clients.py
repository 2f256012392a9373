"""Clients that stall, never read or never stop, against a server with little patience."""

import json
import socket
from contextlib import ExitStack, contextmanager, suppress

import psutil
import pytest
from websockets import ConnectionClosed

from tests.security.wire import dismissal, hello
from tests.support.api import Socket, until
from tests.support.deployment import Deployment
from tests.support.shops import new_shops

MB = 2**20
UPGRADE = (
    "Upgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Version: 13\r\n"
    "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n"
)


@pytest.fixture(scope="module")
def shops(tmp_path_factory):
    with Deployment(tmp_path_factory.mktemp("home")) as deployment:
        deployment.env.update(PLANLOOM_CLIENT_SECONDS="2", PLANLOOM_MAX_SOCKETS="10")
        shops = new_shops(deployment, 2)
        deployment.start()
        yield shops
        assert "Traceback" not in deployment.log(), deployment.log()


@pytest.fixture
def server(shops):
    return psutil.Process(shops[0].deployment.webs[0].pid)


@pytest.fixture
def chat(shops):
    return shops[0].key().chat()


@contextmanager
def raw(chat, sent=b""):
    with socket.socket() as connection:
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
        connection.settimeout(30)
        connection.connect(("127.0.0.1", int(chat.user.url.rpartition(":")[2])))
        connection.sendall(sent)
        yield connection


def head(chat, line, more=""):
    return f"{line} HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {chat.user.secret}\r\n{more}\r\n".encode()


def frame(first_byte, payload=b""):
    length = bytes([0x80 | len(payload)]) if len(payload) < 126 else b"\xfe" + len(payload).to_bytes(2)
    return bytes([first_byte]) + length + bytes(4) + payload


def holds(server, connection):
    return any(each.raddr == connection.getsockname() for each in server.net_connections())


def test_each_kind_of_silence_ends_its_connection(chat, server):
    files = f"/api/v1/conversations/{chat.id}/files"
    download = f"GET {files}/{chat.upload('big', bytes(10 * MB))}"
    openings = {
        "nothing": b"",
        "half a head": b"GET /healthz HTTP/1.1\r\nHost:",
        "half a body": head(chat, f"POST {files}?name=a", "Content-Length: 9\r\n") + b"1234",
        "a refused body": head(chat, f"POST {files}?name=a", f"Content-Length: {11 * MB}\r\n"),
        "an unread answer": head(chat, download),
        "an unanswered ping": head(chat, f"GET /ws/v1/conversations/{chat.id}", UPGRADE),
    }
    with ExitStack() as stack:
        connections = {name: stack.enter_context(raw(chat, sent)) for name, sent in openings.items()}
        assert b" 413 " in connections["a refused body"].recv(100)
        connections["a refused body"].sendall(b"More")
        assert b" 408 " in connections["half a body"].recv(100)

        def held():
            return [name for name, connection in connections.items() if holds(server, connection)]

        until(lambda: not held(), explain=held)


def test_slow_uploads_and_unread_downloads_take_neither_memory_nor_threads(chat, server):
    files = f"/api/v1/conversations/{chat.id}/files"
    upload = head(chat, f"POST {files}?name=a", f"Content-Length: {10 * MB}\r\n") + bytes(9 * MB)
    until(lambda: server.cpu_percent(0.3) < 5)
    before = server.memory_info().rss
    with ExitStack() as stack:
        for _ in range(20):
            stack.enter_context(raw(chat, upload))
        assert server.memory_info().rss - before < 30 * MB
        download = head(chat, f"GET {files}/{chat.upload('big', bytes(6 * MB))}")
        for connection in [stack.enter_context(raw(chat, download)) for _ in range(36)]:
            assert b" 200 " in connection.recv(100)
        assert chat.user.is_healthy()


def test_a_head_that_never_ends_is_cut_off(chat):
    with raw(chat, b"GET /healthz HTTP/1.1\r\nX: " + b"x" * 70_000) as connection:
        assert b"can be 65,536 bytes" in connection.recv(1000)


@pytest.mark.parametrize("flood", ["pings", "fragments"])
def test_a_socket_that_sends_and_never_reads_is_dropped_and_takes_no_memory(chat, server, flood):
    before = peak = server.memory_info().rss
    with raw(chat, head(chat, f"GET /ws/v1/conversations/{chat.id}", UPGRADE)) as connection:
        assert b" 101 " in connection.recv(1000)
        connection.sendall(frame(0x81, json.dumps({"type": "hello", "token": chat.user.secret}).encode()))
        connection.sendall(frame(0x01))
        with suppress(ConnectionError):
            for _ in range(400):
                connection.sendall((frame(0x89, bytes(125)) if flood == "pings" else frame(0x00)) * 1000)
                peak = max(peak, server.memory_info().rss)
        until(lambda: not holds(server, connection))
    assert peak - before < 10 * MB


def test_a_frame_over_the_limit_closes_its_socket(chat):
    with chat.listen() as listener, pytest.raises(ConnectionClosed) as closed:  # noqa: PT012
        listener.send(type="message", text="x" * 1_000_000)
        listener.next()
    assert closed.value.rcvd is None or closed.value.rcvd.code == 1009
    assert chat.state()["messages"] == []


def test_sockets_are_capped_for_a_visitor_a_tenant_and_the_server(shops):
    visitor, customer, other = shops[0].key("client").chat(), shops[0].key().chat(), shops[1].key().chat()
    with ExitStack() as stack:
        for chat, room, who in (
            (visitor, 1, "Your address"),
            (customer, 4, "This tenant"),
            (other, 5, "This server"),
        ):
            for _ in range(room):
                stack.enter_context(chat.listen())
            with chat.open_socket() as connection:
                extra = Socket(connection)
                with suppress(ConnectionClosed):
                    extra.send(type="hello", token=chat.user.secret)
                assert dismissal(extra) == ("too_many_sockets", 4429)
                assert extra.frames[-1]["detail"].startswith(who)

    def is_let_in():
        with suppress(ConnectionClosed), hello(visitor) as returned:
            return returned.next()["type"] == "snapshot"

    # The server gives a socket's place back a moment after it has answered its close.
    until(is_let_in)
