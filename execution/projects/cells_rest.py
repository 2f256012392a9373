"""The REST calls for working in a notebook by hand."""

from typing import Any, Literal
from uuid import UUID, uuid4

from django.http import HttpResponse
from pydantic import BaseModel, Field
from rest_framework.request import Request
from rest_framework.response import Response

from execution.models import CellRun
from execution.projects import commands as c
from execution.projects.events import NewCell
from execution.projects.exchange import drop_outputs, export_notebook, prepare_import
from execution.projects.rest import Created, InProject, NotebookAnswer
from execution.projects.shapes import CellType
from execution.reviews.actions import name_of
from tenants.access.callers import PARTICIPANTS
from tenants.fields import Closed, Code, Name
from tenants.problems import WrongStage, parse
from tenants.rest.base import documented


class CellToAdd(Closed):
    type: CellType = "code"
    source: Code = ""
    after: Name | None = None


class CellEdit(Closed):
    source: Code
    edits: int | None = None


class RunRequest(Closed):
    scope: Literal["one", "all", "from"]
    cell: Name | None = None


class CellOutput(BaseModel, extra="allow"):
    """An output, as nbformat 4 has it."""

    output_type: Literal["stream", "display_data", "execute_result", "error"]
    name: str = Field("", description="For a stream: `stdout` or `stderr`.")
    text: str | list[str] = ""
    data: dict[str, Any] = Field({}, description="By media type.")
    ename: str = ""
    evalue: str = ""
    traceback: list[str] = []


class OutputsAnswer(BaseModel):
    outputs: list[CellOutput]
    final: bool


class IpynbCell(BaseModel, extra="allow"):
    cell_type: CellType
    source: str | list[str]
    metadata: dict[str, Any] = {}
    outputs: list[CellOutput] = []


class Ipynb(BaseModel):
    """A Jupyter notebook."""

    nbformat: Literal[4]
    nbformat_minor: int
    metadata: dict[str, Any]
    cells: list[IpynbCell]


class NotebookFile(InProject):
    roles = {"GET": PARTICIPANTS, "PUT": PARTICIPANTS}

    @documented("export_notebook", Ipynb)
    def get(self, request: Request, id: UUID) -> HttpResponse:
        return HttpResponse(export_notebook(self.id), content_type="application/json")

    @documented("import_notebook", NotebookAnswer, request=Ipynb)
    def put(self, request: Request, id: UUID) -> Response:
        """Replaces the notebook's cells with those of an `.ipynb` file."""
        command = prepare_import(self.id, request.body, actor=self.caller.actor)
        try:
            response = self.commit(command)
        except WrongStage:
            drop_outputs(self.id, (cell.run for cell in command.cells))
            raise
        drop_outputs(self.id, (cell["run"] for cell in (self.row.view or {})["cells"]))
        return response


class Cells(InProject):
    roles = {"POST": PARTICIPANTS}

    @documented("add_cell", Created, status=201, request=CellToAdd)
    def post(self, request: Request, id: UUID) -> Response:
        new = parse(CellToAdd, self.body())
        cell = NewCell(id=uuid4().hex[:16], type=new.type, source=new.source)
        self.commit(c.AddCell(cell, new.after, actor=self.caller.actor))
        return Response({"id": cell.id}, 201)


class CellDetail(InProject):
    roles = {"PATCH": PARTICIPANTS, "DELETE": PARTICIPANTS}

    @documented("edit_cell", NotebookAnswer, request=CellEdit)
    def patch(self, request: Request, id: UUID, cell: str) -> Response:
        edit = parse(CellEdit, self.body())
        return self.commit(c.EditCell(cell, edit.source, edit.edits, actor=self.caller.actor))

    @documented("delete_cell", NotebookAnswer)
    def delete(self, request: Request, id: UUID, cell: str) -> Response:
        response = self.commit(c.RemoveCell(cell, actor=self.caller.actor))
        CellRun.objects.filter(project=id, cell=cell).delete()
        return response


class Run(InProject):
    roles = {"POST": PARTICIPANTS}

    @documented("run_cells", NotebookAnswer, request=RunRequest)
    def post(self, request: Request, id: UUID) -> Response:
        run = parse(RunRequest, self.body())
        return self.commit(c.RunCells(run.scope, run.cell, name_of(self.caller), actor=self.caller.actor))


class InterruptKernel(InProject):
    roles = {"POST": PARTICIPANTS}

    @documented("interrupt_kernel", NotebookAnswer)
    def post(self, request: Request, id: UUID) -> Response:
        return self.commit(c.StopKernel(restart=False, actor=self.caller.actor))


class RestartKernel(InProject):
    roles = {"POST": PARTICIPANTS}

    @documented("restart_kernel", NotebookAnswer)
    def post(self, request: Request, id: UUID) -> Response:
        return self.commit(c.StopKernel(restart=True, actor=self.caller.actor))


class Outputs(InProject):
    roles = {"GET": PARTICIPANTS}

    @documented("get_outputs", OutputsAnswer)
    def get(self, request: Request, id: UUID, run: str) -> Response:
        stored = CellRun.objects.filter(project=id, run=run).values("outputs", "final").first()
        return Response(stored or {"outputs": [], "final": False})
