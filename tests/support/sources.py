"""Stands in for arXiv and Hugging Face on a loopback port, in their documented reply formats."""

import json
from dataclasses import dataclass, field
from urllib.parse import quote, unquote, urlsplit

from tests.support.loopback import Handler, LoopbackServer

PAPER_ID = "2401.01234"
PAPER_TITLE = "Telling Penguin Species Apart by Their Measurements"
DATASET_ID = "example/penguins"
PENGUINS = b"""species,island,bill_length_mm,flipper_length_mm,body_mass_g
Adelie,Torgersen,38.4,184,3650
Adelie,Dream,40.2,191,3900
Chinstrap,Dream,48.7,196,3725
Chinstrap,Dream,50.1,199,3850
Gentoo,Biscoe,46.9,215,4950
Gentoo,Biscoe,49.3,222,5500
"""
FEED = f"""<?xml version="1.0" encoding="UTF-8"?>
<feed xmlns="http://www.w3.org/2005/Atom" xmlns:opensearch="http://a9.com/-/spec/opensearch/1.1/">
  <id>http://arxiv.org/api/example</id>
  <title>arXiv Query</title>
  <opensearch:totalResults>1</opensearch:totalResults>
  <entry>
    <id>http://arxiv.org/abs/{PAPER_ID}v2</id>
    <published>2024-01-02T10:00:00Z</published>
    <title>{PAPER_TITLE}</title>
    <summary>  We compare simple classifiers
  on bill and flipper lengths.
</summary>
    <author><name>A. Example</name></author>
    <link href="http://arxiv.org/abs/{PAPER_ID}v2" rel="alternate" type="text/html"/>
  </entry>
</feed>"""


@dataclass
class Reply:
    body: bytes = b""
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)
    delay: float = 0


class _Sources(Handler):
    def do_GET(self):
        self.server.requests.append(self.path)
        reply = self.server.reply_to(unquote(urlsplit(self.path).path))
        if not self.server.gate.wait(reply.delay):
            self.answer(reply.body, reply.status, reply.headers)


class MockSources(LoopbackServer):
    """`requests` lists each path with its query. `replies` overrides a path; `files` is the data set."""

    def __init__(self):
        super().__init__(_Sources)
        self.requests: list[str] = []
        self.replies: dict[str, Reply] = {}
        self.files = {"README.md": b"# Penguins\n", "train.csv": PENGUINS}

    def reply_to(self, path):
        if path in self.replies:
            return self.replies[path]
        if path == "/api/query":
            return Reply(FEED.encode(), headers={"Content-Type": "application/atom+xml"})
        if path == "/api/datasets":
            description = "\n\t\tPenguins\n\t\nBody measurements of three species."
            return json_reply(
                [{"id": DATASET_ID, "gated": False, "private": False, "description": description}]
            )
        if path == f"/api/datasets/{DATASET_ID}/tree/main":
            return json_reply(
                [
                    {"type": "file", "oid": "0" * 40, "size": len(body), "path": name}
                    for name, body in self.files.items()
                ]
            )
        for name, body in self.files.items():
            if path == f"/datasets/{DATASET_ID}/resolve/main/{name}":
                return Reply(status=302, headers={"Location": f"/storage/{quote(name)}"})
            if path == f"/storage/{name}":
                return Reply(body)
        return json_reply({"error": "Repository not found"}, 404)


def json_reply(value, status=200):
    return Reply(json.dumps(value).encode(), status, {"Content-Type": "application/json"})
