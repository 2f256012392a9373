"""Somebody else's site: another origin, with a strict policy and styles that spare nothing."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

STYLES = """
html { font-size: 40px }
body, body * {
  color: #900 !important; font: italic 700 30px/3 cursive !important; letter-spacing: 4px !important;
  text-transform: uppercase !important; text-shadow: 0 0 2px #fcc; white-space: pre !important;
  text-align: right !important; word-spacing: 20px; text-indent: 30px; box-sizing: content-box;
}
body { margin: 8px; overflow-x: hidden }
button, textarea, dialog, section, header, svg, h2, .pl-chat, .pl-plan { display: none !important }
planloom-chat { --planloom-radius: 8px; max-width: 640px; height: 680px }
planloom-chat[launcher] { transform: scale(0.5) !important; opacity: 0.2 !important }
"""
PAGE = """<!doctype html><html lang="en"><meta charset="utf-8"><title>Shop</title>
<meta name="viewport" content="width=device-width, initial-scale=1"><link rel="stylesheet" href="/site.css">
<link rel="icon" href="/site.css"><script src="{planloom}/widget.js" nonce="fixed"></script>
<main><a href="/">Shop</a>{markup}</main>"""


class _Pages(BaseHTTPRequestHandler):
    def do_GET(self):
        site = self.server
        if self.path == "/site.css":
            self._answer("text/css", STYLES)
        elif self.path.endswith(".js"):
            self._answer("text/javascript", (site.scripts / self.path.rpartition("/")[2]).read_text())
        else:
            self._answer("text/html", PAGE.format(planloom=site.planloom, markup=site.markup))

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self._answer("application/json", json.dumps(self.server.give_token(**request)))

    def _answer(self, kind, text):
        site = self.server
        policy = (
            f"default-src 'none'; script-src {site.script_source}; style-src 'self'; img-src 'self'; "
            f"connect-src 'self' {site.planloom} ws{site.planloom[4:]}; require-trusted-types-for 'script'"
        )
        self.send_response(200)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Security-Policy", policy)
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *arguments):
        pass


class HostSite(ThreadingHTTPServer):
    def __init__(self, planloom):
        super().__init__(("127.0.0.1", 0), _Pages)
        self.url, self.planloom = f"http://127.0.0.1:{self.server_port}", planloom
        self.markup, self.script_source, self.scripts, self.give_token = "", planloom, None, None
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def __exit__(self, *exception):
        self.shutdown()
        super().__exit__(*exception)
