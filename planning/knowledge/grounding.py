"""Holds back the sentences of a streamed reply whose figures have no source."""

import re
from collections.abc import Sequence

from planning.checklists.sentences import sentence_end
from planning.knowledge.passages import Passage
from planning.knowledge.quantities import Quantity, quantities
from planning.knowledge.terms import terms

#: How much of a sentence, in share and in number of words, must be in a passage to have come from it.
_OVERLAP, _FEWEST_WORDS = 0.6, 3
_LIST_MARKER = re.compile(r" *(?:[-*•]|[0-9]{1,2}[.)]) ")


class _Support:
    def __init__(self, found: Sequence[Quantity]) -> None:
        self._readings = {reading for quantity in found for reading in quantity.readings}
        self._bare = {amount for quantity in found if quantity.kind == "bare" for amount in quantity.amounts}

    def covers(self, claim: Quantity) -> bool:
        return bool(claim.readings & self._readings or claim.amounts & self._bare)


class Grounder:
    """Releases whole sentences, because a sentence's last word can be the price that condemns it."""

    def __init__(self, passages: Sequence[Passage], *, trusted: str, said: str, unknown: str) -> None:
        self.text = ""
        self._passages = [
            (passage.source, _Support(quantities(passage.text)), set(terms(passage.text)))
            for passage in passages
        ]
        # A user who suggests a price must not get it confirmed.
        echoes = [quantity for quantity in quantities(said) if quantity.kind in ("time", "duration")]
        self._other = _Support([*quantities(trusted), *echoes])
        self._unknown = unknown
        self._pending = ""
        self._sources: dict[str, None] = {}

    def feed(self, piece: str) -> str:
        """The text that is now safe to show."""
        self._pending += piece
        gap = max((at for at, character in enumerate(piece) if character.isspace()), default=None)
        # The last word may be unfinished, and whether a full stop ends a sentence can depend on it.
        return "" if gap is None else self._release(len(self._pending) - len(piece) + gap + 1)

    def finish(self) -> str:
        shown = self._release(len(self._pending))
        last, self._pending = self._checked(self._pending), ""
        self.text += last
        return shown + last

    def sources(self) -> list[str]:
        return list(self._sources)

    def _release(self, limit: int) -> str:
        settled, start, shown = self._pending[:limit], 0, ""
        while (end := sentence_end(settled, start)) is not None:
            shown += self._checked(settled[start:end])
            start = end
        self._pending = self._pending[start:]
        self.text += shown
        return shown

    def _checked(self, sentence: str) -> str:
        claims = [quantity for quantity in quantities(sentence) if quantity.kind != "bare"]
        supports = [self._other, *(support for _, support, _ in self._passages)]
        if all(any(support.covers(claim) for support in supports) for claim in claims):
            self._credit(sentence, claims)
            return sentence
        spacing = sentence[len(sentence.rstrip()) :]
        unknown, self._unknown = self._unknown, ""
        marker = _LIST_MARKER.match(sentence)
        if unknown:
            return (marker[0] if marker else "") + unknown + spacing
        return "\n" if "\n" in spacing and not marker else ""

    def _credit(self, sentence: str, claims: list[Quantity]) -> None:
        stems = set(terms(sentence))
        ranked = sorted(self._passages, key=lambda passage: -len(stems & passage[2]))
        for claim in claims:
            # Two documents may share a figure by chance; the one that shares the most words is meant.
            if source := next((source for source, support, _ in ranked if support.covers(claim)), None):
                self._sources[source] = None
        if ranked and len(stems & ranked[0][2]) >= max(_FEWEST_WORDS, _OVERLAP * len(stems)):
            self._sources[ranked[0][0]] = None
