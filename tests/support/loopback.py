"""The base of the tests' small HTTP servers."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Handler(BaseHTTPRequestHandler):
    def content(self):
        return self.rfile.read(int(self.headers["Content-Length"]))

    def answer(self, body=b"", status=200, headers=None):
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    def log_message(self, *arguments):
        pass


class LoopbackServer(ThreadingHTTPServer):
    """Serves inside a `with` block. A handler can wait for `gate`, which opens at its end."""

    request_queue_size = 128

    def __init__(self, handler):
        super().__init__(("127.0.0.1", 0), handler)
        self.url, self.gate = f"http://127.0.0.1:{self.server_port}", threading.Event()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.gate.set()
        self.shutdown()
        super().__exit__(*exception)
