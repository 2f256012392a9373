"""Drafting a notebook plan from research. A data set or paper appears only if research returned it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from planning.agents.spec import AgentSpec
from planning.decisions.answers import TEXT, one_of
from planning.drafting.drafts import NO_NEEDS, draft_prompt, drop_placeholders, read_outline, room
from planning.graph.steps import CellStep, Graph
from planning.graph.validator import validate
from planning.prompts.rendering import Situation, closed_object
from planning.research.findings import Finding
from tenants.gateway.calls import Completion, Prompt
from tenants.problems import Fault
from tenants.text import storable

NOTHING = "none"
SUMMARY_KEPT = 2000
STEP_KEYS = {"id", "title", "instructions", "sketch", "needs"}


@dataclass(frozen=True, kw_only=True)
class Research:
    findings: Sequence[Finding]
    packages: Sequence[str]
    #: The code that the notebook already has.
    cells: Sequence[str]

    @property
    def datasets(self) -> list[Finding]:
        return [each for each in self.findings if each.source != "arxiv"]

    @property
    def papers(self) -> list[Finding]:
        return [each for each in self.findings if each.source == "arxiv"]


@dataclass(frozen=True)
class NotebookDraft:
    graph: Graph
    summary: str
    datasets: tuple[Finding, ...]
    papers: tuple[Finding, ...]


def notebook_draft_prompt(
    situation: Situation,
    faults: Sequence[Fault],
    research: Research,
    *,
    steps: Sequence[CellStep],
    wishes: Sequence[str],
) -> Prompt:
    ids = [*(step.id for step in steps), *(f"s{number + 1}" for number in range(room(situation.agent)))]
    needs = {"type": "array", "items": one_of(NO_NEEDS, *ids)}
    step = closed_object(id=one_of(*ids), title=TEXT, instructions=TEXT, sketch=TEXT, needs=needs)
    more: dict[str, object] = {"summary": TEXT}
    for name, found in (("datasets", research.datasets), ("papers", research.papers)):
        more[name] = {"type": "array", "items": one_of(*(each.id for each in found), NOTHING)}
    prompt = draft_prompt(
        "notebook_draft", situation, step, faults, more=more, research=research, steps=steps, wishes=wishes
    )
    return replace(prompt, max_tokens=2 * prompt.max_tokens)


def read_notebook_draft(
    answer: Completion, agent: AgentSpec, research: Research, *, before: Sequence[CellStep]
) -> NotebookDraft:
    plan, steps = read_outline(answer, agent)
    drop_placeholders(steps)
    theirs = {name: step.code for step in before if step.author == "person" for name in (step.id, step.title)}
    for step in steps:
        for key in step.keys() - STEP_KEYS:
            del step[key]
        step["kind"] = "cell"
        # Code that a person submitted passes through a revision as it is.
        if code := theirs.get(str(step.get("title"))) or theirs.get(str(step.get("id"))):
            step["code"] = code
    graph = validate({"title": plan.get("title"), "steps": plan.get("steps")}, agent)
    summary = storable(plan["summary"])[:SUMMARY_KEPT] if isinstance(plan.get("summary"), str) else ""
    return NotebookDraft(
        graph,
        summary,
        _named(plan.get("datasets"), research.datasets),
        _named(plan.get("papers"), research.papers),
    )


def _named(ids: object, found: Sequence[Finding]) -> tuple[Finding, ...]:
    return tuple(each for each in found if isinstance(ids, list) and each.id in ids)
