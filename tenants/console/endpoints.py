"""The console's pages for model endpoints."""

import asyncio

from django.contrib import messages
from django.db import close_old_connections, transaction
from django.db.models import ProtectedError
from django.forms.models import model_to_dict
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from tenants.audit import audit
from tenants.console.endpoint_form import EndpointForm
from tenants.gateway.probing import probe
from tenants.gateway.profile import Profile
from tenants.models import Endpoint
from tenants.provisioning.rules import keeping_rules
from tenants.provisioning.saving import IDENTITY, describe_endpoint
from tenants.sites.forms import posted
from tenants.sites.operator import operator_site
from tenants.sites.paging import searched
from tenants.sites.site import Link
from tenants.sites.visits import OPERATORS, visit_of

#: A profile's field, its title, and what follows when it does not work.
ABILITIES = {
    "schemas": ("JSON schemas", "Refused or ignored, so no schema parameter is sent."),
    "temperature": ("Temperature", "Refused, so it is left out of every call."),
    "probabilities": ("Token probabilities", "Not returned, so they are not asked for."),
}


@operator_site.page("endpoints/", "endpoints", get=OPERATORS, link=Link(11, "Platform", "Endpoints", "dns"))
def endpoints(request: HttpRequest) -> HttpResponse:
    page = searched(request, Endpoint.objects.select_related("reserved_for"), "name")
    return operator_site.show(request, "console/endpoints.html", "Endpoints", page=page)


@operator_site.page("endpoints/new/", "endpoint_new", get=OPERATORS, post=OPERATORS)
@operator_site.page("endpoints/<int:id>/", "endpoint", get=OPERATORS, post=OPERATORS)
def edit(request: HttpRequest, id: int | None = None) -> HttpResponse:
    endpoint = None if id is None else get_object_or_404(Endpoint, id=id)
    form = EndpointForm(posted(request), endpoint)
    if form.is_valid():
        with form.showing_refusals():
            saved = form.save(visit_of(request).actor)
            advice = "" if saved.profile else " Make a test call to learn what it supports."
            messages.success(request, f"{saved} was saved.{advice}")
            return redirect("operator:endpoint", saved.id)
    form.ask_for_the_key_again()
    profile = Profile.model_validate(endpoint.profile if endpoint else {})
    return operator_site.show(
        request,
        "console/endpoint.html",
        endpoint.name if endpoint else "New endpoint",
        form=form,
        endpoint=endpoint,
        profile=profile,
        abilities=[(*words, getattr(profile, name)) for name, words in ABILITIES.items()],
    )


@operator_site.page("endpoints/<int:id>/delete/", "endpoint_delete", post=OPERATORS)
def delete(request: HttpRequest, id: int) -> HttpResponse:
    try:
        with keeping_rules():
            endpoint = get_object_or_404(Endpoint, id=id)
            before = describe_endpoint(endpoint)
            audit(
                actor=visit_of(request).actor, action="Deleted endpoint", subject=endpoint.name, before=before
            )
            endpoint.delete()
    except ProtectedError as error:
        users = sorted({each.tenant.slug for each in list(error.protected_objects)[:20]})  # type: ignore[attr-defined]
        messages.error(
            request, f"It is still assigned or granted, as to {', '.join(users)}. Change that first."
        )
        return redirect("operator:endpoint", id)
    messages.success(request, f"{endpoint} was deleted.")
    return redirect("operator:endpoints")


@operator_site.page("endpoints/<int:id>/test/", "endpoint_test", post=OPERATORS)
def make_test_call(request: HttpRequest, id: int) -> HttpResponse:
    endpoint = get_object_or_404(Endpoint, id=id)
    # A slow model must not keep a connection out of the pool.
    close_old_connections()
    found = asyncio.run(probe(endpoint)).model_dump(mode="json")
    # An outage must not make us forget which parameters to leave out.
    found |= {name: endpoint.profile.get(name) for name in ABILITIES if found[name] is None}
    with transaction.atomic():
        tested = Endpoint.objects.filter(id=id, **model_to_dict(endpoint, IDENTITY))
        if tested.update(profile=found):
            actor = visit_of(request).actor
            audit(
                actor=actor,
                action="Tested endpoint",
                subject=endpoint.name,
                before=endpoint.profile,
                after=found,
            )
        else:
            messages.error(request, "The endpoint was changed during the test call. Make another.")
    return redirect("operator:endpoint", id)
