"""What a plan does next by itself: what is settled, what may begin and what is under way."""

from collections.abc import Sequence

from execution.plans import commands as c
from execution.plans import events as e
from execution.plans.shapes import Stage
from execution.plans.state import OVER, UNDER_WAY, Plan, Run

UNDONE = ("failed", "skipped")


def settle(plan: Plan) -> Sequence[e.PlanEvent]:
    if plan.ended:
        return []
    if plan.stopping:
        # Only the driver knows what the user has been shown of a reply in progress.
        return [] if _writing(plan) and plan.kept_text is None else stop(plan, "cancelled", "cancelled")
    if plan.calling:
        return []
    if plan.stage == "drafting":
        if plan.planner and plan.runs_left:
            return []
        return (
            [e.ReplanAbandoned(), e.StageChanged(stage="running")]
            if plan.replans
            else stop(plan, "failed", why_no_draft(plan))
        )
    statuses = {run.status for run in plan.runs.values()}
    if skipped := (not statuses.isdisjoint(UNDONE) and skips(plan)) or (
        not plan.runs_left and _starved(plan)
    ):
        return skipped
    if statuses - OVER:
        return []
    if _wants_replan(plan):
        return [e.Replanning(), e.StageChanged(stage="drafting")]
    if _wants_composing(plan) and plan.runs_left:
        return []
    starved = _wants_composing(plan) or any(run.cause == "budget" for run in plan.runs.values())
    return stop(plan, "complete", "budget" if starved else None)


def begin(plan: Plan) -> Sequence[e.PlanEvent]:
    if plan.ended or plan.stopping or plan.calling:
        return []
    if plan.stage == "drafting":
        return [e.DraftStarted(planner=plan.planner)] if plan.planner else []
    if waiting := ready(plan):
        busy = sum(run.status in ("running", "checking", "calling") for run in plan.runs.values())
        return starts(plan, waiting[: plan.settings.max_parallel - busy])
    finished = _wants_composing(plan) and all(run.over for run in plan.runs.values())
    return [e.CompositionStarted()] if finished else []


def outstanding(plan: Plan) -> list[c.PlanWork]:
    if plan.ended:
        return []
    if plan.stopping:
        return [c.StopWriting()]
    if plan.calling:
        drafting = plan.stage == "drafting" and plan.planner
        return [c.Draft(drafting, len(plan.rejections)) if drafting else c.Compose()]
    return [_work_of(run) for run in plan.runs.values() if run.status in UNDER_WAY]


def ready(plan: Plan) -> list[Run]:
    """Once `skips` has none left, these are the steps whose needs are met."""
    over = {id for id, run in plan.runs.items() if run.status in OVER}
    return [run for run in plan.runs.values() if run.status == "pending" and over.issuperset(run.step.needs)]


def starts(plan: Plan, runs: Sequence[Run]) -> list[e.PlanEvent]:
    events: list[e.PlanEvent] = []
    left = plan.runs_left
    for run in runs:
        id = run.step.id
        if run.awaits_approval and not run.awaits_answer:
            events.append(e.ApprovalNeeded(step=id))
        elif run.call:
            # Its attempt has been paid for.
            events.append(e.ToolStarted(step=id))
        elif left:
            left -= 1
            events.append(e.ConditionAsked(step=id) if run.awaits_answer else e.StepStarted(step=id))
    return events


def skips(plan: Plan) -> list[e.PlanEvent]:
    """A step is skipped if one of its needs was lost, or if all of them lay on branches not taken."""
    undone = {id: run for id, run in plan.runs.items() if run.status in UNDONE}
    lost = {id for id, run in undone.items() if run.lost}
    return [
        e.StepSkipped(step=id, cause="needs" if lost.intersection(needs) else "condition")
        for id, run in plan.runs.items()
        if run.status == "pending" and (needs := run.step.needs)
        if lost.intersection(needs) or undone.keys() >= set(needs)
    ]


def stop(plan: Plan, stage: Stage, reason: e.Ending | None) -> list[e.PlanEvent]:
    """End the plan, leaving no step pending or running."""
    closed: list[e.PlanEvent] = [
        e.StepFailed(step=id, cause="outcome_unknown", error="outcome unknown: stopped during the call.")
        if run.unrepeatable
        else cut_short(run, "stopped")
        for id, run in plan.runs.items()
        if not run.over
    ]
    return [*closed, e.StageChanged(stage=stage, reason=reason)]


def _work_of(run: Run) -> c.PlanWork:
    id = run.step.id
    match run.status:
        case "running":
            return c.RunStep(id, run.attempts, len(run.results), repeatable=run.repeatable)
        case "calling":
            return c.CallTool(id, len(run.results), repeatable=not run.unrepeatable)
        case "checking":
            return c.AskCondition(id, run.attempts)
        case "asking":
            return c.PrepareApproval(id)
        case _:
            return c.BackOff(id, run.failures, run.retry_in)


def _starved(plan: Plan) -> list[e.PlanEvent]:
    """What would need another run gets none."""
    waiting = (run for run in plan.runs.values() if run.status in ("pending", "resting", "waiting"))
    return [cut_short(run, "budget") for run in waiting if not run.call]


def cut_short(run: Run, cause: e.SkipCause) -> e.PlanEvent:
    """A repeating step keeps its last pass."""
    if run.passes:
        return e.StepSucceeded(step=run.step.id, output=run.passes[-1], cause=cause)
    return e.StepSkipped(step=run.step.id, cause=cause)


def _wants_replan(plan: Plan) -> bool:
    """Only errors are planned around: never a refusal, an open condition, or a step that may have acted."""
    if plan.replans >= plan.settings.replans or plan.direct or not plan.runs_left:
        return False
    lost = [run for run in plan.runs.values() if run.lost]
    errors = all(run.cause in ("error", "model_down", "too_long", "needs") for run in lost)
    return bool(lost) and errors and not any(run.awaits_answer or _has_acted(plan, run) for run in lost)


def _has_acted(plan: Plan, run: Run) -> bool:
    may_act = run.step.kind == "agent" and plan.brief.agent.member(run.step.member).may_act
    return may_act and bool(run.results or run.passes)


def _writing(plan: Plan) -> bool:
    if plan.direct:
        return any(run.status == "running" for run in plan.runs.values())
    return plan.calling and plan.stage == "running"


def _wants_composing(plan: Plan) -> bool:
    wanted = plan.settings.composition_prompt and not plan.direct and plan.composition is None
    return bool(wanted and plan.outputs())


def why_no_draft(plan: Plan) -> e.Ending:
    codes = {fault.code for rejection in plan.rejections for fault in rejection.faults}
    if "too_many_steps" in codes:
        return "oversize"
    if "too_deep" in codes:
        return "too_deep"
    if plan.planner:
        return "budget"
    if codes == {"model_down"}:
        return "model_down"
    return "too_long" if codes == {"too_long"} else "no_draft"
