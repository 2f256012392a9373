"""The log and its readers inside the test's own event loop."""

from contextlib import asynccontextmanager

from execution.conversations import actions
from execution.conversations.actions import NewMessage, post_message, start_conversation
from execution.conversations.commands import StartConversation
from execution.core.orders import Order
from execution.core.vocabulary import Claim
from execution.log.committer import Committer, new_store
from execution.log.journal import Journal
from execution.plans.commands import FinishStep
from execution.plans.machine import PLAN
from execution.runtime import in_background
from planning.graph.validator import validate
from tests.support.scenario import team
from tests.support.team import draft, step


@asynccontextmanager
async def journal_on(wrap=lambda writer: writer):
    """Each one stands for a process: it has its own connection and its own sight of the streams."""
    committer = Committer(wrap(new_store()))
    async with in_background(committer.run()):
        yield Journal(committer)


async def converse(journal):
    return await start_conversation(journal, StartConversation("team", None, None, {}))


async def post(journal, conversation, text, **fields):
    return await post_message(journal, conversation, NewMessage(text=text, **fields), actor="user")


async def start_plan(journal, conversation):
    graph = validate(draft(step("a")), team())
    return (
        await actions.start_plan(journal, conversation, actions.plan_start(graph, team(), actor="test"))
    ).id


async def finish_plan(journal, plan):
    await journal.submit(Order(PLAN, plan, [Claim("w")]))
    await journal.submit(Order(PLAN, plan, [FinishStep("a", "a done")], lease=1))
