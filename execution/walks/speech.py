"""What the engine says in a walk, around the model's words or instead of them."""

from execution.plans.reply import ending, missing_steps
from execution.plans.state import Plan
from execution.walks.position import current, lacking
from execution.wording import say, words_of


def paragraphs(*texts: str | None) -> str:
    return "\n\n".join(filter(None, texts))


def remarks(plan: Plan) -> str:
    return paragraphs(*plan.walk.turn.remarks) if plan.walk.turn else ""


def request(plan: Plan) -> str:
    """Asks for what the current step lacks, so that a walk can go on without a model."""
    locale, step = plan.brief.locale, current(plan)
    if step is None:
        return say(locale, "postponed")
    optional = words_of(locale)["optional"]
    labels = [
        optional.format(label=item.label) if item.optional else item.label for item in lacking(plan, step)
    ]
    return say(locale, "ask" if labels else "ask_to_go_on", title=step.title, labels=", ".join(labels))


def farewell(plan: Plan) -> str:
    """The last reply of a guided plan."""
    # What a member finds for the checklist or for a later step is working data, and not meant for the user.
    needed = {need for run in plan.runs.values() for need in run.step.needs}
    results = [
        plan.runs[id].output
        for id in plan.walk.fresh
        if id not in needed and not plan.runs[id].step.checklist
    ]
    if plan.reason == "cancelled" and plan.runs:
        closing = plan.walk.parents_farewell or say(plan.brief.locale, "left", title=plan.title)
    elif plan.reason:
        closing = ending(plan)
    else:
        closing = missing_steps(plan) or say(plan.brief.locale, "finished", title=plan.title)
    return paragraphs(plan.kept_text or remarks(plan), *results, closing)
