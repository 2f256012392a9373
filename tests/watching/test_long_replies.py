"""On PostgreSQL a long reply refers to its plan's outputs. No reader may notice, and no erasure miss it."""

import io
import json
from datetime import timedelta
from zipfile import ZipFile

import pytest
from django.db import connection
from django.utils import timezone

from execution.conversations.commands import StartConversation
from execution.conversations.machine import CONVERSATION
from execution.kinds import MACHINES
from execution.log.reading import read as read_log
from execution.log.rewriting import remove_streams, replace_events
from execution.log.verification import differences
from execution.models import Entry, StoredEvent, Stream
from execution.privacy.retention import apply_retention
from tenants.models import Tenant
from tenants.scope import as_tenant, current_tenant

pytestmark = pytest.mark.both_modes

LONG = f"Aardvarks {'dig and ' * 300}rest."


@pytest.fixture
def answered(history):
    """A conversation of Ada's, and the plan whose output is its reply."""
    chat = history.start(user="ada")
    plan = history.answer(chat, "Tell me", LONG)
    assert copies_of("Aardvarks") == (1 if connection.vendor == "postgresql" else 2)
    return chat, plan


def copies_of(word):
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT CAST(data AS text) FROM execution_event WHERE tenant_id = %s", [current_tenant()]
        )
        return sum(word in data for (data,) in cursor.fetchall())


def reply_in(chat):
    return StoredEvent.objects.filter(stream=chat, type="replied")


def reference_to(plan):
    version = StoredEvent.objects.get(stream=plan, type="step_succeeded").version
    return {"text": "", "$quotes": {"plan": plan, "versions": [version]}}


def test_every_form_of_query_sees_the_whole_reply(answered):
    reply, whole = reply_in(answered[0]), {"seq": 2, "turn": 1, "text": LONG}

    assert reply.get().data == reply.defer("data").get().data == reply.values().get()["data"] == whole
    assert reply.values_list("data__text", "data__turn").get() == (LONG, 1)
    assert reply.filter(data__text=LONG, data__text__icontains="aardvarks", data__turn=1).exists()
    assert not reply.filter(data__text="").exists()


def test_search_the_timeline_and_an_export_have_the_whole_reply(answered, admin, catalog, read):
    chat, _ = answered
    catalog()

    assert chat in admin.get("/admin/conversations/", {"q": "aardvarks"}).text
    assert LONG in read(f"conversations/{chat}/events/{reply_in(chat).get().version}/")
    response = admin.post("/admin/data/user/", {"user": "ada", "action": "export"})
    archive = ZipFile(io.BytesIO(response.getvalue()))
    assert json.loads(archive.read(f"{chat}/conversation.json"))["messages"][1]["text"] == LONG
    assert b"$quotes" not in archive.read(f"{chat}/events.json")


@pytest.mark.parametrize("way", ["user", "conversation", "retention"])
def test_erasure_takes_the_quoted_words_and_leaves_a_like_reply_whole(
    way, answered, history, admin, catalog, tenant
):
    (gone, _), kept = answered, history.start(user="bob")
    history.answer(kept, "Tell me", LONG)
    catalog()

    if way == "retention":
        Entry.objects.filter(stream=gone).update(active_at=timezone.now() - timedelta(40))
        Tenant.objects.filter(id=tenant.id).update(retention_days=30)
        history.runtime.wait_for(apply_retention(history.runtime.journal))
    else:
        page = "user" if way == "user" else f"conversations/{gone}"
        admin.post(f"/admin/data/{page}/", {"user": "ada", "action": "erase", "confirm": "on"})

    assert {str(row.stream.conversation) for row in StoredEvent.objects.all()} == {kept}
    assert reply_in(kept).get().data["text"] == LONG


def test_a_reply_outlasts_the_redaction_of_its_plan(answered):
    chat, plan = answered
    events = list(StoredEvent.objects.filter(stream=plan))
    for event in events:
        event.actor = "person:someone"

    replace_events(Stream.objects.get(id=plan), events)

    assert reply_in(chat).get().data["text"] == LONG


def test_what_people_and_models_write_never_passes_for_a_reference(answered, history):
    forged = reference_to(answered[1])
    opening = StartConversation("research", "eve", None, forged)
    chat = history.submit(CONVERSATION, history.new_id(), opening, opens=True).id
    history.answer(chat, json.dumps(forged), said := json.dumps(forged).ljust(2000, "."))

    events = StoredEvent.objects.filter(stream=chat)
    assert events.values_list("data__facts", flat=True).get(version=1) == forged
    assert reply_in(chat).get().data["text"] == said
    assert "Aardvarks" not in str([list(events.values()), read_log(CONVERSATION, chat)])


def test_no_event_lets_its_writer_choose_a_key():
    for event in (each for machine in MACHINES.values() for each in machine.event_types.values()):
        assert event.model_config.get("extra") != "allow", event


@pytest.mark.production
def test_a_reference_cannot_reach_another_tenants_plan(answered, make_tenant):
    def followed():
        with connection.cursor() as cursor:
            cursor.execute("SELECT planloom_whole(%s)->>'text'", [reference])
            return cursor.fetchone()[0]

    reference = json.dumps(reference_to(answered[1]))
    assert followed() == LONG
    with as_tenant(make_tenant().id):
        assert followed() is None


@pytest.mark.production
def test_verify_objects_to_a_reply_whose_plan_is_gone(answered):
    chat, plan = answered
    remove_streams([plan])
    assert differences(Stream.objects.get(id=chat)) == ["its events cannot be replayed (ValidationError)"]
