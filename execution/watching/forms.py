"""The field that narrows a page to one agent."""

from django import forms
from django.utils.choices import CallableChoiceIterator

from planning.models import Agent


class AgentField(forms.CharField):
    """Not a `ChoiceField`, which would read the agents once more to check the choice."""

    def __init__(self) -> None:
        super().__init__(
            required=False, max_length=64, widget=forms.Select(choices=CallableChoiceIterator(_agents))
        )


def _agents() -> list[tuple[str, str]]:
    return [("", "All"), *Agent.objects.order_by("slug").values_list("slug", "slug")]
