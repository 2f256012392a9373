"""What callers can do in a conversation, over REST and the socket alike."""

from dataclasses import replace
from typing import Annotated
from uuid import uuid4

from pydantic import BaseModel, Field, field_validator

from execution.conversations.commands import CancelRouting, PostMessage, StartPlan
from execution.conversations.events import MessageReceived
from execution.conversations.machine import CONVERSATION
from execution.core.machine import Head
from execution.core.orders import Order
from execution.core.vocabulary import Command
from execution.log.journal import Journal
from execution.plans.actions import stop_plan
from execution.plans.commands import StopTurn
from execution.plans.events import Route
from execution.plans.machine import PLAN
from execution.plans.state import Plan
from planning.agents.spec import AgentSpec
from planning.graph.steps import Graph
from planning.storylines import find_storyline
from tenants.fields import Closed, Label
from tenants.problems import TooLarge
from tenants.text import REFUSE_UNSTORABLE

MAX_MESSAGE = 16_000


class NewMessage(Closed):
    text: Annotated[str, Field(description=f"At most {MAX_MESSAGE:,} characters."), REFUSE_UNSTORABLE]
    client_id: Label | None = Field(None, description="A message that repeats one is stored once.")
    plan: bool = Field(
        False, description="The Plan toggle. A team ignores it: its quick model picks the route."
    )
    reviewing: None = Field(None, description="No plan is ever in review, so only null is accepted.")

    @field_validator("text")
    @classmethod
    def _fits(cls, text: str) -> str:
        if len(text) > MAX_MESSAGE:
            raise TooLarge(f"The message has {len(text):,} characters; the limit is {MAX_MESSAGE:,}.")
        if not text.strip():
            raise ValueError("The message is empty")
        return text


class Accepted(BaseModel):
    seq: int
    turn: int


async def start_conversation(journal: Journal, *commands: Command) -> str:
    return (await journal.submit(Order(CONVERSATION, str(uuid4()), commands, opens=True))).head.id


async def post_message(journal: Journal, conversation: str, message: NewMessage, *, actor: str) -> Accepted:
    order = Order(CONVERSATION, conversation, [PostMessage(message.text, message.client_id, actor=actor)])
    outcome = await journal.submit(order, key=message.client_id)
    received = next(event for event in outcome.events if isinstance(event, MessageReceived))
    return Accepted(seq=received.seq, turn=received.turn)


def plan_start(graph: Graph, agent: AgentSpec, *, actor: str) -> StartPlan:
    route: Route = "guided" if agent.kind == "guide" else "plan"
    return StartPlan(
        plan=str(uuid4()), agent=agent, route=route, request=graph.title, graph=graph, actor=actor
    )


def storyline_start(agent: AgentSpec, slug: str, *, actor: str) -> StartPlan:
    storyline = find_storyline(agent.slug, slug)
    return replace(plan_start(storyline.graph, agent, actor=actor), storyline=storyline.name)


async def start_plan(journal: Journal, conversation: str, command: StartPlan) -> Head[Plan]:
    await journal.submit(Order(CONVERSATION, conversation, [command]))
    return await journal.head(PLAN, command.plan, fresh=False)


async def cancel_turn(journal: Journal, conversation: str, *, actor: str) -> None:
    """Stop the oldest turn that is still open. Messages queued behind it go on."""
    outcome = await journal.submit(Order(CONVERSATION, conversation, [CancelRouting(actor=actor)]))
    plans = outcome.head.state.plans
    if plans and not outcome.events:
        await stop_plan(journal, min(plans, key=plans.__getitem__), StopTurn(actor=actor))
