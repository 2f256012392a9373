"""Carries out one attempt at a draft, for either kind of plan."""

from dataclasses import replace

from execution.driving.workbench import Workbench
from execution.plans.commands import AcceptDraft, Draft, RejectDraft
from execution.plans.situation import situation_of
from execution.plans.state import Plan
from planning.decisions.triage import remit_prompt
from planning.drafting.guided import check_fit, guided_draft_prompt, read_guided_draft, with_boundaries
from planning.drafting.team import read_team_draft, team_draft_prompt
from planning.graph.steps import Graph
from planning.knowledge.shelf import passages_for
from planning.prompts.rendering import Situation
from tenants.gateway.calls import Completion, ModelError
from tenants.problems import Fault, Invalid
from tenants.threads import in_thread

REJECTED_TEXT_KEPT = 8000


async def draft(work: Draft, plan: Plan, bench: Workbench) -> AcceptDraft | RejectDraft:
    agent, actor, text = plan.brief.agent, f"model:{work.planner}", ""
    earlier = (fault for each in reversed(plan.rejections) for fault in each.faults if each.text)
    named = list(dict.fromkeys(earlier))
    situation = await situation_of(plan, with_history=not plan.guided)
    if plan.guided:
        prompt = guided_draft_prompt(
            situation, named, await in_thread(passages_for)(agent.slug, situation.request)
        )
    else:
        prompt = team_draft_prompt(situation, named)
    has_fallback = await bench.tools.gateway.is_assigned("planning_fallback", agent=agent.slug)
    try:
        answer = await bench.ask(work.planner, prompt, agent=agent.slug)
        text = answer.text[:REJECTED_TEXT_KEPT] or "(nothing)"
        graph = await _guided(answer, situation, bench) if plan.guided else read_team_draft(answer, agent)
        return AcceptDraft(graph, actor=actor)
    except ModelError as error:
        code = "too_long" if error.failure == "too_long" else "model_down"
        return RejectDraft(
            (Fault(code, "", str(error)),), "", error.worth_retrying_now, has_fallback, actor=actor
        )
    except Invalid as invalid:
        return RejectDraft(tuple(invalid.faults), text, True, has_fallback, actor=actor)


async def _guided(answer: Completion, situation: Situation, bench: Workbench) -> Graph:
    agent = situation.agent
    graph = read_guided_draft(answer, agent)
    for index, step in enumerate(graph.steps if agent.remit else ()):
        labels = ", ".join(item.label for item in step.checklist)
        about = replace(situation, request=f"{step.title}. {step.instructions} {labels}")
        check_fit(await bench.ask("quick", remit_prompt(about), agent=agent.slug), index, graph)
    return with_boundaries(graph)
