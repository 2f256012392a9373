"""The `planloom` command."""

import os
import resource
import sys
from contextlib import suppress

from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line


def main() -> None:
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
    try:
        execute_from_command_line(["planloom", *sys.argv[1:]])
    except KeyboardInterrupt:
        sys.exit(130)
