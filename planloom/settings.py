"""Django settings, read from the environment."""

import sys
from pathlib import Path
from typing import Any

import environ
from django.core.exceptions import ImproperlyConfigured

from planloom.home import generated_secret, home

env = environ.Env()

DATABASE_URL = env.str("DATABASE_URL", "")
REDIS_URL = env.str("REDIS_URL", "")
if bool(DATABASE_URL) != bool(REDIS_URL):
    raise ImproperlyConfigured(
        "set both DATABASE_URL and REDIS_URL for production mode, or neither for embedded mode."
    )
PRODUCTION = bool(DATABASE_URL)
LEASE_SECONDS = env.float("PLANLOOM_LEASE_SECONDS", 15.0)
MAX_CLAIMS = env.int("PLANLOOM_MAX_CLAIMS", 1000)

KERNEL_PYTHON = Path(env.str("PLANLOOM_KERNEL_PYTHON", "") or sys.executable)
KERNEL_IDLE_SECONDS = env.float("PLANLOOM_KERNEL_IDLE_SECONDS", 600.0)
KERNEL_MEMORY_MB = env.int("PLANLOOM_KERNEL_MEMORY_MB", 2048)
CELL_SECONDS = env.float("PLANLOOM_CELL_SECONDS", 300.0)
SOURCE_URLS = {
    "arxiv": env.str("PLANLOOM_ARXIV_URL", "") or "https://export.arxiv.org",
    "huggingface": env.str("PLANLOOM_HUGGINGFACE_URL", "") or "https://huggingface.co",
}

SECRET_KEY = env.str("PLANLOOM_SECRET_KEY", "")
DATABASES: dict[str, dict[str, Any]]
CHANNEL_LAYERS: dict[str, dict[str, Any]]

if PRODUCTION:
    if not SECRET_KEY:
        raise ImproperlyConfigured("production mode needs PLANLOOM_SECRET_KEY: set it to a long random text.")
    database = env.db_url_config(DATABASE_URL)
    if database.get("ENGINE") != "django.db.backends.postgresql":
        raise ImproperlyConfigured("DATABASE_URL must be a postgres:// address.")
    pool = {"min_size": 1, "max_size": env.int("PLANLOOM_DATABASE_POOL", 10), "timeout": 10}
    DATABASES = {
        "default": {
            **database,
            "OPTIONS": {"connect_timeout": 5, **database.get("OPTIONS", {}), "pool": pool},
            "CONN_HEALTH_CHECKS": True,
            # A named cursor takes one statement, and row-level security puts a second before each.
            "DISABLE_SERVER_SIDE_CURSORS": True,
        }
    }
    CHANNEL_LAYERS = {
        "default": {
            # Not RedisChannelLayer: its blocking read outlasts redis-py's timeout and kills idle readers.
            "BACKEND": "channels_redis.pubsub.RedisPubSubChannelLayer",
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
                "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL",
                "transaction_mode": "IMMEDIATE",
                "timeout": 20,
            },
        }
    }
    CHANNEL_LAYERS = {
        "default": {"BACKEND": "channels.layers.InMemoryChannelLayer", "CONFIG": {"capacity": 10_000}}
    }

INSTALLED_APPS = ["planloom", "execution", "planning", "tenants"]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
]
ROOT_URLCONF = "planloom.urls"
# Nothing is built from the Host header and no cookie is set, so any name may point here.
ALLOWED_HOSTS = ["*"]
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

WHITENOISE_ROOT = Path(__file__).parent / "web"
WHITENOISE_INDEX_FILE = True

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": env.str("PLANLOOM_LOG_LEVEL", "WARNING").upper()},
    "loggers": {"django.request": {"level": "ERROR"}},
}
