"""Backing up, restoring, moving to PostgreSQL and changing the server's secret, as an operator does them."""

import json
import os
from contextlib import contextmanager
from dataclasses import replace
from io import StringIO
from unittest import mock

import pytest
from allauth.mfa.recovery_codes.internal.auth import RecoveryCodes
from allauth.mfa.totp.internal.auth import TOTP
from django.conf import settings
from django.core.management import CommandError, call_command
from django.db import transaction
from django.test import override_settings

from planloom.demo.programs import POSTGRES, locate
from tenants.configuration import STAMP
from tenants.models import Endpoint, Person
from tenants.outbound.signing import signing_secret
from tenants.resealing import reseal_all
from tenants.sealing import seal, unseal
from tests.support.api import until
from tests.support.deployment import Deployment, sql
from tests.support.ports import free_port
from tests.support.shops import AGENTS, Shop
from tests.support.team import script, step

FILE = bytes(range(256))


@contextmanager
def unmigrated(folder, postgres=None, redis=None):
    folder.mkdir(exist_ok=True)
    deployment = Deployment(folder, postgres, redis)
    deployment.ports = [free_port()]
    if postgres:
        deployment.env["PATH"] = os.pathsep.join([str(locate(POSTGRES).resolve().parent), os.environ["PATH"]])
    else:
        deployment.env.update(DATABASE_URL="", REDIS_URL="")
    try:
        yield deployment
    finally:
        deployment.__exit__()


def counts(deployment):
    tables = ("execution_event", "execution_stream", "execution_upload", "tenants_apikey", "tenants_tenant")
    return [sql(deployment, f"SELECT count(*) FROM {table}")[0][0] for table in tables]


def notices_changes(deployment):
    before = sql(deployment, STAMP)
    sql(deployment, "UPDATE planning_agent SET version = version")
    return sql(deployment, STAMP) != before


@pytest.mark.both_modes
def test_a_backup_of_a_live_system_restores_every_tenants_rows(tmp_path, pytestconfig, deployment, chat):
    upload, backup = chat.upload("a.bin", FILE), tmp_path / "backup"
    # On PostgreSQL so long a reply refers to its plan, and `verify` reads it.
    chat.submit(step("a", do=f"answer {json.dumps({'output': 'Long. ' * 200})}"))
    assert len(chat.replies()[0]) > 1000
    until(deployment.is_idle)
    with unmigrated(tmp_path / "new", pytestconfig.postgres, pytestconfig.redis) as new:
        deployment.env["PATH"], before = new.env["PATH"], counts(deployment)
        deployment.run("backup", backup)
        assert backup.stat().st_mode & 0o077 == 0
        # A new home makes a secret of its own.
        if not new.production:
            del new.env["PLANLOOM_SECRET_KEY"]
        assert ("does not open" in new.run("restore", backup).stderr) != new.production
        assert notices_changes(new)
        assert counts(new) == before
        [(content,)] = sql(new, "SELECT content FROM execution_upload WHERE id = %s", upload.replace("-", ""))
        assert content == FILE
        new.run("verify")
        assert "not empty" in new.run("restore", backup, check=False).stderr
        if new.production:
            protected = "SELECT relname FROM pg_class WHERE relrowsecurity AND relforcerowsecurity ORDER BY 1"
            assert sql(new, protected) == sql(deployment, protected)


@pytest.mark.production
def test_an_embedded_home_moves_to_postgresql_and_its_conversations_go_on(tmp_path, pytestconfig, model):
    model.script = script("small_talk", quick="Hello")
    endpoint = {"name": "m", "api": "openai", "base_url": model.url, "model": "quick", "api_key": "k3y"}
    tenant = {"slug": "acme", "models": dict.fromkeys(("chat", "quick", "planning"), "m"), "agents": AGENTS}
    with unmigrated(tmp_path / "new", pytestconfig.postgres, pytestconfig.redis) as new:
        new.run("migrate")
        with unmigrated(tmp_path / "old") as old:
            # So that the home makes its own, which is not the new deployment's.
            del old.env["PLANLOOM_SECRET_KEY"]
            old.apply({"endpoints": [endpoint], "tenants": [tenant]})
            chat = Shop(old.start(), "acme", 1).key().chat()
            chat.say("Before")
            chat.replies(seconds=90)
            file, state = chat.upload("a.bin", FILE), chat.state()
            assert "server is running" in new.run("move_in", old.folder, check=False).stderr
        new.run("move_in", old.folder)
        assert counts(new) == counts(old)
        assert notices_changes(new)

        api = replace(chat.staff, url=new.start().urls[0])
        chat = replace(chat, staff=api, user=api)
        assert chat.state() == state
        assert api.expect(200, "GET", f"/conversations/{chat.id}/files/{file}") == FILE
        chat.say("After")
        assert chat.replies(2, seconds=90) == ["Hello", "Hello"]
        assert "Bearer k3y" in model.calls[-1].headers.values()
        # A sequence that was not moved on would hand out an id again.
        Shop(new, "acme", 1).key()
        new.run("verify")


@pytest.mark.both_modes
def test_after_resealing_the_old_secret_is_needed_no_more(make_tenant):
    def reseal():
        call_command("reseal", stdout=StringIO())

    # The other tests share this database, and need their secrets as they were.
    with transaction.atomic(), mock.patch("planloom.management.commands.reseal.require_database"):
        with override_settings(SECRET_KEY="old"):
            tenant = make_tenant()
            signing = signing_secret(tenant)
            endpoint = Endpoint.objects.create(name=tenant.slug, api="openai", sealed_key=seal("k3y"))
            person = Person.objects.create(email=f"ada@{tenant.slug}.example")
            totp, codes = TOTP.activate(person, "JBSWY3DP"), RecoveryCodes.activate(person)
            spare = codes.get_unused_codes()
        earlier = [settings.SECRET_KEY]
        with (
            override_settings(SECRET_KEY="new", SECRET_KEY_FALLBACKS=earlier),
            pytest.raises(CommandError, match=f"endpoint {endpoint.pk}, sealed_key"),
        ):
            reseal()
        with override_settings(SECRET_KEY="new", SECRET_KEY_FALLBACKS=["old"]):
            assert f"endpoint {endpoint.pk}, sealed_key" not in reseal_all().unreadable
        for row in (tenant, endpoint, totp.instance, codes.instance):
            row.refresh_from_db()
        with override_settings(SECRET_KEY="new"):
            assert (signing_secret(tenant), unseal(endpoint.sealed_key)) == (signing, "k3y")
            assert (unseal(totp.instance.data["secret"]), codes.get_unused_codes()) == ("JBSWY3DP", spare)
        transaction.set_rollback(True)
