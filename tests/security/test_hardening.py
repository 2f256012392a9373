"""What a production server insists on, and the headers that its pages carry."""

import re
import secrets

import psycopg
import pytest
from django.db import connection, transaction
from django.test import Client

from tenants.row_security import why_unprotected
from tests.security.wire import call
from tests.support.deployment import Deployment

LOGIN = "/accounts/login/"


@pytest.fixture
def idle(tmp_path, pytestconfig):
    return Deployment(tmp_path, pytestconfig.postgres, pytestconfig.redis)


@pytest.mark.production
@pytest.mark.parametrize(("command", "power"), [("serve", "SUPERUSER"), ("worker", "BYPASSRLS")])
def test_a_role_that_bypasses_row_security_cannot_serve_or_work(idle, pytestconfig, command, power):
    with psycopg.connect(pytestconfig.postgres.superuser_url, autocommit=True) as server:
        server.execute(f"ALTER ROLE {idle.env['DATABASE_URL'].rpartition('/')[2]} {power}")
    done = idle.run(command, check=False)
    assert (done.returncode, done.stdout) == (1, "")
    assert "bypasses row-level security" in done.stderr


@pytest.mark.production
def test_a_table_whose_policy_was_lifted_is_noticed():
    assert why_unprotected() is None
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute("ALTER TABLE tenants_apikey NO FORCE ROW LEVEL SECURITY")
        assert "off for tenants_apikey." in why_unprotected()
        transaction.set_rollback(True)


@pytest.mark.production
def test_djangos_deployment_checks_pass_with_none_silenced(idle):
    idle.env["PLANLOOM_SECRET_KEY"] = secrets.token_urlsafe(48)
    assert "no issues (0 silenced)" in idle.run("check", "--deploy", "--fail-level", "DEBUG").stdout


@pytest.mark.production
def test_pages_need_https_everywhere_but_on_loopback(deployment):
    def get(path, **headers):
        return call(deployment.urls[0], "GET", path, **headers)

    for local in (get(LOGIN), get(LOGIN, Host="plans.example")):
        assert local.status == 200
        assert "Secure" not in local.headers["Set-Cookie"]
        assert "Strict-Transport-Security" not in local.headers
    proxied = get(LOGIN, Host="plans.example", X_Forwarded_Proto="https")
    assert "Secure" in proxied.headers["Set-Cookie"]
    assert "max-age=31536000" in proxied.headers["Strict-Transport-Security"]
    plain = {"Host": "plans.example", "X_Forwarded_Proto": "http"}
    assert get(LOGIN, **plain).headers["Location"] == f"https://plans.example{LOGIN}"
    assert get("/healthz", **plain).status == 200
    assert Client(REMOTE_ADDR="192.0.2.1", HTTP_HOST="plans.example").get(LOGIN).status_code == 301
    unlisted_proxy = Client(
        REMOTE_ADDR="192.0.2.1", HTTP_HOST="plans.example", HTTP_X_FORWARDED_PROTO="https"
    )
    assert unlisted_proxy.get(LOGIN).status_code == 200
    assert Client(REMOTE_ADDR="172.17.0.1", HTTP_HOST="localhost:8000").get(LOGIN).status_code == 200


@pytest.mark.parametrize(
    "path", [LOGIN, "/chat/", "/app/workspace.html", "/workspace/", "/admin/", "/operator/", "/nowhere"]
)
def test_every_page_has_a_strict_policy(deployment, path):
    answer = call(deployment.urls[0], "GET", path)
    header = answer.headers["Content-Security-Policy"]
    policy = dict(directive.split(" ", 1) for directive in header.split("; "))
    assert policy["default-src"] == policy["base-uri"] == "'none'"
    assert policy.get("frame-ancestors") == (None if path == "/chat/" else "'none'")
    if path in ("/admin/", "/operator/"):
        assert policy["script-src"] == "'self' 'unsafe-eval'"
    else:
        assert policy["script-src"] == "'self'"
        assert "unsafe" not in header
    if path == LOGIN:
        assert (
            f"'nonce-{re.search(rb'<style nonce=.(.+?).>', answer.body)[1].decode()}'" in policy["style-src"]
        )
