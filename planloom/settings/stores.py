"""The mode, and what follows from it: the database, the channel layer and the server's secret."""

from typing import Any

import environ
from django.core.exceptions import ImproperlyConfigured

from planloom.home import generated_secret, home
from planloom.settings.environment import count, text

DATABASE_URL = text("DATABASE_URL")
REDIS_URL = text("REDIS_URL")
if bool(DATABASE_URL) != bool(REDIS_URL):
    raise ImproperlyConfigured(
        "set both DATABASE_URL and REDIS_URL for production mode, or neither for embedded mode."
    )
PRODUCTION = bool(DATABASE_URL)

SECRET_KEY = text("PLANLOOM_SECRET_KEY")
SECRET_KEY_FALLBACKS = [key for key in text("PLANLOOM_OLD_SECRET_KEYS").splitlines() if key]
DATABASES: dict[str, dict[str, Any]]
CHANNEL_LAYERS: dict[str, dict[str, Any]]

if PRODUCTION:
    if not SECRET_KEY:
        raise ImproperlyConfigured("production mode needs PLANLOOM_SECRET_KEY: set it to a long random text.")
    database = environ.Env.db_url_config(DATABASE_URL)
    if database.get("ENGINE") != "django.db.backends.postgresql":
        raise ImproperlyConfigured("DATABASE_URL must be a postgres:// address.")
    pool = {"min_size": 1, "max_size": count("PLANLOOM_DATABASE_POOL", 10), "timeout": 10}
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
    CHANNEL_LAYERS = {"default": {"BACKEND": "execution.layers.MemoryLayer", "CONFIG": {"capacity": 10_000}}}

CACHES = {
    # Sign-in attempts are counted here, so every process must see the same one.
    "default": {
        "BACKEND": "django.core.cache.backends.db.DatabaseCache",
        "LOCATION": "planloom_cache",
        # A full cache drops live counts too, and the default holds only 300.
        "OPTIONS": {"MAX_ENTRIES": 50_000},
    }
}
