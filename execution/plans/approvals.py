"""The rules of approvals. Silence is never consent."""

from datetime import datetime, timedelta

from execution.plans import commands as c
from execution.plans import events as e
from execution.plans.schedule import cut_short
from execution.plans.state import Plan
from tenants.problems import WrongStage


def ask(plan: Plan, command: c.AskApproval) -> list[e.PlanEvent]:
    step, settings = command.step, plan.settings
    if plan.brief.unattended and settings.when_unattended == "skip":
        return [cut_short(plan.runs[step], "unattended")]
    if plan.brief.unattended and settings.when_unattended == "fail":
        return [
            e.StepFailed(step=step, cause="unattended", error="It needs an approval, and nobody is there.")
        ]
    audience, seconds = plan.runs[step].awaits_approval, settings.approval_deadline
    assert audience is not None
    deadline = command.at + timedelta(seconds=seconds) if seconds else None
    return [
        e.ApprovalRequested(
            step=step,
            number=plan.approvals + 1,
            audience=audience,
            payload=command.payload,
            deadline=deadline,
        )
    ]


def answer(plan: Plan, command: c.AnswerApproval) -> list[e.PlanEvent]:
    request = open_requests(plan).get(command.number)
    if request is None or (request.deadline and command.at >= request.deadline):
        raise WrongStage("This approval is no longer open.")
    return _closed(plan, request, "granted" if command.granted else "denied")


def expire(plan: Plan, now: datetime) -> list[e.PlanEvent]:
    late = (each for each in open_requests(plan).values() if each.deadline and each.deadline <= now)
    return [event for request in late for event in _closed(plan, request, "expired")]


def open_requests(plan: Plan) -> dict[int, e.ApprovalRequested]:
    if not plan.approvals:
        return {}
    return {
        run.approval.number: run.approval
        for run in plan.runs.values()
        if run.status == "waiting" and run.approval
    }


def next_deadline(plan: Plan) -> datetime | None:
    return min((each.deadline for each in open_requests(plan).values() if each.deadline), default=None)


def _closed(plan: Plan, request: e.ApprovalRequested, outcome: e.ApprovalOutcome) -> list[e.PlanEvent]:
    answered = e.ApprovalAnswered(step=request.step, number=request.number, outcome=outcome)
    return [answered] if outcome == "granted" else [answered, cut_short(plan.runs[request.step], outcome)]
