"""A reply reads as it was written, though PostgreSQL stores its plan's outputs only once."""

import pytest
from django.db import connection
from django.db.models import TextField
from django.db.models.functions import Cast, Length

from execution.conversations import actions
from execution.conversations.events import Replied
from execution.conversations.machine import CONVERSATION
from execution.conversations.reading import transcript
from execution.core.orders import Order
from execution.core.vocabulary import Claim
from execution.log.commits import Latest
from execution.log.reading import read
from execution.log.verification import differences
from execution.models import StoredEvent, Stream
from execution.plans.commands import EndComposition, FailStep, FinishStep
from execution.plans.machine import PLAN
from execution.plans.reply import reply
from planning.graph.validator import validate
from tests.support.runtime import converse, journal_on
from tests.support.scenario import team
from tests.support.team import draft, step

pytestmark = [pytest.mark.both_modes, pytest.mark.usefixtures("tenant")]

LONG = 'Größe 🙂 "100%" \\n\n\n' * 100


def done(**outputs):
    return [FinishStep(id, output) for id, output in outputs.items()]


CASES = {
    "in order": (done(a=f"{LONG}a", b=f"{LONG}b", c=f"{LONG}c"), {}),
    "in reverse": (done(c=f"c{LONG}", b=f"b{LONG}", a=f"a{LONG}"), {}),
    "all alike": (done(a=LONG, b=LONG, c=LONG), {}),
    "one empty": (done(b="", a=LONG, c="c"), {}),
    "one failed": ([*done(a=LONG, c=LONG), FailStep("b", "error", "No.", False)], {}),
    "the last cut off": ([*done(a="a", b=LONG), FinishStep("c", LONG, cut_off=True)], {}),
    "composed": ([*done(a="a", b="b", c="c"), EndComposition(LONG)], {"composition_prompt": "Sum up."}),
    "one opening another": (done(b=LONG, a=f"{LONG}and more", c=LONG), {}),
}


async def read_back(commands, settings):
    """Checks every way of reading the reply, and returns the size that it is stored in."""
    agent = team(**settings)
    async with journal_on() as journal:
        chat = await converse(journal)
        start = actions.plan_start(validate(draft(*map(step, "abc")), agent), agent, actor="test")
        await actions.start_plan(journal, chat, start)
        await journal.submit(Order(PLAN, start.plan, [Claim("w")]))
        for command in commands:
            outcome = await journal.submit(Order(PLAN, start.plan, [command], lease=1))
        written = Replied(seq=1, turn=1, text=reply(outcome.head.state))
        assert LONG in written.text
        assert await journal.latest(CONVERSATION, chat, Latest(1, [Replied.type], 1)) == [written]
    assert read(CONVERSATION, chat)[-1].event == written
    assert transcript(Stream.objects.get(id=chat))["messages"][0]["text"] == written.text
    assert [differences(row) for row in Stream.objects.all()] == [[], []]
    replies = StoredEvent.objects.filter(stream=chat, type=Replied.type)
    return replies.values_list(Length(Cast("data", TextField())), flat=True).get()


@pytest.mark.parametrize(("commands", "settings"), CASES.values(), ids=CASES)
async def test_a_reply_is_stored_as_references_and_read_whole(commands, settings):
    assert (await read_back(commands, settings) < 300) == (connection.vendor == "postgresql")


async def test_what_follows_a_remark_of_the_engine_is_stored_as_it_is():
    commands = [*done(a="a", c=LONG), FinishStep("b", "b", cut_off=True)]
    assert await read_back(commands, {}) > len(LONG)
