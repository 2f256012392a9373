"""Django settings: the apps and the path of a request here, and each other subject in a module."""

# ruff: noqa: F403
from planloom.settings.accounts import *
from planloom.settings.monitoring import *
from planloom.settings.pages import *
from planloom.settings.security import *
from planloom.settings.stores import *
from planloom.settings.work import *

INSTALLED_APPS = [
    "planloom",
    "realtime",
    "execution",
    "planning",
    "tenants",
    "unfold.apps.BasicAppConfig",
    "django.contrib.admin.apps.SimpleAdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.sessions",
    "allauth",
    "allauth.account",
    "allauth.mfa",
    "allauth.socialaccount",
    "allauth.socialaccount.providers.openid_connect",
]
MIDDLEWARE = [
    "telemetry.requests.Observed",
    "planloom.https.allow_plain_loopback",
    "django.middleware.security.SecurityMiddleware",
    "planloom.https.restore_scheme",
    "planloom.policy.PagePolicy",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "tenants.people.middleware.PageSessions",
    "django.middleware.csrf.CsrfViewMiddleware",
    "tenants.people.middleware.PageAuthentication",
    "tenants.people.middleware.PageMessages",
    # allauth insists on this very name. On the API it only sets a context variable.
    "allauth.account.middleware.AccountMiddleware",
]
ROOT_URLCONF = "planloom.urls"
APPEND_SLASH = False
# WholeBodies enforces the limits, before Django sees a request.
DATA_UPLOAD_MAX_MEMORY_SIZE = None
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
USE_I18N = False
TIME_ZONE = "UTC"

REST_FRAMEWORK = {
    # TenantView authenticates and authorises every call itself.
    "DEFAULT_AUTHENTICATION_CLASSES": [],
    "DEFAULT_PERMISSION_CLASSES": [],
    "UNAUTHENTICATED_USER": None,
    "DEFAULT_PARSER_CLASSES": ["rest_framework.parsers.JSONParser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Planloom",
    "VERSION": "1",
    "OAS_VERSION": "3.1.0",
    "SERVE_INCLUDE_SCHEMA": False,
    "SECURITY": [{"bearer": []}],
    "APPEND_COMPONENTS": {"securitySchemes": {"bearer": {"type": "http", "scheme": "bearer"}}},
}
