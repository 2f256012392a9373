"""Carries out one attempt at a draft, for any kind of plan."""

from collections.abc import Awaitable, Callable
from dataclasses import replace

from execution.core.vocabulary import Command
from execution.driving.counsel import counsel_of
from execution.driving.workbench import Workbench
from execution.notebooks.research import research
from execution.plans.commands import AcceptDraft, Draft, RejectDraft
from execution.plans.situation import situation_of, with_history
from execution.plans.state import Plan
from execution.reviews.commands import AcceptDocument
from execution.reviews.events import DocumentWritten
from planning.drafting.guided import check_fit, guided_draft_prompt, read_guided_draft, with_boundaries
from planning.drafting.notebook import notebook_draft_prompt, read_notebook_draft
from planning.drafting.team import read_team_draft, team_draft_prompt
from planning.knowledge.shelf import passages_for
from planning.prompts.rendering import Situation
from tenants.gateway.calls import Completion, ModelError, Prompt
from tenants.problems import Fault, Invalid
from tenants.threads import in_thread

REJECTED_TEXT_KEPT = 8000

#: What to ask, and how to read the answer.
Attempt = tuple[Prompt, Callable[[Completion], Awaitable[Command]]]


async def draft(work: Draft, plan: Plan, bench: Workbench) -> Command:
    agent, actor, text = plan.brief.agent, f"model:{work.planner}", ""
    earlier = (fault for each in reversed(plan.rejections) for fault in each.faults if each.text)
    named = list(dict.fromkeys(earlier))
    situation = situation_of(plan) if plan.guided else await with_history(plan, bench)
    prompt, read = await PREPARE[plan.kind](plan, situation, named, bench)
    try:
        answer = await bench.ask(work.planner, prompt, agent=agent.slug)
        text = answer.text[:REJECTED_TEXT_KEPT] or "(nothing)"
        return replace(await read(answer), actor=actor)
    except ModelError as error:
        code = "too_long" if error.failure == "too_long" else "model_down"
        faults, worth_retrying, text = [Fault(code, "", str(error))], error.worth_retrying_now, ""
    except Invalid as invalid:
        faults, worth_retrying = list(invalid.faults), True
    has_fallback = await bench.tools.gateway.is_assigned("planning_fallback", agent=agent.slug)
    return RejectDraft(tuple(faults), text, worth_retrying, has_fallback, actor=actor)


async def _team(plan: Plan, situation: Situation, faults: list[Fault], bench: Workbench) -> Attempt:
    done = [run.step for run in plan.runs.values() if run.status == "done"]
    undone = [run.step for run in plan.runs.values() if run.status != "done" and run.cause != "condition"]

    async def read(answer: Completion) -> Command:
        counsel = counsel_of(bench, situation.agent.slug)
        return AcceptDraft(await read_team_draft(counsel, answer, situation, done=done, afresh=not plan.runs))

    return team_draft_prompt(situation, faults, done=done, undone=undone, wishes=plan.review.wishes), read


async def _guided(plan: Plan, situation: Situation, faults: list[Fault], bench: Workbench) -> Attempt:
    agent = situation.agent

    async def read(answer: Completion) -> Command:
        graph = read_guided_draft(answer, agent)
        await check_fit(counsel_of(bench, agent.slug), situation, graph)
        return AcceptDraft(with_boundaries(graph))

    return guided_draft_prompt(
        situation, faults, await in_thread(passages_for)(agent.slug, situation.request)
    ), read


async def _notebook(plan: Plan, situation: Situation, faults: list[Fault], bench: Workbench) -> Attempt:
    found = await research(plan, bench)
    before = [run.step for run in plan.runs.values() if run.step.kind == "cell"]

    async def read(answer: Completion) -> Command:
        new = read_notebook_draft(answer, situation.agent, found, before=before)
        return AcceptDocument(
            new.graph, DocumentWritten(summary=new.summary, datasets=new.datasets, papers=new.papers)
        )

    return notebook_draft_prompt(situation, faults, found, steps=before, wishes=plan.review.wishes), read


PREPARE = {"team": _team, "guided": _guided, "notebook": _notebook}
