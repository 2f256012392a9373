"""What a plan does next by itself: what is settled, what may begin and what is under way."""

from execution.plans import commands as c
from execution.plans import events as e
from execution.plans.shapes import Stage
from execution.plans.state import Plan
from planning.graph.validator import OVERSIZE


def settle(plan: Plan) -> list[e.PlanEvent]:
    if plan.ended:
        return []
    if plan.cancelling:
        # Only the driver knows what the user has been shown of a reply in progress.
        return [] if _writing(plan) and plan.kept_text is None else stop(plan, "cancelled", "cancelled")
    if plan.calling:
        return []
    if plan.stage == "drafting":
        return [] if plan.planner and plan.runs_left else stop(plan, "failed", _why_no_draft(plan))

    lost = {id for id, run in plan.runs.items() if run.status in ("failed", "skipped")}
    if lost or not plan.runs_left:
        skips: list[e.PlanEvent] = [
            e.StepSkipped(step=id, cause="needs" if plan.runs_left else "budget")
            for id, run in plan.runs.items()
            if run.status in ("pending", "resting")
            and (not plan.runs_left or lost.intersection(run.step.needs))
        ]
        if skips:
            return skips
    if all(run.over for run in plan.runs.values()) and not (_wants_composing(plan) and plan.runs_left):
        starved = _wants_composing(plan) or any(run.cause == "budget" for run in plan.runs.values())
        return stop(plan, "complete", "budget" if starved else None)
    return []


def begin(plan: Plan) -> list[e.PlanEvent]:
    if plan.ended or plan.cancelling or plan.calling:
        return []
    if plan.stage == "drafting":
        return [e.DraftStarted(planner=plan.planner)] if plan.planner else []
    runs = plan.runs
    done = {id for id, run in runs.items() if run.status == "done"}
    ready = [id for id, run in runs.items() if run.status == "pending" and done.issuperset(run.step.needs)]
    if not ready:
        finished = _wants_composing(plan) and all(run.over for run in runs.values())
        return [e.CompositionStarted()] if finished else []
    room = plan.settings.max_parallel - sum(run.status == "running" for run in runs.values())
    return [e.StepStarted(step=id) for id in ready[: min(room, plan.runs_left)]]


def outstanding(plan: Plan) -> list[c.PlanWork]:
    if plan.ended:
        return []
    if plan.cancelling:
        return [c.StopWriting()]
    if plan.calling:
        drafting = plan.stage == "drafting" and plan.planner
        return [c.Draft(drafting, len(plan.rejections)) if drafting else c.Compose()]
    return [
        c.RunStep(id, run.attempts, repeatable=run.repeatable)
        if run.status == "running"
        else c.BackOff(id, run.attempts, run.retry_in)
        for id, run in plan.runs.items()
        if run.status in ("running", "resting")
    ]


def stop(plan: Plan, stage: Stage, reason: e.Ending | None) -> list[e.PlanEvent]:
    """End the plan, leaving no step pending or running."""
    closed: list[e.PlanEvent] = [
        e.StepFailed(step=id, cause="outcome_unknown", error="outcome unknown: stopped during the call.")
        if run.status == "running" and not run.repeatable
        else e.StepSkipped(step=id, cause="stopped")
        for id, run in plan.runs.items()
        if not run.over
    ]
    return [*closed, e.StageChanged(stage=stage, reason=reason)]


def _writing(plan: Plan) -> bool:
    if plan.direct:
        return any(run.status == "running" for run in plan.runs.values())
    return plan.calling and plan.stage == "running"


def _wants_composing(plan: Plan) -> bool:
    wanted = plan.settings.composition_prompt and not plan.direct and plan.composition is None
    return bool(wanted and plan.outputs())


def _why_no_draft(plan: Plan) -> e.Ending:
    codes = {fault.code for rejection in plan.rejections for fault in rejection.faults}
    if codes & OVERSIZE:
        return "oversize"
    if plan.planner:
        return "budget"
    return "model_down" if codes == {"model_down"} else "no_draft"
