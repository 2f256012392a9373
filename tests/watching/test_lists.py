"""Finding conversations and plans."""

import re
from datetime import timedelta
from uuid import uuid4

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from execution.catalog import searching, updating
from execution.models import Backlog, Entry
from execution.plans.commands import Cancel
from execution.plans.machine import PLAN
from tenants.models import Preview
from tenants.scope import as_tenant
from tests.support.history import GUIDE, chain

pytestmark = pytest.mark.both_modes


@pytest.fixture
def found(admin, catalog):
    def found(page="conversations", **query):
        catalog()
        response = admin.get(f"/admin/{page}/", query)
        assert response.status_code == 200
        return re.findall(rf'href="/admin/{page}/([0-9a-f-]{{36}})/"', response.text)

    return found


def test_a_conversation_is_found_by_all_that_it_holds(history, found):
    user = str(uuid4())
    first, second, third = (
        history.start(user="ada@example.com"),
        history.start(GUIDE),
        history.start(user=user),
    )
    direct = history.answer(first, "Wo ist mein Päckchen? 包裹在哪里", "It is in ZÜRICH.")
    plan = history.draft(third, "Who is cheapest?", chain("Ask around"))
    history.storyline(second)
    history.fill(second, name="Quillon")

    assert found() == [third, second, first]
    for query in ("packchen", "Zürich wo", "包裹", "ada@example.com", first, first[:8], direct):
        assert found(q=query) == [first], query
    for query in ("desk", "quillon", "form a company"):
        assert found(q=query) == [second], query
    assert found(q=plan) == found(q=user) == found(q="suppliers") == [third]
    assert found(q="zurich cheapest") == found(q="%' --") == found(q=str(uuid4())) == []
    assert found("plans", q="around") == found("plans", q=third) == found("plans", q=plan[:8]) == [plan]
    assert direct not in found("plans")

    history.answer(first, "And my invoice?")
    assert found(q="invoice zurich") == [first]


@pytest.mark.usefixtures("one_day")
def test_filters_narrow_the_lists(history, found, read):
    team, guide = history.start(user="ada"), history.start(GUIDE)
    done = history.draft(team, "One", chain("A"))
    history.finish(done, "s0")
    history.submit(PLAN, cancelled := history.draft(team, "Two", chain("A")), Cancel())
    history.await_approval(team, {})
    walk = history.storyline(guide)
    Preview.objects.create(conversation=guide)
    today = timezone.now().date()

    assert found(agent="desk") == found(only="previews") == [guide]
    assert found(user="ada") == found(only="real") == found(only="waiting") == [team]
    assert found(since=today, until=today) == [guide, team]
    assert found(since=today + timedelta(1)) == found(until=today - timedelta(1)) == []
    assert found("plans", standing="complete") == [done]
    assert found("plans", standing="cancelled") == [cancelled]
    assert found("plans", plan_kind="guided") == found("plans", only="previews") == [walk]
    assert "No message Preview" in read("conversations/")


def test_pages_follow_each_other_without_a_gap(history, admin, found, monkeypatch):
    monkeypatch.setattr(searching, "PAGE", 2)
    monkeypatch.setattr(updating, "BATCH", 2)
    chats = [history.start() for _ in range(3)]

    assert found() == [chats[2], chats[1]]
    before = re.search(r"before=(\d+)", admin.get("/admin/conversations/").text)[1]
    assert found(before=before) == [chats[0]]


@pytest.mark.parametrize(
    "query",
    [{"since": "soon"}, {"q": "a\0b"}, {"before": "9" * 30}, {"q": "a b c d e f g h i"}, {"only": "x"}],
)
def test_a_bad_filter_is_explained(admin, query):
    response = admin.get("/admin/conversations/", query)

    assert response.status_code == 400
    assert 'role="alert"' in response.text


def test_another_tenant_is_neither_listed_nor_shown(history, admin, found, make_tenant):
    with as_tenant(make_tenant().id):
        chat = history.start(user="ada")
        plan = history.await_approval(chat, {})

    assert found() == found(q=chat) == found(q="money") == found("plans", q=plan) == []
    assert "Nothing waits" in admin.get("/admin/approvals/").text
    for address in (f"conversations/{chat}/", f"plans/{plan}/", f"plans/{plan}/events/1/"):
        assert admin.get(f"/admin/{address}").status_code == 404
    assert admin.post(f"/admin/approvals/{plan}/1/", {"answer": "approve"}).status_code == 404
    erase = {"action": "erase", "confirm": "on"}
    assert admin.post(f"/admin/data/conversations/{chat}/", erase).status_code == 404


def test_the_number_of_queries_does_not_grow_with_the_rows(history, admin, catalog):
    long = history.start()
    pages = ["conversations/", "conversations/?q=money", "plans/", "approvals/", "usage/", "guidance/"]

    def queries_after(more):
        for _ in range(more):
            history.await_approval(history.start(user="ada"), {})
            history.judge(guide := history.start(GUIDE), "Guide me", 1, 1, 1)
            history.accept(guide)
            history.finish(history.draft(long, "Again", chain("A")), "s0")
        catalog()
        counts = []
        for page in (*pages, f"conversations/{long}/"):
            admin.get(f"/admin/{page}")
            with CaptureQueriesContext(connection) as queries:
                assert admin.get(f"/admin/{page}").status_code == 200
            counts.append(len(queries))
        return counts

    few = queries_after(1)
    assert queries_after(3) == few
    assert min(few) > 0


def test_a_running_plans_steps_add_nothing_to_the_backlog(history):
    plan = history.draft(history.start(), "Go", chain("A", "B", "C"))
    before = Backlog.objects.count()

    history.finish(plan, "s0", "s1")
    assert Backlog.objects.count() == before
    history.finish(plan, "s2")
    assert Backlog.objects.count() > before


def test_a_batch_that_fails_is_kept_and_holds_up_no_other_tenant(history, catalog, make_tenant, monkeypatch):
    catalog()
    history.answer(history.start(), "poison")
    with as_tenant(other := make_tenant().id):
        history.start()
    with monkeypatch.context() as patch:
        patch.setattr(updating, "words_in", lambda text: 1 / 0 if "poison" in text else [])
        catalog()

    with as_tenant(other):
        assert Entry.objects.exists()
    assert not Entry.objects.exists()
    catalog()
    assert Entry.objects.get().title == "poison"
