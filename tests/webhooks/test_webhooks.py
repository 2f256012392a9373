"""Webhooks in process: a log that the test writes, real couriers, and a receiver on loopback."""

import asyncio
import json
from datetime import timedelta
from types import SimpleNamespace

import jsonschema
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone
from standardwebhooks import Webhook as Verifier

from execution.catalog.bookmarks import mark_for_webhooks
from execution.models import Backlog, Bookmark, Delivery, Webhook
from execution.plans.commands import AcceptDraft, AnswerApproval
from execution.plans.machine import PLAN
from execution.privacy.erasure import erase
from execution.privacy.subjects import OneUser
from execution.upkeep import update_catalog
from planning.decisions.route import Routing
from realtime.schema import json_schema
from realtime.webhooks import attempts
from realtime.webhooks.collecting import collect_batch
from realtime.webhooks.courier import Courier, prune
from realtime.webhooks.subscriptions import Subscription, save_webhook, send_test
from tenants.models import AuditEntry, HostCalls, Preview, Tenant
from tenants.outbound.signing import signing_secret
from tests.support.api import until
from tests.support.history import GUIDE, chain, open_history
from tests.support.manual import example
from tests.support.people import signed_in
from tests.support.receiver import Receiver
from tests.support.team import step

pytestmark = pytest.mark.both_modes


@pytest.fixture
def history(tenant):
    Tenant.objects.filter(id=tenant.id).update(private_hosts=["127.0.0.1"])
    with open_history() as history:
        yield history
    Webhook.objects.all().delete()


@pytest.fixture
def receiver():
    with Receiver() as receiver:
        yield receiver


@pytest.fixture
def hook(history, receiver):
    return save_webhook(Subscription(url=f"{receiver.url}/hook?secret=hush"), actor="test")


@pytest.fixture
def deliver(history):
    """One round of each of some processes, at once."""

    async def one_round():
        courier = Courier()
        await update_catalog()
        await courier.make_round()
        await asyncio.gather(*courier.lanes.values())
        await courier.close()

    async def rounds(processes):
        await asyncio.gather(*(one_round() for _ in range(processes)))

    return lambda processes=1: history.runtime.wait_for(rounds(processes))


def make_due():
    Delivery.objects.filter(state="pending").update(due_at=timezone.now() - timedelta(seconds=1))


def stages(receiver):
    return [data["stage"] for data in receiver.told("plan.stage_changed")]


@pytest.mark.usefixtures("one_day")
def test_every_kind_arrives_signed_once_and_fits_its_schema(tenant, history, hook, receiver, deliver):
    plan = history.await_approval(history.start(user="ann"), {"amount": 40})
    history.submit(PLAN, plan, AnswerApproval(1, False))
    chat = history.start(GUIDE)
    history.storyline(chat)
    history.fill(chat, name="Ada")
    history.fill(chat, town="Bern")
    deliver(processes=3)
    deliver()

    assert len({post.headers["webhook-id"] for post in receiver.posts}) == len(receiver.posts)
    for post in receiver.posts:
        request = SimpleNamespace(body=post.content, headers=post.headers)
        exec(
            example("docs/webhooks.md", "python"),
            names := {"secret": signing_secret(tenant), "request": request},
        )
        jsonschema.validate(names["event"], json_schema("webhooks"))
    jsonschema.validate(json.loads(example("docs/webhooks.md", "json")), json_schema("webhooks"))
    changes = receiver.told("plan.stage_changed")
    assert [each["stage"] for each in changes if each["plan"] == plan] == ["drafting", "running", "complete"]
    assert [each["values"] for each in changes if each["storyline"]][-1]["where"] == {"town": "Bern"}
    assert [(a["user"], a["payload"]) for a in receiver.told("approval.requested")] == [
        ("ann", {"amount": 40})
    ]
    assert [each["outcome"] for each in receiver.told("approval.answered")] == ["denied"]
    assert [each["values"] for each in receiver.told("checklist.completed")] == [
        {"name": "Ada"},
        {"town": "Bern"},
    ]
    assert HostCalls.objects.get(purpose="webhook").calls == len(receiver.posts)
    assert not Bookmark.objects.filter(watched=True).exists()


