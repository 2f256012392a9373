"""Routing: whether a message to a team is small talk, one member's job, or needs a plan."""

from collections.abc import Mapping, Sequence
from typing import Literal

from pydantic import BaseModel

from planning.decisions.answers import one_of, question, read_word
from planning.decisions.counsel import Counsel
from planning.decisions.likeness import ANY_FIT, LANDMARKS, clauses, profile
from planning.decisions.odds import CERTAIN, SURE, certainty, hesitant, odds_of
from planning.decisions.verdict import Meaning
from planning.prompts.rendering import Situation

TeamRoute = Literal["small_talk", "single", "plan"]
GuideRoute = Literal["answer", "storyline", "refuse"]
NotebookRoute = Literal["plan", "cells", "answer"] | Meaning
SINGLE = "single: "


class Routing(BaseModel, frozen=True):
    route: TeamRoute | GuideRoute | NotebookRoute
    member: str | None = None
    storyline: str | None = None
    readable: bool = True


#: In log odds, as are the weights, which are per unit of likeness. Small models take chat for a request.
CHAT_LEAD = 1.5
CHAT_WEIGHT = 8
SECOND_TASK_WEIGHT = 10
#: By how much likeness must prefer another member to overrule a model that was not sure of its own.
MEMBER_MARGIN = 0.12


async def choose_route(counsel: Counsel, situation: Situation) -> Routing:
    """Doubt means a plan, which can serve any request. One member would leave a second task undone."""
    names = [member.name for member in situation.agent.members]
    # One field, since a small model on a CPU spends most of a decision writing its answer out.
    singles = {SINGLE + name: name for name in names}
    answer = await counsel.ask(question("route", situation, {"route": one_of("chat", "plan", *singles)}))
    if (said := read_word(answer, "route")) not in ("chat", "plan", *singles):
        return Routing(route="plan", readable=False)
    chat = odds_of(answer, "route", "chat", ("plan", *singles)) or 0
    several = odds_of(answer, "route", "plan", singles, besides=("chat",)) or 0
    member, sure = singles.get(said), certainty(answer, "route", after=SINGLE) >= CERTAIN

    if hesitant(chat) or (chat < 0 and (hesitant(several) or (several < 0 and not sure))):
        parts = clauses(situation.request, least_words=3)
        known = [*map(profile, situation.agent.members), *LANDMARKS["chat"]]
        if rows := await counsel.compare([situation.request, *parts], known):
            if hesitant(chat):
                chat += CHAT_LEAD + CHAT_WEIGHT * _chattiness(rows[0], len(names))
            whole, *tasks = (dict(zip(names, row, strict=False)) for row in rows)
            if hesitant(several):
                lack = ANY_FIT - _second_task(tasks)
                several = several - SECOND_TASK_WEIGHT * lack if lack > 0 else SURE
            fittest = _fittest(whole, member, sure=sure)
            # Likeness cannot tell asking about a refund from asking for one.
            member = fittest if fittest and situation.agent.member(fittest).harmless else member
        elif hesitant(several) and len(parts) > 1:
            several = SURE

    if chat > 0:
        return Routing(route="small_talk")
    if several < 0 and member:
        return Routing(route="single", member=member)
    return Routing(route="plan")


def _chattiness(likeness: Sequence[float], members: int) -> float:
    return max(likeness[members:]) - max(likeness[:members])


def _second_task(tasks: Sequence[Mapping[str, float]]) -> float:
    """Gives each clause to its nearest member. Returns how well the second best of those members fits."""
    fits: dict[str, float] = {}
    for task in tasks:
        name = max(task, key=task.__getitem__)
        fits[name] = max(task[name], fits.get(name, 0))
    return sorted((*fits.values(), 0, 0), reverse=True)[1]


def _fittest(likeness: Mapping[str, float], named: str | None, *, sure: bool) -> str | None:
    best = max(likeness, key=likeness.__getitem__)
    if likeness[best] < ANY_FIT:
        return named
    return named if named and (sure or likeness[best] - likeness[named] < MEMBER_MARGIN) else best
