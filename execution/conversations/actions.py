"""What callers can do in a conversation, over REST and the socket alike."""

from contextlib import suppress
from typing import Annotated
from uuid import uuid4

from pydantic import BaseModel, Field, field_validator

from execution.conversations.commands import CancelRouting, PostMessage, StartConversation, StartPlan
from execution.conversations.events import MessageReceived
from execution.conversations.machine import CONVERSATION
from execution.core.machine import Head
from execution.core.orders import Order
from execution.log.journal import Journal
from execution.plans.actions import cancel_plan
from execution.plans.machine import PLAN
from execution.plans.state import Plan
from planning.agents.spec import AgentSpec
from planning.graph.steps import Graph
from tenants.fields import Closed, Label
from tenants.problems import TooLarge, WrongStage
from tenants.text import REFUSE_UNSTORABLE

MAX_MESSAGE = 16_000


class NewMessage(Closed):
    text: Annotated[str, Field(description=f"At most {MAX_MESSAGE:,} characters."), REFUSE_UNSTORABLE]
    client_id: Label | None = Field(None, description="A message that repeats one is stored once.")
    plan: bool = Field(
        False, description="The Plan toggle. A team ignores it: its quick model picks the route."
    )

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


async def start_conversation(journal: Journal, command: StartConversation) -> str:
    return (await journal.submit(Order(CONVERSATION, str(uuid4()), [command], opens=True))).head.id


async def post_message(journal: Journal, conversation: str, message: NewMessage, *, actor: str) -> Accepted:
    order = Order(CONVERSATION, conversation, [PostMessage(message.text, message.client_id, actor=actor)])
    outcome = await journal.submit(order, key=message.client_id)
    received = next(event for event in outcome.events if isinstance(event, MessageReceived))
    return Accepted(seq=received.seq, turn=received.turn)


async def submit_plan(
    journal: Journal, conversation: str, graph: Graph, agent: AgentSpec, *, actor: str
) -> Head[Plan]:
    command = StartPlan(plan=str(uuid4()), agent=agent, request=graph.title, graph=graph, actor=actor)
    outcome = await journal.submit(Order(CONVERSATION, conversation, [command]))
    return outcome.linked or await journal.head(PLAN, command.plan)


async def cancel_turn(journal: Journal, conversation: str, *, actor: str) -> None:
    """Stop the oldest turn that is still open. Messages queued behind it go on."""
    outcome = await journal.submit(Order(CONVERSATION, conversation, [CancelRouting(actor=actor)]))
    plans = outcome.head.state.plans
    if plans and not outcome.events:
        with suppress(WrongStage):
            await cancel_plan(journal, min(plans, key=plans.__getitem__), actor=actor)
