"""Conditions on collected values, which the engine decides without a model."""

import math
from collections.abc import Callable, Iterator
from datetime import date
from typing import Annotated, Self

from pydantic import BeforeValidator, Discriminator, Field, FiniteFloat, Tag, model_validator

from planning.checklists.items import Value
from tenants.fields import Closed, Label, Slug

#: An item's value and the day on which it was collected, or None if it was not.
Lookup = Callable[[str], tuple[Value, date] | None]


def listed(value: object) -> object:
    values = value if isinstance(value, list | tuple) else [value]
    return [str(each) if type(each) in (int, float) else each for each in values]


Values = Annotated[
    tuple[Label, ...], BeforeValidator(listed, json_schema_input_type=str | float | list[str | float])
]


class Test(Closed):
    """Holds when all that it says of one item holds. On a value that was not collected, it does not hold."""

    item: Slug
    equals: Values = ()
    not_equals: Values = ()
    above: FiniteFloat | None = None
    below: FiniteFloat | None = None
    at_least: FiniteFloat | None = None
    at_most: FiniteFloat | None = None
    within_days: int | None = Field(None, ge=0, le=100_000)
    older_than_days: int | None = Field(None, ge=0, le=100_000)

    @model_validator(mode="after")
    def _tests_something(self) -> Self:
        if not (self.equals or self.not_equals or self.needs_type):
            raise ValueError(f"A rule needs one of: {', '.join(list(Test.model_fields)[1:])}")
        return self

    @property
    def needs_type(self) -> set[str]:
        numbers, days = (
            (self.above, self.below, self.at_least, self.at_most),
            (self.within_days, self.older_than_days),
        )
        return {type for type, bounds in (("number", numbers), ("date", days)) if set(bounds) != {None}}

    @property
    def span(self) -> tuple[float, float]:
        """The least and the most that it admits of a number, or of a date's age in days."""
        lows = [
            _step(self.above, math.inf),
            self.at_least,
            None if self.older_than_days is None else self.older_than_days + 1,
        ]
        highs = [_step(self.below, -math.inf), self.at_most, self.within_days]
        low = max((each for each in lows if each is not None), default=-math.inf)
        return low, min((each for each in highs if each is not None), default=math.inf)

    def admits(self, value: Value) -> bool:
        """The tests for equality alone."""
        if self.equals and not any(_equal(value, each) for each in self.equals):
            return False
        return not any(_equal(value, each) for each in self.not_equals)

    def holds(self, lookup: Lookup) -> bool:
        if (found := lookup(self.item)) is None:
            return False
        (value, on), (low, high) = found, self.span
        if self.needs_type:
            size = (on - date.fromisoformat(value)).days if isinstance(value, str) else value
            if not low <= size <= high:
                return False
        return self.admits(value)

    def tests(self) -> Iterator[tuple["Test", bool]]:
        """Each test within, and whether the whole can hold only if it does."""
        yield self, True


class Group(Closed):
    """Holds when all of `all` hold, at least one of `any` if there are any, and none of `none`."""

    all: tuple["Rule", ...] = Field((), max_length=20)
    any: tuple["Rule", ...] = Field((), max_length=20)
    none: tuple["Rule", ...] = Field((), max_length=20)

    @model_validator(mode="after")
    def _holds_something(self) -> Self:
        if not (self.all or self.any or self.none):
            raise ValueError("A rule needs an item to test, or rules under all, any or none")
        return self

    def holds(self, lookup: Lookup) -> bool:
        every, some, no = (
            [rule.holds(lookup) for rule in rules] for rules in (self.all, self.any, self.none)
        )
        return all(every) and (any(some) or not some) and not any(no)

    def tests(self) -> Iterator[tuple[Test, bool]]:
        for rule in (*self.all, *self.any, *self.none):
            yield from ((test, needed and rule in self.all) for test, needed in rule.tests())


def form_of_rule(rule: object) -> str:
    return "group" if isinstance(rule, Group) or (isinstance(rule, dict) and "item" not in rule) else "test"


Rule = Annotated[Annotated[Test, Tag("test")] | Annotated[Group, Tag("group")], Discriminator(form_of_rule)]
Group.model_rebuild()


def _step(bound: float | None, towards: float) -> float | None:
    return None if bound is None else math.nextafter(bound, towards)


def _equal(value: Value, written: str) -> bool:
    if isinstance(value, str):
        return value.casefold() == written.casefold()
    try:
        return value == float(written)
    except ValueError:
        return False
