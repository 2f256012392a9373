"""The pages of the two audit trails."""

from django.contrib import admin
from django.template.loader import render_to_string

from tenants.models import Audited, AuditEntry, OperatorAuditEntry
from tenants.sites.admin import admin_site
from tenants.sites.changes import changes
from tenants.sites.listing import Listing
from tenants.sites.operator import operator_site
from tenants.sites.site import Link
from tenants.sites.visits import ADMINS, OPERATORS


class Trail(Listing):
    route = "audit"
    link = Link(99, "Access", "Audit trail", "history")
    list_display = ("at", "who", "action", "subject", "what_changed")
    ordering = ("-id",)
    search_fields = ("actor", "action", "subject")

    def who(self, entry: Audited) -> str:
        return entry.actor.removeprefix("person:")

    def what_changed(self, entry: Audited) -> str:
        found = changes(entry.before or {}, entry.after or {})
        return render_to_string("sites/changes.html", {"changes": found, "folded": True})


@admin.register(AuditEntry, site=admin_site)
class TenantTrail(Trail):
    readers = ADMINS


@admin.register(OperatorAuditEntry, site=operator_site)
class OperatorTrail(Trail):
    readers = OPERATORS
