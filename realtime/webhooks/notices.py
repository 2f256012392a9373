"""What a webhook is told, worked out from a plan's events."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import groupby
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field

from execution.core.machine import Head
from execution.core.vocabulary import Event
from execution.log.reading import Record
from execution.plans import events as e
from execution.plans.machine import PLAN
from execution.plans.shapes import Stage
from execution.plans.state import Plan
from execution.plans.view import values
from planning.agents.members import Audience
from planning.checklists.items import Value

Topic = Literal["plan.stage_changed", "approval.requested", "approval.answered", "checklist.completed"]
TOPICS: dict[Topic, str] = {
    "plan.stage_changed": "A plan enters a stage",
    "approval.requested": "A step asks for approval",
    "approval.answered": "An approval is granted, denied or expires",
    "checklist.completed": "A step's checklist is finished",
}


class AboutPlan(BaseModel):
    conversation: str
    user: str | None = Field(description="Null in an anonymous conversation.")
    agent: str
    storyline: str | None = Field(description="As `slug@version`.")
    plan: str
    title: str
    version: int = Field(description="The event's place in the plan's log. Deliveries may pass each other.")


class StageChange(AboutPlan):
    stage: Stage
    reason: e.Ending | None = Field(description="Why it stopped short.")
    values: dict[str, dict[str, Value]] = Field(description="All collected so far, by step and item.")


class ApprovalRequest(AboutPlan):
    step: str
    number: int
    audience: Audience
    payload: dict[str, Any] = Field(description="Exactly what will be sent.")
    deadline: datetime | None


class ApprovalAnswer(AboutPlan):
    step: str
    number: int
    outcome: e.ApprovalOutcome


class FinishedChecklist(AboutPlan):
    step: str
    values: dict[str, Value] = Field(description="By item. One that was skipped is left out.")


class Trial(BaseModel):
    webhook: int


class Dated(BaseModel):
    timestamp: datetime = Field(description="When it happened.")


class StageChangedNotice(Dated):
    type: Literal["plan.stage_changed"] = "plan.stage_changed"
    data: StageChange


class ApprovalRequestedNotice(Dated):
    type: Literal["approval.requested"] = "approval.requested"
    data: ApprovalRequest


class ApprovalAnsweredNotice(Dated):
    type: Literal["approval.answered"] = "approval.answered"
    data: ApprovalAnswer


class ChecklistCompletedNotice(Dated):
    type: Literal["checklist.completed"] = "checklist.completed"
    data: FinishedChecklist


class Tested(Dated):
    type: Literal["webhook.test"] = "webhook.test"
    data: Trial


PlanNotice = StageChangedNotice | ApprovalRequestedNotice | ApprovalAnsweredNotice | ChecklistCompletedNotice
Notice = Annotated[PlanNotice | Tested, Field(discriminator="type")]


def notices(plan: str, records: Sequence[Record], *, after: int, user: str | None) -> Iterator[PlanNotice]:
    """`records` is the plan's whole log. Each notice tells of the plan as its commit left it."""
    head = Head(PLAN, plan).after(record.event for record in records[:after])
    for _, group in groupby(records[after:], key=lambda record: record.commit):
        commit, first = list(group), head.version + 1
        head = head.after(record.event for record in commit)
        for version, record in enumerate(commit, first):
            if notice := _notice(head.state, plan, user, version, record.event, record.at):
                yield notice


def _notice(
    plan: Plan, id: str, user: str | None, version: int, event: Event, at: datetime
) -> PlanNotice | None:
    brief = plan.brief
    facts: dict[str, Any] = {
        "conversation": brief.conversation,
        "user": user,
        "agent": brief.agent.slug,
        "storyline": brief.storyline,
        "plan": id,
        "title": plan.title,
        "version": version,
    }
    match event:
        case e.StageChanged() if not plan.direct:
            return StageChangedNotice(
                timestamp=at, data=StageChange(**facts, **vars(event), values=values(plan))
            )
        case e.ApprovalRequested():
            return ApprovalRequestedNotice(timestamp=at, data=ApprovalRequest(**facts, **vars(event)))
        case e.ApprovalAnswered():
            return ApprovalAnsweredNotice(timestamp=at, data=ApprovalAnswer(**facts, **vars(event)))
        case e.StepSucceeded(step=step) if plan.guided and plan.runs[step].step.checklist:
            finished = FinishedChecklist(**facts, step=step, values=values(plan).get(step, {}))
            return ChecklistCompletedNotice(timestamp=at, data=finished)
        case _:
            return None
