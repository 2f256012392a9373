"""Carries out a walk's three calls: hearing a message, checking a criterion, and speaking to the step."""

from datetime import UTC, datetime

from execution.conversations.recalling import Recalled, recall
from execution.driving.workbench import Workbench
from execution.plans.situation import situation_of
from execution.plans.state import Plan
from execution.walks.commands import CheckCriterion, Consult, Hear, Say
from execution.walks.grounded import answer_grounded
from execution.walks.hearing import hear
from execution.walks.position import collected, current, known, lacking
from execution.walks.speech import paragraphs, remarks, request
from execution.walks.walk import Turn
from planning.checklists.repeats import asks_again
from planning.decisions.answers import read_yes_or_no
from planning.decisions.condition import condition_prompt
from planning.graph.steps import GuidedStep
from planning.knowledge.shelf import passages_for
from planning.prompts.guiding import step_prompt
from planning.prompts.rendering import Situation
from tenants.gateway.calls import ModelError
from tenants.threads import in_thread


async def consult(work: Consult, plan: Plan, bench: Workbench) -> Hear | CheckCriterion | Say:
    turn, recalled = plan.walk.turn, Recalled()
    if turn and turn.has_message:
        recalled = await recall(bench.tools.journal, bench.conversation, turn.number)
    if work.call == "hear":
        return await hear(recalled, plan, bench)
    situation, step = situation_of(plan, request=recalled.request), current(plan)
    assert step is not None
    if work.call == "check":
        return await _check(step, situation, plan, bench)
    assert turn is not None
    return await _speak(step, turn, situation, plan, bench)


async def _check(step: GuidedStep, situation: Situation, plan: Plan, bench: Workbench) -> CheckCriterion:
    prompt = condition_prompt(situation, step.done_when, known(plan), today=datetime.now(UTC).date())
    try:
        answer = await bench.ask("quick", prompt, agent=situation.agent.slug)
    except ModelError:
        return CheckCriterion(None)
    return CheckCriterion(read_yes_or_no(answer), actor="model:quick")


async def _speak(step: GuidedStep, turn: Turn, situation: Situation, plan: Plan, bench: Workbench) -> Say:
    query = situation.request if turn.asks else f"{step.title} {step.instructions}"
    passages = await in_thread(passages_for)(situation.agent.slug, query)
    prompt = step_prompt(
        situation, passages, step, lacking=lacking(plan, step), known=known(plan), asks=turn.asks
    )
    # A model's instructions cannot vouch for a price, and nor can free text that the user gave.
    trusted = [output for owner, output in plan.outputs() if owner.kind == "agent"]
    trusted += [] if plan.drafted else [step.instructions]
    trusted += [
        f"{each.item.label}: {each.tick.shown}" for _, each in collected(plan) if each.item.type == "number"
    ]
    try:
        answer = await answer_grounded(
            prompt, situation, passages, bench, turn=turn.number, lead=remarks(plan), trusted=trusted
        )
    except ModelError:
        return Say(None)
    if answer.finish == "refused" or not answer.text:
        return Say(None)
    wanted = [item.label for item in lacking(plan, step)]
    if wanted and not turn.asks and asks_again(answer.text, known(plan), wanted):
        # The engine's own request takes the place of what was streamed.
        return Say(None)
    return Say(paragraphs(answer.text, request(plan) if turn.asks else None), actor="model:chat")
