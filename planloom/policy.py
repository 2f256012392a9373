"""The content security policy of every page, and the two places where it gives way."""

from csp.constants import SELF, UNSAFE_EVAL, UNSAFE_INLINE
from csp.middleware import CSPMiddleware, PolicyParts
from django.http import HttpRequest, HttpResponseBase

from tenants.people.middleware import API

# django-unfold's Alpine.js evaluates its attributes and sets styles. Inline scripts stay forbidden.
SITES = {"script-src": [SELF, UNSAFE_EVAL], "style-src": [SELF, UNSAFE_INLINE], "frame-src": [SELF]}
EXCEPTIONS: dict[str, dict[str, list[str] | None]] = {
    "/admin/": {**SITES},
    "/operator/": {**SITES},
    # The chat is made to be embedded, and acts with no cookie.
    "/chat/": {"frame-ancestors": None},
}


class PagePolicy(CSPMiddleware):
    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        if request.path_info.startswith(API):
            return self.get_response(request)  # type: ignore[return-value]
        return super().__call__(request)  # type: ignore[return-value]

    def get_policy_parts(
        self, request: HttpRequest, response: HttpResponseBase, report_only: bool = False
    ) -> PolicyParts:
        parts = super().get_policy_parts(request, response, report_only)
        for prefix, directives in EXCEPTIONS.items():
            if request.path_info.startswith(prefix):
                parts.replace = directives | (parts.replace or {})
        return parts
