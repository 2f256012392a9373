"""`python -m tests.faults.sabotage FAULT COMMAND...`: runs `planloom COMMAND...` with one thing broken."""

import os
import sys
from dataclasses import replace

import django

from planloom.cli import main


def no_fence():
    """A driver takes any lease for its own."""
    from execution.driving.driver import Driver
    from execution.log import journal

    decide = journal.decide
    journal.decide = lambda head, order: decide(head, replace(order, lease=order.lease and head.lease.number))
    Driver._holds = lambda self, claimed: self._head.lease.holder is not None


def tasks_twice():
    from planloom.celery import app

    send = app.send_task
    app.send_task = lambda name, arguments, **options: [
        send(name, ([stream],), **options) for stream in arguments[0] * 2
    ]


if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "planloom.settings"
    django.setup()
    globals()[sys.argv.pop(1)]()
    main()
