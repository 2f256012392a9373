"""Passwords, two-factor sign-in and single sign-on."""

import re
import time

import pytest
from allauth.mfa.models import Authenticator
from allauth.mfa.totp.internal.auth import format_hotp_value, hotp_value
from django.core import mail
from django.core.exceptions import ImproperlyConfigured
from django.test import override_settings

from planloom.settings.sign_in import mail_settings, oidc_providers, public_url
from tenants.models import OperatorAuditEntry, Person
from tenants.people.enrolling import Newcomer, enrol
from tenants.scope import as_tenant
from tests.support.accounts import (
    ANOTHER,
    PASSWORD,
    choosing,
    is_signed_in,
    new_email,
    shown_once,
    sign_in,
    visitor,
)
from tests.support.identity_provider import IdentityProvider
from tests.support.ports import free_port

TWO_FACTOR = "/accounts/two-factor/"


@pytest.fixture
def email(harbour):
    with as_tenant(harbour.id):
        person = enrol(Newcomer(email=new_email(), role="developer"), actor="test").person
    person.set_password(PASSWORD)
    person.save()
    return person.email


@pytest.fixture
def provider(monkeypatch):
    with IdentityProvider() as provider:
        monkeypatch.setenv("PLANLOOM_OIDC_URL", provider.url)
        monkeypatch.setenv("PLANLOOM_OIDC_CLIENT_ID", "planloom")
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        providers = oidc_providers()
        with override_settings(SOCIALACCOUNT_PROVIDERS=providers, PUBLIC_URL="https://plans.example"):
            yield provider


