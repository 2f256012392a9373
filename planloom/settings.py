"""Django settings, read from the environment."""

import sys
from pathlib import Path
from typing import Any

import environ
from csp.constants import NONCE, NONE, SELF
from django.core.exceptions import ImproperlyConfigured

from planloom.home import generated_secret, home
from planloom.sign_in import mail_settings, oidc_providers, public_url
from telemetry.logs import OUR_LOGGERS

env = environ.Env()

DATABASE_URL = env.str("DATABASE_URL", "")
REDIS_URL = env.str("REDIS_URL", "")
if bool(DATABASE_URL) != bool(REDIS_URL):
    raise ImproperlyConfigured(
        "set both DATABASE_URL and REDIS_URL for production mode, or neither for embedded mode."
    )
PRODUCTION = bool(DATABASE_URL)
LEASE_SECONDS = env.float("PLANLOOM_LEASE_SECONDS", 15.0)
HANDOVER_SECONDS = env.float("PLANLOOM_HANDOVER_SECONDS", 25.0)
METRICS_TOKEN = env.str("PLANLOOM_METRICS_TOKEN", "")
MAX_CLAIMS = env.int("PLANLOOM_MAX_CLAIMS", 1000)
MAX_SOCKETS = env.int("PLANLOOM_MAX_SOCKETS", 10_000)
CLIENT_SECONDS = env.float("PLANLOOM_CLIENT_SECONDS", 20.0)

KERNEL_PYTHON = Path(env.str("PLANLOOM_KERNEL_PYTHON", "") or sys.executable)
KERNEL_IDLE_SECONDS = env.float("PLANLOOM_KERNEL_IDLE_SECONDS", 600.0)
KERNEL_MEMORY_MB = env.int("PLANLOOM_KERNEL_MEMORY_MB", 2048)
CELL_SECONDS = env.float("PLANLOOM_CELL_SECONDS", 300.0)
EMBEDDING_MODEL = env.str("PLANLOOM_EMBEDDING_MODEL", "")
SOURCE_URLS = {
    "arxiv": env.str("PLANLOOM_ARXIV_URL", "") or "https://export.arxiv.org",
    "huggingface": env.str("PLANLOOM_HUGGINGFACE_URL", "") or "https://huggingface.co",
}

SECRET_KEY = env.str("PLANLOOM_SECRET_KEY", "")
SECRET_KEY_FALLBACKS = [key for key in env.str("PLANLOOM_OLD_SECRET_KEYS", "").splitlines() if key]
DATABASES: dict[str, dict[str, Any]]
CHANNEL_LAYERS: dict[str, dict[str, Any]]

if PRODUCTION:
    if not SECRET_KEY:
        raise ImproperlyConfigured("production mode needs PLANLOOM_SECRET_KEY: set it to a long random text.")
    database = env.db_url_config(DATABASE_URL)
    if database.get("ENGINE") != "django.db.backends.postgresql":
        raise ImproperlyConfigured("DATABASE_URL must be a postgres:// address.")
    pool = {"min_size": 1, "max_size": env.int("PLANLOOM_DATABASE_POOL", 10), "timeout": 10}
    # Left alone, its pauses between tries to reconnect would double for five minutes.
    pool["reconnect_timeout"] = 4
    DATABASES = {
        "default": {
            **database,
            "OPTIONS": {"connect_timeout": 5, **database.get("OPTIONS", {}), "pool": pool},
            "ENGINE": "planloom.postgresql",
            # A named cursor takes one statement, and row-level security puts a second before each.
            "DISABLE_SERVER_SIDE_CURSORS": True,
        }
    }
    CHANNEL_LAYERS = {
        "default": {
            # Not RedisChannelLayer: its blocking read outlasts redis-py's timeout and kills idle readers.
            "BACKEND": "execution.redis_layer.PipelinedLayer",
            "CONFIG": {"hosts": [REDIS_URL], "prefix": "planloom"},
        }
    }
else:
    home().mkdir(mode=0o700, parents=True, exist_ok=True)
    SECRET_KEY = SECRET_KEY or generated_secret()
    DATABASES = {
        "default": {
            "ENGINE": "django.db.backends.sqlite3",
            "NAME": home() / "planloom.sqlite3",
            "CONN_MAX_AGE": None,
            "OPTIONS": {
                "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA secure_delete=ON",
                "transaction_mode": "IMMEDIATE",
                "timeout": 20,
            },
        }
    }
    CHANNEL_LAYERS = {
        "default": {"BACKEND": "channels.layers.InMemoryChannelLayer", "CONFIG": {"capacity": 10_000}}
    }

INSTALLED_APPS = [
    "planloom",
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
# Any name may point here: redirects are relative, no link is built from the Host header, and a
# browser sends a cookie only to the name that set it.
ALLOWED_HOSTS = ["*"]
APPEND_SLASH = False
# WholeBodies enforces the limits, before Django sees a request.
DATA_UPLOAD_MAX_MEMORY_SIZE = None
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
USE_I18N = False
TIME_ZONE = "UTC"

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [Path(__file__).parent.parent / "tenants" / "people" / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "tenants.people.adapter.ways_in",
            ]
        },
    }
]

