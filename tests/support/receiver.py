"""A tenant's server that receives webhooks. Its path says how it answers."""

import json
from typing import NamedTuple

from tests.support.loopback import Handler, LoopbackServer


class Post(NamedTuple):
    path: str
    headers: dict
    content: bytes

    @property
    def body(self):
        return json.loads(self.content)


class _Handler(Handler):
    def do_POST(self):
        content = self.content()
        self.server.posts.append(Post(self.path, dict(self.headers), content))
        if self.path == "/slow":
            self.server.gate.wait(60)
        status = self.server.status
        self.answer(status=status, headers={"Retry-After": "600"} if status == 429 else None)


class Receiver(LoopbackServer):
    def __init__(self):
        super().__init__(_Handler)
        self.posts, self.status = [], 200

    def told(self, type):
        found = (post.body["data"] for post in self.posts if post.body["type"] == type)
        return sorted(found, key=lambda data: data.get("version", 0))
