"""Mends the draft of a planner that was unsure which members to use."""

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
    """A small model describes a step far better than it picks a name from a long list.

    Gives each step that it was unsure of to the member that fits best. Likeness cannot tell reading from
    acting, so no step moves to or from a member that can act or needs approval.
    """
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
    guarded = {member.name for member in members if member.may_act or member.approval}
    for (step, sure), row in zip(doubted, rows[1:], strict=True):
        fits = {
            name: title + REQUEST_WEIGHT * request
            for name, title, request in zip(names, row, rows[0], strict=True)
        }
        fits[step["member"]] += PLANNERS_WEIGHT * sure
        best = max(fits, key=fits.__getitem__)
        if max(row) >= ANY_FIT and guarded.isdisjoint((step["member"], best)):
            step["member"] = best
