"""Backing up, restoring, moving to PostgreSQL and changing the server's secret, as an operator does them."""

import os
from contextlib import contextmanager
from dataclasses import replace

import pytest

from planloom.demo.programs import POSTGRES, locate
from tests.support.api import until
from tests.support.deployment import Deployment
from tests.support.services import free_port
from tests.support.shops import sql
from tests.support.team import script

FILE = bytes(range(256))


@contextmanager
def unmigrated(folder, postgres=None, redis=None):
    folder.mkdir(exist_ok=True)
    deployment = Deployment(folder, postgres, redis)
    deployment.ports = [free_port()]
    if postgres:
        deployment.env["PATH"] = os.pathsep.join([str(locate(POSTGRES).parent), os.environ["PATH"]])
    else:
        deployment.env.update(DATABASE_URL="", REDIS_URL="")
    try:
        yield deployment
    finally:
        deployment.__exit__()


def used(deployment, model):
    """Starts it, and leaves a conversation with a reply and a file."""
    model.script = script("small_talk", quick="Hello")
    deployment.apply(
        {
            "endpoints": [
                {"name": "m", "api": "openai", "base_url": model.url, "model": "quick", "api_key": "k3y"}
            ],
            "tenants": [
                {
                    "slug": "acme",
                    "models": dict.fromkeys(("chat", "quick", "planning"), "m"),
                    "agents": [
                        {"slug": "team", "kind": "team", "members": [{"name": "writer", "skills": ["W"]}]}
                    ],
                }
            ],
        }
    )
    chat = deployment.start().api("acme").chat()
    chat.ask("Before")
    until(deployment.is_idle)
    return chat, chat.upload("a.bin", FILE), chat.state()


def goes_on(deployment, model, chat, file, state):
    url = deployment.start().urls[0]
    chat = replace(chat, staff=replace(chat.staff, url=url), user=replace(chat.user, url=url))
    assert chat.state() == state
    assert chat.staff.expect(200, "GET", f"/conversations/{chat.id}/files/{file}") == FILE
    assert chat.ask("After") == "Hello"
    assert {name.lower(): value for name, value in model.calls[-1].headers.items()}[
        "authorization"
    ] == "Bearer k3y"
    assert "match their" in deployment.run("verify").stdout


@pytest.mark.both_modes
def test_a_live_backup_restores_and_survives_a_change_of_secret(tmp_path, pytestconfig, model):
    services, backup = (pytestconfig.postgres, pytestconfig.redis), tmp_path / "backup"
    with unmigrated(tmp_path / "old", *services) as old:
        if old.production:
            old.run("migrate")
        before = used(old, model)
        old.run("backup", backup)
        assert "not empty" in old.run("restore", backup, check=False).stderr
    assert backup.stat().st_mode & 0o077 == 0

    with unmigrated(tmp_path / "new", *services) as new:
        new.run("restore", backup)
        old_secret, new.env["PLANLOOM_SECRET_KEY"] = new.env["PLANLOOM_SECRET_KEY"], "another secret"
        assert "endpoint 1, sealed_key" in new.run("reseal", check=False).stderr
        new.env["PLANLOOM_OLD_SECRET_KEYS"] = old_secret
        new.run("reseal")
        del new.env["PLANLOOM_OLD_SECRET_KEYS"]
        # Tokens end with the secret that signed them. Keys do not.
        goes_on(new, model, replace(before[0], user=before[0].staff), *before[1:])


@pytest.mark.production
def test_an_embedded_home_moves_to_postgresql_with_its_keys_and_secrets(tmp_path, pytestconfig, model):
    with unmigrated(tmp_path / "new", pytestconfig.postgres, pytestconfig.redis) as new:
        new.run("migrate")
        with unmigrated(tmp_path / "old") as old:
            del old.env["PLANLOOM_SECRET_KEY"]
            chat, file, state = used(old, model)
            assert "server is running" in new.run("move_in", old.folder, check=False).stderr
        new.run("move_in", old.folder)
        for table in ("execution_event", "execution_stream", "tenants_modelcall", "tenants_auditentry"):
            count = f"SELECT count(*) FROM {table}"
            assert sql(new, count) == sql(old, count) != [(0,)]
        assert "already has rows" in new.run("move_in", old.folder, check=False).stderr
        goes_on(new, model, replace(chat, user=chat.staff), file, state)
