"""A tenant's server that receives webhooks. Its path says how it answers."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple


class Post(NamedTuple):
    path: str
    headers: dict
    content: bytes

    @property
    def body(self):
        return json.loads(self.content)


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        content = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.posts.append(Post(self.path, dict(self.headers), content))
        if self.path == "/slow":
            self.server.gate.wait(60)
        self.send_response(self.server.status)
        self.send_header("Content-Length", "0")
        if self.server.status == 429:
            self.send_header("Retry-After", "600")
        self.end_headers()

    def log_message(self, *arguments):
        pass


class Receiver(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.posts, self.status, self.gate = [], 200, threading.Event()
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def told(self, type):
        found = (post.body["data"] for post in self.posts if post.body["type"] == type)
        return sorted(found, key=lambda data: data.get("version", 0))

    def __exit__(self, *exception):
        self.gate.set()
        self.shutdown()
        super().__exit__(*exception)
