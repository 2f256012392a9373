"""The `planloom` command."""

import os
import sys

from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "planloom.settings"
    try:
        # Django would hide a fault in the settings behind "Unknown command".
        import planloom.settings  # noqa: F401
    except ImproperlyConfigured as error:
        sys.exit(f"planloom: {error}")
    execute_from_command_line(["planloom", *sys.argv[1:]])