AUTH_USER_MODEL = "tenants.Person"
AUTHENTICATION_BACKENDS = ["allauth.account.auth_backends.AuthenticationBackend"]
LOGIN_URL = ACCOUNT_LOGOUT_REDIRECT_URL = "/accounts/login/"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator", "OPTIONS": {"min_length": 12}},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
    {"NAME": "django.contrib.auth.password_validation.UserAttributeSimilarityValidator"},
]
PASSWORD_RESET_TIMEOUT = 24 * 3600
ACCOUNT_ADAPTER = "tenants.people.adapter.Accounts"
ACCOUNT_LOGIN_METHODS = {"email"}
# Nobody can sign up, but allauth reads from this which fields an account has.
ACCOUNT_SIGNUP_FIELDS = ["email*", "password1*"]
ACCOUNT_USER_MODEL_USERNAME_FIELD = None
ACCOUNT_EMAIL_VERIFICATION = "none"
ACCOUNT_SESSION_REMEMBER = True
ACCOUNT_EMAIL_UNKNOWN_ACCOUNTS = False
ACCOUNT_EMAIL_SUBJECT_PREFIX = ""
ACCOUNT_RATE_LIMITS = {"invite": "100/h/user"}
MFA_ADAPTER = "tenants.people.adapter.TwoFactor"
MFA_TOTP_ISSUER = "Planloom"
MFA_TOTP_TOLERANCE = 1
# Whether an address is proven is ours to track: see tenants.people.credentials.
MFA_ALLOW_UNVERIFIED_EMAIL = True
SOCIALACCOUNT_ADAPTER = "tenants.people.sso.SingleSignOn"
SOCIALACCOUNT_PROVIDERS = oidc_providers(env)
# A form could not lead to the provider, since browsers hold its redirects to form-action too.
SOCIALACCOUNT_LOGIN_ON_GET = True
globals().update(mail := mail_settings(env))
SENDS_MAIL = bool(mail)
CACHES = {
    # Sign-in attempts are counted here, so every process must see the same one.
    "default": {
        "BACKEND": "django.core.cache.backends.db.DatabaseCache",
        "LOCATION": "planloom_cache",
        # A full cache drops live counts too, and the default holds only 300.
        "OPTIONS": {"MAX_ENTRIES": 50_000},
    }
}

# For a proxy that rewrites Host or sends no X-Forwarded-Proto, and so hides the address that browsers use.
PUBLIC_URL = public_url(env)
CSRF_TRUSTED_ORIGINS = [PUBLIC_URL] if PUBLIC_URL else []
# All of this gives way on loopback, and where the public address is itself plain HTTP.
SECURE_SSL_REDIRECT = PRODUCTION and not PUBLIC_URL.startswith("http:")
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT or PUBLIC_URL.startswith("https:")
# Probes come by address, and by the time that an API call could be redirected its key has been sent.
SECURE_REDIRECT_EXEMPT = [r"^api/", r"^(healthz|readyz|metrics)$"]
SECURE_HSTS_SECONDS = env.int("PLANLOOM_HSTS_SECONDS", 365 * 24 * 3600 if PRODUCTION else 0)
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

FORMAT_MODULE_PATH = "planloom.formats"
UNFOLD = {
    "SHOW_HISTORY": False,
    "STYLES": ["/static/planloom/site.css", "/static/planloom/frame.css"],
    "SCRIPTS": ["/static/planloom/site.js"],
    "SITE_FAVICONS": [{"rel": "icon", "href": "/static/planloom/icon.svg"}],
    "COLORS": {
        "primary": {
            "50": "#f1f3fe",
            "100": "#e3e8fd",
            "200": "#c8d1fc",
            "300": "#9aabff",
            "400": "#8598f8",
            "500": "#6f85f0",
            "600": "#3d56c9",
            "700": "#3247a8",
            "800": "#2a3a87",
            "900": "#25326c",
            "950": "#171e42",
        }
    },
}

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

WHITENOISE_ROOT = Path(__file__).parent / "web"
WHITENOISE_INDEX_FILE = True
# Their names hold a hash of their content.
WHITENOISE_IMMUTABLE_FILE_TEST = r"^/assets/"
STATIC_URL = "/static/"
# Served from where they are installed, so that there is no collectstatic step to forget.
WHITENOISE_USE_FINDERS = True


def _forbid_framing(headers: dict[str, str], path: str, url: str) -> None:
    # The chat is made to be embedded. The pages under /app/ act with a person's cookie.
    if url.startswith("/app/"):
        headers["X-Frame-Options"] = "DENY"


WHITENOISE_ADD_HEADERS_FUNCTION = _forbid_framing

log_format = env.str("PLANLOOM_LOG_FORMAT", "") or ("json" if PRODUCTION else "text")
if log_format not in ("json", "text"):
    raise ImproperlyConfigured("PLANLOOM_LOG_FORMAT must be json or text.")
log_level = (env.str("PLANLOOM_LOG_LEVEL", "") or "WARNING").upper()
if log_level not in ("DEBUG", "INFO", "WARNING", "ERROR", "CRITICAL"):
    raise ImproperlyConfigured("PLANLOOM_LOG_LEVEL must be DEBUG, INFO, WARNING, ERROR or CRITICAL.")
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "line": {
            "()": "telemetry.logs.LineFormatter",
            "json": log_format == "json",
            "error_text": env.bool("PLANLOOM_LOG_ERROR_TEXT", False),
            "tenant": "ext://tenants.scope.active_scope",
        }
    },
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "line", "level": log_level}},
    # Below this level, libraries log whole requests and frames.
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        **{name: {"level": log_level} for name in OUR_LOGGERS},
        "django": {"level": "WARNING"},
        # Our own line tells of each request. Django's is wanted for its traceback alone.
        "django.request": {"filters": [lambda record: record.exc_info]},
    },
}
