"""Export, erasure and the retention period, on the admin site."""

import io
import json
from datetime import timedelta
from uuid import uuid4
from zipfile import ZipFile

import pytest
from django.utils import timezone

from execution.conversations.commands import PostMessage
from execution.conversations.machine import CONVERSATION
from execution.conversations.uploads import store_upload
from execution.models import Backlog, Entry, Mention, Offer, StoredEvent, Stream, Upload
from execution.privacy.retention import apply_retention, retention_days
from execution.runtime import in_background
from execution.upkeep import keep_up
from tenants.models import AuditEntry, ModelCall, Preview, Tenant
from tenants.problems import NotFound
from tenants.scope import as_tenant
from tenants.threads import in_thread
from tests.support.api import until
from tests.support.history import GUIDE

pytestmark = pytest.mark.both_modes

ERASE = {"action": "erase", "confirm": "on"}


def conversations():
    return {str(id) for id in Stream.objects.filter(kind="conversation").values_list("id", flat=True)}


def age(chat, days):
    Entry.objects.filter(stream=chat).update(active_at=timezone.now() - timedelta(days))


def test_an_export_holds_all_of_a_user_and_nothing_of_others(history, admin):
    first, second = history.start(user="ada"), history.start(GUIDE, user="ada")
    history.answer(first, "Grüße", "Hello.")
    history.answer(history.start(user="bob"), "Not hers")
    history.storyline(second)
    history.fill(second, name="Ada")
    store_upload(second, "..", b"a scan")

    response = admin.post("/admin/data/user/", {"user": "ada", "action": "export"})

    archive = ZipFile(io.BytesIO(response.getvalue()))
    chat, walk = (json.loads(archive.read(f"{id}/conversation.json")) for id in (first, second))
    assert [(each["role"], each["text"]) for each in chat["messages"]] == [
        ("user", "Grüße"),
        ("assistant", "Hello."),
    ]
    assert walk["plans"][0]["steps"][0]["checklist"][0]["value"] == "Ada"
    assert archive.read(walk["files"][0]["path"]) == b"a scan"
    everything = b"".join(map(archive.read, archive.namelist()))
    assert b"Not hers" not in everything
    assert b"trade secret" not in everything
    assert AuditEntry.objects.get().action == "Exported"


def test_erasing_a_user_leaves_only_bills_and_an_entry_without_their_words(
    history, admin, catalog, make_tenant
):
    first, second = history.start(user="ada@example.com"), history.start(GUIDE, user="ada@example.com")
    history.await_approval(first, {"iban": "AT61"})
    history.judge(second, "Guide me", 1, 1, 1)
    Preview.objects.create(conversation=second)
    store_upload(second, "scan.png", b"a scan")
    with as_tenant(other := make_tenant().id):
        namesake = history.start(user="ada@example.com")
    catalog()
    history.accept(second)
    bills, events = ModelCall.objects.count(), StoredEvent.objects.count()

    assert admin.post("/admin/data/user/", {"user": "ada@example.com", "action": "erase"}).status_code == 400
    assert conversations() == {first, second}
    admin.post("/admin/data/user/", {"user": "ada@example.com", **ERASE})
    catalog()

    for table in (Stream, StoredEvent, Upload, Entry, Mention, Offer, Backlog):
        assert not table.objects.exists(), table
    assert (ModelCall.objects.count(), Preview.objects.count()) == (bills, 1)
    entry = AuditEntry.objects.values("subject", "before", "after").get()
    assert entry["before"] == {"conversations": 2, "events": events, "files": 1}
    assert "ada@" not in str(entry)
    assert "Erased on" in admin.post("/admin/data/user/", {"user": "ada@example.com"}).text
    with as_tenant(other):
        assert conversations() == {namesake}
    # This process still remembers the conversation.
    with pytest.raises(NotFound):
        history.submit(CONVERSATION, first, PostMessage("Still there?"))


def test_erasing_one_conversation_leaves_the_users_others(history, admin):
    gone, kept = history.start(user="ada"), history.start(user="ada")

    assert admin.get(f"/admin/data/conversations/{gone}/", ERASE).status_code == 200
    assert conversations() == {gone, kept}
    admin.post(f"/admin/data/conversations/{gone}/", ERASE)
    assert conversations() == {kept}


def test_only_admins_reach_users_data(history, person):
    chat, developer = history.start(user="ada"), person("developer")

    for address in ("data/", "data/user/", f"data/conversations/{chat}/"):
        assert developer.post(f"/admin/{address}", {"user": "ada", "days": 1, **ERASE}).status_code == 403
    assert conversations() == {chat}


def test_a_shorter_period_says_what_will_go_before_it_is_saved(history, admin, catalog):
    chats = [history.start() for _ in range(3)]
    catalog()
    for chat, days in zip(chats, (10, 40, 50), strict=True):
        age(chat, days)

    assert admin.post("/admin/data/", {"days": 60}).status_code == 302
    assert "This erases 2 conversations" in admin.post("/admin/data/", {"days": 30}).text
    for bad in ({"days": 0}, {"days": "a month"}, {"days": 10**9}, {}):
        assert admin.post("/admin/data/", bad).status_code == 400
    assert retention_days() == 60
    admin.post("/admin/data/", {"days": 30, "confirm": "yes"})
    assert retention_days() == 30
    admin.post("/admin/data/", {"days": ""})
    assert [each["days"] for each in AuditEntry.objects.order_by("id").values_list("after", flat=True)] == [
        60,
        30,
        "for ever",
    ]


def test_a_conversation_that_has_just_come_back_to_life_is_kept(history, tenant, catalog):
    chat = history.start()
    catalog()
    age(chat, 40)
    Tenant.objects.filter(id=tenant.id).update(retention_days=30)
    history.answer(chat, "Me again")

    for _ in range(2):
        history.runtime.wait_for(apply_retention(history.runtime.journal))
        assert conversations() == {chat}
        catalog()


def test_upkeep_erases_what_is_past_the_period(history, tenant, catalog, make_tenant):
    old, recent = history.start(), history.start()
    with as_tenant(other := make_tenant().id):
        unlimited = history.start()
        catalog()
        age(unlimited, 400)
    age(old, 31)
    age(recent, 29)
    Upload.objects.create(conversation=uuid4(), name="stray", content=b"x")
    Tenant.objects.filter(id=tenant.id).update(retention_days=30)

    async def until_tidy():
        async with in_background(keep_up(history.runtime.journal)):
            await in_thread(until)(lambda: not Upload.objects.exists())

    history.runtime.wait_for(until_tidy())

    assert conversations() == {recent}
    assert AuditEntry.objects.get().actor == "retention"
    with as_tenant(other):
        assert conversations() == {unlimited}
