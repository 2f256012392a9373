"""The prompts for a guide's prose."""

from collections.abc import Sequence

from planning.checklists.items import Item
from planning.graph.steps import GuidedStep
from planning.knowledge.passages import Passage
from planning.prompts.rendering import Situation, render
from tenants.gateway.calls import Prompt

TEMPERATURE = 0.2


def answer_prompt(situation: Situation, passages: Sequence[Passage]) -> Prompt:
    max_tokens = situation.agent.settings.max_tokens
    return render(
        "guide_answer",
        situation,
        earlier=situation.history,
        max_tokens=max_tokens,
        temperature=TEMPERATURE,
        passages=passages,
    )


def step_prompt(
    situation: Situation,
    passages: Sequence[Passage],
    step: GuidedStep,
    *,
    lacking: Sequence[Item],
    known: Sequence[tuple[str, str]],
    asks: bool,
) -> Prompt:
    """It holds the current step and what has been collected, and nothing of the other steps."""
    return render(
        "guide_step",
        situation,
        max_tokens=situation.agent.settings.max_tokens,
        temperature=TEMPERATURE,
        passages=passages,
        step=step,
        lacking=lacking,
        known=known,
        asks=asks,
    )
