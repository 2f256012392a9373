"""A tick: an item's value, with the evidence for it."""

from collections.abc import Mapping
from datetime import date

from pydantic import BaseModel

from execution.plans.shapes import Source
from execution.wording import words_of
from planning.checklists.doubts import Unclear
from planning.checklists.items import Item, Value
from planning.checklists.values import read_value, shown

EVIDENCE_KEPT = 500


class Tick(BaseModel, frozen=True):
    value: Value
    shown: str
    evidence: str
    source: Source
    on: date


class Collected(BaseModel, frozen=True):
    """A tick with its item, as it passes from a sub-plan to its parent."""

    item: Item
    tick: Tick


def tick_from(item: Item, words: str, source: Source, *, locale: str | None, today: date) -> Tick:
    """Raises `Unclear` unless the words give exactly one value of the item's type."""
    value = read_value(item, words, locale=locale, today=today)
    return Tick(
        value=value, shown=shown(item, value, locale), evidence=words[:EVIDENCE_KEPT], source=source, on=today
    )


def tick_of(
    item: Item, value: str | float | bool, source: Source, *, locale: str | None, today: date
) -> Tick:
    """The same for a JSON value. Its number is in nobody's notation: 1.234 is never over a thousand."""
    if isinstance(value, bool):
        value = "yes" if value else "no"
    if isinstance(value, str):
        return tick_from(item, value, source, locale=locale, today=today)
    tick = tick_from(item, str(value), source, locale="en-US", today=today)
    return tick.model_copy(update={"shown": shown(item, tick.value, locale)})


def tick_among(
    item: Item, known: Mapping[str, object], source: Source, *, locale: str | None, today: date
) -> Tick | None:
    """A tick from data that a program supplied, under the item's id or label."""
    names = (item.id.casefold(), item.label.casefold())
    value = next((value for name, value in known.items() if name.casefold() in names), None)
    if item.type == "file" or not isinstance(value, str | int | float):
        return None
    try:
        return tick_of(item, value, source, locale=locale, today=today)
    except Unclear:
        return None


def explain(unclear: Unclear, item: Item, locale: str | None) -> str:
    readings = " / ".join(shown(item, reading, locale) for reading in unclear.readings)
    sentence = words_of(locale)[f"doubt_{unclear.doubt}"]
    return sentence.format(readings=readings and f" ({readings})", options=", ".join(item.options))
