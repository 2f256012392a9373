"""What a command does to a plan."""

from typing import Literal

from execution.core.vocabulary import GiveUp, Interrupt, Ring
from execution.plans import approvals
from execution.plans import commands as c
from execution.plans import events as e
from execution.plans.schedule import stop
from execution.plans.state import Plan, Run
from tenants.problems import WrongStage

FIRST_BACKOFF = 0.5
LONGEST_BACKOFF = 30.0


def open_plan(command: c.OpenPlan) -> list[e.PlanEvent]:
    opened = e.PlanOpened(**vars(command.brief))
    if command.graph is None:
        return [opened, e.StageChanged(stage="drafting")]
    return [opened, e.PlanValidated(graph=command.graph), e.StageChanged(stage="running")]


def decide(plan: Plan, command: c.PlanCommand) -> list[e.PlanEvent]:
    match command:
        case c.FinishStep(step):
            run = plan.runs[step]
            if run.step.kind == "agent" and run.step.until and len(run.passes) + 1 < plan.settings.max_passes:
                return [e.PassEnded(step=step, output=command.output)]
            return [e.StepSucceeded(step=step, output=command.output, cut_off=command.cut_off)]
        case c.AskApproval():
            return approvals.ask(plan, command)
        case c.AnswerApproval():
            return approvals.answer(plan, command)
        case Ring():
            return approvals.expire(plan, command.at)
        case c.RequestTool():
            return [command.call]
        case c.FinishTool():
            return [e.ToolReturned(step=command.step, text=command.text)]
        case c.FailStep():
            return [_fail(plan, command)]
        case c.AnswerCondition(step, yes):
            answered = e.ConditionAnswered(step=step, yes=yes)
            if (run := plan.runs[step]).judging:
                return [answered, e.StepSucceeded(step=step, output=run.passes[-1])] if yes else [answered]
            return [answered] if yes else [answered, e.StepSkipped(step=step, cause="condition")]
        case c.RetryStep():
            return [e.StepRequeued(step=command.step)]
        case c.AcceptDraft():
            return [e.PlanValidated(graph=command.graph), e.StageChanged(stage="running")]
        case c.RejectDraft():
            return [
                e.DraftRejected(faults=command.faults, text=command.text, next=_next_planner(plan, command))
            ]
        case c.EndComposition():
            return [e.CompositionEnded(text=command.text, error=command.error)]
        case c.Cancel():
            return _cancel(plan, command)
        case c.StopTurn():
            scope: Literal["plan", "turn"] = "turn" if plan.guided and plan.stage == "running" else "plan"
            return [] if plan.ended or plan.stopping else [e.CancelRequested(scope=scope)]
        case c.KeepText():
            return [e.TextKept(text=command.text)]
        case Interrupt():
            return interrupt(plan)
        case GiveUp():
            return stop(plan, "complete" if plan.runs else "failed", "gave_up")


def _next_planner(plan: Plan, rejection: c.RejectDraft) -> e.Planner | None:
    if plan.planner == "planning_fallback":
        return None
    if rejection.worth_retrying and len(plan.rejections) < plan.settings.draft_retries:
        return "planning"
    return "planning_fallback" if rejection.has_fallback else None


def _fail(plan: Plan, failure: c.FailStep) -> e.StepFailed:
    run = plan.runs[failure.step]
    safe = not run.unrepeatable or failure.cause != "outcome_unknown"
    retry = failure.worth_retrying and safe and run.failures < plan.settings.retries
    backoff = min(max(FIRST_BACKOFF * 2**run.failures, failure.retry_after), LONGEST_BACKOFF)
    return e.StepFailed(
        step=failure.step,
        cause="error" if failure.cause == "outcome_unknown" and safe else failure.cause,
        error=failure.error if safe else f"outcome unknown: {failure.error}",
        retry_in=backoff if retry else None,
    )


def interrupt(plan: Plan) -> list[e.PlanEvent]:
    """Write off all work under way."""
    lost = [_interrupted(run) for run in plan.runs.values() if run.under_way]
    return [*lost, e.CallInterrupted()] if plan.calling or plan.walk.call else lost


def _interrupted(run: Run) -> e.PlanEvent:
    if not run.unrepeatable:
        return e.StepRequeued(step=run.step.id)
    error = "outcome unknown: the worker stopped during the call, which is not idempotent."
    return e.StepFailed(step=run.step.id, cause="outcome_unknown", error=error)


def _cancel(plan: Plan, cancel: c.Cancel) -> list[e.PlanEvent]:
    if plan.stopping == "plan" or plan.stage == "cancelled":
        return []
    if plan.ended:
        raise WrongStage(f"This plan has already ended as {plan.stage}, so it cannot be cancelled.")
    return [e.CancelRequested(scope="plan", farewell=cancel.farewell)]
