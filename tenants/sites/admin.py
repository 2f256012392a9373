"""The tenant admin site, which is in one tenant at a time."""

from contextlib import AbstractContextManager

from django.http import HttpRequest, HttpResponse
from django.middleware.csrf import rotate_token
from django.shortcuts import redirect

from tenants.models import Person
from tenants.people.memberships import memberships_of
from tenants.problems import Forbidden, NotFound
from tenants.scope import as_tenant
from tenants.sites.site import Site
from tenants.sites.visits import READERS, Visit, visit_of

CHOSEN = "tenant"


class TenantSite(Site):
    site_header = "Planloom admin"

    def admit(self, request: HttpRequest, person: Person) -> Visit:
        memberships = [each for each in memberships_of(person) if each.role in READERS]
        if not memberships:
            raise Forbidden("The admin site is for a tenant's admins, developers and viewers.")
        memberships.sort(key=lambda each: each.tenant_id != request.session.get(CHOSEN))
        visit = Visit(person, memberships[0].role, tuple(memberships))  # type: ignore[arg-type]
        if (chosen := request.session.get(CHOSEN)) != visit.tenant.id:
            if chosen is not None and request.method == "POST":
                raise Forbidden("You no longer belong to the tenant that this page was opened in.")
            choose_tenant(request, visit.tenant.id, replacing=chosen is not None)
        return visit

    def scope(self, visit: Visit) -> AbstractContextManager[None]:
        return as_tenant(visit.tenant.id)


admin_site = TenantSite("admin")


@admin_site.page("switch/", "switch", post=READERS)
def switch(request: HttpRequest) -> HttpResponse:
    tenants = {each.tenant.slug: each.tenant_id for each in visit_of(request).memberships}
    if (slug := request.POST.get("tenant")) not in tenants:
        raise NotFound("tenant")
    choose_tenant(request, tenants[slug], replacing=True)
    return redirect("admin:index")


def choose_tenant(request: HttpRequest, tenant: int, *, replacing: bool) -> None:
    request.session[CHOSEN] = tenant
    if replacing:
        # A form left open in another tab must not be saved into this tenant.
        rotate_token(request)
