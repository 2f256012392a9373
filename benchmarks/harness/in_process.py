"""Sets Django up in this process, in production mode, for benchmarks that request pages directly."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import django
from django.core.management import call_command

from tests.support.services import Postgres, Redis


@contextmanager
def django_on_postgres() -> Iterator[str]:
    """Yields the superuser's URL of the migrated database."""
    with Postgres() as postgres, Redis() as redis:
        url = postgres.new_database()
        os.environ.update(
            DJANGO_SETTINGS_MODULE="planloom.settings",
            DATABASE_URL=url,
            REDIS_URL=redis.url,
            PLANLOOM_SECRET_KEY="a secret for benchmarks",
        )
        django.setup()
        call_command("migrate", verbosity=0)
        yield f"{postgres.superuser_url.rpartition('/')[0]}/{url.rpartition('/')[2]}"
