"""The REST calls for plans."""

from typing import Any
from uuid import UUID

from pydantic import RootModel
from rest_framework.request import Request
from rest_framework.response import Response

from execution.log.reading import load
from execution.plans import actions
from execution.plans.commands import Cancel
from execution.plans.machine import PLAN
from execution.plans.shapes import PlanView
from execution.plans.view import shown, staff_view, values
from execution.rest import LogView
from tenants.access.callers import BACKENDS, PARTICIPANTS, STAFF
from tenants.rest.base import documented


class PlanAnswer(RootModel[PlanView]):
    pass


class InPlan(LogView):
    def locate(self, **ids: Any) -> None:
        self.id = str(ids["id"])
        self.row = actions.find_plan(self.caller, self.id)


class PlanDetail(InPlan):
    roles = {"GET": PARTICIPANTS}

    @documented("get_plan", PlanAnswer)
    def get(self, request: Request, id: UUID) -> Response:
        """The plan's view. Keys also get its `values`, and staff each step's `output` and `error`."""
        if self.caller.role not in BACKENDS:
            return Response(self.row.view)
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


class ResumePlan(InPlan):
    roles = {"POST": PARTICIPANTS}

    @documented("resume_plan", PlanAnswer)
    def post(self, request: Request, id: UUID) -> Response:
        """Answers 409 unless the plan is stalled, which no plan ever is."""
        actions.refuse_resume()


class PlanVerdict(InPlan):
    roles = {"POST": PARTICIPANTS}

    @documented("give_verdict", PlanAnswer)
    def post(self, request: Request, id: UUID) -> Response:
        """Answers 409 unless the plan is in review, which no plan ever is."""
        actions.refuse_verdict()
