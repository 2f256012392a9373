"""Django's list page for a model, read-only and under our roles."""

from typing import Any, ClassVar

from django.contrib.admin import ShowFacets
from django.http import HttpRequest
from unfold.admin import ModelAdmin

from tenants.sites.paging import PER_PAGE
from tenants.sites.site import Link
from tenants.sites.visits import Roles, visit_of


class Listing(ModelAdmin):  # type: ignore[misc]
    route: ClassVar[str]
    link: ClassVar[Link]
    readers: ClassVar[Roles]

    list_display_links = None
    list_per_page = PER_PAGE
    show_full_result_count = False
    show_facets = ShowFacets.NEVER

    @property
    def list_name(self) -> str:
        return f"{self.opts.app_label}_{self.opts.model_name}_changelist"

    def get_urls(self) -> list[Any]:
        return [url for url in super().get_urls() if url.name == self.list_name]

    def lookup_allowed(self, lookup: str, value: str, request: HttpRequest) -> bool:
        """Django would hand any filter in the address to the database, a regular expression included."""
        return False

    def has_view_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return visit_of(request).role in self.readers

    def has_add_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return False

    has_change_permission = has_delete_permission = has_add_permission
