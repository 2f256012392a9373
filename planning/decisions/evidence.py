"""Evidence: the model points at words, and only those that the user really stated count."""

import re
from collections.abc import Sequence

from planning.checklists.items import Item
from planning.checklists.utterance import locate
from planning.decisions.answers import TEXT, question, read_object
from planning.prompts.rendering import Situation
from tenants.gateway.calls import Completion, Prompt

NOT_GIVEN = "none"
IDENTIFIER = re.compile(r"(?:\bnumber|nummer|\biban)\W*$", re.IGNORECASE)
#: A model that finds nothing sometimes quotes the whole message. These are never an answer.
EVASION = re.compile(
    r"\b(?:(?:comes?|follows?|get it|have it|kommt|folgt) (?:\w+ )?(?:tomorrow|later|soon|morgen|später)"
    r"|i need help|help me|(?:make|give) me a plan|ich brauche hilfe)\b",
    re.IGNORECASE,
)


def evidence_prompt(situation: Situation, items: Sequence[Item], *, asked: str) -> Prompt:
    fields = {item.id: TEXT for item in items}
    max_tokens = 200 + 40 * len(items)
    return question(
        "evidence", situation, fields, max_tokens=max_tokens, items=items, asked=asked, not_given=NOT_GIVEN
    )


def read_evidence(answer: Completion, items: Sequence[Item], text: str) -> dict[str, str] | None:
    """The user's own words for each item, or None if the answer is unreadable.

    The same words show only one item. A typed one has first claim, and then the earliest in `items`.
    """
    if (quotes := read_object(answer)) is None:
        return None
    found: dict[str, str] = {}
    for item in sorted(items, key=lambda item: item.type == "text"):
        quote = quotes.get(item.id)
        if not isinstance(quote, str) or (quote.strip().lower() == NOT_GIVEN and not item.options):
            continue
        words = locate(quote, text, item)
        if words and _could_be(words, item) and list(found.values()).count(words) < text.count(words):
            found[item.id] = words
    return found


def _could_be(words: str, item: Item) -> bool:
    if item.type != "text":
        return True
    return not EVASION.search(words) and (not IDENTIFIER.search(item.label) or any(map(str.isdigit, words)))
