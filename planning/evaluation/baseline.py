"""What the method is measured against: one plain JSON prompt to the same model, taken at its word."""

from itertools import pairwise
from typing import Any, get_args

from planning.decisions.answers import TEXT, one_of, read_object
from planning.decisions.counsel import Counsel
from planning.decisions.route import TeamRoute
from planning.evaluation import cases as c
from planning.prompts.rendering import closed_object, render

MAX_TOKENS = 200


async def predict_plainly(counsel: Counsel, case: c.Case) -> object:
    async def ask(task: c.Task, fields: dict[str, Any], **values: Any) -> dict[str, Any] | None:
        temperature = case.agent.settings.quick_temperature
        values |= {"task": task, "schema": closed_object(**fields), "temperature": temperature}
        return read_object(
            await counsel.ask(render("baseline", case.situation, max_tokens=MAX_TOKENS, **values))
        )

    async def choose(task: c.Task, field: str, words: tuple[str, ...], **values: Any) -> object:
        word = (await ask(task, {field: one_of(*words)}, **values) or {}).get(field)
        return word if word in words else None

    match case:
        case c.RouteCase():
            return await choose("route", "route", get_args(TeamRoute))
        case c.JudgeCase():
            offer = (await ask("judge", {"offer": {"type": "boolean"}}) or {}).get("offer")
            return offer if isinstance(offer, bool) else None
        case c.RemitCase():
            return await choose("remit", "message", ("inside", "outside"))
        case c.StorylineCase():
            return await choose(
                "storyline", "procedure", (*case.storylines, "none"), openings=case.storylines
            )
        case c.VerdictCase():
            return await choose("verdict", "verdict", ("approve", "other"))
        case c.EvidenceCase():
            fields = {item.id: TEXT for item in case.checklist}
            quotes = await ask("evidence", fields, items=case.checklist, asked=case.asked)
            return quotes and {id: words for id, words in quotes.items() if words and isinstance(words, str)}
        case _:
            # Asked for steps and their needs, a small model gives no valid plan at all, and so no score.
            names = [member.name for member in case.agent.members]
            answer = await ask("plan", {"members": {"type": "array", "items": one_of(*names)}})
            chosen = (answer or {}).get("members")
            if not (isinstance(chosen, list) and chosen and all(each in names for each in chosen)):
                return None
            chain = list(dict.fromkeys(chosen))
            return {"members": chain, "edges": [list(edge) for edge in pairwise(chain)]}