def code_for(secret, later=0):
    return format_hotp_value(hotp_value(secret, int(time.time()) // 30 + later))


def turn_on_two_factor(client):
    client.post("/accounts/confirm/", {"password": PASSWORD})
    secret = re.search("<code>(.*)</code>", client.get(f"{TWO_FACTOR}app/activate/").text)[1]
    page = client.post(f"{TWO_FACTOR}app/activate/", {"code": code_for(secret)}, follow=True)
    return secret, re.findall(r"<li>(\d+)</li>", page.text)


def audited(email):
    return list(
        OperatorAuditEntry.objects.filter(subject=email).order_by("id").values_list("action", flat=True)
    )


def test_a_new_password_needs_the_old_one_and_ends_other_sessions(email):
    here, elsewhere, address = (
        sign_in(email, PASSWORD),
        sign_in(email, PASSWORD),
        "/accounts/password/change/",
    )
    assert 'role="alert"' in here.post(address, {"oldpassword": "wrong", **choosing(ANOTHER)}).text
    assert here.post(address, {"oldpassword": PASSWORD, **choosing(ANOTHER)}).url == "/accounts/"
    assert (is_signed_in(here), is_signed_in(elsewhere)) == (True, False)
    assert sign_in(email, ANOTHER).landed == "/admin/"
    assert audited(email) == ["Changed password"]


def test_a_reset_link_works_once_tells_strangers_nothing_and_keeps_two_factor(email, mailing):
    turn_on_two_factor(sign_in(email, PASSWORD))
    mailed_to, client = mailing(), visitor(headers={"host": "elsewhere.example"})
    unknown, known = (
        client.post("/accounts/password/reset/", {"email": each}) for each in (new_email(), email)
    )
    assert unknown.url == known.url
    assert "If that address has an account" in client.get(known.url).text
    link = mailed_to(email)
    assert not mail.outbox

    assert "Sign in" in client.post(client.get(link).url, choosing(ANOTHER), follow=True).text
    assert sign_in(email, ANOTHER).landed == TWO_FACTOR
    assert "no longer works" in visitor().get(link).text


def test_without_mail_the_reset_page_says_whom_to_ask(email):
    assert "sends no mail" in visitor().post("/accounts/password/reset/", {"email": email}).text


@pytest.mark.both_modes
def test_two_factor_takes_each_code_once_and_stores_no_secret_in_the_clear(email):
    first = sign_in(email, PASSWORD)
    secret, recovery = turn_on_two_factor(first)
    stored = {each.type: each.data for each in Authenticator.objects.filter(user__email=email)}
    assert secret not in f"{stored}{dict(first.session)}"
    assert not re.fullmatch("[0-9a-f]+", stored["recovery_codes"]["seed"])

    for code in (code_for(secret, later=1), recovery[0]):
        client, again = sign_in(email, PASSWORD), sign_in(email, PASSWORD)
        assert not is_signed_in(client)
        assert client.post(TWO_FACTOR, {"code": code}).url == "/admin/"
        assert "wrong, or was used" in again.post(TWO_FACTOR, {"code": code}).text

    assert "9 recovery codes left" in first.get("/accounts/").text
    first.post(f"{TWO_FACTOR}codes/generate/")
    assert recovery[1] not in first.get(f"{TWO_FACTOR}codes/download/").text
    first.post(f"{TWO_FACTOR}app/deactivate/")
    assert sign_in(email, PASSWORD).landed == "/admin/"
    assert audited(email) == ["Turned two-factor on", "Replaced recovery codes", "Turned two-factor off"]


def test_codes_cannot_be_guessed_at_length(email):
    _, recovery = turn_on_two_factor(sign_in(email, PASSWORD))
    client = sign_in(email, PASSWORD)
    for _ in range(5):
        client.post(TWO_FACTOR, {"code": "1"})
    assert "Too many" in client.post(TWO_FACTOR, {"code": recovery[0]}).text


def test_two_factor_is_changed_only_after_confirming_the_password(email):
    client = sign_in(email, PASSWORD)
    confirm = client.get(f"{TWO_FACTOR}app/activate/").url
    assert "Confirm that it is you" in client.get(confirm).text
    assert client.post(confirm, {"password": PASSWORD}).url == f"{TWO_FACTOR}app/activate/"


def test_single_sign_on_opens_a_known_account_and_still_asks_for_the_code(provider, email):
    client = visitor(headers={"host": "elsewhere.example"})
    assert "Continue with single sign-on" in client.get("/accounts/login/").text
    assert provider.sign_in(client, email=email.upper(), sub=email).url == "/admin/"
    assert provider.asked["redirect_uri"] == ["https://plans.example/accounts/sso/callback/"]
    turn_on_two_factor(sign_in(email, PASSWORD))
    assert provider.sign_in(visitor(), email=email, sub=email).url == TWO_FACTOR
    assert "tied to another" in provider.sign_in(visitor(), email=email).text
    assert "has changed" in provider.sign_in(visitor(), email=new_email(), sub=email).text


@pytest.mark.parametrize("verified", [False, "false", None])
def test_single_sign_on_refuses_an_unverified_address(provider, email, verified):
    client = visitor()
    assert "did not confirm" in provider.sign_in(client, email=email, email_verified=verified).text
    assert not is_signed_in(client)


def test_single_sign_on_lets_in_the_invited_and_no_stranger(provider, admin):
    email, client = new_email(), visitor()
    assert "has no account here" in provider.sign_in(client, email=email).text
    assert not Person.objects.filter(email=email).exists()

    link = shown_once(admin.post("/admin/people/", {"email": email, "role": "viewer"}))
    assert provider.sign_in(client, email=email, name="Night shift").url == "/accounts/"
    assert client.post(link.removeprefix("https://plans.example")).url == "/admin/"
    assert "Night shift" in admin.get("/admin/people/").text


def test_someone_without_a_password_confirms_by_signing_in_again(provider, email, monkeypatch):
    Person.objects.filter(email=email).update(password="!")
    client, activate = visitor(), f"{TWO_FACTOR}app/activate/"
    provider.sign_in(client, email=email)
    assert client.get(activate).status_code == client.get("/accounts/password/set/").status_code == 200
    monkeypatch.setattr("tenants.people.adapter.FRESH_SECONDS", 0)
    assert client.get(activate).url.startswith("/accounts/sso/?next=")


def test_single_sign_on_takes_a_claimed_account_back(provider, email):
    Person.objects.filter(email=email).update(proven=False)
    holder = sign_in(email, PASSWORD)
    turn_on_two_factor(holder)
    assert provider.sign_in(visitor(), email=email).url == "/admin/"
    assert not is_signed_in(holder)
    assert sign_in(email, PASSWORD).landed is None


def test_a_provider_that_is_down_or_a_stale_answer_is_explained(provider, monkeypatch):
    assert "was cancelled" in visitor().get("/accounts/sso/callback/", {"code": "c", "state": "old"}).text
    monkeypatch.setenv("PLANLOOM_OIDC_URL", f"http://127.0.0.1:{free_port()}")
    with override_settings(SOCIALACCOUNT_PROVIDERS=oidc_providers()):
        assert "could not be reached" in visitor().get("/accounts/sso/").text


def test_mail_is_read_from_a_url_and_needs_a_public_address(monkeypatch):
    monkeypatch.setenv("PLANLOOM_MAIL_URL", "smtp+tls://post:p%40ss@mail.example")
    with pytest.raises(ImproperlyConfigured, match="needs PLANLOOM_PUBLIC_URL"):
        public_url()
    monkeypatch.setenv("PLANLOOM_PUBLIC_URL", "https://plans.example")
    found = mail_settings()
    assert (found["EMAIL_HOST_PASSWORD"], found["EMAIL_PORT"], found["EMAIL_USE_TLS"]) == ("p@ss", 587, True)
    assert found["DEFAULT_FROM_EMAIL"] == "Planloom <planloom@plans.example>"
