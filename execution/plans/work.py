"""Carries out a plan's work, and turns each outcome into a command."""

import asyncio

from execution.conversations.reading import recall
from execution.driving.workbench import Workbench
from execution.plans import commands as c
from execution.plans.events import FailureCause
from execution.plans.services import call_service
from execution.plans.state import Plan
from planning.drafting import draft_prompt, read_draft
from planning.graph.steps import Step
from planning.prompts.answers import composition_prompt, member_prompt, small_talk_prompt
from planning.prompts.rendering import Situation
from tenants.gateway.calls import ModelError
from tenants.problems import Fault, Invalid
from tenants.threads import in_thread

REJECTED_TEXT_KEPT = 8000


async def perform(work: c.PlanWork, plan: Plan, bench: Workbench) -> c.Result:
    match work:
        case c.RunStep():
            step = plan.runs[work.step].step
            if plan.brief.route != "small_talk" and (url := plan.brief.agent.member(step.member).url):
                return await call_service(url, step, plan, bench)
            return await _ask_member(step, plan, bench)
        case c.BackOff():
            await asyncio.sleep(work.seconds)
            return c.RetryStep(work.step)
        case c.Draft():
            return await _draft(work, plan, bench)
        case c.Compose():
            return await _compose(plan, bench)
        case c.StopWriting():
            return c.KeepText("".join(bench.written).strip())


async def _situation(plan: Plan, *, with_history: bool) -> Situation:
    brief = plan.brief
    history = (
        (await in_thread(recall)(brief.conversation, brief.turn))[1]
        if with_history and brief.turn > 1
        else ()
    )
    return Situation(
        agent=brief.agent, request=brief.request, history=history, locale=brief.locale, facts=brief.facts
    )


async def _draft(work: c.Draft, plan: Plan, bench: Workbench) -> c.AcceptDraft | c.RejectDraft:
    agent, actor, text = plan.brief.agent, f"model:{work.planner}", ""
    named = [fault for each in plan.rejections for fault in each.faults if fault.code != "model_down"]
    prompt = draft_prompt(await _situation(plan, with_history=True), list(dict.fromkeys(reversed(named))))
    has_fallback = await bench.tools.gateway.is_assigned("planning_fallback", agent=agent.slug)
    try:
        answer = await bench.ask(work.planner, prompt, agent=agent.slug)
        text = answer.text[:REJECTED_TEXT_KEPT]
        return c.AcceptDraft(read_draft(answer, agent), actor=actor)
    except ModelError as error:
        faults, worth_retrying = [Fault("model_down", "", str(error))], error.transient
    except Invalid as invalid:
        faults, worth_retrying = list(invalid.faults), True
    return c.RejectDraft(tuple(faults), text, worth_retrying, has_fallback, actor=actor)


async def _ask_member(step: Step, plan: Plan, bench: Workbench) -> c.FinishStep | c.FailStep:
    small_talk = plan.brief.route == "small_talk"
    actor = "model:quick" if small_talk else f"member:{step.member}"
    # A step that needs others works from their outputs. One that starts a plan has only the conversation.
    situation = await _situation(plan, with_history=not step.needs)
    if small_talk:
        prompt = small_talk_prompt(situation)
    else:
        prompt = member_prompt(situation, step, plan.inputs(step), alone=plan.direct)
    try:
        async with asyncio.timeout(plan.settings.step_timeout):
            answer = await bench.ask(
                "quick" if small_talk else "chat",
                prompt,
                agent=plan.brief.agent.slug,
                reply_to=plan.brief.turn if plan.direct else None,
            )
    except TimeoutError:
        late = f"No answer within {plan.settings.step_timeout:g} seconds."
        return c.FailStep(step.id, "error", late, actor=actor)
    except ModelError as error:
        cause: FailureCause = "too_long" if error.failure == "too_long" else "model_down"
        return c.FailStep(step.id, cause, str(error), worth_retrying=error.transient, actor=actor)
    if answer.finish == "refused":
        return c.FailStep(step.id, "error", "The model declined.", worth_retrying=False, actor=actor)
    if not answer.text.strip():
        return c.FailStep(step.id, "error", "The model's answer was empty.", actor=actor)
    return c.FinishStep(step.id, answer.text.strip(), cut_off=answer.finish == "length", actor=actor)


async def _compose(plan: Plan, bench: Workbench) -> c.EndComposition:
    missing = [run.step for run in plan.runs.values() if run.status != "done"]
    prompt = composition_prompt(await _situation(plan, with_history=False), plan.outputs(), missing)
    try:
        answer = await bench.ask("chat", prompt, agent=plan.brief.agent.slug, reply_to=plan.brief.turn)
    except ModelError as error:
        return c.EndComposition(None, str(error), actor="model:chat")
    if answer.finish != "stop" or not answer.text.strip():
        return c.EndComposition(None, f"The answer was not whole ({answer.finish}).", actor="model:chat")
    return c.EndComposition(answer.text.strip(), actor="model:chat")
