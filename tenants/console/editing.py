"""What the console's forms share."""

import json
from collections.abc import Mapping
from typing import Any

from django import forms
from django.utils.crypto import salted_hmac

from tenants.models import Endpoint
from tenants.problems import WrongStage
from tenants.sites.forms import SiteForm
from tenants.vocabulary import ModelRole

ROLES: dict[ModelRole, str] = {
    "chat": "Chat",
    "quick": "Quick decisions",
    "planning": "Planning",
    "planning_fallback": "Planning fallback",
}


def label_of(endpoint: Endpoint) -> str:
    reserved = ", reserved" if endpoint.reserved_for_id else ""
    return f"{endpoint.name} ({endpoint.region or 'no region'}{reserved})"


class EditForm(SiteForm):
    """Remembers what it was opened on, so that nobody undoes a colleague's change unawares."""

    seen = forms.CharField(widget=forms.HiddenInput, required=False)

    def __init__(self, data: Any, stored: Mapping[str, object] | None, initial: Mapping[str, object]) -> None:
        super().__init__(data and data.copy(), initial={**initial, "seen": _fingerprint(stored)})

    def require_unchanged(self, stored: Mapping[str, object] | None) -> None:
        if self.cleaned_data["seen"] != (now := _fingerprint(stored)):
            self.data["seen"] = now  # type: ignore[index]
            raise WrongStage(
                "Someone changed this after you opened it, and the audit trail says how. Nothing was saved. "
                "Save again to replace their change with what you see here."
            )


def _fingerprint(stored: Mapping[str, object] | None) -> str:
    return salted_hmac("edit", json.dumps(stored, sort_keys=True), algorithm="sha256").hexdigest()
