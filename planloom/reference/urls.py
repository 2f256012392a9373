"""The addresses of the API's description. It holds nothing of any tenant's, so it needs no key."""

from functools import cache

import orjson
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.template.loader import render_to_string
from django.urls import path
from django.views.decorators.http import require_safe
from django.views.generic import RedirectView

from planloom.reference.openapi import openapi
from planloom.reference.outline import calls_by_tag, shapes_of
from realtime.schema import PUBLISHED, json_schema
from tenants.rest.errors import not_found


@require_safe
def document(request: HttpRequest) -> HttpResponse:
    return HttpResponse(orjson.dumps(openapi()), content_type="application/json")


@require_safe
def schema(request: HttpRequest, name: str) -> HttpResponse:
    if name not in PUBLISHED:
        return not_found(request, KeyError(name))
    return HttpResponse(orjson.dumps(json_schema(name)), content_type="application/schema+json")


@require_safe
def page(request: HttpRequest) -> HttpResponse:
    return render(request, "reference/page.html", {"content": _content()})


@cache
def _content() -> str:
    context = {"tags": calls_by_tag(openapi()), "shapes": shapes_of(openapi()), "schemas": PUBLISHED}
    return render_to_string("reference/content.html", context)


urlpatterns = [
    path("api/v1/openapi.json", document),
    path("api/v1/schemas/<slug:name>.json", schema),
    path("api/v1/docs", RedirectView.as_view(url="/reference/")),
    path("reference", RedirectView.as_view(url="/reference/")),
    path("reference/", page),
]
