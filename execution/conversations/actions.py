"""What callers can do in a conversation, over REST and the socket alike."""

from dataclasses import replace
from typing import Annotated
from uuid import UUID, uuid4

from django.db.models import Q
from pydantic import BaseModel, Field, field_validator

from execution.conversations.commands import CancelRouting, PostMessage, StartPlan
from execution.conversations.events import MessageReceived, Reviewing
from execution.conversations.machine import CONVERSATION
from execution.core.machine import Head
from execution.core.orders import Order
from execution.core.vocabulary import Command
from execution.log.journal import Journal
from execution.models import Stream
from execution.plans.actions import stop_plan
from execution.plans.commands import StopTurn
from execution.plans.events import Route
from execution.plans.machine import PLAN
from execution.plans.state import Plan
from execution.reviews.actions import open_plan_of
from planning.agents.spec import AgentSpec
from planning.decisions.verdict import RUN, plain_meaning
from planning.graph.steps import Graph
from planning.storylines import ALWAYS, find_storyline, openings
from tenants.fields import Closed, Label
from tenants.problems import NotFound, TooLarge
from tenants.text import REFUSE_UNSTORABLE
from tenants.threads import in_thread

MAX_MESSAGE = 16_000
ROUTES: dict[str, Route] = {"team": "plan", "guide": "guided", "notebook": "notebook"}


class Seen(Closed):
    plan: UUID
    revision: int = Field(ge=1, lt=2**31)


class NewMessage(Closed):
    text: Annotated[str, Field(description=f"At most {MAX_MESSAGE:,} characters."), REFUSE_UNSTORABLE]
    client_id: Label | None = Field(None, description="A message that repeats one is stored once.")
    plan: bool = Field(False, description="The Plan toggle. Only a notebook agent reads it.")
    reviewing: Seen | None = Field(None, description="Left out: this conversation's own plan in review.")
    unattended: bool = Field(False, description="Nobody is there to approve anything in this turn.")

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


async def start_conversation(journal: Journal, *commands: Command, id: str | None = None) -> str:
    return (await journal.submit(Order(CONVERSATION, id or str(uuid4()), commands, opens=True))).head.id


async def post_message(journal: Journal, conversation: str, message: NewMessage, *, actor: str) -> Accepted:
    """The caller has just found the conversation, so the journal's sight of it is fresh."""
    chat = (await journal.head(CONVERSATION, conversation, fresh=False)).state
    may_review = chat.project or chat.reviews or message.reviewing
    reviewing = await in_thread(_reviewing)(conversation, chat.project, message) if may_review else None
    command = PostMessage(
        message.text, message.client_id, message.plan, reviewing, message.unattended, actor=actor
    )
    order = Order(CONVERSATION, conversation, [command])
    outcome = await journal.submit(order, key=message.client_id)
    received = next(event for event in outcome.events if isinstance(event, MessageReceived))
    return Accepted(seq=received.seq, turn=received.turn)


def _reviewing(conversation: str, project: str | None, message: NewMessage) -> Reviewing | None:
    """Bound as the message is accepted, so that it can never approve a draft that came after it."""
    if seen := message.reviewing:
        own = Q(conversation=conversation) | Q(project=project) if project else Q(conversation=conversation)
        if not Stream.objects.filter(own, id=seen.plan, kind="plan", view__isnull=False).exists():
            raise NotFound("plan")
        return Reviewing(plan=str(seen.plan), revision=seen.revision)
    row, meaning = open_plan_of(Q(conversation=conversation), "review"), plain_meaning(message.text)
    # Another chat's plan is meant only by what is plainly a verdict. Anything else is a request of its own.
    if row is None and project and meaning:
        row = open_plan_of(Q(project=project), "review")
        if row is None and (meaning == "discard" or RUN.search(message.text)):
            row = open_plan_of(Q(project=project), "built")
    return Reviewing(plan=str(row.id), revision=(row.view or {})["revision"]) if row else None


def plan_start(graph: Graph, agent: AgentSpec, *, actor: str) -> StartPlan:
    return StartPlan(
        plan=str(uuid4()),
        agent=agent,
        route=ROUTES[agent.kind],
        request=graph.title,
        graph=graph,
        actor=actor,
    )


def storyline_start(agent: AgentSpec, slug: str, *, actor: str) -> StartPlan:
    storyline = find_storyline(agent.slug, slug)
    return replace(plan_start(storyline.graph, agent, actor=actor), storyline=storyline.name)


def opening_storylines(agent: AgentSpec, *, actor: str) -> list[StartPlan]:
    starts = openings(agent.slug) if agent.kind == "guide" else {}
    always = (slug for slug, start in starts.items() if start == ALWAYS)
    return [replace(storyline_start(agent, slug, actor=actor), silent=True) for slug in always]


async def start_plan(journal: Journal, conversation: str, command: StartPlan) -> Head[Plan]:
    await journal.submit(Order(CONVERSATION, conversation, [command]))
    return await journal.head(PLAN, command.plan, fresh=False)


async def cancel_turn(journal: Journal, conversation: str, *, actor: str) -> bool:
    """Stop the oldest open turn, and say whether there was one. Messages queued behind it go on."""
    outcome = await journal.submit(Order(CONVERSATION, conversation, [CancelRouting(actor=actor)]))
    plans = outcome.head.state.plans
    if plans and not outcome.events:
        await stop_plan(journal, min(plans, key=plans.__getitem__), StopTurn(actor=actor))
    return bool(plans or outcome.events)
