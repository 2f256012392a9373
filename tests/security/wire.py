"""Requests and sockets with headers of the test's choosing."""

import json
from contextlib import closing, contextmanager
from http.client import HTTPConnection

import pytest
from websockets import ConnectionClosed
from websockets.sync.client import connect

from tests.support.api import Answer, Socket


def call(url, method, path, secret="", body=None, **headers):
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    with closing(HTTPConnection(url.removeprefix("http://"), timeout=60)) as connection:
        connection.request(
            method, path, body and json.dumps(body), {"Authorization": f"Bearer {secret}", **headers}
        )
        response = connection.getresponse()
        content = response.read()
    is_json = "json" in response.headers.get("Content-Type", "")
    return Answer(response.status, json.loads(content) if is_json else content, response.headers)


@contextmanager
def hello(chat, token=None, origin=None):
    address = f"ws{chat.user.sockets[4:]}/ws/v1/conversations/{chat.id}"
    with connect(address, proxy=None, origin=origin) as connection:
        socket = Socket(connection)
        socket.send(type="hello", token=token or chat.user.secret)
        yield socket


def dismissal(socket):
    """The code of the error, and that of the close which follows it."""
    code = socket.next_of("error")["code"]
    with pytest.raises(ConnectionClosed) as closed:
        socket.next()
    return code, closed.value.rcvd.code
