"""`planloom demo`, run as a user runs it, against a scripted model."""

import json
import os
import re
import signal
import socket
import sqlite3
import subprocess
import sys
import urllib.request
from contextlib import ExitStack, closing
from pathlib import Path

import pytest

from planloom.demo.daemons import is_listening
from tests.support.model_server import ModelServer
from tests.support.ports import free_port
from tests.support.visitor import Visitor

CHAT_ADDRESS = re.compile(r"(http://\S+)/chat/#key=(\S+)&agent=(\S+)")
LOGIN = re.compile(r"(http://\S+)/workspace/\s+Email: (\S+)\s+Password: (\S+)")
STOP_SIGNALS = pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP], ids=repr)


class Demo(subprocess.Popen):
    def read_until(self, words):
        seen = ""
        while words not in seen:
            line = self.stdout.readline()
            assert line, f"The demo ended early:\n{seen}"
            seen += line
        return seen

    def ready(self):
        return self.read_until("Ctrl-C")

    def stop(self, number=signal.SIGINT):
        self.send_signal(number)
        assert "Traceback" not in self.communicate(timeout=30)[0]
        assert self.returncode == 0
        with pytest.raises(ProcessLookupError):
            os.killpg(self.pid, 0)

    def refusal(self):
        output = self.communicate(timeout=60)[0]
        assert self.returncode == 1
        assert "Traceback" not in output
        return output


@pytest.fixture
def demo(tmp_path):
    with ExitStack() as stack:

        def start(*flags, **variables):
            process = Demo(
                [Path(sys.executable).with_name("planloom"), "demo", *map(str, flags)],
                # Offline, so that a broken check cannot set off a download of gigabytes.
                env={**os.environ, "PLANLOOM_HOME": str(tmp_path), "HF_HUB_OFFLINE": "1", **variables},
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
                start_new_session=True,
            )
            stack.enter_context(process)
            stack.callback(process.kill)
            return process

        yield start


@pytest.fixture
def flags():
    with ModelServer(lambda call: "Hello.") as model:
        yield "--base-url", model.url, "--model", "scripted", "--port", free_port()


def fetch(url, key=None, body=None):
    headers = {"Authorization": f"Bearer {key}", "Content-Type": "application/json"} if key else {}
    request = urllib.request.Request(url, body and json.dumps(body).encode(), headers)
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=20) as response:
        return response.status, response.headers.get_content_type()


def in_database(home, statement):
    with closing(sqlite3.connect(home / "planloom.sqlite3")) as database, database:
        return database.execute(statement).fetchall()


def check_what_is_printed(output):
    addresses, logins = CHAT_ADDRESS.findall(output), LOGIN.findall(output)
    assert addresses
    assert logins
    for origin, key, agent in addresses:
        assert fetch(f"{origin}/chat/") == (200, "text/html")
        assert fetch(f"{origin}/api/v1/conversations", key, {"agent": agent})[0] == 201
    origin, _, agent = addresses[0]
    developer_key = re.search(r"Developer key\s+(\S+)", output)[1]
    assert fetch(f"{origin}/api/v1/conversations", developer_key, {"agent": agent, "user": "ada"})[0] == 201
    for origin, email, password in logins:
        visitor = Visitor(origin)
        assert visitor.sign_in(email, password).status == 302
        assert visitor.send("/workspace/").status == 200
        session = json.loads(visitor.send("/workspace/session").text)
        assert session["agents"]
        projects = visitor.send("/api/v1/projects", headers={"Authorization": f"Bearer {session['token']}"})
        assert projects.text.count("Bike rentals") == 1
    return addresses, logins


def test_what_is_printed_works_outlasts_a_restart_and_is_replaced_once_it_is_broken(demo, flags, tmp_path):
    """One story, since each start takes seconds. Each run is stopped by another signal."""

    def run(stop):
        running = demo(*flags)
        printed = check_what_is_printed(running.ready())
        assert "already running" in demo(*flags, "--port", 0).refusal()
        running.stop(stop)
        assert not is_listening(flags[-1])
        return printed, in_database(tmp_path, "SELECT digest FROM tenants_apikey")

    first = run(signal.SIGINT)
    assert run(signal.SIGTERM) == first
    assert (tmp_path / "demo-keys.json").stat().st_mode & 0o777 == 0o600
    in_database(tmp_path, "UPDATE tenants_person SET password = '!'")
    in_database(tmp_path, "DELETE FROM tenants_apikey")
    assert run(signal.SIGHUP) != first


@STOP_SIGNALS
def test_a_signal_stops_a_demo_that_is_still_starting(demo, number):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"http://127.0.0.1:{silent.getsockname()[1]}/v1"
        starting = demo("--base-url", url, "--model", "slow", "--port", 0)
        with silent.accept()[0]:
            starting.stop(number)


def test_a_busy_port_is_reported_before_any_download(demo, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        port = busy.getsockname()[1]
        assert f"port {port} is in use" in demo("--port", port).refusal()
    assert not (tmp_path / "models").exists()


def test_an_address_where_nothing_answers_is_named(demo):
    url = f"http://127.0.0.1:{free_port()}/v1"
    assert (
        f"no model server answers at {url}" in demo("--base-url", url, "--model", "m", "--port", 0).refusal()
    )


@pytest.mark.parametrize(
    ("wrong", "advice"),
    [
        (("--model", "m"), "both --base-url and --model"),
        (("--api", "azure"), "both --base-url and --model"),
        (("--base-url", "no-scheme", "--model", "m", "--port", 0), "base_url"),
        (("--port", 70000), "Check --host and --port"),
        (("--port", 0), "could not download"),
    ],
)
def test_a_start_that_cannot_work_says_what_to_do(demo, wrong, advice):
    assert advice in demo(*wrong).refusal()


def test_production_mode_is_refused(demo):
    unused = f"127.0.0.1:{free_port()}"
    refused = demo(DATABASE_URL=f"postgres://{unused}/planloom", REDIS_URL=f"redis://{unused}")
    assert "Unset DATABASE_URL and REDIS_URL" in refused.refusal()


@pytest.fixture(autouse=True)
def _hang_ups_are_heard():
    """Under nohup the demo would inherit an ignored SIGHUP, and rightly go on ignoring it."""
    before = signal.signal(signal.SIGHUP, signal.SIG_DFL)
    yield
    signal.signal(signal.SIGHUP, before)
