"""Mends the draft of a planner that was unsure which members to use."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from pydantic_core import from_json, to_json

from planning.decisions.counsel import Counsel
from planning.decisions.likeness import ANY_FIT, profile
from planning.decisions.odds import CERTAIN, certainty
from planning.prompts.rendering import Situation
from tenants.gateway.calls import Completion

#: Beside a step's title, whose likeness to a member counts in full.
REQUEST_WEIGHT = 0.3
PLANNERS_WEIGHT = 0.25
FINDER_FIT = 0.4
SEARCH_STEP = "search"
SEARCHES = re.compile(r"\b(?:search|find|looks? up)", re.IGNORECASE)
TAKES_AN_ID = re.compile(r"\b(?:ID|id|identifier)\b")


def without_loop(answer: Completion) -> Completion:
    """An unsure planner can repeat its steps until the token cap. Its plan is what came before that."""
    if answer.finish != "length":
        return answer
    try:
        plan = from_json(answer.text, allow_partial=True)
        # The last one is unfinished.
        steps = [(str(step["title"]), str(step["member"])) for step in plan["steps"][:-1]]
    except (ValueError, KeyError, TypeError):
        return answer
    distinct = len(set(steps))
    looped = len(set(steps[:distinct])) == distinct and len(steps) >= 2 * distinct > 0
    if not looped or all(certainty(answer, "member", number) >= CERTAIN for number in range(len(steps))):
        return answer
    return replace(answer, text=to_json({**plan, "steps": plan["steps"][:distinct]}).decode(), finish="stop")


async def recast(
    counsel: Counsel, answer: Completion, situation: Situation, steps: Sequence[dict[str, Any]]
) -> bool:
    """A small model describes a step far better than it picks a name from a long list.

    Gives each step that it was unsure of to the member that fits best, and says whether there were any.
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
        return False
    for (step, sure), row in zip(doubted, rows[1:], strict=True):
        fits = {
            name: title + REQUEST_WEIGHT * request
            for name, title, request in zip(names, row, rows[0], strict=True)
        }
        fits[step["member"]] += PLANNERS_WEIGHT * sure
        if max(row) >= ANY_FIT:
            step["member"] = max(fits, key=fits.__getitem__)
    return True


async def missing_search(
    counsel: Counsel, situation: Situation, steps: Sequence[dict[str, Any]], *, named: str, kind: str
) -> list[dict[str, Any]]:
    """Where members work by ID and a request gives only a name, a small model forgets to look that up.

    Returns the step that does, if one is missing, and makes the first of `steps` need it.
    """
    agent = situation.agent
    # Only what is harmless to call may be added unasked.
    finders = [
        each
        for each in agent.members
        if SEARCHES.search(profile(each)) and not (each.may_act or each.approval)
    ]
    if (
        not any(TAKES_AN_ID.search(profile(each)) for each in agent.members if each not in finders)
        or not (named.strip() and named in situation.request and any(map(str.isupper, named)))
        or any(step.get("member") == each.name for step in steps for each in finders)
        or len(steps) >= min(agent.settings.max_steps, agent.settings.max_depth)
        or not finders
        or not (rows := await counsel.compare([f"Search for {kind}"], [*map(profile, finders)]))
        or max(rows[0]) < FINDER_FIT
    ):
        return []
    steps[0]["needs"] = [SEARCH_STEP]
    finder = finders[rows[0].index(max(rows[0]))]
    return [{"id": SEARCH_STEP, "title": f"Search for {named[:60]}", "member": finder.name}]
