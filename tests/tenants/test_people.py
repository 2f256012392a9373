"""People: adding them, signing in, and what the workspace then gives them."""

import io
import os
import subprocess
import sys
import uuid
from itertools import count

import pytest
from django.core.management import CommandError, call_command
from django.test import Client, override_settings

from planning.models import Agent
from tenants.access.callers import identify
from tenants.models import Membership, Person
from tenants.scope import as_tenant
from tests.support.visitor import Visitor, csrf_in

pytestmark = pytest.mark.both_modes

LOGIN, LOGOUT, SESSION = "/accounts/login/", "/accounts/logout/", "/workspace/session"
WRONG, THROTTLED = "or the password is wrong", "Too many failed attempts"
_addresses = count(1)


@pytest.fixture(autouse=True)
def web(tmp_path):
    (tmp_path / "app").mkdir()
    (tmp_path / "app" / "workspace.html").write_text("The workspace")
    # These visitors come from afar over plain HTTP, which production would redirect.
    with override_settings(WHITENOISE_ROOT=tmp_path, SECURE_SSL_REDIRECT=False):
        yield tmp_path


@pytest.fixture
def email():
    return new_email()


@pytest.fixture
def harbour(make_tenant):
    return make_tenant()


def new_email():
    return f"analyst-{uuid.uuid4().hex[:8]}@harbour.example"


def new_address():
    """Attempts are also counted by address, so each visitor has its own."""
    return f"192.0.2.{next(_addresses)}"


def new_client(**headers):
    return Client(enforce_csrf_checks=True, headers=headers, REMOTE_ADDR=new_address())


def person(tenant, email, *flags):
    printed = io.StringIO()
    call_command("person", tenant.slug, email, *flags, stdout=printed, stderr=io.StringIO())
    return printed.getvalue().strip()


def sign_in(client, email, password, **fields):
    form = {"login": email, "password": password, "csrfmiddlewaretoken": csrf_in(client.get(LOGIN).text)}
    return client.post(LOGIN, form | fields)


def signed_in(tenant, email, *flags):
    client = new_client()
    assert sign_in(client, email, person(tenant, email, *flags)).status_code == 302
    return client


def role_in(tenant):
    with as_tenant(tenant.id):
        return Membership.objects.get().role


def test_signing_in_leads_back_to_the_workspace(harbour, email):
    password, client = person(harbour, email), new_client()
    assert client.get("/workspace/").url == f"{LOGIN}?next=/workspace/"
    assert sign_in(client, email.upper(), password, next="/workspace/?a=1").url == "/workspace/?a=1"
    assert client.get("/workspace", follow=True).text == "The workspace"


def test_the_session_names_the_person_and_their_notebook_agents(harbour, make_tenant, email):
    with as_tenant(harbour.id):
        Agent.objects.create(slug="lab", spec={"kind": "notebook", "title": "Data lab"})
        Agent.objects.create(slug="plain", spec={"kind": "notebook", "title": None})
        Agent.objects.create(slug="studio", spec={"kind": "team"})
    with as_tenant(make_tenant().id):
        Agent.objects.create(slug="theirs", spec={"kind": "notebook"})
    response = signed_in(harbour, email, "--name", "Night shift").get(SESSION)
    session = response.json()
    assert "no-store" in response["Cache-Control"]
    assert session["person"] == {"email": email, "name": "Night shift"}
    assert (session["tenant"], session["tenants"]) == (harbour.slug, [harbour.slug])
    assert session["agents"] == [{"slug": "lab", "title": "Data lab"}, {"slug": "plain", "title": "plain"}]
    assert identify(session["token"]).tenant == harbour.id


def test_a_wrong_password_and_an_unknown_person_are_refused_alike(harbour, email):
    person(harbour, email)
    for login in (email, new_email()):
        client = new_client()
        assert WRONG in sign_in(client, login, "wrong").text
        refusal = client.get(SESSION)
        assert (refusal.status_code, refusal["Content-Type"]) == (401, "application/problem+json")


