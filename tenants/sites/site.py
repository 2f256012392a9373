"""The request edge of both sites: it admits the visitor, checks their role and enters their scope."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import wraps
from typing import Any, NamedTuple, TypeVar

from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.template.response import SimpleTemplateResponse, TemplateResponse
from django.urls import URLPattern, include, path, re_path, reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods
from unfold.sites import UnfoldAdminSite

from tenants.models import Person
from tenants.problems import Forbidden, NotFound, Problem
from tenants.rest.errors import problem_response
from tenants.sites.visits import NOBODY, Roles, Visit, visit_of

View = TypeVar("View", bound=Callable[..., HttpResponseBase])

WRONG_ROLE = "Your role does not allow this. Ask one of your admins."


class Link(NamedTuple):
    """An entry in the side bar. They are sorted by `rank`, and `icon` is a Material Symbol."""

    rank: int
    group: str
    title: str
    icon: str


class Site(UnfoldAdminSite):  # type: ignore[misc]
    site_header: str

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.disable_action("delete_selected")
        self._pages: list[URLPattern] = []
        self._links: list[tuple[Link, str, Roles]] = []

    def admit(self, request: HttpRequest, person: Person) -> Visit:
        """Raises `Forbidden` for someone who has no business on this site."""
        raise NotImplementedError

    def scope(self, visit: Visit) -> AbstractContextManager[None]:
        raise NotImplementedError

    def page(
        self, route: str, name: str, *, get: Roles = NOBODY, post: Roles = NOBODY, link: Link | None = None
    ) -> Callable[[View], View]:
        """Add a view, with the roles that may use each method."""
        roles = {method: each for method, each in (("GET", get), ("HEAD", get), ("POST", post)) if each}

        def add(view: View) -> View:
            @require_http_methods(list(roles))
            @wraps(view)
            def checked(request: HttpRequest, **ids: object) -> HttpResponseBase:
                if visit_of(request).role not in roles[str(request.method)]:
                    raise Forbidden(WRONG_ROLE)
                return view(request, **ids)

            self._pages.append(path(route, self.admin_view(checked), name=name))
            if link:
                self._links.append((link, name, get))
            return view

        return add

    def show(
        self, request: HttpRequest, template: str, title: str, *, status: int = 200, **context: object
    ) -> HttpResponse:
        return TemplateResponse(
            request, template, {**self.each_context(request), "title": title, **context}, status=status
        )

    def admin_view(self, view: Callable[..., HttpResponseBase], cacheable: bool = False) -> Any:
        @never_cache
        @wraps(view)
        def admitted(request: HttpRequest, *args: object, **kwargs: object) -> Any:
            if not isinstance(request.user, Person):
                return redirect_to_login(request.get_full_path())
            try:
                visit = request.META["planloom.visit"] = self.admit(request, request.user)
            except Forbidden as refusal:
                return render(request, "sites/no_access.html", {"reason": refusal}, status=403)
            request.current_app = self.name
            with self.scope(visit):
                try:
                    response = view(request, *args, **kwargs)
                except Problem as problem:
                    response = self._refuse(request, problem)
                except PermissionDenied:
                    response = self._refuse(request, Forbidden(WRONG_ROLE))
                except Http404:
                    response = self._refuse(request, NotFound("page"))
                # Templates run queries too, and Django would render this after the scope has ended.
                return response.render() if isinstance(response, SimpleTemplateResponse) else response

        return admitted

    def has_permission(self, request: HttpRequest) -> bool:
        return "planloom.visit" in request.META

    def get_urls(self) -> list[Any]:
        """Only what is named here exists: none of Django's own sign-in, autocomplete or search views."""
        listed = [path(f"{admin.route}/", include(admin.urls)) for admin in self._registry.values()]
        return [
            path("", self.admin_view(self.index), name="index"),
            path("jsi18n/", self.admin_view(self.i18n_javascript), name="jsi18n"),
            *self._pages,
            *listed,
            re_path("", self.admin_view(_no_such_page)),
        ]

    def index(self, request: HttpRequest, extra_context: object = None) -> HttpResponse:
        return redirect(self._navigation(request)[0]["url"])

    def extra_context(self, context: dict[str, Any], request: HttpRequest) -> dict[str, Any]:
        return context | {
            "visit": visit_of(request),
            "site_title": self.site_header,
            "site_header": self.site_header,
            "navigation": self._navigation(request),
            "templates": {"navigation": "sites/navigation.html"},
        }

    def get_app_list(self, request: HttpRequest, app_label: str | None = None) -> list[object]:
        return []

    def _navigation(self, request: HttpRequest) -> list[dict[str, Any]]:
        listed = [(admin.link, admin.list_name, admin.readers) for admin in self._registry.values()]
        role = visit_of(request).role
        entries = [
            {**link._asdict(), "url": reverse(f"{self.name}:{name}")}
            for link, name, roles in sorted(self._links + listed, key=lambda each: each[0])
            if role in roles
        ]
        return [{**entry, "current": request.path.startswith(entry["url"])} for entry in entries]

    def _refuse(self, request: HttpRequest, problem: Problem) -> HttpResponse:
        if request.headers.get("Accept") == "application/json":
            return problem_response(problem)
        title = {403: "No access", 404: "Not found"}.get(problem.status, "That did not work")
        return self.show(request, "sites/problem.html", title, status=problem.status, problem=problem)


def _no_such_page(request: HttpRequest) -> HttpResponse:
    raise Http404
