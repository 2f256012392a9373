"""What users see of a plan: its view, and its reply. Neither holds a prompt, a URL or an internal error."""

import re

from execution import wording
from execution.plans.shapes import PlanView, Progress, StepView
from execution.plans.state import Plan, Run

MARKDOWN = re.compile(r"([\\`*_\[\]<>])")


def view(plan: Plan, id: str, version: int) -> PlanView | None:
    return None if plan.direct else _shown(plan, id, version)


def staff_view(plan: Plan, id: str, version: int) -> dict[str, object]:
    shown = _shown(plan, id, version)
    runs = zip(shown["steps"], plan.runs.values(), strict=True)
    return {**shown, "steps": [{**step, "output": run.output, "error": run.error} for step, run in runs]}


def _shown(plan: Plan, id: str, version: int) -> PlanView:
    steps: list[StepView] = [
        {
            "id": run.step.id,
            "title": run.step.title,
            "member": run.step.member,
            "needs": list(run.step.needs),
            "status": "running" if run.status == "resting" else run.status,
            "note": _note(run) if run.cause or run.cut_off else None,
            "checklist": [],
        }
        for run in plan.runs.values()
    ]
    statuses = [step["status"] for step in steps]
    progress: Progress = {
        "done": statuses.count("done"),
        "failed": statuses.count("failed"),
        "skipped": statuses.count("skipped"),
        "total": len(steps),
    }
    return {
        "id": id,
        "version": version,
        "turn": plan.brief.turn,
        "title": plan.title,
        "parent": None,
        "revision": 1,
        "stage": plan.stage,
        "badge": wording.BADGES[plan.stage],
        "stalled": False,
        "notice": _notice(plan) if plan.ended else None,
        "banner": _banner(plan, steps, progress),
        "progress": progress,
        "steps": steps,
        "actions": [] if plan.ended or plan.cancelling else ["cancel"],
    }


def reply(plan: Plan) -> str:
    """The answer of a plan that has ended."""
    written = plan.kept_text or (plan.composition and plan.composition.text)
    parts = [written] if written else [_output(run) for run in plan.runs.values() if run.output]
    missing = [run for run in plan.runs.values() if run.status != "done"]
    if plan.reason:
        parts.append(_ending(plan))
    if plan.direct:
        parts += [_apology(run) for run in missing if run.status == "failed"]
    elif missing:
        lines = (f"- {_escaped(run.step.title)}: {_note(run)}" for run in missing)
        parts.append("\n".join((wording.MISSING, *lines)))
    return "\n\n".join(parts) or wording.NO_OUTPUT


def _output(run: Run) -> str:
    return f"{run.output}… ({wording.CUT_OFF})" if run.cut_off else str(run.output)


def _apology(run: Run) -> str:
    if run.cause == "error":
        return wording.NO_ANSWER
    return wording.ENDINGS["model_down"] if run.cause == "model_down" else _note(run)


def _escaped(title: str) -> str:
    return MARKDOWN.sub(r"\\\1", " ".join(title.split()))


def _note(run: Run) -> str:
    if run.cause is None:
        return wording.CUT_OFF
    return wording.STEP_NOTES[run.cause] if run.over else wording.RETRYING


def _ending(plan: Plan) -> str:
    return wording.ENDINGS[str(plan.reason)].format(**vars(plan.settings))


def _notice(plan: Plan) -> str | None:
    if plan.reason:
        return _ending(plan)
    return wording.INCOMPLETE if any(run.status != "done" for run in plan.runs.values()) else None


def _banner(plan: Plan, steps: list[StepView], progress: Progress) -> str:
    total = progress["total"]
    if plan.stage == "drafting":
        return wording.REDRAFTING if plan.rejections else wording.DRAFTING
    if not total:
        return wording.NO_PLAN
    if plan.calling:
        return wording.COMPOSING
    running = [(number, step["title"]) for number, step in enumerate(steps, 1) if step["status"] == "running"]
    if len(running) == 1:
        return wording.STEP.format(number=running[0][0], total=total, title=running[0][1])
    if running:
        titles = ", ".join(title for _, title in running[:3]) + (", …" if len(running) > 3 else "")
        return wording.STEPS.format(count=len(running), total=total, titles=titles)
    if not plan.ended and not progress["done"]:
        return wording.STARTING
    banner = wording.COMPLETED_ONE if total == 1 else wording.COMPLETED
    banner += wording.AND_FAILED if progress["failed"] else ""
    banner += wording.AND_SKIPPED if progress["skipped"] else ""
    return banner.format(**progress)
