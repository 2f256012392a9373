"""What the drafting of every kind of plan shares."""

from collections.abc import Sequence
from typing import Any

from planning.agents.spec import AgentSpec
from planning.decisions.answers import TEXT, read_object
from planning.prompts.rendering import Situation, closed_object, render
from tenants.gateway.calls import Completion, Prompt
from tenants.problems import Fault, Invalid

TOKENS_PER_STEP = 120
FAULTS_NAMED = 12
# A small model can hardly write an empty list, and invents a need instead. This gives it one to write.
NO_NEEDS = "request"


def room(agent: AgentSpec) -> int:
    """A draft may run somewhat over the limit, so that it is seen to be oversize."""
    return agent.settings.max_steps + 3


def draft_prompt(
    template: str,
    situation: Situation,
    step: dict[str, Any],
    faults: Sequence[Fault],
    *,
    first: dict[str, Any] | None = None,
    more: dict[str, Any] | None = None,
    **values: Any,
) -> Prompt:
    return render(
        template,
        situation,
        # No maxItems: a server that enforced it would cut an oversize plan down, unseen.
        schema=closed_object(**first or {}, title=TEXT, steps={"type": "array", "items": step}, **more or {}),
        max_tokens=TOKENS_PER_STEP * room(situation.agent),
        temperature=situation.agent.settings.planning_temperature,
        faults=faults[:FAULTS_NAMED],
        **values,
    )


def read_outline(answer: Completion, agent: AgentSpec) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    """The answer as data, and those of its steps that are objects. Nothing is validated yet."""
    if answer.finish == "refused":
        raise Invalid([Fault("refused", "", "The model declined to write a plan.")])
    if answer.finish == "length":
        begun, limit = answer.text.count('"instructions"'), agent.settings.max_steps
        if begun > limit:
            raise Invalid([Fault("too_many_steps", "steps", f"There are over {limit} steps, the limit.")])
        raise Invalid([Fault("cut_off", "", "The answer reached the token cap before the plan ended.")])
    if (plan := read_object(answer)) is None:
        raise Invalid([Fault("not_json", "", "The answer was not a JSON object.")])
    steps = plan.get("steps")
    return plan, [step for step in steps if isinstance(step, dict)] if isinstance(steps, list) else []


def drop_placeholders(steps: list[dict[str, Any]]) -> None:
    if all(step.get("id") != NO_NEEDS for step in steps):
        for step in steps:
            if isinstance(step.get("needs"), list):
                step["needs"] = [need for need in step["needs"] if need != NO_NEEDS]