def test_a_plan_that_is_still_held_is_told_of_though_it_leaves_no_backlog(history, hook, receiver, deliver):

    plan = history.route(history.start(), "Compare", Routing(route="plan"), "plan")
    deliver()
    history.report(PLAN, plan, AcceptDraft(chain("One", "Two")))
    history.finish(plan, "s0")
    assert not Backlog.objects.exists()
    deliver()
    assert stages(receiver) == ["drafting", "running"]


def test_previews_direct_answers_the_past_and_other_topics_send_nothing(history, receiver, deliver):
    history.await_approval(history.start(), {"before": "the webhook"})
    save_webhook(Subscription(url=receiver.url, events=("approval.requested",)), actor="test")
    preview = history.start()
    Preview.objects.create(conversation=preview)
    history.await_approval(preview, {"in": "a preview"})
    history.answer(history.start(), "Hello")
    history.await_approval(history.start(), {"real": True})
    deliver()
    assert [post.body["data"].get("payload") for post in receiver.posts] == [{"real": True}]


def test_a_tenant_with_no_webhook_pays_one_query_a_batch(history, deliver):
    plan = history.draft(history.start(), "Compare", chain("One"))
    with CaptureQueriesContext(connection) as queries:
        mark_for_webhooks([plan])
    deliver()
    assert (len(queries), Bookmark.objects.count()) == (1, 0)


def test_retries_back_off_give_up_and_can_be_replayed(tenant, hook, receiver, deliver):
    receiver.status, sent = 500, send_test(hook, actor="test")
    for wait in attempts.WAITS[:3]:
        before = timezone.now()
        deliver()
        sent.refresh_from_db()
        assert wait - 0.01 <= (sent.due_at - before).total_seconds() <= wait * 1.2 + 20
        make_due()
    receiver.status = 429
    Delivery.objects.update(failures=0)
    deliver()
    assert Delivery.objects.get().due_at > timezone.now() + timedelta(seconds=550)
    Delivery.objects.update(failures=len(attempts.WAITS))
    make_due()
    deliver()
    admin = signed_in("admin", tenant)
    assert "Replay 1 failed" in admin.get(f"/admin/webhooks/{hook.id}/").text
    assert "answered 500" in admin.get(f"/admin/webhooks/{hook.id}/deliveries/{sent.id}/").text

    receiver.status = 204
    admin.post(f"/admin/webhooks/{hook.id}/replay/")
    deliver()
    assert Delivery.objects.get().state == "delivered"
    assert [post.headers["webhook-id"] for post in receiver.posts] == [str(sent.message)] * 6


def test_what_a_dead_process_had_claimed_is_sent_once_its_claim_runs_out(history, hook, receiver, deliver):
    history.draft(history.start(), "Compare", chain("One"))
    history.runtime.wait_for(update_catalog())
    collect_batch()
    late, _ = attempts.claim(hook.id)
    deliver()
    assert not receiver.posts
    make_due()
    deliver()
    attempts.record(late, attempts.Result(500, "It woke up late."))
    assert stages(receiver) == ["drafting", "running"]
    assert {each.state for each in Delivery.objects.all()} == {"delivered"}


def test_a_slow_receiver_holds_up_no_other(history, hook, receiver):
    slow = save_webhook(Subscription(url=f"{receiver.url}/slow"), actor="test")
    for _ in range(attempts.AT_ONCE + 1):
        send_test(slow, actor="test")
    courier, wait_for = Courier(), history.runtime.wait_for
    wait_for(courier.make_round())
    until(lambda: len(receiver.posts) == attempts.AT_ONCE)
    send_test(hook, actor="test")
    wait_for(courier.make_round())
    until(Delivery.objects.filter(webhook=hook, state="delivered").exists)
    assert not Delivery.objects.filter(webhook=slow).exclude(attempts=[]).exists()
    wait_for(courier.close())


