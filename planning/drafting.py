"""Asks for a draft, and reads the answer into a valid graph or its faults."""

from collections.abc import Sequence

from planning.agents.spec import AgentSpec
from planning.graph.steps import Graph
from planning.graph.validator import validate
from planning.prompts.rendering import Situation, closed_object, render
from tenants.gateway.calls import Completion, Prompt
from tenants.problems import Fault, Invalid, Malformed, read_json

TOKENS_PER_STEP = 120
FAULTS_NAMED = 12
# A small model can hardly write an empty list, and invents a need instead. This gives it one to write.
NO_NEEDS = "request"


def draft_prompt(situation: Situation, faults: Sequence[Fault]) -> Prompt:
    text = {"type": "string"}
    member = {"type": "string", "enum": [member.name for member in situation.agent.members]}
    settings = situation.agent.settings
    # Room for a draft somewhat over the limit, so that it is seen to be oversize.
    room = settings.max_steps + 3
    ids = [f"s{number}" for number in range(1, room + 1)]
    needs = {"type": "array", "items": {"type": "string", "enum": [NO_NEEDS, *ids]}}
    step = closed_object(
        id={"type": "string", "enum": ids}, title=text, member=member, instructions=text, needs=needs
    )
    return render(
        "draft",
        situation,
        # No maxItems: a server that enforced it would cut an oversize plan down, unseen.
        schema=closed_object(title=text, steps={"type": "array", "items": step}),
        max_tokens=TOKENS_PER_STEP * room,
        temperature=settings.planning_temperature,
        faults=faults[:FAULTS_NAMED],
    )


def read_draft(answer: Completion, agent: AgentSpec) -> Graph:
    if answer.finish == "refused":
        raise Invalid([Fault("refused", "", "The model declined to write a plan.")])
    if answer.finish == "length":
        begun, limit = answer.text.count('"member"'), agent.settings.max_steps
        if begun > limit:
            raise Invalid([Fault("too_many_steps", "steps", f"There are over {limit} steps, the limit.")])
        raise Invalid([Fault("cut_off", "", "The answer reached the token cap before the plan ended.")])
    try:
        return validate(_without_placeholder(read_json(_unfenced(answer.text))), agent)
    except Malformed:
        raise Invalid([Fault("not_json", "", "The answer was not a JSON object.")]) from None


def _unfenced(text: str) -> str:
    """Servers that ignore the schema tend to answer with a Markdown code block."""
    return text.strip().removeprefix("```json").strip("`")


def _without_placeholder(plan: object) -> object:
    steps = plan.get("steps") if isinstance(plan, dict) else None
    steps = [step for step in steps if isinstance(step, dict)] if isinstance(steps, list) else []
    if all(step.get("id") != NO_NEEDS for step in steps):
        for step in steps:
            if isinstance(step.get("needs"), list):
                step["needs"] = [need for need in step["needs"] if need != NO_NEEDS]
    return plan
