"""Django's cookie middleware, for the pages only: the API is hot, and takes keys and tokens alone."""

from typing import Any

from django.contrib.auth.middleware import AuthenticationMiddleware
from django.contrib.messages.middleware import MessageMiddleware
from django.contrib.sessions.middleware import SessionMiddleware
from django.http import HttpRequest, HttpResponse
from django.middleware.clickjacking import XFrameOptionsMiddleware
from django.middleware.csrf import CsrfViewMiddleware
from django.utils.deprecation import MiddlewareMixin

API = "/api/"


class PagesOnly(MiddlewareMixin):
    def __call__(self, request: HttpRequest) -> Any:
        if request.path_info.startswith(API):
            return self.get_response(request)
        return super().__call__(request)


class PageHeaders(PagesOnly, XFrameOptionsMiddleware):
    def process_response(self, request: HttpRequest, response: Any) -> HttpResponse:
        # Django's setting is all or nothing, but one server may answer both a TLS proxy and loopback.
        if request.is_secure():
            for cookie in response.cookies.values():
                cookie["secure"] = True
        return super().process_response(request, response)


class PageSessions(PagesOnly, SessionMiddleware):
    pass


class PageCsrf(PagesOnly, CsrfViewMiddleware):
    def process_view(self, request: HttpRequest, *view: Any, **named: Any) -> Any:
        # Django calls this hook itself, not through __call__.
        return None if request.path_info.startswith(API) else super().process_view(request, *view, **named)


class PageAuthentication(PagesOnly, AuthenticationMiddleware):
    pass


class PageMessages(PagesOnly, MessageMiddleware):
    pass