def test_suspension_and_a_410_pause_it_and_lose_nothing(tenant, hook, receiver, deliver):
    send_test(hook, actor="test")
    Tenant.objects.filter(id=tenant.id).update(suspended=True)
    deliver()
    assert not receiver.posts
    Tenant.objects.filter(id=tenant.id).update(suspended=False)
    receiver.status = 410
    for _ in range(2):
        deliver()
        make_due()
    assert (len(receiver.posts), Webhook.objects.get().paused) == (1, True)
    receiver.status = 200
    save_webhook(Subscription(url=hook.url), hook.id, actor="test")
    deliver()
    assert Delivery.objects.get().state == "delivered"


def test_the_guard_keeps_a_tenant_from_a_private_host(tenant, hook, receiver, deliver):
    Tenant.objects.filter(id=tenant.id).update(private_hosts=[])
    send_test(hook, actor="test")
    deliver()
    assert "private_hosts" in Delivery.objects.get().attempts[0]["error"]
    assert not receiver.posts


def test_erasure_and_age_remove_deliveries(history, hook, deliver):
    for user in ("ann", "bob"):
        history.await_approval(history.start(user=user), {"for": user})
    deliver()
    history.runtime.wait_for(erase(history.runtime.journal, OneUser("ann"), actor="test"))
    assert {each.body["data"]["user"] for each in Delivery.objects.all()} == {"bob"}
    assert Bookmark.objects.count() == 1
    Delivery.objects.filter(type="plan.stage_changed").update(created_at=timezone.now() - attempts.KEPT)
    history.runtime.wait_for(prune())
    assert [each.type for each in Delivery.objects.all()] == ["approval.requested"]


def test_an_admin_adds_tests_and_rotates_on_the_page(tenant, history, receiver, deliver):
    admin, old = signed_in("admin", tenant), signing_secret(tenant)
    form = {"url": f"{receiver.url}/hush", "events": ["plan.stage_changed"]}
    assert "starts with http" in admin.post("/admin/webhooks/", form | {"url": "ftp://x"}).text
    page = admin.post("/admin/webhooks/", form)["Location"]
    assert "Another webhook has this address" in admin.post("/admin/webhooks/", form).text
    assert old not in admin.get("/admin/webhooks/").text
    assert old in admin.post("/admin/webhooks/secret/", {"action": "show"}).text

    admin.post("/admin/webhooks/secret/", {"action": "rotate"})
    admin.post(f"{page}test/")
    deliver()
    new = signing_secret(Tenant.objects.get(id=tenant.id))
    assert new != old
    for secret in (old, new):
        assert Verifier(secret).verify(receiver.posts[0].content, receiver.posts[0].headers)
    trail = AuditEntry.objects.order_by("id")
    actions = ["Added webhook", "Viewed signing secret", "Rotated signing secret", "Tested webhook"]
    assert [entry.action for entry in trail] == actions
    assert "hush" not in str(list(trail.values()))


def test_running_servers_send_each_event_once(deployment, service, receiver):
    admin = deployment.api("backed", "admin")
    path = f"/webhooks/{admin.expect(201, 'POST', '/webhooks', {'url': receiver.url})['id']}"
    admin.chat().submit(step("a", member="guarded"))
    (asked,) = until(lambda: receiver.told("approval.requested"))
    admin.expect(200, "POST", f"/plans/{asked['plan']}/approvals/{asked['number']}", {"accept": True})
    until(lambda: "complete" in stages(receiver))
    until(lambda: not admin.expect(200, "GET", f"{path}/deliveries?state=pending")["results"])
    admin.expect(200, "DELETE", path)
    assert (stages(receiver), len(receiver.posts), asked["user"]) == (["running", "complete"], 4, None)
