"""The `planloom` command."""

import os
import resource
import sys
from contextlib import suppress

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line, load_command_class


def main() -> None:
    try:
        if sys.argv[1:2] == ["chat"]:
            _chat()
        else:
            _manage()
    except KeyboardInterrupt:
        sys.exit(130)


def _chat() -> None:
    # It is only a client, and loading our settings would make a home and a secret.
    settings.configure()
    load_command_class("planloom", "chat").run_from_argv(["planloom", *sys.argv[1:]])


def _manage() -> None:
    # Every socket and every call under way is an open file, and the usual soft limit is 1,024.
    _, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (hard, hard))
    os.environ["DJANGO_SETTINGS_MODULE"] = "planloom.settings"
    try:
        # Django would hide a fault in the settings behind "Unknown command".
        import planloom.settings  # noqa: F401
    except ImproperlyConfigured as error:
        sys.exit(f"planloom: {error}")
    execute_from_command_line(["planloom", *sys.argv[1:]])
