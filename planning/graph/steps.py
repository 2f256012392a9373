"""A plan as data: steps, what each needs, and when each applies."""

from collections.abc import Iterable
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Discriminator, Field, Tag, model_validator

from planning.checklists.items import Item
from planning.graph.rules import Rule
from tenants.fields import Closed, Code, Label, Name, Prose, Sentence, unique

#: A yes/no question for the quick model, or a rule on a collected value.
Condition = Annotated[
    Annotated[Sentence, Tag("question")] | Annotated[Rule, Tag("rule")],
    Discriminator(lambda value: "question" if isinstance(value, str) else "rule"),
]


class BaseStep(Closed):
    id: Name
    title: Label
    instructions: Prose = ""
    needs: Annotated[tuple[Name, ...], AfterValidator(lambda ids: tuple(dict.fromkeys(ids)))] = ()
    when: Condition | None = None
    checklist: Annotated[tuple[Item, ...], Field(max_length=30), AfterValidator(unique("id"))] = ()


class AgentStep(BaseStep):
    """A member carries it out. In a guided plan, its result fills its checklist."""

    kind: Literal["agent"] = "agent"
    member: Name
    #: A yes/no question about its output. It runs again while the answer is no, up to `max_passes`.
    until: Sentence | None = None


class GuidedStep(BaseStep):
    """The user is walked through it."""

    kind: Literal["guided"] = "guided"
    done_when: Prose = ""
    expandable: bool = False


class CellStep(BaseStep):
    """One cell of a notebook. Its `code` is used as given; without any, the agent writes from the sketch."""

    kind: Literal["cell"] = "cell"
    code: Code = ""
    sketch: Code = ""

    @model_validator(mode="after")
    def _is_a_plain_cell(self) -> Self:
        if not (self.code.strip() or self.sketch.strip()):
            raise ValueError("A cell needs code or a sketch")
        if self.when or self.checklist:
            raise ValueError("A cell takes neither a condition nor a checklist")
        return self

    @property
    def author(self) -> Literal["agent", "person"]:
        return "person" if self.code else "agent"


Step = AgentStep | GuidedStep | CellStep
#: Schemas describe it as a step, but it is left to the validator, which names all its faults at once.
WrittenStep = Annotated[Any, BeforeValidator(lambda step: step, json_schema_input_type=Step)]


class Graph(Closed):
    title: Label
    steps: tuple[Annotated[Step, Field(discriminator="kind")], ...]


def ancestors(step: Step, steps: Iterable[Step]) -> set[str]:
    """The ids of all that `step` needs, directly or not."""
    needs = {each.id: each.needs for each in steps}
    found: set[str] = set()
    frontier = set(step.needs)
    while frontier:
        found |= frontier
        frontier = {need for id in frontier for need in needs.get(id, ())} - found
    return found
