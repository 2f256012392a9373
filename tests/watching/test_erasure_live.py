"""Erasure over REST, while plans run, sockets are open and a project is shared. The log must still verify."""

import io
from uuid import uuid4
from zipfile import ZipFile

import psycopg
import pytest
from websockets.exceptions import ConnectionClosed

from tests.support.api import until
from tests.support.projects import Project, analyst, at_stage, cell, give
from tests.support.team import script, step

pytestmark = pytest.mark.both_modes


@pytest.fixture(scope="module")
def admin_key(deployment):
    return deployment.api("acme", "admin")


@pytest.fixture
def secret():
    return f"secret{uuid4().hex}"


def is_stored(deployment, text):
    """On SQLite, anywhere in its files. On PostgreSQL, in any row of any table."""
    if not deployment.production:
        return any(text.encode() in path.read_bytes() for path in deployment.folder.glob("planloom.sqlite3*"))
    with psycopg.connect(deployment.env["DATABASE_URL"], options="-c planloom.tenant=*") as database:
        tables = database.execute("SELECT tablename FROM pg_tables WHERE schemaname = 'public'").fetchall()
        return any(
            database.execute(f"SELECT FROM {table} t WHERE strpos(t::text, %s) > 0", [text]).fetchall()
            for (table,) in tables
        )


def test_erasure_stops_a_running_plan_and_closes_the_socket(
    deployment, api, admin_key, model, service, secret
):
    model.script = script("single", chat=f"You said {secret}.")
    chat = api.chat(user=secret, context={"note": secret})
    chat.ask(f"My word is {secret}")
    chat.upload(f"{secret}.txt", secret.encode() * 500)
    plan = chat.submit(step("a", do="hold"), step("b", "a"))
    until(service.steps)
    archive = ZipFile(io.BytesIO(admin_key.expect(200, "POST", "/users/export", {"user": secret})))
    assert secret.encode() in archive.read(f"{chat.id}/conversation.json")
    assert is_stored(deployment, secret)

    with chat.listen() as socket:
        receipt = admin_key.expect(200, "POST", "/users/erase", {"user": secret})
        service.gate.set()
        with pytest.raises(ConnectionClosed) as closed:
            socket.next_of("never")

    assert closed.value.rcvd.code == 4404
    assert (receipt["conversations"], receipt["files"]) == (1, 1)
    chat.user.expect(404, "POST", f"/conversations/{chat.id}/messages", {"text": "Hello?"})
    api.expect(404, "GET", f"/plans/{plan['id']}")
    assert service.steps() == ["a"]
    assert not is_stored(deployment, secret)
    assert admin_key.expect(200, "POST", "/users/erase", {"user": secret})["conversations"] == 0


def test_a_shared_project_loses_a_persons_words_and_goes_on_working(
    deployment, api, admin_key, model, secret
):
    model.script = analyst()
    project = Project.of(api)
    leaver, stayer = project.chat(user=secret), project.chat(user="bob")
    leaver.say(f"Add up {secret}", plan=True)
    at_stage(leaver, "review")
    give(leaver, "build_only")
    at_stage(leaver, "built")
    stayer.say("Add up again", plan=True)
    until(lambda: len(stayer.state()["plans"]) == 2)
    shared = at_stage(stayer, "review")["id"]
    give(leaver, "revise", text=f"Mind {secret}")
    until(lambda: (plan := stayer.plan())["revision"] == 2 and plan["stage"] == "review")
    leaver.submit({**cell("nap", "import time; time.sleep(60)"), "title": secret})
    give(leaver, "execute")
    until(lambda: "running" in project.statuses(), seconds=60)

    admin_key.expect(200, "POST", "/users/erase", {"user": secret})

    assert project.call("GET")["activity"] is None
    assert [plan["id"] for plan in stayer.state()["plans"]] == [shared]
    give(stayer, "build_only")
    at_stage(stayer, "built")
    first = project.call("GET")["cells"][0]["id"]
    project.run("one", first)
    assert project.statuses()[0] == "done"
    assert not is_stored(deployment, secret)
    project.call("POST", "/restart", {})


def test_only_admin_keys_may_and_only_in_their_tenant(deployment, api, admin_key, chat):
    for path in (f"/conversations/{chat.id}/erase", f"/conversations/{chat.id}/export", "/users/erase"):
        api.expect(403, "POST", path, {"user": "ada"})
        chat.user.expect(403, "POST", path, {"user": "ada"})
    api.expect(403, "PUT", "/retention", {"days": 1})
    stranger = deployment.api("walled", "admin")
    stranger.expect(404, "POST", f"/conversations/{chat.id}/erase")
    admin_key.expect(422, "POST", "/users/erase", {"user": " "})

    for bad in ({}, {"days": 0}, {"days": "30"}, {"days": True}):
        stranger.expect(422, "PUT", "/retention", bad)
    stranger.expect(200, "PUT", "/retention", {"days": 30})
    assert stranger.expect(200, "GET", "/retention") == {"days": 30}
    assert admin_key.expect(200, "GET", "/retention") == {"days": None}

    assert ZipFile(io.BytesIO(admin_key.expect(200, "POST", f"/conversations/{chat.id}/export"))).namelist()
    assert admin_key.expect(200, "POST", f"/conversations/{chat.id}/erase")["conversations"] == 1
    api.expect(404, "GET", f"/conversations/{chat.id}")
