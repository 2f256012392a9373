"""`python -m benchmarks`: the engine beside its peer, and the validator on real drafts."""

import argparse
import os
from pathlib import Path

import django
import uvloop
from django.core.management import call_command

from tests.support.services import Postgres, Redis


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("--rounds", type=int, default=7, help="timed rounds of each contender")
    parser.add_argument(
        "--data", type=Path, help="a folder with drafts.jsonl and the team files that it names"
    )
    options = parser.parse_args()

    with Postgres() as postgres, Redis() as redis:
        os.environ.update(
            DJANGO_SETTINGS_MODULE="planloom.settings",
            DATABASE_URL=postgres.new_database(),
            REDIS_URL=redis.url,
            PLANLOOM_SECRET_KEY="a secret for benchmarks",
        )
        django.setup()
        call_command("migrate", verbosity=0)
        # These import models, which needs Django set up.
        from benchmarks import chains, drafts

        uvloop.run(chains.compare(postgres.new_database(), rounds=options.rounds))
    if options.data:
        drafts.report(options.data)


main()
