"""Somebody else's site: another origin, with a strict policy and styles that spare nothing."""

import json

from tests.support.loopback import Handler, LoopbackServer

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
<link rel="icon" href="/site.css">{script}
<main><a href="/">Shop</a>{markup}</main>"""
SCRIPT = '<script src="{}/widget.js" nonce="fixed"></script>'


class _Pages(Handler):
    def do_GET(self):
        site = self.server
        if self.path == "/site.css":
            self._answer("text/css", STYLES)
        elif self.path.endswith(".js"):
            self._answer("text/javascript", (site.scripts / self.path.rpartition("/")[2]).read_text())
        else:
            script = "" if "<script" in site.markup else SCRIPT.format(site.planloom)
            self._answer("text/html", PAGE.format(script=script, markup=site.markup))

    def do_POST(self):
        request = json.loads(self.content())
        self._answer("application/json", json.dumps(self.server.give_token(**request)))

    def _answer(self, kind, text):
        site = self.server
        policy = (
            f"default-src 'none'; script-src {site.script_source}; style-src 'self'; img-src 'self'; "
            f"connect-src 'self' {site.planloom} ws{site.planloom[4:]}; require-trusted-types-for 'script'"
        )
        self.answer(text.encode(), headers={"Content-Type": kind, "Content-Security-Policy": policy})


class HostSite(LoopbackServer):
    def __init__(self, planloom):
        super().__init__(_Pages)
        self.planloom = planloom
        self.markup, self.script_source, self.scripts, self.give_token = "", planloom, None, None
