"""`python -m benchmarks.admin`: times the admin site's pages for a tenant with 100,000 conversations."""

import argparse

from benchmarks.harness.in_process import django_on_postgres


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.admin", description=__doc__)
    parser.add_argument("--conversations", type=int, default=100_000)
    parser.add_argument("--rounds", type=int, default=9, help="timed requests for each page")
    options = parser.parse_args()

    with django_on_postgres() as superuser:
        # These import models, which needs Django set up.
        from benchmarks import admin_pages, admin_seed

        admin_pages.report(admin_seed.seed(superuser, options.conversations), rounds=options.rounds)


if __name__ == "__main__":
    main()
