"""The REST calls for conversations."""

from dataclasses import replace
from typing import Any
from uuid import UUID

from drf_spectacular.utils import OpenApiParameter
from pydantic import BaseModel, Field, RootModel
from rest_framework.request import Request
from rest_framework.response import Response

from execution.access import find_conversation, find_stream
from execution.conversations import actions
from execution.conversations.machine import CONVERSATION
from execution.conversations.opening import NewConversation, open_conversation
from execution.conversations.reading import transcript
from execution.conversations.shapes import Summary, Transcript
from execution.conversations.view import open_cards
from execution.core.machine import Head
from execution.models import Stream
from execution.plans.rest import PlanAnswer
from execution.plans.state import Plan
from execution.rest import LogView
from planning.agents.lookup import find_agent
from planning.graph.steps import WrittenStep
from planning.graph.validator import validate
from tenants.access.callers import BACKENDS, KEYS, PARTICIPANTS, STAFF, issue_token, prolong
from tenants.fields import Closed, Label
from tenants.problems import Forbidden, parse
from tenants.rest.base import documented
from tenants.rest.paging import PAGING, Page, page_of_rows
from tenants.rest.shapes import Done


class Marks(Closed):
    unattended: bool = False


class SubmittedPlan(Marks):
    title: Label
    steps: list[WrittenStep] = Field(min_length=1)


class Entry(BaseModel):
    id: str
    token: str


class UserQuery(BaseModel):
    user: Label


class ConversationAnswer(RootModel[Transcript]):
    pass


class Conversations(LogView):
    roles = {"GET": BACKENDS, "POST": KEYS | {"person"}}

    @documented(
        "list_conversations",
        Page[Summary],
        parameters=[OpenApiParameter("user", required=True), *PAGING],
    )
    def get(self, request: Request) -> Response:
        """A user's conversations, newest first."""
        query = parse(UserQuery, request.query_params.dict())
        rows = Stream.objects.filter(user__gt="", user=query.user).defer("state")
        return page_of_rows(request, rows, "-created_at", "-id", show=lambda rows: (row.view for row in rows))

    @documented("start_conversation", Entry, status=201, request=NewConversation)
    def post(self, request: Request) -> Response:
        body = self.body()
        claims = isinstance(body, dict) and any(
            body.get(key) is not None for key in ("user", "project", "context")
        )
        if claims and self.caller.role == "client":
            raise Forbidden("A client key is public, so it can only start an anonymous conversation.")
        id, project, user = open_conversation(
            self.runtime, self.caller, self.peer, parse(NewConversation, body)
        )
        token = issue_token(self.caller.issuer, conversation=id, project=project, name=user)
        return Response({"id": id, "token": token}, 201)


class InConversation(LogView):
    def locate(self, **ids: Any) -> None:
        self.id = str(ids["id"])
        self.chat = self.runtime.wait_for(find_conversation(self.runtime.journal, self.caller, self.id)).state


class InStoredConversation(LogView):
    """For a call that writes nothing, and needs only the conversation's row."""

    def locate(self, **ids: Any) -> None:
        self.id = str(ids["id"])
        self.row = find_stream(self.caller, "conversation", self.id)


class ConversationDetail(InStoredConversation):
    roles = {"GET": PARTICIPANTS}

    @documented("get_conversation", ConversationAnswer)
    def get(self, request: Request, id: UUID) -> Response:
        shown = transcript(self.row)
        if self.caller.role in STAFF and any(card.get("audience") == "staff" for card in shown["cards"]):
            shown["cards"] = open_cards(
                self.runtime.wait_for(self.runtime.journal.head(CONVERSATION, self.id)).state, for_staff=True
            )
        return Response(shown)


class Token(InStoredConversation):
    roles = {"POST": PARTICIPANTS}

    @documented("renew_token", Entry)
    def post(self, request: Request, id: UUID) -> Response:
        """An anonymous visitor's token may renew itself, until seven days after the conversation started."""
        if self.caller.role == "user":
            return Response({"id": self.id, "token": prolong(self.caller, started=self.row.created_at)})
        chat = self.row.view or {}
        name = self.caller.name or chat["user"]
        token = issue_token(self.caller.issuer, conversation=self.id, project=chat["project"], name=name)
        return Response({"id": self.id, "token": token})


class Messages(InConversation):
    roles = {"POST": PARTICIPANTS}

    @documented("send_message", actions.Accepted, status=202, request=actions.NewMessage)
    def post(self, request: Request, id: UUID) -> Response:
        message = parse(actions.NewMessage, self.body())
        posting = actions.post_message(self.runtime.journal, self.id, message, actor=self.caller.actor)
        return Response(self.runtime.wait_for(posting).model_dump(), 202)


class CancelTurn(InConversation):
    roles = {"POST": PARTICIPANTS}

    @documented("cancel_turn", Done)
    def post(self, request: Request, id: UUID) -> Response:
        self.runtime.wait_for(actions.cancel_turn(self.runtime.journal, self.id, actor=self.caller.actor))
        return Response({})


class Plans(InConversation):
    roles = {"POST": STAFF}

    @documented("submit_plan", PlanAnswer, status=201, request=SubmittedPlan)
    def post(self, request: Request, id: UUID) -> Response:
        """Validate a plan as a draft would be, and run it as a turn of its own."""
        body = self.body()
        marks = parse(Marks, {"unattended": body.pop("unattended", False)} if isinstance(body, dict) else {})
        return Response(self.runtime.wait_for(self._submit(body, marks)).view(), 201)

    async def _submit(self, plan: object, marks: Marks) -> Head[Plan]:
        agent = await self.runtime.configuration.get(find_agent, self.chat.agent)
        start = actions.plan_start(validate(plan, agent), agent, actor=self.caller.actor)
        return await actions.start_plan(
            self.runtime.journal, self.id, replace(start, unattended=marks.unattended)
        )
