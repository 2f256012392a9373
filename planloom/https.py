"""Django's HTTPS settings are all or nothing, but one server answers both a TLS proxy and loopback."""

from collections.abc import Callable
from ipaddress import ip_address

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.http.request import split_domain_port

from tenants.people.middleware import API

Handler = Callable[[HttpRequest], HttpResponse]


def allow_plain_loopback(get_response: Handler) -> Handler:
    """Goes just before `SecurityMiddleware`, which can exempt a path from its redirect but not a peer."""

    def middleware(request: HttpRequest) -> HttpResponse:
        secure = request.is_secure()
        if local := not secure and not request.path_info.startswith(API) and _is_local(request):
            vars(request)["is_secure"] = lambda: True
        response = get_response(request)
        if secure or local:
            for cookie in response.cookies.values():
                cookie["secure"] = secure or settings.PUBLIC_URL.startswith("https:") or ""
        return response

    return middleware


def restore_scheme(get_response: Handler) -> Handler:
    """Goes just after it, so that nothing else takes plain HTTP for HTTPS."""

    def middleware(request: HttpRequest) -> HttpResponse:
        vars(request).pop("is_secure", None)
        return get_response(request)

    return middleware


def _is_local(request: HttpRequest) -> bool:
    # By name too: through a container's published port, the peer is the container's gateway.
    host = split_domain_port(request.META.get("HTTP_HOST", ""))[0]
    if host == "localhost" or _is_loopback(host.strip("[]")):
        return True
    # A proxy on this machine that does not say how it was reached would be redirected for ever.
    peer = request.META.get("REMOTE_ADDR", "")
    return "HTTP_X_FORWARDED_PROTO" not in request.META and (
        _is_loopback(peer) or "HTTP_X_FORWARDED_FOR" in request.META
    )


def _is_loopback(address: str) -> bool:
    try:
        return ip_address(address).is_loopback
    except ValueError:
        return False
