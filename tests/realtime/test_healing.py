"""Readers get the truth from the log, however much of the news is lost."""

import asyncio
import json
import random
from contextlib import asynccontextmanager
from itertools import groupby
from uuid import uuid4

import pytest

from execution.conversations.actions import plan_start, start_plan
from execution.conversations.commands import StartPlan
from execution.conversations.machine import CONVERSATION
from execution.conversations.reading import transcript
from execution.core.orders import Order
from execution.core.vocabulary import Claim
from execution.layers import MemoryLayer
from execution.log.verification import differences
from execution.models import Stream
from execution.news import Delta, Item, Publisher, Update, group_of
from execution.plans.commands import AcceptDraft, FinishStep
from execution.plans.machine import PLAN
from execution.runtime import open_runtime
from planning.graph.validator import validate
from realtime import hub as hubs
from realtime.feed import Feed
from realtime.outbox import MAX_WAITING_BYTES, Frame, Outbox, TooSlow
from tests.support.runtime import converse, journal_on, post
from tests.support.scenario import team
from tests.support.team import draft, step

pytestmark = pytest.mark.both_modes


class LossyLayer(MemoryLayer):
    def __init__(self, seed, **options):
        super().__init__(**options)
        self.random, self.loss = random.Random(seed), 0

    async def group_send(self, group, message):
        if self.random.random() >= self.loss:
            await super().group_send(group, message)


@asynccontextmanager
async def reader(layer):
    async with open_runtime(layer) as runtime, hubs.open_hub(layer) as hub:
        chat, outbox = await converse(runtime.journal), Outbox()
        async with hub.follow(Stream.objects.get(id=chat), outbox):
            yield runtime, chat, outbox


@pytest.fixture(autouse=True)
def _quick_checks(monkeypatch, tenant):
    monkeypatch.setattr(hubs, "CHECK_SECONDS", 0.05)


async def run_a_drafted_plan(journal, chat, plan):
    graph = validate(draft(step("a"), step("b", "a")), team())
    await journal.submit(
        Order(
            CONVERSATION, chat, [StartPlan(plan=plan, agent=team(), route="plan", request="Go", graph=None)]
        )
    )
    await journal.submit(Order(PLAN, plan, [Claim("w")]))
    for command in (AcceptDraft(graph), FinishStep("a", "x"), FinishStep("b", "y")):
        await journal.submit(Order(PLAN, plan, [command], lease=1))


@pytest.mark.parametrize(("loss", "seed"), [(1 / 3, 1), (1 / 3, 2), (1 / 3, 3), (1, 0), (0, 0)])
@pytest.mark.parametrize("slow", [False, True])
async def test_each_message_arrives_once_in_order_and_no_stage_is_skipped(loss, seed, slow):
    layer, frames = LossyLayer(seed), []

    async def read(outbox):
        while sum(frame["type"] == "message" for frame in frames) < 10:
            frames.append(json.loads(await outbox.take()))
            await asyncio.sleep(0.02 * slow)

    async with reader(layer) as (runtime, chat, outbox):
        reading = asyncio.create_task(read(outbox))
        for round in range(5):
            layer.loss = 1 if loss and round == 4 else loss
            await post(runtime.journal, chat, f"Message {round}")
            await run_a_drafted_plan(runtime.journal, chat, str(uuid4()))
        await asyncio.wait_for(reading, 20)

    truth = transcript(Stream.objects.get(id=chat))
    assert [frame["message"] for frame in frames if frame["type"] == "message"] == truth["messages"]
    for final in truth["plans"]:
        views = [frame["plan"] for frame in frames if frame.get("plan", {}).get("id") == final["id"]]
        assert [stage for stage, _ in groupby(view["stage"] for view in views)] == [
            "drafting",
            "running",
            "complete",
        ]
        assert [view["version"] for view in views] == sorted({view["version"] for view in views})
        assert views[-1] == final


async def test_a_plan_in_mid_run_is_read_as_it_is_though_its_progress_is_not_stored():
    async with journal_on() as journal:
        chat, graph = await converse(journal), validate(draft(step("a"), step("b", "a")), team())
        plan = (await start_plan(journal, chat, plan_start(graph, team(), actor="test"))).id
        await journal.submit(Order(PLAN, plan, [Claim("w")]))
        head = (await journal.submit(Order(PLAN, plan, [FinishStep("a", "x")], lease=1))).head
    row = Stream.objects.get(id=plan)
    assert (row.view["progress"]["done"], differences(row)) == (0, [])
    assert transcript(Stream.objects.get(id=chat))["plans"] == [head.view()]
    row.view["title"] = "Forged"
    assert differences(row) == ["its view differs from the replay"]