@pytest.mark.parametrize(
    ("login", "password"), [("", "x"), ("a\0@harbour.example", "x"), ("a@b.example", "")]
)
def test_a_malformed_sign_in_is_explained(login, password):
    assert 'role="alert"' in sign_in(new_client(), login, password).text


def test_failures_lock_an_account_whatever_address_and_host_they_use(harbour, email):
    password = person(harbour, email)
    for number in range(5):
        assert WRONG in sign_in(new_client(host=f"name-{number}.example"), email, "wrong").text
    assert THROTTLED in sign_in(new_client(), email, password).text
    assert signed_in(harbour, new_email()).get(SESSION).status_code == 200


def test_one_address_cannot_try_many_accounts():
    client = new_client()
    answers = [sign_in(client, new_email(), "wrong") for _ in range(31)]
    assert WRONG in answers[9].text
    assert THROTTLED in answers[10].text
    assert answers[30].status_code == 429


def test_every_server_counts_the_same_failures(deployment, email):
    password = deployment.run("person", "acme", email).stdout.strip()
    first, last = (
        Visitor(url, {"X-Forwarded-For": new_address()}) for url in (deployment.urls[0], deployment.urls[-1])
    )
    for _ in range(5):
        assert WRONG in first.sign_in(email, "wrong").text
    assert THROTTLED in last.sign_in(email, password).text


@pytest.mark.parametrize(
    ("role", "status"), [("admin", 200), ("developer", 200), ("analyst", 200), ("viewer", 403)]
)
def test_the_role_decides_who_enters(harbour, email, role, status):
    client = signed_in(harbour, email, "--role", role)
    page = client.get("/workspace/")
    assert page.status_code == client.get(SESSION).status_code == status
    assert ("The workspace is for admins" in page.text) == (status == 403)


def test_a_person_chooses_among_their_own_tenants_only(harbour, make_tenant, email):
    second, watched, foreign = make_tenant(), make_tenant(), make_tenant()
    client = signed_in(harbour, email)
    person(second, email)
    person(watched, email, "--role", "viewer")
    person(foreign, new_email())
    session = client.get(SESSION, {"tenant": second.slug}).json()
    assert set(session["tenants"]) == {harbour.slug, second.slug}
    assert (session["tenant"], identify(session["token"]).tenant) == (second.slug, second.id)
    assert client.get(SESSION, {"tenant": watched.slug}).status_code == 403
    theirs, missing = (client.get(SESSION, {"tenant": slug}) for slug in (foreign.slug, "no\0such"))
    assert (theirs.status_code, theirs.content) == (404, missing.content)


def test_a_removed_person_gets_no_more_tokens(harbour, email):
    client = signed_in(harbour, email)
    with as_tenant(harbour.id):
        Membership.objects.all().delete()
    assert client.get(SESSION).status_code == client.get("/workspace/").status_code == 403


def test_signing_in_needs_the_csrf_token_and_our_own_origin(harbour, email):
    password = person(harbour, email)
    assert "was not accepted" in sign_in(new_client(), email, password, csrfmiddlewaretoken="").text
    assert sign_in(new_client(origin="https://elsewhere.example"), email, password).status_code == 403


def test_signing_out_needs_a_post_with_the_csrf_token(harbour, email):
    client = signed_in(harbour, email)
    cookie = client.cookies["planloom_session"].value
    assert email in client.get(LOGOUT).text
    assert client.post(LOGOUT).status_code == 403
    assert client.post(LOGOUT, headers={"X-CSRFToken": client.get(SESSION).json()["csrf"]}).url == LOGIN
    client.cookies["planloom_session"] = cookie
    assert client.get(SESSION).status_code == 401


