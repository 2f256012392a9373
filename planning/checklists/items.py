"""One thing that a step collects."""

from typing import Literal, Self

from pydantic import Field, model_validator

from tenants.fields import Closed, Label, Slug

ItemType = Literal["text", "date", "number", "email", "choice", "file"]
#: A date is ISO text, a choice is one of its options as written, and a file is an upload's id.
Value = str | int | float


class Item(Closed):
    id: Slug
    label: Label
    type: ItemType = "text"
    options: tuple[Label, ...] = Field((), max_length=50)
    optional: bool = False

    @model_validator(mode="after")
    def _only_a_choice_has_options(self) -> Self:
        if (self.type == "choice") != bool(self.options):
            raise ValueError("An item of type choice needs options, and no other type takes any")
        return self
