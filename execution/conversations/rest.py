"""The REST calls for conversations."""

from typing import Annotated, Any
from uuid import UUID

from drf_spectacular.utils import OpenApiParameter
from pydantic import BaseModel, Field, FiniteFloat, RootModel, StrictBool, StringConstraints
from rest_framework.request import Request
from rest_framework.response import Response

from execution.conversations import actions
from execution.conversations.commands import StartConversation
from execution.conversations.reading import find_conversation, transcript
from execution.conversations.shapes import Summary, Transcript
from execution.models import Stream
from execution.plans.rest import PlanAnswer
from execution.rest import LogView
from planning.agents.lookup import find_agent
from planning.graph.steps import Graph
from planning.graph.validator import validate
from tenants.access.callers import BACKENDS, KEYS, PARTICIPANTS, STAFF, issue_token
from tenants.fields import Closed, Label, Name, Slug
from tenants.problems import Forbidden, parse
from tenants.rest.base import documented
from tenants.text import REFUSE_UNSTORABLE

PAGE = 100
Locale = Annotated[str, StringConstraints(pattern=r"^[A-Za-z]{2,3}([-_][A-Za-z0-9]{1,8}){0,4}$")]
Fact = StrictBool | Annotated[int, Field(strict=True, gt=-(2**63), lt=2**63)] | FiniteFloat | None
FactText = Annotated[str, StringConstraints(max_length=2000), REFUSE_UNSTORABLE]


class NewConversation(Closed):
    agent: Slug
    user: Label | None = None
    locale: Locale | None = None
    context: dict[Name, FactText | Fact] | None = Field(
        None, max_length=50, description="Facts already known."
    )


class Entry(BaseModel):
    id: str
    token: str


class UserQuery(BaseModel):
    user: Label
    offset: int = Field(0, ge=0, le=1_000_000)


class ConversationPage(BaseModel):
    results: list[Summary]
    next_offset: int | None


class ConversationAnswer(RootModel[Transcript]):
    pass


class Conversations(LogView):
    roles = {"GET": BACKENDS, "POST": KEYS}

    @documented(
        "list_conversations",
        ConversationPage,
        parameters=[OpenApiParameter("user", required=True), OpenApiParameter("offset", int)],
    )
    def get(self, request: Request) -> Response:
        """A user's conversations, newest first."""
        query = parse(UserQuery, request.query_params.dict())
        rows = Stream.objects.filter(user__gt="", user=query.user).order_by("-created_at")
        end = query.offset + PAGE
        views = list(rows.values_list("view", flat=True)[query.offset : end + 1])
        return Response({"results": views[:PAGE], "next_offset": end if len(views) > PAGE else None})

    @documented("start_conversation", Entry, status=201, request=NewConversation)
    def post(self, request: Request) -> Response:
        body = self.body()
        claims = isinstance(body, dict) and any(
            body.get(key) is not None for key in ("user", "project", "context")
        )
        if claims and self.caller.role == "client":
            raise Forbidden("A client key is public, so it can only start an anonymous conversation.")
        new = parse(NewConversation, body)
        find_agent(new.agent)
        command = StartConversation(
            new.agent, new.user, new.locale, new.context or {}, actor=self.caller.actor
        )
        id = self.runtime.wait_for(actions.start_conversation(self.runtime.journal, command))
        return Response({"id": id, "token": issue_token(tenant=self.caller.tenant, conversation=id)}, 201)


class InConversation(LogView):
    def locate(self, **ids: Any) -> None:
        self.id = str(ids["id"])
        self.row = find_conversation(self.caller, self.id)


class ConversationDetail(InConversation):
    roles = {"GET": PARTICIPANTS}

    @documented("get_conversation", ConversationAnswer)
    def get(self, request: Request, id: UUID) -> Response:
        return Response(transcript(self.row))


class Token(InConversation):
    roles = {"POST": BACKENDS}

    @documented("renew_token", Entry)
    def post(self, request: Request, id: UUID) -> Response:
        return Response(
            {"id": self.id, "token": issue_token(tenant=self.caller.tenant, conversation=self.id)}
        )


class Messages(InConversation):
    roles = {"POST": PARTICIPANTS}

    @documented("send_message", actions.Accepted, status=202, request=actions.NewMessage)
    def post(self, request: Request, id: UUID) -> Response:
        message = parse(actions.NewMessage, self.body())
        posting = actions.post_message(self.runtime.journal, self.id, message, actor=self.caller.actor)
        return Response(self.runtime.wait_for(posting).model_dump(), 202)


class CancelTurn(InConversation):
    roles = {"POST": PARTICIPANTS}

    @documented("cancel_turn", dict)
    def post(self, request: Request, id: UUID) -> Response:
        self.runtime.wait_for(actions.cancel_turn(self.runtime.journal, self.id, actor=self.caller.actor))
        return Response({})


class Plans(InConversation):
    roles = {"POST": STAFF}

    @documented("submit_plan", PlanAnswer, status=201, request=Graph)
    def post(self, request: Request, id: UUID) -> Response:
        """Validate a plan as a draft would be, and run it as a turn of its own."""
        agent = find_agent((self.row.view or {})["agent"])
        graph = validate(self.body(), agent)
        submitting = actions.submit_plan(self.runtime.journal, self.id, graph, agent, actor=self.caller.actor)
        return Response(self.runtime.wait_for(submitting).view(), 201)
