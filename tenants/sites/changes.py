"""The differences between two JSON values, place by place, for people to read."""

from typing import NamedTuple

NAMING_KEYS = ("id", "slug", "name", "title", "url")


class Change(NamedTuple):
    place: str
    before: str
    after: str


def changes(before: object, after: object) -> list[Change]:
    old, new = _leaves(before, ()), _leaves(after, ())
    return [
        Change(" / ".join(place), old.get(place, ""), new.get(place, ""))
        for place in {**new, **old}
        if old.get(place, "") != new.get(place, "")
    ]


def _leaves(value: object, place: tuple[str, ...]) -> dict[tuple[str, ...], str]:
    if isinstance(value, list) and any(isinstance(item, dict) for item in value):
        value = _by_name(value)
    if isinstance(value, dict):
        return {
            at: text for key, item in value.items() for at, text in _leaves(item, (*place, str(key))).items()
        }
    return {place: _text(value)}


def _by_name(items: list[object]) -> dict[str, object]:
    """So that removing the first of ten members does not read as a change to all ten."""
    for key in NAMING_KEYS:
        named = {str(item[key]): item for item in items if isinstance(item, dict) and key in item}
        if len(named) == len(items):
            return dict(named)
    return {str(number): item for number, item in enumerate(items, 1)}


def _text(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, list):
        return ", ".join(map(_text, value))
    return "" if value is None else str(value)