async def test_news_that_crosses_on_its_way_is_put_in_order_without_reading_the_log(monkeypatch):
    letters = []

    class Holding(MemoryLayer):
        async def group_send(self, group, message):
            letters.append(message["news"])

    async with open_runtime(Holding()) as runtime:
        chat = await converse(runtime.journal)
        feed, outbox = Feed(Stream.objects.get(id=chat)), Outbox()
        feed.outboxes.add(outbox)
        for text in "abc":
            await post(runtime.journal, chat, text)
    monkeypatch.setattr("realtime.feed.missed", None)

    for entry in [entry for news in letters for entry in news][::-1]:
        feed.receive([entry])

    assert [json.loads(await outbox.take())["message"]["text"] for _ in range(3)] == ["a", "b", "c"]


async def test_progress_that_has_not_left_gives_way_to_the_next_stage_and_leaves_no_gap():
    layer, graph = MemoryLayer(), validate(draft(step("a"), step("b", "a")), team())
    publisher, channel = Publisher(layer), await layer.new_channel()
    async with journal_on() as journal:
        chat = await converse(journal)
        await layer.group_add(group_of(chat), channel)
        journal.listeners.append(publisher.committed)
        plan = (await start_plan(journal, chat, plan_start(graph, team(), actor="test"))).id
        await journal.submit(Order(PLAN, plan, [Claim("w")]))
        for id in "ab":
            head = (await journal.submit(Order(PLAN, plan, [FinishStep(id, "x")], lease=1))).head
    await publisher.flush()

    opened, ended = (each for each in (await layer.receive(channel))["news"] if each.stream == plan)
    assert [item.stage for item in (*opened.items, *ended.items)] == ["running", "complete"]
    assert (opened.after, ended.after, ended.version) == (0, opened.version, head.version)


async def test_a_reply_that_fills_a_gap_still_follows_its_plans_last_view():
    feed, outbox = Feed(Stream(id="chat", kind="conversation", version=1, view={"open_plans": []})), Outbox()
    feed.outboxes.add(outbox)

    feed.receive([Update("chat", 2, 3, [Item("message", 2, b'"next question"')])])
    feed.receive(
        [
            Update("plan", 0, 9, [Item("plan", 9, b'"last view"', "complete")]),
            Update("chat", 1, 2, [Item("message", 1, b'"reply"')]),
        ]
    )

    frames = [json.loads(await outbox.take()) for _ in range(3)]
    assert [frame[frame["type"]] for frame in frames] == ["last view", "reply", "next question"]


async def test_a_reply_waits_behind_its_plans_last_view_when_that_is_early():
    feed, outbox = Feed(Stream(id="chat", kind="conversation", version=1, view={"open_plans": []})), Outbox()
    feed.outboxes.add(outbox)

    feed.receive(
        [
            Update("plan", 3, 9, [Item("plan", 9, b'"last view"', "complete")]),
            Update("chat", 1, 2, [Item("message", 1, b'"reply"')]),
        ]
    )
    feed.receive([Update("plan", 0, 3, [Item("plan", 3, b'"first view"', "running")])])

    frames = [json.loads(await outbox.take()) for _ in range(3)]
    assert [frame[frame["type"]] for frame in frames] == ["first view", "last view", "reply"]


async def test_a_reader_outlives_the_expiry_of_its_group():
    async with reader(LossyLayer(0, group_expiry=1)) as (runtime, chat, outbox):
        await asyncio.sleep(3)
        # A delta is not in the log, so only a living subscription can deliver it.
        runtime.publisher.delta(chat, Delta(1, 0, "Still here"))
        assert "Still here" in await asyncio.wait_for(outbox.take(), 5)


async def test_text_stops_at_a_lost_piece_and_after_its_reply():
    outbox = Outbox()
    for index in (0, 1, 3, 4):
        outbox.put(Frame(f"piece {index}", index, "delta", turn=1))
    outbox.put(Frame("reply", 1, "message", turn=1))
    outbox.put(Frame("late", 0, "delta", turn=1))
    outbox.put(Frame("next", 0, "delta", turn=2))
    assert [await outbox.take() for _ in range(4)] == ["piece 0", "piece 1", "reply", "next"]


async def test_a_reader_that_falls_too_far_behind_is_dropped():
    outbox = Outbox()
    for seq in range(1, 5):
        outbox.put(Frame("x" * (MAX_WAITING_BYTES // 2), seq, "message"))
    with pytest.raises(TooSlow):
        await outbox.take()
