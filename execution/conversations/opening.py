"""Starting a conversation for a caller, over REST and AG-UI alike."""

from typing import Annotated, NamedTuple
from uuid import UUID, uuid4

from pydantic import Field, StringConstraints

from execution.access import find_stream
from execution.conversations.actions import opening_storylines
from execution.conversations.commands import StartConversation
from execution.conversations.machine import CONVERSATION
from execution.conversations.quota import within_quota
from execution.core.orders import Order
from execution.runtime import Runtime
from planning.agents.lookup import find_agent
from tenants.access.admission import Peer
from tenants.access.callers import Caller
from tenants.fields import Closed, Label, Name, Scalar, Slug
from tenants.problems import Fault, Forbidden, Invalid

Locale = Annotated[str, StringConstraints(pattern=r"^[A-Za-z]{2,3}([-_][A-Za-z0-9]{1,8}){0,4}$")]


class NewConversation(Closed):
    agent: Slug
    user: Label | None = None
    locale: Locale | None = None
    context: dict[Name, Scalar] | None = Field(None, max_length=50, description="Facts already known.")
    project: UUID | None = Field(None, description="A notebook agent needs one.")


class Opened(NamedTuple):
    id: str
    project: str | None
    user: str | None


def open_conversation(
    runtime: Runtime, caller: Caller, peer: Peer, new: NewConversation, id: str | None = None
) -> Opened:
    """From a request's thread. Two calls with the same `id` start one conversation."""
    agent, actor = find_agent(new.agent), caller.actor
    if agent.paused:
        raise Forbidden("This agent is paused, and starts no new conversation.")
    project = str(find_stream(caller, "project", str(new.project)).id) if new.project else None
    if caller.role == "person" and not (project and agent.kind == "notebook"):
        raise Forbidden("The workspace can only start a notebook agent's conversation in a project.")
    if agent.kind == "notebook" and not project:
        raise Invalid([Fault("bad_shape", "project", "A notebook agent works in a project. Name one.")])
    user = caller.name or new.user
    commands = [
        StartConversation(new.agent, user, new.locale, new.context or {}, project, actor=actor),
        *opening_storylines(agent, actor=actor),
    ]
    order = Order(CONVERSATION, id or str(uuid4()), commands, opens=True)
    with within_quota(caller, peer):
        runtime.wait_for(runtime.journal.submit(order, key=id))
    return Opened(order.stream, project, user)
