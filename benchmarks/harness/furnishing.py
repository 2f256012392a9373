"""Migrates a database, applies a bundle and prints a key for each tenant, in one process to save time."""

import os
import sys
from io import StringIO

import django
from django.core.management import call_command

if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "planloom.settings"
    django.setup()
    bundle, *tenants = sys.argv[1:]
    call_command("migrate", verbosity=0)
    call_command("apply", bundle, stdout=StringIO())
    for tenant in tenants:
        call_command("key", tenant, role="admin")
