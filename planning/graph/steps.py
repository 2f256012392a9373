"""A plan as data: steps, and what each needs."""

from typing import Annotated, Literal

from pydantic import AfterValidator

from tenants.fields import Closed, Label, Name, Prose


class Step(Closed):
    id: Name
    kind: Literal["agent"] = "agent"
    title: Label
    member: Name
    instructions: Prose = ""
    needs: Annotated[tuple[Name, ...], AfterValidator(lambda ids: tuple(dict.fromkeys(ids)))] = ()


class Graph(Closed):
    title: Label
    steps: tuple[Step, ...]
