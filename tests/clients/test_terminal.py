"""`planloom chat`, in a pipe and on a terminal."""

import os
import pty
import re
import select
import signal
import subprocess
from contextlib import aclosing

import aiohttp
import pytest

from planloom.terminal.picture import Picture
from planloom.terminal.remote import Remote
from tests.support.api import until
from tests.support.deployment import PLANLOOM
from tests.support.guides import USUAL
from tests.support.model_server import Reply
from tests.support.ports import free_port
from tests.support.projects import Project, analyst, at_stage
from tests.support.team import draft, script, step
from tests.support.tokens import expiring

ESCAPES = "\x1b]0;owned\x07\x1b[2J\x9b31m\r[red]text[/red]"
SPELT_OUT = r"\x1b]0;owned\x07\x1b[2J\x9b31m\r[red]text[/red]"


@pytest.fixture
def variables(api, tmp_path):
    """Settings that would stop any other command."""
    yield {
        "PLANLOOM_API_KEY": api.secret,
        "HOME": str(tmp_path / "home"),
        "DATABASE_URL": "nonsense",
        "TERM": "xterm",
    }
    assert not (tmp_path / "home").exists()


@pytest.fixture
def piped(variables):
    def piped(*arguments, lines=(), status=0):
        text = "\ufeff" + "".join(f"{line}\r\n" for line in lines)
        command = [PLANLOOM, "chat", *arguments]
        done = subprocess.run(command, input=text.encode(), env=variables, capture_output=True, timeout=90)
        output = (done.stdout + done.stderr).decode()
        assert (done.returncode, "Traceback" in output) == (status, False), output
        return output

    return piped


def test_a_plan_is_revised_executed_and_approved(piped, api, model, service):
    model.script = script(draft=[draft(step("a")), draft(step("b"), step("c", "b", member="gated"))])
    output = piped(api.url, "--agent", "reviewed", lines=["Pay", "/revise Look first", "/execute", "/yes"])
    assert service.steps() == ["b", "c"]
    for words in ("/execute  /revise TEXT  /discard", "/yes  /no", "[Complete]", "✓ Do c", "c done"):
        assert words in output
    assert output.count("> Pay") == 1


def test_a_notebook_plan_shows_its_code_and_is_run_while_a_colleagues_is_left_alone(piped, api, model):
    model.script = analyst(work={"wants": "talk"}, verdict={"reply": "change"}, chat="No files.")
    project = Project.of(api)
    colleague = project.chat()
    colleague.say("Add it up", plan=True)
    theirs = at_stage(colleague, "review")
    lines = ["List the files", "/plan Add up", "/execute"]
    output = piped(api.url, "--agent", "analyst", "--project", project.id, lines=lines)
    order = ["In another chat", "No files.", "> /plan", "print(x + 22)", "> /execute", "The answer is there."]
    assert re.search(".*".join(map(re.escape, order)), output, re.DOTALL), output
    assert project.printed()[-1] == "42"
    assert api.expect(200, "GET", f"/plans/{theirs['id']}")["revision"] == 1


def test_a_colleagues_plan_is_neither_waited_for_nor_preferred():
    def plan(id, stage, action):
        shown = {"version": 1, "kind": "notebook", "stalled": False, "stage": stage, "actions": [action]}
        return {"id": id, "document": {"conversation": id.split()[0]}, **shown}

    picture, running = Picture("mine"), plan("theirs 2", "running", "cancel")
    for each in (plan("mine", "review", "execute"), plan("theirs 1", "review", "execute"), running):
        picture.add_plan(each)
    assert (picture.plan_offering("execute")["id"], picture.busy) == ("mine", False)
    picture.take_over(running)
    assert picture.busy


def test_a_form_is_filled_in_with_a_file_and_the_conversation_resumed(piped, api, model, tmp_path):
    model.script = script(**USUAL)
    (scan := tmp_path / "scan.png").write_bytes(b"\x89PNG")
    first = piped(f"{api.url}/chat/#agent=intake", lines=["/form", "Ada"])
    conversation = first.split("Conversation ")[1][:36]
    second = piped(api.url, "--conversation", conversation, lines=["/form", "X123", "2021-04-03", scan])
    assert "✓ Your name: Ada" in second
    assert "✓ Scan: scan.png" in second
    assert "That completes “Getting started”." in second


def test_on_a_terminal_progress_is_live_escapes_are_text_and_ctrl_c_stops(variables, api, model, service):
    plan = {**draft(step("a"), step("b", "a", do="hold")), "title": "Plan \x1b[2J"}
    model.script = script(draft=plan, compose=Reply(f"{ESCAPES} two three", hang_after=2))
    keyboard, terminal = pty.openpty()
    seen = bytearray()

    def shows(words):
        while select.select([keyboard], [], [], 0)[0]:
            seen.extend(os.read(keyboard, 65536))
        return words.encode() in seen

    def wait_for(words):
        until(lambda: shows(words), seconds=40, explain=lambda: seen[-1500:])

    streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
    with subprocess.Popen(
        [PLANLOOM, "chat", api.url, "--agent", "composer"], env=variables, **streams
    ) as chat:
        try:
            os.write(keyboard, b"/nonsense\nWrite it\n")
            wait_for("There is no command /nonsense")
            wait_for("Step 2 of 2")
            service.gate.set()
            wait_for(SPELT_OUT)
            chat.send_signal(signal.SIGINT)
            wait_for("Stopped before it was finished.")
            chat.send_signal(signal.SIGINT)
            until(lambda: shows("") and chat.poll() is not None)
        finally:
            chat.kill()
            os.close(keyboard)
            os.close(terminal)
    assert chat.returncode == 130
    assert not any(escape.encode() in seen for escape in ("\x1b]0", "\x1b[2J", "\x9b", "\x07"))


def test_a_start_that_cannot_work_says_why(piped, api):
    assert "does not answer" in piped(f"http://127.0.0.1:{free_port()}", "--agent", "team", status=1)
    assert "no such agent" in piped(api.url, "--agent", "nobody", status=1)
    assert "starts with http" in piped("localhost:8000", status=1)


async def test_a_socket_whose_token_ends_comes_back_with_a_new_one(api):
    async with aiohttp.ClientSession() as http:
        remote = Remote(http, api.url, api.secret)
        await remote.start({"agent": "team"})
        remote._token = expiring(remote._token, -1)
        async with aclosing(remote.frames(lambda: 0)) as frames:
            refusal, loss, snapshot = [await anext(frames) for _ in range(3)]
    assert (refusal["code"], loss, snapshot["type"]) == ("token_expired", None, "snapshot")