@pytest.mark.parametrize(
    "target",
    [
        "https://elsewhere.example/",
        "//elsewhere.example",
        "/\\elsewhere.example",
        "/\t/a.example",
        "javascript:1",
    ],
)
def test_next_never_leaves_the_site(harbour, email, target):
    client = new_client()
    assert sign_in(client, email, person(harbour, email), next=target).url == "/workspace/"
    assert client.get(LOGIN, {"next": target}).url == "/workspace/"
    form = {"next": target, "csrfmiddlewaretoken": client.get(SESSION).json()["csrf"]}
    assert client.post(LOGOUT, form).url == LOGIN


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_cookies_are_as_strict_as_the_proxy_allows(deployment, email, scheme):
    proxied = {"Host": "plans.example", "Origin": f"{scheme}://plans.example", "X-Forwarded-Proto": scheme}
    visitor = Visitor(deployment.urls[0], proxied)
    if deployment.production and scheme == "http":
        assert (visitor.send(LOGIN).status, visitor.cookies) == (301, {})
        return
    assert visitor.sign_in(email, deployment.run("person", "acme", email).stdout.strip()).status == 302
    assert visitor.cookies.keys() == {"planloom_session", "planloom_csrf"}
    for cookie in visitor.cookies.values():
        assert (cookie["httponly"], cookie["samesite"]) == (True, "Lax")
        assert bool(cookie["secure"]) == (scheme == "https")


def test_a_public_address_is_trusted_and_a_malformed_one_is_refused():
    def settings_with(url):
        command = [sys.executable, "-m", "django", "diffsettings"]
        env = {**os.environ, "PLANLOOM_PUBLIC_URL": url}
        return subprocess.run(command, env=env, capture_output=True, text=True)

    changed = settings_with("https://plans.example/").stdout
    assert "CSRF_TRUSTED_ORIGINS = ['https://plans.example']" in changed
    assert "SESSION_COOKIE_SECURE = True" in changed
    assert "must be a scheme and a host" in settings_with("plans.example").stderr


@pytest.mark.parametrize("address", [LOGIN, "/workspace/", "/app/workspace.html"])
def test_pages_cannot_be_framed(harbour, email, address):
    assert signed_in(harbour, email).get(address)["X-Frame-Options"] == "DENY"


def test_the_api_ignores_cookies(harbour, email):
    response = signed_in(harbour, email).post("/api/v1/conversations", {}, "application/json")
    assert response.status_code == 401
    assert not hasattr(response.wsgi_request, "session")


@pytest.mark.parametrize("route", ["signup/", "email/", "sso/"])
def test_there_is_no_sign_up_and_no_change_of_address(route):
    assert new_client().get(f"/accounts/{route}").status_code == 404


def test_a_workspace_that_was_not_built_says_so(harbour, email, web):
    (web / "app" / "workspace.html").unlink()
    assert "make setup" in signed_in(harbour, email).get("/workspace/").json()["detail"]


def test_adding_a_known_person_changes_only_what_is_given(harbour, make_tenant, email):
    client, second = signed_in(harbour, email, "--role", "admin", "--name", "Night shift"), make_tenant()
    assert person(second, email.upper()) == person(harbour, email) == ""
    assert (role_in(harbour), role_in(second)) == ("admin", "analyst")
    with pytest.raises(CommandError, match="is the only admin"):
        person(harbour, email, "--role", "developer")
    person(second, email, "--role", "developer")
    assert role_in(second) == "developer"
    assert client.get(SESSION).json()["person"]["name"] == "Night shift"


def test_a_reset_ends_the_old_password_and_its_sessions(harbour, email):
    old, client = person(harbour, email), new_client()
    assert sign_in(client, email, old).status_code == 302
    new = person(harbour, email, "--reset-password")
    assert client.get(SESSION).status_code == 401
    assert WRONG in sign_in(client, email, old).text
    assert sign_in(client, email, new).status_code == 302


def test_the_command_explains_bad_input_and_adds_nobody(harbour, email):
    with pytest.raises(CommandError, match="should be an email address"):
        person(harbour, "analyst")
    with pytest.raises(CommandError, match=r"name: .* at most 64"):
        person(harbour, email, "--name", "n" * 65)
    with pytest.raises(CommandError, match='no tenant "nowhere"'):
        call_command("person", "nowhere", email)
    assert not Person.objects.filter(email=email).exists()
