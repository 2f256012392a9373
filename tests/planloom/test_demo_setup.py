"""What the demo and the test services are built from: programs, daemons, ports and downloads."""

import hashlib
import json
import socket
import subprocess
import sys
from contextlib import contextmanager

import pytest
from huggingface_hub import constants

from planloom.demo import address
from planloom.demo.daemons import daemon, is_listening
from planloom.demo.errors import SetupError
from planloom.demo.own_model import doubts_about
from planloom.demo.programs import NODE, locate
from planloom.demo.weights import WEIGHTS, download
from tests.support.api import until
from tests.support.loopback import Handler, LoopbackServer
from tests.support.ports import free_port

CONTENT = b"0123456789" * 100

# The listener is a grandchild, as Ollama's model runner is.
OWNER_OF_A_DAEMON = """
import sys
from pathlib import Path
from planloom.demo.daemons import daemon, is_listening

port, log = sys.argv[1:]
command = ["sh", "-c", '"$0" -m http.server --bind 127.0.0.1 "$1" & wait', sys.executable, port]
with daemon(command, log=Path(log), ready=lambda: is_listening(int(port)), cwd=Path(log).parent):
    print("ready", flush=True)
    sys.stdin.read()
"""


@contextmanager
def web_server(answer):
    class Scripted(Handler):
        def do_GET(self):
            status, headers, body = answer(self)
            self.answer(body, status, headers)

        def do_HEAD(self):
            self.do_GET()

    with LoopbackServer(Scripted) as server:
        yield server.url


@pytest.fixture
def ranges_asked(monkeypatch):
    """Stands in for Hugging Face, where every file holds `CONTENT`."""
    ranges = []

    def answer(request):
        headers = {"X-Repo-Commit": "0" * 40, "ETag": hashlib.sha256(CONTENT).hexdigest()}
        if not (wanted := request.headers["Range"]):
            return 200, headers, CONTENT
        ranges.append(wanted)
        return 206, headers, CONTENT[int(wanted.removeprefix("bytes=").removesuffix("-")) :]

    with web_server(answer) as url:
        template = url + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        yield ranges


def test_a_download_goes_on_from_where_it_stopped(ranges_asked, tmp_path):
    (tmp_path / WEIGHTS).write_bytes(CONTENT[:300])
    download("some/model", tmp_path)
    assert ranges_asked == ["bytes=300-"]
    assert (tmp_path / WEIGHTS).read_bytes() == CONTENT


def test_a_damaged_download_is_removed_so_that_the_next_start_works(ranges_asked, tmp_path):
    (tmp_path / WEIGHTS).write_bytes(b"damaged")
    with pytest.raises(SetupError, match="checksum"):
        download("some/model", tmp_path)
    download("some/model", tmp_path)
    assert (tmp_path / WEIGHTS).read_bytes() == CONTENT


@pytest.mark.parametrize("killed", [False, True])
def test_a_daemon_and_its_children_end_with_their_owner(tmp_path, killed):
    port = free_port()
    command = [sys.executable, "-c", OWNER_OF_A_DAEMON, str(port), tmp_path / "log"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as owner:
        assert owner.stdout.readline() == b"ready\n"
        if killed:
            owner.kill()
    until(lambda: not is_listening(port))


def test_a_daemon_that_dies_at_start_is_quoted(tmp_path):
    dying = daemon(["sh", "-c", "echo no memory"], log=tmp_path / "log", ready=lambda: False)
    with pytest.raises(SetupError, match="no memory"), dying:
        pass


def test_a_program_that_is_too_old_or_incomplete_is_passed_over(tmp_path, monkeypatch):
    builds = {"old": "v20.18.3", "without-npm": "v24.1.0", "good": "v22.12.0"}
    for name, version in builds.items():
        (tmp_path / name).mkdir()
        (tmp_path / name / "node").touch(mode=0o755)
        (tmp_path / name / "node").write_text(f"#!/bin/sh\necho {version}\n")
        if name != "without-npm":
            (tmp_path / name / "npm").touch()
    monkeypatch.setenv("PATH", ":".join(str(tmp_path / name) for name in builds))
    assert locate(NODE) == tmp_path / "good" / "node"


def test_the_default_port_gives_way_when_it_is_busy(monkeypatch):
    with socket.create_server(("127.0.0.1", free_port())) as busy:
        monkeypatch.setattr(address, "DEFAULT_PORT", busy.getsockname()[1])
        assert address.choose_port("127.0.0.1", None) != address.DEFAULT_PORT
    assert address.choose_port("127.0.0.1", None) == address.DEFAULT_PORT


@pytest.mark.parametrize(
    ("path", "model", "key", "doubt"),
    [
        ("/v1", "small", "right", None),
        ("/v1", "large", "right", "It has: small."),
        ("/v1", "small", "wrong", "PLANLOOM_DEMO_API_KEY"),
        ("", "small", "right", "end in /v1"),
    ],
)
def test_a_likely_mistake_about_a_model_server_is_pointed_out(path, model, key, doubt):
    def answer(request):
        if request.path != "/v1/models":
            return 404, {}, b""
        if request.headers["Authorization"] != "Bearer right":
            return 401, {}, b""
        return 200, {}, json.dumps({"data": [{"id": "small:latest"}]}).encode()

    with web_server(answer) as url:
        found = doubts_about(base_url=url + path, model=model, api="openai", key=key)
    assert found is None if doubt is None else doubt in found
