"""The prompts whose answers are prose: small talk, a member's work and the final answer."""

from collections.abc import Sequence

from planning.graph.steps import AgentStep, Step
from planning.prompts.rendering import Situation, render
from tenants.gateway.calls import Prompt

SMALL_TALK_TOKENS = 300
Outputs = Sequence[tuple[Step, str]]


def small_talk_prompt(situation: Situation) -> Prompt:
    settings = situation.agent.settings
    return render(
        "small_talk",
        situation,
        earlier=situation.history,
        max_tokens=min(SMALL_TALK_TOKENS, settings.max_tokens),
        temperature=settings.quick_temperature,
    )


def member_prompt(
    situation: Situation, step: AgentStep, inputs: Outputs, *, alone: bool, previous: str | None
) -> Prompt:
    """`alone`: the member answers the user itself, and is not one step among others."""
    return render(
        "member",
        situation,
        earlier=situation.history,
        max_tokens=situation.agent.settings.max_tokens,
        member=situation.agent.member(step.member),
        step=step,
        inputs=inputs,
        alone=alone,
        previous=previous,
    )


def composition_prompt(situation: Situation, outputs: Outputs, missing: Sequence[Step]) -> Prompt:
    max_tokens = situation.agent.settings.max_tokens
    return render("composition", situation, max_tokens=max_tokens, outputs=outputs, missing=missing)
