"""Ends the draft of a planner that has written all it set out to, and does not know how to stop."""

import math
from collections.abc import Sequence

from planning.decisions.likeness import clauses
from tenants.gateway.calls import Token
from tenants.problems import Malformed, read_json

#: The probability of going on from which the planner is taken to mean it.
MEANT = 0.75


def finished_draft(tokens: Sequence[Token]) -> str | None:
    """The draft so far, closed, if its last token goes on to a step that the planner did not announce.

    Going on is one token and ending is split over several, so a small model goes on even when it leans to
    ending, and then pads or repeats itself up to the cap. No announced step is ever left out, nor one that
    the planner meant to add. So an oversize plan is still written whole, and refused.
    """
    last = tokens[-1]
    going_on = sum(math.exp(min(odds, 0)) for rival, odds in last.rivals.items() if "," in rival)
    if "," not in last.text or len(last.rivals) < 2 or going_on >= MEANT:
        return None
    closed = "".join(token.text for token in tokens).rpartition(",")[0] + "]}"
    try:
        draft = read_json(closed)
    except Malformed:
        return None
    match draft:
        case {"approach": str(approach), "steps": list(steps)} if len(steps) >= len(
            clauses(approach, most=None)
        ):
            return closed
        case _:
            return None
