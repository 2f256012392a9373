"""Django's list and form pages for a model, under our roles and our audit trail."""

from typing import Any, ClassVar

from django.contrib.admin import ShowFacets
from django.db.models import Model
from django.forms.models import model_to_dict
from django.http import Http404, HttpRequest
from unfold.admin import ModelAdmin

from tenants.audit import Values, audit
from tenants.sites.site import Link
from tenants.sites.visits import NOBODY, Roles, visit_of


class Listing(ModelAdmin):  # type: ignore[misc]
    route: ClassVar[str]
    link: ClassVar[Link | None] = None
    readers: ClassVar[Roles]
    writers: ClassVar[Roles] = NOBODY
    #: Which of Django's views exist.
    views: ClassVar[tuple[str, ...]] = ("changelist",)
    #: The columns that the audit trail records.
    audited: ClassVar[tuple[str, ...]] = ()

    list_per_page = 50
    show_full_result_count = False
    show_facets = ShowFacets.NEVER
    warn_unsaved_form = True

    @property
    def list_name(self) -> str:
        return f"{self.opts.app_label}_{self.opts.model_name}_changelist"

    def get_urls(self) -> list[Any]:
        return [url for url in super().get_urls() if (url.name or "").rpartition("_")[2] in self.views]

    def has_view_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return visit_of(request).role in self.readers

    def has_add_permission(self, request: HttpRequest) -> bool:
        return self._may("add", request)

    def has_change_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return self._may("change", request)

    def has_delete_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return self._may("delete", request)

    def snapshot(self, row: Model) -> Values:
        return model_to_dict(row, self.audited)

    def save_model(self, request: HttpRequest, obj: Model, form: object, change: bool) -> None:
        before = self.snapshot(self.get_queryset(request).get(pk=obj.pk)) if change else None
        super().save_model(request, obj, form, change)
        self._audit(request, "Changed" if change else "Added", obj, before, self.snapshot(obj))

    def delete_model(self, request: HttpRequest, obj: Model) -> None:
        self._audit(request, "Deleted", obj, self.snapshot(obj), None)
        super().delete_model(request, obj)

    def log_addition(self, *details: object) -> None:
        """Django's own log belongs to no tenant, so it stays empty."""

    log_change = log_deletions = log_addition

    def _get_obj_does_not_exist_redirect(self, *details: object) -> None:
        raise Http404

    def _may(self, view: str, request: HttpRequest) -> bool:
        return view in self.views and visit_of(request).role in self.writers

    def _audit(
        self, request: HttpRequest, verb: str, row: Model, before: Values | None, after: Values | None
    ) -> None:
        action = f"{verb} {self.opts.verbose_name}"
        audit(actor=visit_of(request).actor, action=action, subject=str(row), before=before, after=after)
