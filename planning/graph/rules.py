"""A condition on a collected value, which the engine decides without a model."""

from datetime import date
from typing import Annotated, Self

from pydantic import BeforeValidator, Field, FiniteFloat, model_validator

from planning.checklists.items import Item, Value
from tenants.fields import Closed, Label, Slug


def _listed(value: object) -> object:
    values = value if isinstance(value, list | tuple) else [value]
    return [str(each) if type(each) in (int, float) else each for each in values]


Values = Annotated[tuple[Label, ...], BeforeValidator(_listed)]


class Rule(Closed):
    """Holds when every test that it names holds. On a value that was not collected, it does not hold."""

    item: Slug
    equals: Values = ()
    not_equals: Values = ()
    above: FiniteFloat | None = None
    below: FiniteFloat | None = None
    within_days: int | None = Field(None, ge=0)
    older_than_days: int | None = Field(None, ge=0)

    @model_validator(mode="after")
    def _tests_something(self) -> Self:
        if not (self.equals or self.not_equals or self.needs_type):
            raise ValueError("A rule needs equals, not_equals, above, below, within_days or older_than_days")
        return self

    @property
    def needs_type(self) -> set[str]:
        tests = {"number": (self.above, self.below), "date": (self.within_days, self.older_than_days)}
        return {type for type, bounds in tests.items() if bounds != (None, None)}

    def fits(self, item: Item) -> bool:
        return self.needs_type <= {item.type}

    def admits(self, value: Value) -> bool:
        """The tests for equality alone."""
        if self.equals and not any(_equal(value, each) for each in self.equals):
            return False
        return not any(_equal(value, each) for each in self.not_equals)

    def holds(self, value: Value, *, on: date) -> bool:
        if "number" in self.needs_type and not _between(self.above, float(value), self.below):
            return False
        if "date" in self.needs_type:
            age = (on - date.fromisoformat(str(value))).days
            if not _between(
                self.older_than_days, age, None if self.within_days is None else self.within_days + 1
            ):
                return False
        return self.admits(value)


def _between(low: float | None, value: float, high: float | None) -> bool:
    return (low is None or value > low) and (high is None or value < high)


def _equal(value: Value, written: str) -> bool:
    if isinstance(value, str):
        return value.casefold() == written.casefold()
    try:
        return value == float(written)
    except ValueError:
        return False
