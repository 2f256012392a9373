"""A client of the public API, as a user would write one."""

import json
import time
import urllib.error
import urllib.request
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from websockets.sync.client import connect

#: How long to wait for what must happen. Only a test that fails waits it out.
PATIENCE = 45

_opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def until(condition, *, seconds=PATIENCE, explain=str):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"Still not so after {seconds} s. {explain()}"
        time.sleep(0.02)
    return result


class Answer(NamedTuple):
    status: int
    body: Any
    headers: Any


@dataclass(frozen=True)
class Api:
    url: str
    secret: str = ""
    #: In production mode, another web process than the one that takes the REST calls.
    sockets: str = ""

    def call(self, method, path, body=None):
        data = json.dumps(body).encode() if isinstance(body, dict | list) else body
        headers = {"Authorization": f"Bearer {self.secret}", "Content-Type": "application/json"}
        address = self.url + (path if path == "/healthz" else f"/api/v1{path}")
        try:
            response = _opener.open(urllib.request.Request(address, data, headers, method=method), timeout=30)
        except urllib.error.HTTPError as error:
            response = error
        with response:
            content = response.read()
            parsed = json.loads(content) if "json" in response.headers["Content-Type"] else content
            return Answer(response.status, parsed, response.headers)

    def expect(self, status, method, path, body=None):
        answer = self.call(method, path, body)
        assert answer.status == status, answer
        return answer.body

    def is_healthy(self):
        try:
            return self.call("GET", "/healthz").status == 200
        except OSError:
            return False

    def chat(self, agent="team", **fields):
        entry = self.expect(201, "POST", "/conversations", {"agent": agent, **fields})
        return Chat(self, replace(self, secret=entry["token"]), entry["id"])


@dataclass(frozen=True)
class Chat:
    staff: Api
    user: Api
    id: str

    def say(self, text, **fields):
        return self.user.expect(202, "POST", f"/conversations/{self.id}/messages", {"text": text, **fields})

    def submit(self, *steps):
        return self.staff.expect(
            201, "POST", f"/conversations/{self.id}/plans", {"title": "A plan", "steps": steps}
        )

    def upload(self, name, content):
        return self.user.expect(201, "POST", f"/conversations/{self.id}/files?name={name}", content)["id"]

    def card(self, kind):
        return until(
            lambda: [card for card in self.state()["cards"] if card["kind"] == kind], explain=self.state
        )[0]

    def answer(self, kind, status=200, **body):
        return self.user.expect(
            status, "POST", f"/conversations/{self.id}/cards/{self.card(kind)['id']}", body
        )

    def settled(self):
        """The last reply, once no guided plan owes one."""
        until(lambda: not any(plan["replying"] for plan in self.state()["plans"]), explain=self.state)
        return self.replies()[-1]

    def state(self):
        return self.user.expect(200, "GET", f"/conversations/{self.id}")

    def replies(self, count=1, seconds=PATIENCE):
        def enough():
            texts = [each["text"] for each in self.state()["messages"] if each["role"] == "assistant"]
            return len(texts) >= count and texts

        return until(enough, seconds=seconds, explain=self.state)

    def ask(self, text):
        turn = self.say(text)["turn"]

        def reply():
            return [
                each
                for each in self.state()["messages"]
                if (each["turn"], each["role"]) == (turn, "assistant")
            ]

        return until(reply, explain=self.state)[0]["text"]

    def plan(self):
        """The newest plan, as staff see it."""
        return self.staff.expect(200, "GET", f"/plans/{until(lambda: self.state()['plans'])[-1]['id']}")

    def events(self, *types, of_plan=True):
        path = f"/plans/{self.plan()['id']}" if of_plan else f"/conversations/{self.id}"
        events = self.staff.expect(200, "GET", f"{path}/events")["results"]
        return [event for event in events if not types or event["type"] in types]

    def open_socket(self):
        return connect(f"ws{self.user.sockets[4:]}/ws/v1/conversations/{self.id}", proxy=None, max_size=None)

    @contextmanager
    def listen(self, after=0):
        with self.open_socket() as connection:
            socket = Socket(connection)
            socket.send(type="hello", token=self.user.secret, after=after)
            socket.snapshot = socket.next()
            assert socket.snapshot["type"] == "snapshot", socket.snapshot
            yield socket


class Socket:
    def __init__(self, connection):
        self.connection, self.frames = connection, []

    def send(self, **frame):
        self.connection.send(json.dumps(frame))

    def next(self, seconds=PATIENCE):
        self.frames.append(json.loads(self.connection.recv(seconds)))
        return self.frames[-1]

    def next_of(self, type):
        while (frame := self.next())["type"] != type:
            pass
        return frame

    def reply(self):
        while (message := self.next_of("message")["message"])["role"] != "assistant":
            pass
        return message

    def wait_for_text(self, text):
        while "".join(delta["text"] for delta in self.seen("delta")) != text:
            self.next_of("delta")

    def wait_for_banner(self, banner):
        while self.next_of("plan")["plan"]["banner"] != banner:
            pass

    def seen(self, type):
        return [frame.get(type, frame) for frame in self.frames if frame["type"] == type]
