"""What the engine says of a plan that has ended. It holds no prompt, URL or internal error."""

from execution.plans.events import Ending
from execution.plans.state import Plan, Run
from execution.wording import say


def reply(plan: Plan) -> str:
    composed = plan.composition and plan.composition.text
    outputs = [composed] if composed else [_output(plan, run) for run in plan.runs.values() if run.output]
    parts = [plan.kept_text, *outputs, ending(plan)]
    if plan.direct:
        parts += [
            _apology(plan, run)
            for run in plan.runs.values()
            if run.lost and run.cause not in ("stopped", "budget")
        ]
    else:
        parts.append(missing_steps(plan))
    return "\n\n".join(filter(None, parts)) or say(plan.brief.locale, "no_output")


def ending_words(plan: Plan, reason: Ending) -> str:
    limits = plan.settings.model_dump(include={"max_steps", "max_depth", "max_runs"})
    return say(plan.brief.locale, f"ending_{reason}", **limits)


def ending(plan: Plan) -> str:
    return ending_words(plan, plan.reason) if plan.reason else ""


def missing_steps(plan: Plan) -> str:
    locale = plan.brief.locale
    lines = [
        say(locale, "missing_step", title=run.step.title, note=note(plan, run))
        for run in plan.runs.values()
        if run.lost
    ]
    return "\n".join((say(locale, "missing"), *lines)) if lines else ""


def note(plan: Plan, run: Run) -> str:
    key = "cut_off" if run.cause is None else run.cause if run.over else "retrying"
    return say(plan.brief.locale, f"note_{key}")


def _output(plan: Plan, run: Run) -> str:
    return f"{run.output}… ({note(plan, run)})" if run.cut_off else str(run.output)


def _apology(plan: Plan, run: Run) -> str:
    if run.cause in ("model_down", "too_long"):
        return say(plan.brief.locale, f"ending_{run.cause}")
    return say(plan.brief.locale, "no_answer") if run.cause == "error" else note(plan, run)
