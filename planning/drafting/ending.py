"""Stops a small planner that does not know how to stop, and would repeat itself up to the token cap."""

import json
import math
from collections import Counter
from typing import Any

from planning.decisions.likeness import clauses
from planning.decisions.odds import CERTAIN
from tenants.gateway.calls import Token
from tenants.problems import Malformed, read_json

MOST_REPEATS = 4


def conclude_draft(written: str, last: Token, *, room: int) -> str | None:
    """What to take as the whole answer, or None to let the planner write on.

    No step that it announced or meant to add is left out, unless there are already too many to be accepted.
    """
    if "," not in last.text or len(last.rivals) < 2:
        return None
    said = Counter(clauses(written.rpartition('"')[2], least_words=2, most=None))
    if max(said.values(), default=0) > MOST_REPEATS:
        # One of its texts has no end. This is no JSON, so the draft is refused and tried again.
        return written
    if (draft := _closed(so_far := written.rpartition(",")[0])) is None:
        return None
    if len(draft["steps"]) > room:
        return f"{so_far}]}}"
    chances = {rival: math.exp(min(odds, 0)) for rival, odds in last.rivals.items()}
    if (going_on := sum(chance for rival, chance in chances.items() if "," in rival)) >= CERTAIN:
        return None
    steps, announced = draft["steps"], len(clauses(draft["approach"], most=None))
    # Going on is one token and ending is spread over several, so the likeliest token can go against the odds.
    ending = sum(chance for rival, chance in chances.items() if "," not in rival and {"}", "]"} & set(rival))
    if len(steps) > announced and _work(steps[-1]) in map(_work, steps[:-1]):
        return json.dumps({**draft, "steps": steps[:-1]})
    return f"{so_far}]}}" if len(steps) >= announced and ending > going_on else None


def _closed(text: str) -> dict[str, Any] | None:
    """The draft, if the text breaks off just after one of its steps."""
    try:
        draft: Any = read_json(f"{text}]}}")
    except Malformed:
        return None
    shaped = (
        isinstance(draft, dict)
        and isinstance(draft.get("approach"), str)
        and isinstance(draft.get("steps"), list)
    )
    return draft if shaped and all(isinstance(step, dict) for step in draft["steps"]) else None


def _work(step: dict[str, Any]) -> tuple[object, object]:
    return step.get("title"), step.get("instructions")
