"""The operator console, which sees every tenant."""

from contextlib import AbstractContextManager

from django.http import HttpRequest

from tenants.models import Person
from tenants.problems import Forbidden
from tenants.scope import across_tenants
from tenants.sites.site import Site
from tenants.sites.visits import Visit


class OperatorSite(Site):
    site_header = "Planloom operator"

    def admit(self, request: HttpRequest, person: Person) -> Visit:
        if not person.is_operator:
            raise Forbidden("The console is for the platform's operators.")
        return Visit(person, "operator")

    def scope(self, visit: Visit) -> AbstractContextManager[None]:
        return across_tenants()


operator_site = OperatorSite("operator")
