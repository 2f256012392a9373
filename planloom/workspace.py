"""The door to the workspace: its page, and the exchange of a person's cookie for an API token."""

from typing import cast

from django.conf import settings
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.middleware.csrf import get_token
from django.shortcuts import render
from django.urls import include, path
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe
from django.views.generic import RedirectView

from planning.models import Agent
from tenants.access.callers import issue_person_token
from tenants.access.standing import Issuer
from tenants.models import Person
from tenants.people.memberships import memberships_of
from tenants.people.roles import WORKSPACE_ROLES
from tenants.problems import Forbidden, NotFound, Unauthenticated, Unavailable
from tenants.rest.errors import problem_response
from tenants.scope import as_tenant

WRONG_ROLE = "The workspace is for admins, developers and analysts. Ask for one of these roles."


@require_safe
@never_cache
@login_required
def page(request: HttpRequest) -> HttpResponse:
    if not any(each.role in WORKSPACE_ROLES for each in memberships_of(cast(Person, request.user))):
        return render(request, "sites/no_access.html", {"reason": WRONG_ROLE}, status=403)
    try:
        return HttpResponse((settings.WHITENOISE_ROOT / "app" / "workspace.html").read_bytes())
    except FileNotFoundError:
        return problem_response(Unavailable("The workspace has not been built. Run `make setup`."))


@require_safe
@never_cache
def session(request: HttpRequest) -> HttpResponse:
    person = request.user
    if not isinstance(person, Person):
        return problem_response(Unauthenticated("Sign in first."))
    memberships = memberships_of(person)
    tenants = {each.tenant.slug: each.tenant_id for each in memberships if each.role in WORKSPACE_ROLES}
    slug = request.GET.get("tenant") or next(iter(tenants), None)
    if slug and all(each.tenant.slug != slug for each in memberships):
        return problem_response(NotFound("tenant"))
    if slug not in tenants:
        return problem_response(Forbidden(WRONG_ROLE))
    return JsonResponse(
        {
            "person": {"email": person.email, "name": person.name},
            "tenant": slug,
            "tenants": list(tenants),
            "agents": _notebook_agents(tenants[slug]),
            "token": issue_person_token(
                Issuer.of_person(tenants[slug], person), name=person.name or person.email
            ),
            "csrf": get_token(request),
        }
    )


def _notebook_agents(tenant: int) -> list[dict[str, str]]:
    with as_tenant(tenant):
        agents = Agent.objects.filter(spec__kind="notebook").order_by("slug").values_list("slug", "spec")
        return [{"slug": slug, "title": spec.get("title") or slug} for slug, spec in agents]


urlpatterns = [
    path("accounts/", include("tenants.people.urls")),
    path("workspace", RedirectView.as_view(url="/workspace/", query_string=True)),
    path("workspace/", page),
    path("workspace/session", session),
]
