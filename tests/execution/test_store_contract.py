"""What the log promises, on SQLite and PostgreSQL alike."""

import asyncio
from dataclasses import replace
from datetime import UTC, datetime
from uuid import uuid4

import psycopg
import pytest
from django.db import IntegrityError, transaction
from orjson import Fragment

from execution.conversations.machine import CONVERSATION
from execution.driving import roster
from execution.log.commits import Append, Commit, Latest, Lookup, NewEvent
from execution.log.committer import Committer, new_store
from execution.log.reading import load, read
from execution.log.rewriting import lock_streams
from execution.log.verification import differences
from execution.models import StoredEvent, Stream
from execution.runtime import in_background
from tenants.problems import NotFound, Unavailable
from tenants.scope import as_tenant, current_tenant
from tests.support.runtime import converse, finish_plan, journal_on, post, start_plan

pytestmark = [pytest.mark.both_modes, pytest.mark.usefixtures("tenant")]


def append(stream, expected, **fields):
    event = NewEvent(expected + 1, "released", "test", Fragment("{}"))
    view = Fragment(f'{{"version": {expected + 1}}}')
    plain = Append(stream, "plan", stream, "", expected, expected + 1, [event], view, None, "", False)
    return replace(plain, **fields)


def commit(*appends, tenant=None):
    return Commit(str(uuid4()), False, tenant or current_tenant(), datetime.now(UTC), appends)


def stored(stream):
    versions = list(
        StoredEvent.objects.filter(stream=stream).order_by("version").values_list("version", flat=True)
    )
    return versions, Stream.objects.filter(id=stream).values_list("view", flat=True).first()


@pytest.fixture
async def writer():
    writer = new_store()
    yield writer
    await writer.close()


@pytest.fixture
def ids():
    return str(uuid4()), str(uuid4())


async def test_a_lookup_finds_only_the_tenants_own_stream_of_that_kind(writer, ids, tenant, make_tenant):
    a, b = ids
    first, second = commit(append(a, 0)), replace(commit(append(a, 1)), keyed=True)
    await writer.write([first, second])
    own = Lookup(tenant.id, first.appends[0].kind, a)
    others = [replace(own, tenant=make_tenant().id), replace(own, kind="other"), replace(own, stream=b)]
    parts = [
        own,
        replace(own, after=1),
        replace(own, after=2),
        replace(own, keyed=second.id),
        replace(own, keyed=first.id),
    ]

    _, found = await writer.read([*others, *parts])

    assert found[:3] == [None] * 3
    assert [(each.version, len(each.events)) for each in found[3:]] == [
        (2, 2),
        (2, 1),
        (2, 0),
        (2, 1),
        (2, 0),
    ]


async def test_a_conflict_fails_only_its_own_commit(writer, ids):
    a, b = ids
    batch = [commit(append(a, 0)), commit(append(a, 0)), commit(append(a, 1)), commit(append(b, 3))]
    assert (await writer.write(batch))[1] == ["written", "conflict", "written", "conflict"]
    assert stored(a) == ([1, 2], {"version": 2})
    assert stored(b) == ([], None)


@pytest.mark.parametrize("stale", [0, 1])
async def test_a_commit_to_two_streams_is_all_or_nothing(writer, ids, stale):
    await writer.write([commit(*(append(id, 0) for id in ids))])
    both = commit(*(append(id, 5 if index == stale else 1) for index, id in enumerate(ids)))
    assert (await writer.write([both]))[1] == ["conflict"]
    assert [stored(id) for id in ids] == [([1], {"version": 1})] * 2


@pytest.mark.production
@pytest.mark.parametrize("locked", [0, 1])
async def test_a_commit_never_waits_for_a_locked_stream_so_no_order_can_deadlock(writer, ids, locked):
    await writer.write([commit(*(append(id, 0) for id in ids))])
    batch = [commit(*(append(id, 1) for id in order)) for order in (ids, ids[::-1])]
    with transaction.atomic():
        lock_streams(id=ids[locked])
        assert (await writer.write(batch))[1] == ["conflict", "conflict"]
    assert (await writer.write(batch))[1] == ["written", "conflict"]


