"""What the pages' forms share."""

from typing import Any

from django import forms
from django.utils.choices import CallableChoiceIterator

from planning.models import Agent


class SiteForm(forms.Form):
    template_name = "watching/fields.html"

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for field in self.fields.values():
            field.widget.attrs["class"] = "site-input"


class AgentField(forms.CharField):
    """It offers today's agents, but a deleted one's conversations can still be asked for."""

    def __init__(self) -> None:
        super().__init__(
            required=False, max_length=64, widget=forms.Select(choices=CallableChoiceIterator(_agents))
        )


def _agents() -> list[tuple[str, str]]:
    return [("", "All"), *Agent.objects.order_by("slug").values_list("slug", "slug")]


def number_in(text: str | None, default: int, *, low: int, high: int) -> int:
    """For a page number in an address, where the nearest page is a better answer than an error."""
    number = int(text) if text and text.isascii() and text.isdigit() and len(text) < 12 else default
    return max(min(number, high), low)
