"""The REST calls for plans."""

from typing import Any, NotRequired
from uuid import UUID

from pydantic import Field, RootModel
from rest_framework.request import Request
from rest_framework.response import Response

from execution.access import find_stream
from execution.log.reading import load, view_of
from execution.plans import actions
from execution.plans.commands import Cancel
from execution.plans.machine import PLAN
from execution.plans.shapes import PlanView, StepView
from execution.plans.view import shown, staff_view, values
from execution.rest import LogView
from execution.reviews import actions as reviews
from execution.reviews.commands import ReviewCommand, SetNote
from planning.checklists.items import Value
from tenants.access.callers import BACKENDS, PARTICIPANTS, STAFF
from tenants.fields import Closed, Name, Prose
from tenants.problems import parse
from tenants.rest.base import documented


class PlanAnswer(RootModel[PlanView]):
    pass


class StepDetail(StepView):
    output: NotRequired[str | None]
    error: NotRequired[str | None]


class DetailedView(PlanView):
    steps: list[StepDetail]  # type: ignore[misc]
    values: NotRequired[dict[str, dict[str, Value]]]
    storyline: NotRequired[str | None]


class DetailedAnswer(RootModel[DetailedView]):
    pass


class NewNote(Closed):
    step: Name
    text: Prose = Field(max_length=2000, description="Empty clears the note.")
    revision: int


class InPlan(LogView):
    def locate(self, **ids: Any) -> None:
        self.id = str(ids["id"])
        self.row = find_stream(self.caller, "plan", self.id)


class PlanDetail(InPlan):
    roles = {"GET": PARTICIPANTS}

    @documented("get_plan", DetailedAnswer)
    def get(self, request: Request, id: UUID) -> Response:
        """The plan's view. Keys also get its `values`, and staff each step's `output` and `error`."""
        if self.caller.role not in BACKENDS:
            return Response(view_of(self.row))
        head = load(PLAN, self.id)
        show = staff_view if self.caller.role in STAFF else shown
        return Response({**show(head.state, head.id, head.version), "values": values(head.state)})


class CancelPlan(InPlan):
    roles = {"POST": PARTICIPANTS}

    @documented("cancel_plan", PlanAnswer)
    def post(self, request: Request, id: UUID) -> Response:
        cancelling = actions.stop_plan(self.runtime.journal, self.id, Cancel(actor=self.caller.actor))
        head = self.runtime.wait_for(cancelling)
        return Response(shown(head.state, head.id, head.version))


class Steering(InPlan):
    def steer(self, command: ReviewCommand) -> Response:
        head = self.runtime.wait_for(reviews.steer(self.runtime.journal, self.id, command))
        return Response(shown(head.state, head.id, head.version))


class ResumePlan(Steering):
    roles = {"POST": PARTICIPANTS}

    @documented("resume_plan", PlanAnswer)
    def post(self, request: Request, id: UUID) -> Response:
        """Answers 409 unless the plan is stalled."""
        return self.steer(reviews.resumption(self.caller))


class PlanVerdict(Steering):
    roles = {"POST": PARTICIPANTS}

    @documented("give_verdict", PlanAnswer, request=reviews.NewVerdict)
    def post(self, request: Request, id: UUID) -> Response:
        return self.steer(reviews.verdict_of(parse(reviews.NewVerdict, self.body()), self.caller))


class PlanNotes(Steering):
    roles = {"PUT": PARTICIPANTS}

    @documented("set_note", PlanAnswer, request=NewNote)
    def put(self, request: Request, id: UUID) -> Response:
        note = parse(NewNote, self.body())
        return self.steer(SetNote(note.step, note.text, note.revision, actor=self.caller.actor))
