"""The form for a model endpoint. Its key goes in and never comes out."""

from typing import Any

from django import forms

from tenants.console.editing import EditForm
from tenants.models import Endpoint, Tenant
from tenants.problems import Fault, Invalid, parse
from tenants.provisioning.rules import keeping_rules
from tenants.provisioning.saving import ENDPOINT_COLUMNS, describe_endpoint, save_endpoint
from tenants.provisioning.spec import EndpointSpec
from tenants.vocabulary import Api

APIS: dict[Api, str] = {
    "openai": "OpenAI or compatible",
    "ollama": "Ollama",
    "azure": "Azure OpenAI",
    "anthropic": "Anthropic",
}
SECTIONS = {
    "Model": ("name", "api", "base_url", "model", "api_version"),
    "Key": ("api_key", "remove_key"),
    "Who may use it": ("region", "reserved_for"),
    "Limits": ("timeout", "quick_timeout", "context_tokens", "max_concurrent"),
}


class EndpointForm(EditForm):
    name = forms.CharField(help_text="Your name for it, such as frankfurt. It cannot be changed later.")
    api = forms.ChoiceField(label="API", choices=list(APIS.items()))
    base_url = forms.CharField(
        label="Address", help_text="Ends in /v1 for OpenAI and Ollama. The root for Azure and Anthropic."
    )
    model = forms.CharField(help_text="The server's name for it. On Azure, the deployment.")
    api_version = forms.CharField(
        label="API version", required=False, help_text="Azure only. Empty means v1."
    )
    api_key = forms.CharField(
        label="Key",
        required=False,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
        help_text="Stored encrypted, and never shown again. Leave it empty if the server needs none.",
    )
    remove_key = forms.BooleanField(label="Remove the stored key", required=False)
    region = forms.CharField(required=False, help_text="Such as eu. Without one, it serves no pinned tenant.")
    reserved_for = forms.ChoiceField(required=False, help_text="No other tenant can then be given it.")
    timeout = forms.FloatField(
        label="Seconds for a call", required=False, help_text="Empty means 120, or 300 for Ollama."
    )
    quick_timeout = forms.FloatField(
        label="Seconds for a quick decision", required=False, help_text="Empty means 15, or 120 for Ollama."
    )
    context_tokens = forms.IntegerField(
        label="Longest prompt, in tokens",
        required=False,
        help_text="Empty means no check, or 4,096 for Ollama.",
    )
    max_concurrent = forms.IntegerField(
        label="Calls at once", required=False, help_text="Over all workers. Empty means no limit."
    )

    def __init__(self, data: Any, endpoint: Endpoint | None) -> None:
        self.endpoint = endpoint
        super().__init__(data, _state(endpoint), describe_endpoint(endpoint) if endpoint else {})
        self.fields["name"].disabled = endpoint is not None
        slugs = Tenant.objects.order_by("slug").values_list("slug", "slug")
        self.fields["reserved_for"].choices = [("", "Not reserved"), *slugs]  # type: ignore[attr-defined]
        if endpoint and endpoint.sealed_key:
            self.fields["api_key"].help_text = "A key is stored. Leave this empty to keep it."
        else:
            del self.fields["remove_key"]

    def sections(self) -> list[tuple[str, list[forms.BoundField]]]:
        return [
            (title, [self[name] for name in names if name in self.fields])
            for title, names in SECTIONS.items()
        ]

    def save(self, actor: str) -> Endpoint:
        given = self.cleaned_data
        values = {name: given[name] for name in ENDPOINT_COLUMNS if given.get(name) not in ("", None)}
        key = given["api_key"] or ("" if given.get("remove_key") else None)
        spec = parse(EndpointSpec, values | {"api_key": key, "reserved_for": given["reserved_for"]})
        with keeping_rules():
            stored = Endpoint.objects.filter(name=spec.name).first()
            if stored and not self.endpoint:
                raise Invalid([Fault("taken", "name", "An endpoint has this name already.")])
            self.require_unchanged(_state(stored))
            if stored and stored.sealed_key and key is None and stored.base_url != spec.base_url:
                detail = (
                    "The stored key is never sent to a new address. Enter a key for it, or remove this one."
                )
                raise Invalid([Fault("key_needed", "api_key", detail)])
            return save_endpoint(spec, actor=actor)

    def ask_for_the_key_again(self) -> None:
        if self.errors and self.data.get("api_key") and "api_key" not in self.errors:
            self.add_error("api_key", "Enter the key again: it is never sent back to the browser.")


def _state(endpoint: Endpoint | None) -> dict[str, object] | None:
    return describe_endpoint(endpoint) | {"key": endpoint.sealed_key} if endpoint else None
