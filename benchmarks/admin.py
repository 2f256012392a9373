"""`python -m benchmarks.admin`: times the admin site's pages for a tenant with 100,000 conversations."""

import argparse
import os

import django
from django.core.management import call_command

from tests.support.services import Postgres, Redis


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.admin", description=__doc__)
    parser.add_argument("--conversations", type=int, default=100_000)
    parser.add_argument("--rounds", type=int, default=9, help="timed requests for each page")
    options = parser.parse_args()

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
        # These import models, which needs Django set up.
        from benchmarks import admin_pages, admin_seed

        superuser = f"{postgres.superuser_url.rpartition('/')[0]}/{url.rpartition('/')[2]}"
        admin_pages.report(admin_seed.seed(superuser, options.conversations), rounds=options.rounds)


if __name__ == "__main__":
    main()
