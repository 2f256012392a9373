"""What a draft storyline's steps must be for the editor to show them: any value, but of the right type.

These have the keys of `planning.graph.steps` and none of its rules, and a test holds the two sets together.
"""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Discriminator, FiniteFloat, Tag, ValidationError

from planning.checklists.items import ItemType
from planning.graph.rules import form_of_rule, listed
from planning.storylines import StorylineDraft
from tenants.fields import Closed
from tenants.problems import Fault, Invalid, shape_faults
from tenants.text import REFUSE_UNSTORABLE

Text = Annotated[str, REFUSE_UNSTORABLE]
Values = Annotated[list[Text], BeforeValidator(listed)]


class Item(Closed):
    id: Text = ""
    label: Text = ""
    type: ItemType = "text"
    options: list[Text] = []
    optional: bool = False


class Test(Closed):
    item: Text
    equals: Values = []
    not_equals: Values = []
    above: FiniteFloat | None = None
    below: FiniteFloat | None = None
    at_least: FiniteFloat | None = None
    at_most: FiniteFloat | None = None
    within_days: FiniteFloat | None = None
    older_than_days: FiniteFloat | None = None


class Group(Closed):
    all: list["Rule"] = []
    any: list["Rule"] = []
    none: list["Rule"] = []


Rule = Annotated[Annotated[Test, Tag("test")] | Annotated[Group, Tag("group")], Discriminator(form_of_rule)]
Group.model_rebuild()


class Step(Closed):
    id: Text = ""
    title: Text = ""
    instructions: Text = ""
    needs: list[Text] = []
    when: Text | Rule | None = None
    checklist: list[Item] = []


class GuidedStep(Step):
    kind: Literal["guided"] = "guided"
    done_when: Text = ""
    expandable: bool = False


class AgentStep(Step):
    kind: Literal["agent"] = "agent"
    member: Text = ""
    until: Text | None = None


def in_full(draft: StorylineDraft) -> dict[str, Any]:
    """With every key of every step. Raises `Invalid` for what no form could hold."""
    steps, faults = [], list[Fault]()
    for index, step in enumerate(draft.steps):
        by_member = isinstance(step, dict) and ("member" in step or step.get("kind") == "agent")
        try:
            steps.append((AgentStep if by_member else GuidedStep).model_validate(step).model_dump())
        except ValidationError as error:
            faults += shape_faults(error, ("steps", index))
    if faults:
        raise Invalid(faults)
    return {**draft.model_dump(exclude={"steps"}), "steps": steps}
