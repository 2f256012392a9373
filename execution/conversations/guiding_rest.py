"""The REST calls that only a guide's conversations need: cards, files and storylines."""

from uuid import UUID

from django.http import FileResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter
from pydantic import BaseModel
from rest_framework.request import Request
from rest_framework.response import Response

from execution.conversations.actions import start_plan, storyline_start
from execution.conversations.answering import CardAnswer, answer_card
from execution.conversations.rest import InConversation
from execution.conversations.shapes import Card
from execution.conversations.uploads import find_upload, store_upload
from execution.plans.rest import PlanAnswer
from execution.rest import BYTES, download
from planning.agents.lookup import find_agent
from tenants.access.callers import BACKENDS, PARTICIPANTS
from tenants.fields import Label
from tenants.problems import parse
from tenants.rest.base import documented


class OpenCards(BaseModel):
    cards: list[Card]


class FileQuery(BaseModel):
    name: Label


class StoredFile(BaseModel):
    id: UUID
    name: str
    size: int


class Cards(InConversation):
    roles = {"POST": PARTICIPANTS}

    @documented("answer_card", OpenCards, request=CardAnswer)
    def post(self, request: Request, id: UUID, card: str) -> Response:
        answer = parse(CardAnswer, self.body())
        answering = answer_card(self.runtime.journal, self.id, card, answer, self.caller)
        return Response({"cards": self.runtime.wait_for(answering)})


class Files(InConversation):
    roles = {"POST": PARTICIPANTS}

    @documented(
        "upload_file",
        StoredFile,
        status=201,
        request=BYTES,
        parameters=[OpenApiParameter("name", required=True)],
    )
    def post(self, request: Request, id: UUID) -> Response:
        """The body is the file itself. Send its id as the value of a form's file field."""
        upload = store_upload(self.id, parse(FileQuery, request.query_params.dict()).name, request.body)
        return Response({"id": upload.id, "name": upload.name, "size": len(upload.content)}, 201)


class FileContent(InConversation):
    roles = {"GET": PARTICIPANTS}

    @documented("download_file", OpenApiTypes.BINARY)
    def get(self, request: Request, id: UUID, file: UUID) -> FileResponse:
        upload = find_upload(self.id, file)
        return download(upload.name, bytes(upload.content))


class Storylines(InConversation):
    roles = {"POST": BACKENDS}

    @documented("start_storyline", PlanAnswer, status=201)
    def post(self, request: Request, id: UUID, slug: str) -> Response:
        command = storyline_start(find_agent(self.chat.agent), slug, actor=self.caller.actor)
        return Response(self.runtime.wait_for(start_plan(self.runtime.journal, self.id, command)).view(), 201)
