"""HTTPS, cookies and the content security policy."""

from csp.constants import NONCE, NONE, SELF

from planloom.settings.environment import count
from planloom.settings.sign_in import public_url
from planloom.settings.stores import PRODUCTION

# Any name may point here: redirects are relative, no link is built from the Host header, and a
# browser sends a cookie only to the name that set it.
ALLOWED_HOSTS = ["*"]
# For a proxy that rewrites Host or sends no X-Forwarded-Proto, and so hides the address that browsers use.
PUBLIC_URL = public_url()
CSRF_TRUSTED_ORIGINS = [PUBLIC_URL] if PUBLIC_URL else []
# From any peer: a proxy that is not in FORWARDED_ALLOW_IPS would otherwise be redirected for ever, and a
# client that lies gets only cookies that it cannot send back.
SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
# All of this gives way on loopback, and where the public address is itself plain HTTP.
SECURE_SSL_REDIRECT = PRODUCTION and not PUBLIC_URL.startswith("http:")
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT or PUBLIC_URL.startswith("https:")
# Probes come by address, and by the time that an API call could be redirected its key has been sent.
SECURE_REDIRECT_EXEMPT = [r"^api/", r"^(healthz|readyz|metrics)$"]
SECURE_HSTS_SECONDS = count("PLANLOOM_HSTS_SECONDS", 365 * 24 * 3600 if PRODUCTION else 0, least=0)
SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": [NONE],
        "script-src": [SELF],
        "style-src": [SELF, NONCE],
        "img-src": [SELF, "data:"],
        "font-src": [SELF],
        "connect-src": [SELF],
        "form-action": [SELF],
        "base-uri": [NONE],
        "frame-ancestors": [NONE],
    }
}
# Ports share cookies, so Django's usual names would clash with any other Django site on the host.
SESSION_COOKIE_NAME = "planloom_session"
CSRF_COOKIE_NAME = "planloom_csrf"
CSRF_COOKIE_HTTPONLY = True