async def test_a_batch_keeps_its_tenants_apart(writer, ids, make_tenant):
    (a, b), other = ids, make_tenant().id
    batch = [commit(append(a, 0)), commit(append(b, 0), tenant=other), commit(append(a, 1), tenant=other)]
    assert (await writer.write(batch))[1] == ["written", "written", "conflict"]
    assert (stored(a)[0], stored(b)[0]) == ([1], [])
    with as_tenant(other):
        assert (stored(a)[0], stored(b)[0]) == ([], [1])


async def test_a_lookup_finds_the_latest_events_of_some_types_up_to_a_turn(writer, ids, tenant):
    written = [("said", 2), ("said", 9), ("other", 9), ("heard", 10), ("said", 11), ("said", 100)]
    events = [
        NewEvent(n, type, "test", Fragment(f'{{"turn": {turn}}}'))
        for n, (type, turn) in enumerate(written, 1)
    ]
    await writer.write([commit(append(ids[0], 0, events=events, version=len(events)))])
    _, [found] = await writer.read(
        [Lookup(tenant.id, "plan", ids[0], latest=Latest(2, ["said", "heard"], 10))]
    )
    assert [(type, data["turn"]) for type, data, _ in found.events] == [("heard", 10), ("said", 9)]


async def test_an_append_without_a_view_leaves_the_stored_one(writer, ids):
    await writer.write([commit(append(ids[0], 0)), commit(append(ids[0], 1, view=None))])
    assert stored(ids[0]) == ([1, 2], {"version": 1})


async def test_the_database_refuses_to_update_an_event(writer, ids):
    await writer.write([commit(append(ids[0], 0))])
    with pytest.raises(IntegrityError, match="events never change"):
        StoredEvent.objects.filter(stream=ids[0]).update(actor="forger")


async def test_a_commit_that_the_database_rejects_fails_alone(ids):
    committer = Committer(new_store())
    async with in_background(committer.run()):
        poison = committer.commit(commit(append(ids[0], 0), tenant=2**40))
        good = committer.commit(commit(append(ids[1], 0)))
        assert await good == "written"
        with pytest.raises((IntegrityError, psycopg.IntegrityError)):
            await poison


async def test_the_sweep_finds_due_work_and_lapsed_leases_but_not_live_ones(writer):
    due, idle, live, lapsed, mine = (str(uuid4()) for _ in range(5))
    rows = {
        due: {"due": True},
        idle: {},
        live: {"holder": "live"},
        lapsed: {"holder": "gone"},
        mine: {"holder": "me"},
    }
    await writer.write([commit(append(id, 0, **fields)) for id, fields in rows.items()])
    for worker, seconds in (("live", 60), ("me", 60), ("gone", -1)):
        roster.beat(worker, seconds)

    def found(**options):
        return {
            seen.stream for seen in roster.sweep("me", kinds=["plan"], room=10_000, **options).found
        } & rows.keys()

    assert found(take_over=True) == {due, lapsed, mine}
    assert found(take_over=False) == {due, mine}


async def test_racing_processes_never_take_more_slots_than_a_tenant_has(make_tenant):
    tenant, writers = make_tenant(max_concurrent=3).id, [new_store() for _ in range(4)]

    async def claim(writer):
        first = append(str(uuid4()), 0, holder="w", pool=f"{tenant}:plans", needs="slot")
        while (result := (await writer.write([commit(first, tenant=tenant)]))[1][0]) == "conflict":
            pass
        return result

    results = [each for _ in range(3) for each in await asyncio.gather(*map(claim, writers))]
    for writer in writers:
        await writer.close()
    assert sorted(results) == ["no_room"] * 9 + ["written"] * 3


async def test_a_suspended_tenant_records_results_but_begins_nothing(writer, ids, make_tenant):
    tenant = make_tenant(suspended=True).id
    batch = [commit(append(ids[0], 0, needs=needs), tenant=tenant) for needs in ("slot", "leave", None)]
    assert (await writer.write(batch))[1] == ["no_room", "no_room", "written"]


