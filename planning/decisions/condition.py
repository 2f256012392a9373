"""A yes/no question about what is known: a step's `when`, or its completion criterion."""

from collections.abc import Sequence
from datetime import date

from planning.decisions.answers import YES_OR_NO, question
from planning.prompts.rendering import Situation
from tenants.gateway.calls import Prompt


def condition_prompt(
    situation: Situation, claim: str, known: Sequence[tuple[str, str]], *, today: date
) -> Prompt:
    return question("condition", situation, {"answer": YES_OR_NO}, claim=claim, known=known, today=today)
