"""The lists of conversations and of plans."""

from django import forms
from django.http import HttpRequest, HttpResponse

from execution.catalog.searching import MAX_WORDS, Found, Search, find
from execution.catalog.words import words_in
from execution.timeline.tellings import Tone
from execution.watching.forms import AgentField
from tenants.sites.admin import admin_site
from tenants.sites.forms import SiteForm
from tenants.sites.site import Link
from tenants.sites.visits import READERS

STANDINGS: dict[str, tuple[str, Tone]] = {
    "running": ("Under way", ""),
    "review": ("Awaiting a verdict", "warn"),
    "stalled": ("Stalled", "warn"),
    "complete": ("Complete", "good"),
    "incomplete": ("Ended with gaps", "warn"),
    "cancelled": ("Cancelled", ""),
    "failed": ("Failed", "bad"),
}
PREVIEWS = [("", "All"), ("real", "No previews"), ("previews", "Only previews")]


class DayField(forms.DateField):
    widget = forms.DateInput(attrs={"type": "date"})


class Filters(SiteForm):
    q = forms.CharField(
        label="Search",
        required=False,
        max_length=300,
        widget=forms.SearchInput(attrs={"placeholder": "Whole words, a user or an id"}),
    )
    agent = AgentField()
    since = DayField(label="Started from", required=False)
    until = DayField(label="Started until", required=False)
    user = forms.CharField(required=False, max_length=200, widget=forms.HiddenInput)
    before = forms.IntegerField(required=False, min_value=1, max_value=2**62, widget=forms.HiddenInput)

    def clean_q(self) -> str:
        text: str = self.cleaned_data["q"]
        if len(words_in(text)) > MAX_WORDS:
            raise forms.ValidationError(f"Search for at most {MAX_WORDS} words.")
        return text


class ConversationFilters(Filters):
    only = forms.ChoiceField(
        label="Show", required=False, choices=[*PREVIEWS, ("waiting", "Waiting for staff")]
    )


class PlanFilters(Filters):
    plan_kind = forms.ChoiceField(
        label="Kind",
        required=False,
        choices=[("", "All"), ("team", "Team"), ("guided", "Guided"), ("notebook", "Notebook")],
    )
    standing = forms.ChoiceField(
        required=False, choices=[("", "All"), *((key, label) for key, (label, _) in STANDINGS.items())]
    )
    only = forms.ChoiceField(label="Show", required=False, choices=PREVIEWS)


@admin_site.page(
    "conversations/", "conversations", get=READERS, link=Link(20, "Watch", "Conversations", "forum")
)
def conversations(request: HttpRequest) -> HttpResponse:
    return _list(request, "conversation", ConversationFilters(request.GET))


@admin_site.page("plans/", "plans", get=READERS, link=Link(21, "Watch", "Plans", "account_tree"))
def plans(request: HttpRequest) -> HttpResponse:
    return _list(request, "plan", PlanFilters(request.GET))


def _list(request: HttpRequest, kind: str, form: Filters) -> HttpResponse:
    found = find(kind, Search(**form.cleaned_data)) if form.is_valid() else Found([], None)
    return admin_site.show(
        request,
        "watching/list.html",
        f"{kind.capitalize()}s",
        status=400 if form.errors else 200,
        kind=kind,
        form=form,
        narrowed=form.has_changed(),
        rows=[(entry, STANDINGS.get(entry.standing)) for entry in found.entries],
        next_before=found.next_before,
    )
