"""Which words can answer a text item, as far as its label says what kind of thing it wants."""

import re

from planning.checklists.dates import MONTHS
from planning.checklists.items import Item
from planning.checklists.numbers import find_numbers
from planning.checklists.spelling import fold, words

_DAY = (
    rf"(?:{'|'.join(MONTHS)}|(?:mon|tues|wednes|thurs|fri|satur|sun|to|yester)day|tomorrow|day after"
    r"|week(?:end)?|month|this|next|last|\d{1,4}(?:st|nd|rd|th)?(?![:\d]| ?[ap]m))\b"
)
_HOUR = (
    r"(?:\d{1,2}(?::\d\d)?(?:[ap]m)?|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve"
    r"|quarter to|quarter|half|past|[ap]m|o.clock"
    r"|(?:in the |at )?(?:morning|afternoon|evening|night)|noon|midnight)\b"
)
_DAYS = re.compile(rf"\b{_DAY}(?: (?:of )?{_DAY})*")
_HOURS = re.compile(rf"\b{_HOUR}(?: {_HOUR})*")
_NAME = re.compile(r"[A-ZÀ-Þ\d][\w'-]*(?:[ .:/][A-ZÀ-Þ\d][\w'-]*)*")
_WANTS_DAY = re.compile(r"\b(?:date|day)\b", re.IGNORECASE)
_WANTS_HOUR = re.compile(r"\btime\b", re.IGNORECASE)
_WANTS_PLACE = re.compile(r"\b(?:city|town|location|destination)\b", re.IGNORECASE)
_WANTS_IDENTIFIER = re.compile(r"(?:\bnumber|nummer|\biban)\W*$", re.IGNORECASE)
#: A model that finds nothing sometimes quotes the whole message. These are never an answer.
_EVASION = re.compile(
    r"\b(?:(?:comes?|follows?|get it|have it|kommt|folgt) (?:\w+ )?(?:tomorrow|later|soon|morgen|später)"
    r"|i need help|help me|(?:make|give) me a plan|ich brauche hilfe)\b",
    re.IGNORECASE,
)
SHORTEST_SENTENCE = 3


def could_be(said: str, item: Item) -> bool:
    """Asked for several things at once, a small model files a day under a place, or a time under a day."""
    if item.type != "text":
        return True
    if _EVASION.search(said) or (_WANTS_IDENTIFIER.search(item.label) and not any(map(str.isdigit, said))):
        return False
    folded, wanted = fold(said), _phrase_for(item)
    if wanted is None and not _WANTS_PLACE.search(item.label):
        return True
    if wanted and wanted.fullmatch(folded):
        return True
    return folded.isdigit() or not any(other.fullmatch(folded) for other in (_DAYS, _HOURS))


def whole_phrase(quote: str, text: str, item: Item) -> str | None:
    """The day or time of which a model gave a part, or a paraphrase: "Friday" for "Friday next week"."""
    quoted = _stems(quote) - {"the", "of", "in"}
    best = max(_phrases(text, item), key=lambda phrase: len(quoted & _spellings(phrase)), default=None)
    return best if best and 2 * len(quoted & _spellings(best)) >= len(quoted) > 0 else None


def phrase_begun_by(start: str, text: str, item: Item) -> str | None:
    """The value that a model would have quoted, had it gone on from this first token."""
    begins = re.compile(rf"(?<![\w:']){re.escape(fold(start))}")
    if wanted := _phrase_for(item):
        found = _phrases(text, item)
    elif len(text.split()) < SHORTEST_SENTENCE:
        found = [text]
    else:
        # A sentence's first word has a capital whatever it is.
        found = [
            each[0] for each in _NAME.finditer(text) if each.start() and each[0] != "I" and "'" not in each[0]
        ]
    fitting = [phrase for phrase in found if (begins.search if wanted else begins.match)(fold(phrase))]
    return fitting[0] if len(fitting) == 1 else None


def _stems(text: str) -> set[str]:
    return {re.sub(r"(?<=\d)(?:st|nd|rd|th)$", "", word) for word in words(text)}


def _spellings(phrase: str) -> set[str]:
    """A model that quotes "two pm" tends to write "2:00". A lone "two" could be a count of anything."""
    figures = find_numbers(phrase) if " " in phrase else ()
    return _stems(phrase) | {str(value) for figure in figures for value in figure.readings}


def _phrases(text: str, item: Item) -> list[str]:
    wanted = _phrase_for(item)
    return [text[slice(*each.span())] for each in wanted.finditer(fold(text))] if wanted else []


def _phrase_for(item: Item) -> re.Pattern[str] | None:
    day, hour = _WANTS_DAY.search(item.label), _WANTS_HOUR.search(item.label)
    return None if item.type != "text" or bool(day) == bool(hour) else _DAYS if day else _HOURS