async def test_the_sweep_offers_each_tenant_its_oldest_work_as_far_as_its_slots_go(writer, make_tenant):
    async def add(tenant, count, **fields):
        streams = [str(uuid4()) for _ in range(count)]
        for id in streams:
            row = append(id, 0, kind=kind, pool=f"{tenant.id}:plans", **fields)
            await writer.write([commit(row, tenant=tenant.id)])
        return streams

    kind = uuid4().hex[:8]
    flood, quiet, suspended = make_tenant(max_concurrent=3), make_tenant(), make_tenant(suspended=True)
    await add(flood, 1, holder="busy")
    flooding, (late,), _ = [
        await add(each, 6 if each is flood else 1, due=True) for each in (flood, quiet, suspended)
    ]
    found, crowded = roster.sweep("me", kinds=[kind], room=100, take_over=False)
    assert [seen.stream for seen in found] == [late, *flooding[:2]]
    assert crowded == {f"{flood.id}:plans"}


async def test_racing_processes_lose_no_message_and_store_a_repeat_once():
    async with journal_on() as one, journal_on() as two:
        chat = await converse(one)
        posts = [post(journal, chat, f"m{n}", client_id=f"c{n}") for n in range(15) for journal in (one, two)]
        receipts = await asyncio.gather(*posts)
    assert receipts[::2] == receipts[1::2]
    assert sorted(receipt.seq for receipt in receipts[::2]) == list(range(1, 16))
    assert differences(Stream.objects.get(id=chat)) == []


class LosesAnswers:
    def __init__(self, writer):
        self.writer, self.close = writer, writer.close

    async def read(self, batch):
        return await self.writer.read(batch)

    async def write(self, batch):
        await self.writer.write(batch)
        raise Unavailable("The connection broke after the commit.")


async def test_a_commit_whose_answer_was_lost_is_not_written_twice():
    async with journal_on(LosesAnswers) as journal:
        chat = await converse(journal)
        assert (await post(journal, chat, "Once")).seq == 1
        await finish_plan(journal, await start_plan(journal, chat))
    types = [record.event.type for record in read(CONVERSATION, chat)]
    assert types == ["conversation_started", "message_received", "plan_announced", "replied"]


async def test_a_plans_end_and_its_reply_are_one_commit():
    async with journal_on() as web, journal_on() as worker:
        chat = await converse(web)
        plan = await start_plan(web, chat)
        await finish_plan(worker, plan)
    commits = {event.type: event.commit for event in StoredEvent.objects.order_by("version")}
    assert commits["plan_announced"] == commits["plan_opened"]
    assert commits["replied"] == commits["stage_changed"]


async def test_another_tenant_cannot_write_to_a_stream_that_this_process_remembers(make_tenant):
    async with journal_on() as journal:
        chat = await converse(journal)
        with as_tenant(make_tenant().id), pytest.raises(NotFound):
            await post(journal, chat, "Intruding")


async def test_a_state_stored_in_another_format_is_replayed_from_events():
    async with journal_on() as journal:
        chat = await converse(journal)
        await post(journal, chat, "Hello")
    expected = load(CONVERSATION, chat)
    Stream.objects.filter(id=chat).update(state={"format": 0, "anything": "else"})
    assert load(CONVERSATION, chat) == expected


@pytest.mark.parametrize(
    "tamper",
    [
        lambda plan: Stream.objects.filter(id=plan).update(view={"stage": "complete"}),
        lambda plan: Stream.objects.filter(id=plan).update(holder="nobody"),
        lambda plan: Stream.objects.filter(id=plan).update(version=3),
        lambda plan: StoredEvent.objects.filter(stream=plan, version=2).delete(),
        lambda plan: StoredEvent.objects.filter(stream=plan, version=4).delete(),
    ],
)
async def test_verify_notices_tampering(tamper):
    async with journal_on() as journal:
        plan = await start_plan(journal, await converse(journal))
        await finish_plan(journal, plan)
    assert differences(Stream.objects.get(id=plan)) == []
    tamper(plan)
    assert differences(Stream.objects.get(id=plan))
