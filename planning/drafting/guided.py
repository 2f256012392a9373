"""Drafting a plan to walk a user through. The model writes the steps; code orders and bounds them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from planning.agents.spec import AgentSpec
from planning.decisions.answers import TEXT, one_of
from planning.decisions.counsel import Counsel
from planning.decisions.triage import is_within
from planning.drafting.drafts import draft_prompt, read_outline
from planning.graph.steps import Graph
from planning.graph.validator import validate
from planning.knowledge.passages import Passage
from planning.prompts.rendering import Situation, closed_object, plain_text
from tenants.gateway.calls import Completion, Prompt
from tenants.problems import Fault, Invalid

STEP_KEYS = ("title", "instructions", "checklist", "done_when")


def guided_draft_prompt(situation: Situation, faults: Sequence[Fault], passages: Sequence[Passage]) -> Prompt:
    item = closed_object(label=TEXT, type=one_of("text", "date", "number", "email"))
    step = closed_object(
        title=TEXT, instructions=TEXT, checklist={"type": "array", "items": item}, done_when=TEXT
    )
    return draft_prompt("guided_draft", situation, step, faults, passages=passages)


def read_guided_draft(answer: Completion, agent: AgentSpec) -> Graph:
    plan, steps = read_outline(answer, agent)
    for number, step in enumerate(steps, 1):
        _place(step, number)
    return validate(plan, agent)


async def check_fit(counsel: Counsel, situation: Situation, graph: Graph) -> None:
    """Unless each step is found to lie within the remit, the draft is invalid."""
    for index, step in enumerate(graph.steps if situation.agent.remit else ()):
        labels = ", ".join(item.label for item in step.checklist)
        if not await is_within(
            counsel, replace(situation, request=f"{step.title}. {step.instructions} {labels}")
        ):
            detail = f'The step "{step.title}" lies outside the remit.'
            raise Invalid([Fault("outside_remit", f"steps[{index}]", detail)])


def with_boundaries(graph: Graph) -> Graph:
    rules = plain_text("boundaries")
    steps = (
        step.model_copy(update={"instructions": f"{step.instructions[:4000]}\n{rules}"})
        for step in graph.steps
    )
    return Graph(title=graph.title, steps=tuple(steps))


def _place(step: dict[str, Any], number: int) -> None:
    # Whatever else a model writes, its plan can neither call a member nor branch nor nest.
    for key in step.keys() - STEP_KEYS:
        del step[key]
    step.update(id=f"s{number}", kind="guided", needs=[f"s{number - 1}"] if number > 1 else [])
    if isinstance(items := step.get("checklist"), list):
        for position, item in enumerate(items, 1):
            if isinstance(item, dict):
                item["id"] = f"{_slug(item.get('label'))}_{number}_{position}"


def _slug(label: object) -> str:
    """An id that reads like its label helps the model that looks for evidence."""
    letters = "".join(each if each.isascii() and each.isalnum() else " " for each in str(label).lower())
    return "_".join(letters.split())[:32] or "item"
