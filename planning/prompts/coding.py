"""The prompts for a notebook's code and for the report on it."""

import re
from collections.abc import Sequence

from planning.graph.steps import CellStep, Step
from planning.prompts.rendering import Situation, render
from planning.research.findings import Finding
from tenants.gateway.calls import Prompt

FENCED = re.compile(r"```[\w+-]*[ \t]*\n(.*?)(?:```|\Z)", re.DOTALL)


def code_prompt(
    situation: Situation,
    step: CellStep,
    *,
    files: Sequence[Finding],
    packages: Sequence[str],
    earlier: Sequence[str],
    failed: tuple[str, str] | None,
) -> Prompt:
    """Asks for a step's code or, given code that `failed` and its error, for a repair."""
    settings = situation.agent.settings
    return render(
        "code",
        situation,
        max_tokens=settings.max_tokens,
        temperature=settings.planning_temperature,
        step=step,
        files=files,
        packages=packages,
        cells=earlier,
        failed=failed,
    )


def read_code(text: str) -> str:
    return (fenced[1] if (fenced := FENCED.search(text)) else text).strip("\n").rstrip()


def report_prompt(
    situation: Situation, outputs: Sequence[tuple[Step, str]], missing: Sequence[Step]
) -> Prompt:
    max_tokens = situation.agent.settings.max_tokens
    return render(
        "report", situation, max_tokens=max_tokens, temperature=0.1, outputs=outputs, missing=missing
    )


def discussion_prompt(situation: Situation, context: str) -> Prompt:
    max_tokens = situation.agent.settings.max_tokens
    return render("discussion", situation, earlier=situation.history, max_tokens=max_tokens, context=context)
