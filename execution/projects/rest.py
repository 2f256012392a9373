"""The REST calls for projects and their files."""

from typing import Any
from uuid import UUID, uuid4

from django.db.models.fields.json import KT
from django.http import FileResponse
from drf_spectacular.types import OpenApiTypes
from pydantic import BaseModel, RootModel
from rest_framework.request import Request
from rest_framework.response import Response

from execution.access import find_stream
from execution.conversations.events import MessageReceived
from execution.conversations.shapes import Summary
from execution.core.orders import Order
from execution.core.vocabulary import Command
from execution.models import StoredEvent, Stream
from execution.projects import files
from execution.projects.commands import CreateProject
from execution.projects.machine import PROJECT
from execution.projects.shapes import NotebookView
from execution.rest import BYTES, LogView, download
from tenants.access.callers import PARTICIPANTS, WORKERS
from tenants.fields import Closed, Label
from tenants.problems import NotFound, parse
from tenants.rest.base import documented
from tenants.rest.paging import PAGING, Page, page_of_rows
from tenants.rest.shapes import Done


class NewProject(Closed):
    name: Label


class Created(BaseModel):
    id: str


class ListedProject(BaseModel):
    id: str
    name: str


class ListedChat(Summary):
    title: str | None


class ListedFile(BaseModel):
    path: str
    size: int


class NotebookAnswer(RootModel[NotebookView]):
    pass


class Projects(LogView):
    roles = {"GET": WORKERS, "POST": WORKERS}

    @documented("list_projects", Page[ListedProject], parameters=PAGING)
    def get(self, request: Request) -> Response:
        """Newest first."""
        rows = Stream.objects.filter(kind="project").only("created_at").annotate(name=KT("view__name"))
        return page_of_rows(
            request,
            rows,
            "-created_at",
            "-id",
            show=lambda rows: ({"id": r.id, "name": r.name} for r in rows),
        )

    @documented("create_project", Created, status=201, request=NewProject)
    def post(self, request: Request) -> Response:
        command = CreateProject(parse(NewProject, self.body()).name, actor=self.caller.actor)
        order = Order(PROJECT, str(uuid4()), [command], opens=True)
        return Response({"id": self.runtime.wait_for(self.runtime.journal.submit(order)).head.id}, 201)


class InProject(LogView):
    def locate(self, **ids: Any) -> None:
        self.id = str(ids["id"])
        self.row = find_stream(self.caller, "project", self.id)

    def commit(self, command: Command) -> Response:
        submitting = self.runtime.journal.submit(Order(PROJECT, self.id, [command]))
        return Response(self.runtime.wait_for(submitting).head.view())


class ProjectDetail(InProject):
    roles = {"GET": PARTICIPANTS}

    @documented("get_project", NotebookAnswer)
    def get(self, request: Request, id: UUID) -> Response:
        return Response(self.row.view)


class Chats(InProject):
    roles = {"GET": WORKERS}

    @documented("list_project_conversations", Page[ListedChat], parameters=PAGING)
    def get(self, request: Request, id: UUID) -> Response:
        """Oldest first."""
        chats = Stream.objects.filter(project=id, kind="conversation").defer("state")
        return page_of_rows(request, chats, "created_at", "id", show=_with_titles)


def _with_titles(chats: list[Stream]) -> list[dict[str, Any]]:
    firsts = StoredEvent.objects.filter(stream__in=chats, type=MessageReceived.type, version__lte=10)
    titles = {id: data["text"][:80] for id, data in firsts.order_by("-version").values_list("stream", "data")}
    return [{**(chat.view or {}), "title": titles.get(chat.id)} for chat in chats]


class Files(InProject):
    roles = {"GET": PARTICIPANTS}

    @documented("list_project_files", Page[ListedFile], parameters=PAGING)
    def get(self, request: Request, id: UUID) -> Response:
        rows = files.files_of(self.id).values_list("path", "size", named=True)
        return page_of_rows(request, rows, "path", show=lambda rows: (row._asdict() for row in rows))


class FileContent(InProject):
    roles = dict.fromkeys(("GET", "PUT", "DELETE"), PARTICIPANTS)

    @documented("download_project_file", OpenApiTypes.BINARY)
    def get(self, request: Request, id: UUID, path: str) -> FileResponse:
        return download(path.rpartition("/")[2], files.read_file(self.id, path))

    @documented("upload_project_file", ListedFile, request=BYTES)
    def put(self, request: Request, id: UUID, path: str) -> Response:
        files.store_file(self.id, path, request.body)
        return Response({"path": path, "size": len(request.body)})

    @documented("delete_project_file", Done)
    def delete(self, request: Request, id: UUID, path: str) -> Response:
        if not files.files_of(self.id).filter(path=files.check_path(path)).delete()[0]:
            raise NotFound("file")
        return Response({})
