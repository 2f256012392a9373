"""Runs one step: on a service, on a model member, or as an agent's direct answer."""

import asyncio
from functools import partial

from execution.driving.workbench import Workbench
from execution.plans.commands import FailStep, FinishStep, RequestTool, RunStep
from execution.plans.services import call_service
from execution.plans.situation import situation_of, with_history
from execution.plans.state import Plan
from execution.plans.tools import next_tool
from execution.walks.grounded import answer_grounded
from planning.decisions.tools import with_results
from planning.graph.steps import AgentStep
from planning.knowledge.shelf import passages_for
from planning.prompts.answers import member_prompt, small_talk_prompt
from planning.prompts.coding import discussion_prompt
from planning.prompts.guiding import answer_prompt
from tenants.gateway.calls import Completion, ModelError
from tenants.threads import in_thread


async def run_step(work: RunStep, plan: Plan, bench: Workbench) -> FinishStep | FailStep | RequestTool:
    step = plan.runs[work.step].step
    assert isinstance(step, AgentStep)
    actor = {"small_talk": "model:quick", "answer": "model:chat", "discuss": "model:chat"}.get(
        plan.brief.route
    )
    if actor is None and (url := plan.brief.agent.member(step.member).url):
        return await call_service(url, step, plan, bench)
    fail = partial(FailStep, step.id, actor=(actor := actor or f"member:{step.member}"))
    try:
        async with asyncio.timeout(plan.settings.step_timeout):
            answer = await _ask(step, plan, bench)
    except TimeoutError:
        return fail("error", f"No answer within {plan.settings.step_timeout:g} seconds.")
    except ModelError as error:
        if error.failure == "too_long":
            return fail("too_long", str(error), False)
        # Someone is watching a direct answer, and would rather be told than kept waiting.
        return fail(
            "model_down",
            str(error),
            error.worth_retrying_now if plan.direct else error.transient,
            error.retry_after,
        )
    if not isinstance(answer, Completion):
        return answer
    if answer.finish == "refused":
        return fail("error", "The model declined.", False)
    if not answer.text.strip():
        return fail("error", "The model's answer was empty.")
    return FinishStep(step.id, answer.text.strip(), cut_off=answer.finish == "length", actor=actor)


async def _ask(step: AgentStep, plan: Plan, bench: Workbench) -> Completion | RequestTool | FailStep:
    brief = plan.brief
    # A step that needs others works from their outputs. One that starts a plan has only the conversation.
    situation = situation_of(plan) if step.needs else await with_history(plan, bench)
    if brief.route == "answer":
        # A follow-up such as "and on Sundays?" names its subject only in the message before it.
        before = " ".join(line.text for line in situation.history[-2:] if line.role == "user")
        passages = await in_thread(passages_for)(
            brief.agent.slug, f"{brief.request} {brief.request} {before}"
        )
        return await answer_grounded(
            answer_prompt(situation, passages), situation, passages, bench, turn=brief.turn
        )
    on_text = bench.start_reply(brief.turn) if plan.direct else None
    if brief.route == "small_talk":
        return await bench.ask("quick", small_talk_prompt(situation), agent=brief.agent.slug, on_text=on_text)
    if brief.route == "discuss":
        prompt = discussion_prompt(situation, step.instructions)
    else:
        run, member = plan.runs[step.id], brief.agent.member(step.member)
        previous = run.passes[-1] if run.passes else None
        prompt = member_prompt(situation, step, plan.inputs(step), alone=plan.direct, previous=previous)
        prompt = with_results(prompt, [(call.tool, call.arguments, text) for call, text in run.results])
        if member.tools and (request := await next_tool(member, run, prompt, plan, bench)):
            return request
    return await bench.ask("chat", prompt, agent=brief.agent.slug, on_text=on_text)
