"""Puts every app's pages on the admin site and the operator console."""

from importlib import import_module

from django.urls import path
from django.views.generic import RedirectView

from tenants.sites.admin import admin_site
from tenants.sites.operator import operator_site

PAGES = (
    "execution.watching.charts",
    "execution.watching.inbox",
    "execution.watching.lists",
    "execution.watching.privacy",
    "execution.watching.timelines",
    "execution.health_page",
    "tenants.console.billing",
    "tenants.console.endpoints",
    "tenants.console.grid",
    "tenants.console.people",
    "tenants.console.residency",
    "tenants.console.tenants",
    "tenants.people.keys_page",
    "tenants.people.people_page",
    "tenants.sites.trail",
    "planning.console.evaluation_page",
    "planning.editing.agent_pages",
    "planning.editing.storyline_pages",
    "execution.previews.pages",
    "realtime.webhooks.pages",
)

for module in PAGES:
    import_module(module)

urlpatterns = [
    path("admin", RedirectView.as_view(url="/admin/")),
    path("admin/", admin_site.urls),
    path("operator", RedirectView.as_view(url="/operator/")),
    path("operator/", operator_site.urls),
]
