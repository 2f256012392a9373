"""Gives a step to another member, if the planner was unsure of its own choice and the other fits better."""

from collections.abc import Sequence
from typing import Any

from planning.decisions.counsel import Counsel
from planning.decisions.likeness import ANY_FIT, profile
from planning.decisions.odds import CERTAIN, certainty
from planning.prompts.rendering import Situation
from tenants.gateway.calls import Completion

#: Beside a step's title, whose likeness to a member counts in full.
REQUEST_WEIGHT = 0.3
PLANNERS_WEIGHT = 0.25


async def recast(
    counsel: Counsel, answer: Completion, situation: Situation, steps: Sequence[dict[str, Any]]
) -> None:
    """A small model describes a step far better than it picks a name from a long list."""
    members = situation.agent.members
    names = [member.name for member in members]
    doubted = [
        (step, sure)
        for number, step in enumerate(steps[: situation.agent.settings.max_steps])
        if step.get("member") in names and (sure := certainty(answer, "member", number)) < CERTAIN
    ]
    said = [situation.request, *(str(step.get("title")) for step, _ in doubted)]
    if not (doubted and (rows := await counsel.compare(said, [*map(profile, members)]))):
        return
    for (step, sure), row in zip(doubted, rows[1:], strict=True):
        fits = {
            name: title + REQUEST_WEIGHT * request
            for name, title, request in zip(names, row, rows[0], strict=True)
        }
        fits[step["member"]] += PLANNERS_WEIGHT * sure
        if max(row) >= ANY_FIT:
            step["member"] = max(fits, key=fits.__getitem__)
