"""Evidence: the model points at words, and only those that the user really stated count."""

import re
from collections.abc import Collection, Iterator, Sequence

from planning.checklists.items import Item
from planning.checklists.numbers import find_numbers
from planning.checklists.spans import could_be, phrase_begun_by, whole_phrase
from planning.checklists.utterance import locate, statements
from planning.decisions.answers import TEXT, question, read_object
from planning.decisions.counsel import Counsel
from planning.decisions.odds import beginnings
from planning.prompts.rendering import Situation
from tenants.gateway.calls import Completion

NOT_GIVEN = "none"
#: How likely the start of a quote must have been, to count although the model wrote something else.
RUNNER_UP = 0.12
_AMOUNT = re.compile(r"[€$£]?[\d,]+")


async def find_evidence(
    counsel: Counsel, situation: Situation, items: Sequence[Item], *, asked: str, ticked: Collection[str] = ()
) -> dict[str, str] | None:
    """The user's own words for each item, or None if the answer is unreadable.

    The same words show only one item. A typed one has first claim, and then the earliest in `items`.
    What is already `ticked` is contradicted only by words that the model did quote.
    """
    text = situation.request
    if not (items and statements(text)):
        return {}
    fields, max_tokens = {item.id: TEXT for item in items}, 200 + 40 * len(items)
    answer = await counsel.ask(
        question(
            "evidence",
            situation,
            fields,
            max_tokens=max_tokens,
            items=items,
            asked=asked,
            not_given=NOT_GIVEN,
        )
    )
    if (quotes := read_object(answer)) is None:
        return None
    items = sorted(items, key=lambda item: item.type == "text")
    found: dict[str, str] = {}
    for item in items:
        words = _stated(_readings(quotes.get(item.id), text, item), text, item)
        if words and list(found.values()).count(words) < text.count(words):
            found[item.id] = words
    for item in (item for item in items if item.id not in found and item.id not in ticked):
        words = _stated(_runners_up(answer, text, item), text, item)
        if words and not any(words in other or other in words for other in found.values()):
            found[item.id] = words
    return found


def _stated(quotes: Iterator[str | None], text: str, item: Item) -> str | None:
    located = (locate(quote, text, item) for quote in quotes if quote)
    return next((words for words in located if words and could_be(words, item)), None)


def _readings(quote: object, text: str, item: Item) -> Iterator[str | None]:
    if not isinstance(quote, str) or (quote.strip().lower() == NOT_GIVEN and not item.options):
        return
    if (phrase := whole_phrase(quote, text, item)) and (phrase not in quote or quote not in text):
        yield phrase
    yield quote
    if (digits := re.sub(r"\D", "", quote)) and (item.type == "number" or _AMOUNT.fullmatch(quote)):
        # A model that quotes a number tends to respell it, or to move its currency.
        values = {value for figure in find_numbers(quote) for value in figure.readings}
        for figure in find_numbers(text):
            said = text[figure.start : figure.end]
            # "The blue one" counts nothing.
            if re.sub(r"\D", "", said) == digits or values.intersection(figure.readings) - {1}:
                yield said


def _runners_up(answer: Completion, text: str, item: Item) -> Iterator[str | None]:
    """A small model says "none" too readily, the more so under a server's repetition penalty."""
    for start, chance in (beginnings(answer, item.id) or {}).items():
        if chance >= RUNNER_UP and start not in ("", NOT_GIVEN):
            yield phrase_begun_by(start, text, item)
