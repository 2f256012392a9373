"""The inbox of approvals, usage, offers and drop-outs."""

from datetime import timedelta

import pytest
from django.utils import timezone

from execution.catalog.approvals import open_approvals
from execution.catalog.funnels import funnels, offers_by_day
from execution.catalog.usage import sum_up_past_days, usage_by_day
from execution.conversations.commands import DeclineOffer
from execution.conversations.machine import CONVERSATION
from execution.models import Entry, UsageDay
from execution.plans.machine import PLAN
from tenants.models import AuditEntry, ModelCall, Preview
from tests.support.history import GUIDE

pytestmark = pytest.mark.both_modes


def status(history, plan):
    return history.head(PLAN, plan).state.runs["s0"].status


def test_the_inbox_is_never_behind_the_log(history, catalog, admin):
    first = history.await_approval(history.start(), {"amount": 1})
    catalog()
    second = history.await_approval(history.start(), {"amount": 2})
    history.await_approval(history.start(), {"amount": 3}, member="payments")

    assert [each.payload["amount"] for each in open_approvals().approvals] == [1, 2]
    assert [str(each.plan) for each in open_approvals(offset=1).approvals] == [second]
    admin.post(f"/admin/approvals/{first}/1/", {"answer": "deny"})
    assert open_approvals().total == 1


def test_editors_answer_once_and_the_trail_has_no_payload(history, person, read):
    granted, denied = (history.await_approval(history.start(), {"iban": "AT61 1904"}) for _ in range(2))
    developer = person("developer")

    def answer(client, plan, choice):
        return client.post(f"/admin/approvals/{plan}/1/", {"answer": choice}, follow=True)

    assert '"iban": "AT61 1904"' in read("approvals/")
    assert answer(person("viewer"), granted, "approve").status_code == 403
    assert answer(developer, granted, "maybe").status_code == 400
    assert status(history, granted) == "waiting"
    answer(developer, granted, "approve")
    answer(developer, denied, "deny")
    assert "Your answer was not used" in answer(developer, denied, "approve").text

    assert (status(history, granted), status(history, denied)) == ("pending", "skipped")
    actor = f"person:{developer.person.email}"
    assert list(AuditEntry.objects.order_by("id").values_list("actor", "action", "before", "after")) == [
        (actor, "Approved", None, None),
        (actor, "Denied", None, None),
    ]
    assert f"was approved. By {developer.person.email}" in read(f"plans/{granted}/")


def test_staff_cannot_answer_for_the_user_here(history, admin):
    plan = history.await_approval(history.start(), {}, member="payments")

    assert admin.post(f"/admin/approvals/{plan}/1/", {"answer": "approve"}).status_code == 404
    assert status(history, plan) == "waiting"


@pytest.mark.usefixtures("one_day")
def test_usage_is_the_same_before_and_after_days_are_summed_up(history, read):
    now = timezone.now()
    old, new, preview = (history.start() for _ in range(3))
    Preview.objects.create(conversation=preview)
    for chat in (old, old, preview):
        history.answer(chat, "Hello")
    ModelCall.objects.update(at=now - timedelta(2))
    for chat in (old, new, preview):
        history.answer(chat, "Hello")
    expected = [(1, 4, 1600, 120), (0, 0, 0, 0), (2, 4, 1600, 120)]

    for _ in range(3):
        assert [day[1:] for day in usage_by_day((now - timedelta(2)).date(), now.date())] == expected
        sum_up_past_days()
    assert UsageDay.objects.filter(calls=4).count() == 1
    assert "Model calls 8 Tokens read 3,200" in read("usage/")
    assert "Select a valid choice" in read("usage/", days="0")


@pytest.mark.usefixtures("one_day")
def test_offers_and_drop_outs_are_counted_without_previews(history, catalog, read):
    ignores, declines, leaves, completes, preview = chats = [history.start(GUIDE) for _ in range(5)]
    Preview.objects.create(conversation=preview)
    for chat in chats:
        history.judge(chat, "Guide me", 1, 1, 1)
    catalog()
    history.submit(CONVERSATION, declines, DeclineOffer(history.card(declines, "offer")["id"]))
    for chat in (leaves, completes, preview):
        history.accept(chat)
        history.fill(chat, name="Ada")
    history.fill(leaves, "leave")
    history.fill(completes, town="Graz")
    history.storyline(ignores)
    forgotten = history.storyline(declines)
    history.fill(declines, name="Ada")
    catalog()
    Entry.objects.filter(stream=forgotten).update(active_at=timezone.now() - timedelta(hours=25))
    today = timezone.now().date()

    assert offers_by_day(today, today) == [(today, 4, 2, 1)]
    assert offers_by_day(today, today, agent="research") == [(today, 0, 0, 0)]
    assert [
        (each.storyline, each.started, each.completed, each.under_way, each.left)
        for each in funnels(today, today)
    ] == [
        ("", 2, 1, 0, {(2, ""): 1}),
        ("intake", 2, 0, 1, {(2, "Your address"): 1}),
    ]
    page = read("guidance/")
    assert "Offers made 4 Accepted 2 50% of those made" in page
    assert "2. Your address 1 left" in page
