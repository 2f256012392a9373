"""What users see of a plan. It holds no prompt, URL or internal error."""

from execution.notebooks.document import actions, document
from execution.plans.approvals import open_requests
from execution.plans.reply import ending, note
from execution.plans.shapes import ItemView, PlanView, Progress, Status, StepView
from execution.plans.state import Plan, Run
from execution.walks.position import collected
from execution.wording import words_of
from planning.checklists.items import Item, Value

SHOWN_AS: dict[str, Status] = {
    "pending": "pending",
    "checking": "running",
    "asking": "running",
    "waiting": "waiting",
    "calling": "running",
    "running": "running",
    "resting": "running",
    "open": "running",
    "done": "done",
    "failed": "failed",
    "skipped": "skipped",
}


def view(plan: Plan, id: str, version: int) -> PlanView | None:
    return None if plan.direct else shown(plan, id, version)


def staff_view(plan: Plan, id: str, version: int) -> dict[str, object]:
    whole = shown(plan, id, version)
    runs = zip(whole["steps"], plan.runs.values(), strict=True)
    steps = [{**step, "output": run.output, "error": run.error} for step, run in runs]
    return {**whole, "steps": steps, "storyline": plan.brief.storyline}


def values(plan: Plan) -> dict[str, dict[str, Value]]:
    """What was collected, by step and item. A sub-plan's values stand under the step that it expanded."""
    found: dict[str, dict[str, Value]] = {}
    for step, each in collected(plan):
        found.setdefault(step.id, {})[each.item.id] = each.tick.value
    return found


def shown(plan: Plan, id: str, version: int) -> PlanView:
    words, ended, walk, review = words_of(plan.brief.locale), plan.ended, plan.walk, plan.review
    steps = [_step(plan, run) for run in plan.runs.values()]
    statuses = [step["status"] for step in steps]
    progress: Progress = {
        "done": statuses.count("done"),
        "failed": statuses.count("failed"),
        "skipped": statuses.count("skipped"),
        "total": len(steps),
    }
    replying = plan.brief.turn if not review.replied else None
    if plan.guided:
        replying = walk.turn.number if walk.turn else None
    whole: PlanView = {
        "id": id,
        "version": version,
        "kind": plan.kind,
        "turn": plan.brief.turn,
        "replying": None if ended else replying,
        "title": plan.title,
        "parent": plan.brief.parent,
        "revision": review.revision or 1,
        "stage": plan.stage,
        "badge": words[f"badge_{plan.stage}"],
        "stalled": review.stalled and not ended,
        "notice": _notice(plan, words),
        "banner": _banner(plan, steps, progress, words),
        "progress": progress,
        "steps": steps,
        "actions": [] if ended or plan.stopping == "plan" else actions(plan),
    }
    if plan.kind == "notebook":
        whole["document"] = document(plan)
    return whole


def _step(plan: Plan, run: Run) -> StepView:
    step, status = run.step, run.status
    return {
        "id": step.id,
        "title": step.title,
        "member": step.member if step.kind == "agent" else None,
        "needs": list(step.needs),
        "status": "waiting" if status == "open" and plan.walk.subplan else SHOWN_AS[status],
        "note": note(plan, run) if run.cause or run.cut_off else None,
        "checklist": [_item(plan, step.id, item) for item in step.checklist] if step.checklist else [],
    }


def _item(plan: Plan, step: str, item: Item) -> ItemView:
    tick = plan.walk.ticks.get((step, item.id))
    return {
        "id": item.id,
        "label": item.label,
        "done": tick is not None,
        "skipped": (step, item.id) in plan.walk.skipped,
        "value": tick.value if tick else None,
        "shown": tick.shown if tick else None,
        "evidence": tick.evidence if tick else None,
        "source": tick.source if tick else None,
    }


def _notice(plan: Plan, words: dict[str, str]) -> str | None:
    if not plan.ended:
        return words["revision_failed"] if plan.review.revision_failed else None
    if plan.stage == "cancelled" and not plan.reason:
        return None
    return ending(plan) or (words["incomplete"] if any(run.lost for run in plan.runs.values()) else None)


def _banner(plan: Plan, steps: list[StepView], progress: Progress, words: dict[str, str]) -> str:
    total = progress["total"]
    if plan.stage == "drafting":
        return words["banner_redrafting" if plan.rejections else "banner_drafting"]
    if not total:
        return words["banner_no_plan"]
    if plan.review.stalled and not plan.ended:
        return words["banner_stalled"]
    if plan.stage in ("review", "building") or (plan.stage == "built" and not progress["done"]):
        return words[f"banner_{plan.stage}"].format(revision=plan.review.revision, total=total)
    if plan.calling:
        return words["banner_composing"]
    if open_requests(plan) and not any(step["status"] == "running" for step in steps):
        return words["banner_approval"]
    current = ("running", "waiting") if plan.guided else ("running",)
    active = [(number, step["title"]) for number, step in enumerate(steps, 1) if step["status"] in current]
    if len(active) == 1:
        return words["banner_step"].format(number=active[0][0], total=total, title=active[0][1])
    if active:
        titles = ", ".join(title for _, title in active[:3]) + (", …" if len(active) > 3 else "")
        return words["banner_steps"].format(count=len(active), total=total, titles=titles)
    if not plan.ended and not progress["done"]:
        return words["banner_starting"]
    banner = words["banner_completed_one" if total == 1 else "banner_completed"]
    banner += words["banner_failed"] if progress["failed"] else ""
    banner += words["banner_skipped"] if progress["skipped"] else ""
    return banner.format(**progress)
