"""Sets Django up on real services, in the mode that `--mode` names."""

import os
import tempfile
import threading
import time
import uuid
from contextlib import ExitStack

import django
import pytest
from django.contrib.auth.hashers import PBKDF2PasswordHasher
from django.core.management import call_command
from django.db.backends.signals import connection_created
from hypothesis import HealthCheck, settings

pytest_plugins = ["tests.support.fixtures"]

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--mode", choices=["embedded", "production"], default="embedded")


def pytest_configure(config):
    config.addinivalue_line("markers", "both_modes: runs in production mode as well as in embedded mode")
    config.addinivalue_line("markers", "production: runs in production mode only")
    stack = ExitStack()
    config.add_cleanup(stack.close)
    for name in ("DATABASE_URL", "REDIS_URL", "PLANLOOM_LEASE_SECONDS"):
        os.environ.pop(name, None)
    os.environ.update(
        DJANGO_SETTINGS_MODULE="planloom.settings",
        PLANLOOM_HOME=stack.enter_context(tempfile.TemporaryDirectory(prefix="planloom-")),
        PLANLOOM_SECRET_KEY="a secret for tests",
        # Async tests arrange their rows with the plain ORM.
        DJANGO_ALLOW_ASYNC_UNSAFE="1",
    )
    config.postgres = config.redis = None
    if config.getoption("mode") == "production":
        from tests.support.services import Postgres, Redis

        config.postgres = stack.enter_context(Postgres())
        config.redis = stack.enter_context(Redis())
        os.environ.update(DATABASE_URL=config.postgres.new_database(), REDIS_URL=config.redis.url)
    django.setup()
    # In this process only. The servers that tests start hash passwords at full strength.
    PBKDF2PasswordHasher.iterations = 1000
    call_command("migrate", verbosity=0)


def pytest_collection_modifyitems(config, items):
    def belongs(item):
        only_production = item.get_closest_marker("production")
        if config.getoption("mode") == "embedded":
            return not only_production
        return only_production or item.get_closest_marker("both_modes")

    items[:] = filter(belongs, items)


@pytest.fixture(autouse=True)
def _give_connections_back():
    """Each async test gets a connection of its own from the pool, and Django never learns that it ended."""
    opened = []

    def note(connection, **details):
        if threading.current_thread() is threading.main_thread():
            opened.append(connection)

    connection_created.connect(note)
    yield
    for connection in opened:
        connection.close()


@pytest.fixture
def make_tenant():
    """Tests commit for real, and keep apart by each having tenants of their own."""
    from tenants.models import Tenant

    return lambda **fields: Tenant.objects.create(slug=f"t-{uuid.uuid4().hex[:12]}", **fields)


@pytest.fixture
def tenant(make_tenant):
    """A new tenant, in whose scope the test runs."""
    from tenants.scope import as_tenant

    tenant = make_tenant()
    with as_tenant(tenant.id):
        yield tenant


@pytest.fixture
def one_day():
    """For a test that counts by day or month. In the last minute before midnight UTC, it waits."""
    if (left := -time.time() % 86_400) < 60:
        time.sleep(left + 1)
