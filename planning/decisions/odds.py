"""How sure a model was of its answer, as log odds read from its token probabilities.

A model that is sure, or gives no probabilities, is taken at its word. Only one that hesitates is corrected.
"""

import math
import re
from collections.abc import Iterable, Sequence

from planning.decisions.answers import read_word
from tenants.gateway.calls import Completion

#: About 400 to 1.
SURE = 6.0
#: The probability from which a whole name counts as meant.
CERTAIN = 0.9


def hesitant(odds: float) -> bool:
    return abs(odds) < SURE


def probability(odds: float) -> float:
    return round((1 + math.tanh(odds / 2)) / 2, 3)


def odds_of(
    answer: Completion, field: str, word: str, against: Iterable[str], *, besides: Iterable[str] = ()
) -> float | None:
    """The odds of `word` in this field, against the other words together.

    None if the field holds none of them, nor one of the words `besides`.
    """
    others = tuple(against)
    given = (read_word(answer, field) or "").lower()
    if given not in map(str.lower, (word, *others, *besides)):
        return None
    if (weighed := beginnings(answer, field)) is None:
        return math.inf if given == word.lower() else -math.inf
    # A word that is not among the likeliest is at most as likely as the last of them, and as all the rest.
    floor = max(min(*weighed.values(), 1 - max(weighed.values())), 1e-30)

    def chance(words: Sequence[str]) -> float:
        starts = (start for start in weighed if start and any(_begins(start, each) for each in words))
        return max(sum(weighed[start] for start in starts), floor)

    return math.log(chance([word]) / chance(others))


def certainty(answer: Completion, field: str, occurrence: int = 0, *, after: str = "") -> float:
    """The probability of what the model wrote in this field `after` some text, or 1 if that is unknown."""
    spelt = "".join(token.text for token in answer.tokens)
    values = [found.span(1) for found in re.finditer(_opening(field) + re.escape(after) + '([^"]*)"', spelt)]
    if occurrence >= len(values):
        return 1
    (start, end), at, total = values[occurrence], 0, 0.0
    for token in answer.tokens:
        if at < end and at + len(token.text) > start:
            total += token.rivals.get(token.text, 0)
        at += len(token.text)
    return math.exp(min(total, 0))


def _opening(field: str) -> str:
    return rf'"{re.escape(field)}"\s*:\s*"'


def _begins(start: str, word: str) -> bool:
    return f'{word.lower()}"'.startswith(start) or start.startswith(f'{word.lower()}"')


def beginnings(answer: Completion, field: str) -> dict[str, float] | None:
    """How the field's value might have begun, with the probability of each beginning."""
    tokens = answer.tokens
    # The last mention, since a model that thinks aloud may try its answer out first.
    openings = [found.end() for found in re.finditer(_opening(field), "".join(each.text for each in tokens))]
    at = 0
    for token in tokens if openings else ():
        if at + len(token.text) > openings[-1]:
            # One token can hold the opening quote as well.
            lead = token.text[: openings[-1] - at]
            weighed: dict[str, float] = {}
            for rival, logarithm in token.rivals.items():
                start = rival.removeprefix(lead).strip().lower() if rival.startswith(lead) else ""
                weighed[start] = weighed.get(start, 0) + math.exp(min(logarithm, 0))
            return weighed if len(token.rivals) > 1 else None
        at += len(token.text)
    return None
