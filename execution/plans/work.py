"""Carries out a plan's work, and turns each outcome into a command."""

import asyncio
from datetime import UTC, datetime

from execution.core.vocabulary import Command
from execution.driving.workbench import Workbench
from execution.plans import commands as c
from execution.plans.drafting import draft
from execution.plans.members import run_step
from execution.plans.requests import request_of
from execution.plans.situation import situation_of
from execution.plans.state import Plan
from execution.plans.tools import run_tool
from execution.walks.commands import Consult
from execution.walks.position import known
from execution.walks.work import consult
from planning.decisions.answers import read_yes_or_no
from planning.decisions.condition import condition_prompt
from planning.prompts.answers import composition_prompt
from planning.prompts.coding import report_prompt
from tenants.gateway.calls import ModelError


async def perform(work: c.PlanWork | Consult, plan: Plan, bench: Workbench) -> Command:
    match work:
        case c.RunStep():
            return await run_step(work, plan, bench)
        case c.CallTool():
            return await run_tool(work, plan, bench)
        case c.PrepareApproval():
            return c.AskApproval(work.step, request_of(bench.stream, plan, plan.runs[work.step]))
        case c.AskCondition():
            return await _ask_condition(work.step, plan, bench)
        case c.BackOff():
            await asyncio.sleep(work.seconds)
            return c.RetryStep(work.step)
        case c.Draft():
            return await draft(work, plan, bench)
        case c.Compose():
            return await _compose(plan, bench)
        case Consult():
            return await consult(work, plan, bench)
        case c.StopWriting():
            return c.KeepText("".join(bench.written).strip())


async def _ask_condition(id: str, plan: Plan, bench: Workbench) -> Command:
    run, today = plan.runs[id], datetime.now(UTC).date()
    step, claim = run.step, str(run.step.when)
    facts = known(plan) if plan.guided else [(need.title, output) for need, output in plan.inputs(step)]
    if run.judging and step.kind == "agent":
        claim, facts = str(step.until), [(step.title, run.passes[-1])]
    prompt = condition_prompt(situation_of(plan), claim, facts, today=today)
    try:
        yes = read_yes_or_no(await bench.ask("quick", prompt, agent=plan.brief.agent.slug))
    except ModelError as error:
        return c.FailStep(id, "model_down", str(error), worth_retrying=False)
    if yes is None:
        unreadable = "The answer to its condition was unreadable."
        return c.FailStep(id, "error", unreadable, worth_retrying=False, actor="model:quick")
    return c.AnswerCondition(id, yes, actor="model:quick")


async def _compose(plan: Plan, bench: Workbench) -> c.EndComposition:
    missing = [run.step for run in plan.runs.values() if run.lost]
    write = report_prompt if plan.kind == "notebook" else composition_prompt
    prompt = write(situation_of(plan), plan.outputs(), missing)
    on_text = None if plan.review.replied else bench.start_reply(plan.brief.turn)
    try:
        answer = await bench.ask("chat", prompt, agent=plan.brief.agent.slug, on_text=on_text)
    except ModelError as error:
        return c.EndComposition(None, str(error), actor="model:chat")
    if answer.finish != "stop" or not answer.text.strip():
        return c.EndComposition(None, f"The answer was not whole ({answer.finish}).", actor="model:chat")
    return c.EndComposition(answer.text.strip(), actor="model:chat")
