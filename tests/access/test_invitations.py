"""Invitations, and what holding a link does and does not allow."""

import io
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from allauth.mfa.models import Authenticator
from django.core.management import call_command
from django.db import connection
from django.test import override_settings
from django.utils import timezone

from tenants.models import AuditEntry, Invitation, Membership, OperatorAuditEntry, Person
from tenants.people.memberships import memberships_of, set_role
from tenants.problems import WrongStage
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
from tests.support.people import signed_in
from tests.support.ports import free_port

pytestmark = pytest.mark.both_modes


def invite(admin, email, role="viewer", **options):
    return admin.post("/admin/people/", {"email": email, "role": role}, **options)


def roles_of(email):
    return {each.tenant: each.role for each in memberships_of(Person.objects.get(email=email))}


def command(*words):
    printed = io.StringIO()
    call_command(*words, stdout=printed, stderr=io.StringIO())
    return printed.getvalue().strip()


def membership_of(tenant, person):
    with as_tenant(tenant.id):
        return f"/admin/people/{Membership.objects.get(person=person).id}"


@pytest.fixture
def claimed(admin):
    """An account for someone else's address, which an admin made from their own link and locked."""
    email, client = new_email(), visitor()
    client.post(shown_once(invite(admin, email)), choosing(PASSWORD))
    assert is_signed_in(client)
    Authenticator.objects.create(user=Person.objects.get(email=email), type="totp", data={})
    client.email = email
    return client


def assert_taken_back(claimed):
    assert not is_signed_in(claimed)
    assert sign_in(claimed.email, PASSWORD).landed is None
    assert not Authenticator.objects.filter(user__email=claimed.email).exists()


@pytest.mark.parametrize(("role", "home"), [("viewer", "/admin/"), ("analyst", "/workspace/")])
def test_without_mail_the_link_is_shown_once_and_works_once(admin, harbour, role, home):
    email, client = new_email(), visitor()
    link = shown_once(invite(admin, email.upper(), role))
    token = link.split("/")[-2]
    assert token not in admin.get("/admin/people/").text + admin.get("/admin/audit/").text
    assert "too short" in client.post(link, choosing("short")).text

    assert client.post(link, {"name": "Night shift", **choosing(PASSWORD)}).url.startswith(home)
    assert roles_of(email) == {harbour: role}
    assert sign_in(email, PASSWORD).landed == home
    assert visitor().post(link, choosing(ANOTHER)).status_code == 404
    with as_tenant(harbour.id):
        trail = AuditEntry.objects.filter(subject=email).order_by("id").values_list("action", "after")
        assert list(trail) == [("Invited", {"role": role}), ("Added person", {"role": role})]


def test_a_mailed_link_ignores_the_host_header_and_is_not_shown(admin, mailing):
    email, mailed_to = new_email(), mailing()
    page = invite(admin, email, headers={"host": "elsewhere.example"}).text
    assert "was mailed" in page
    assert "/accounts/invitation/" not in page
    visitor().post(mailed_to(email), choosing(PASSWORD))
    assert Person.objects.get(email=email).proven


def test_a_link_that_could_not_be_mailed_is_shown_and_proves_nothing(admin):
    email = new_email()
    with override_settings(SENDS_MAIL=True, EMAIL_HOST="127.0.0.1", EMAIL_PORT=free_port()):
        page = invite(admin, email)
    assert "could not be sent" in page.text
    visitor().post(shown_once(page), choosing(PASSWORD))
    assert not Person.objects.get(email=email).proven


def test_a_replaced_expired_or_withdrawn_link_is_dead(admin, harbour, make_tenant):
    email = new_email()
    first, second = shown_once(invite(admin, email)), shown_once(invite(admin, email))
    assert (visitor().get(first).status_code, visitor().get(second).status_code) == (404, 200)
    with as_tenant(harbour.id):
        Invitation.objects.update(expires_at=timezone.now())
        withdraw = f"/admin/people/invitations/{Invitation.objects.get().id}/withdraw/"
    assert visitor().get(second).status_code == 404
    third = shown_once(invite(admin, email))
    assert signed_in("admin", make_tenant()).post(withdraw).status_code == 404
    admin.post(withdraw)
    assert visitor().get(third).status_code == 404


def test_a_link_does_not_open_an_account_that_exists(admin, harbour):
    email = new_email()
    password = command("operator", email)
    link = shown_once(invite(admin, email))

    assert "Sign in to accept" in visitor().post(link, choosing(PASSWORD)).text
    assert "cannot accept it" in admin.post(link, choosing(PASSWORD)).text
    assert roles_of(email) == {}

    owner = sign_in(email, password)
    assert owner.landed == "/operator/"
    assert owner.post(link).url == "/admin/"
    assert roles_of(email) == {harbour: "viewer"}
    assert is_signed_in(owner)


def test_a_claimed_account_gains_nothing_from_another_tenants_invitation(claimed, harbour, make_tenant):
    link = shown_once(invite(signed_in("admin", make_tenant()), claimed.email, "admin"))
    assert roles_of(claimed.email) == {harbour: "viewer"}
    # Nor does the second tenant's admin get into the first.
    assert "Sign in to accept" in visitor().post(link, choosing(ANOTHER)).text


def test_joining_a_second_tenant_ends_a_password_that_an_admin_may_know(claimed, make_tenant):
    Authenticator.objects.filter(user__email=claimed.email).delete()
    second, owner = make_tenant(), sign_in(claimed.email, PASSWORD)
    link = shown_once(invite(signed_in("admin", second), claimed.email, "admin"))
    assert owner.post(link).status_code == 200
    assert "the password that you have now" in owner.post(link, choosing(PASSWORD)).text

    owner.post(link, choosing(ANOTHER))
    assert second.slug in owner.get("/admin/people/").text
    assert not is_signed_in(claimed)


def test_a_mailed_invitation_takes_a_claimed_account_back(claimed, make_tenant, mailing):
    mailed_to, second = mailing(), make_tenant()
    invite(signed_in("admin", second), claimed.email, "admin")
    assert visitor().post(mailed_to(claimed.email), choosing(ANOTHER)).url == "/admin/"
    assert roles_of(claimed.email)[second] == "admin"
    assert_taken_back(claimed)


def test_a_mailed_reset_takes_a_claimed_account_back(claimed, mailing):
    mailed_to, owner = mailing(), visitor()
    owner.post("/accounts/password/reset/", {"email": claimed.email})
    owner.post(owner.get(mailed_to(claimed.email)).url, choosing(ANOTHER))
    assert sign_in(claimed.email, ANOTHER).landed == "/admin/"
    assert_taken_back(claimed)


@pytest.mark.parametrize("page", ["operators/", "tenants/{}/admins/"])
def test_an_operators_invitation_takes_a_claimed_account_back(claimed, make_tenant, page):
    address = f"/operator/{page.format(make_tenant().id)}"
    link, owner = shown_once(signed_in("operator").post(address, {"email": claimed.email})), visitor()
    assert claimed.get("/operator/").status_code == 403
    assert owner.get(owner.post(link, choosing(ANOTHER)).url, follow=True).status_code == 200
    assert_taken_back(claimed)


def test_an_operator_restores_access(claimed):
    person, owner = Person.objects.get(email=claimed.email), visitor()
    link = shown_once(signed_in("operator").post(f"/operator/people/{person.id}/restore/"))
    assert_taken_back(claimed)
    owner.post(owner.get(link).url, choosing(ANOTHER))
    assert sign_in(claimed.email, ANOTHER).landed == "/admin/"


@pytest.mark.parametrize("name", ["person", "operator"])
def test_a_command_takes_a_claimed_account_back_and_is_audited(claimed, make_tenant, name):
    tenant = make_tenant()
    password = command(name, *[tenant.slug] * (name == "person"), claimed.email)
    assert sign_in(claimed.email, password).landed
    assert_taken_back(claimed)
    with as_tenant(tenant.id):
        trail = AuditEntry if name == "person" else OperatorAuditEntry
        assert trail.objects.get(subject=claimed.email, action=f"Added {name}").actor == f"command:{name}"


def test_removing_a_claimed_account_frees_its_address(admin, harbour, claimed):
    admin.post(f"{membership_of(harbour, Person.objects.get(email=claimed.email))}/remove/")
    assert not Person.objects.filter(email=claimed.email).exists()


def test_the_last_admin_stays(admin, harbour):
    own = membership_of(harbour, admin.person)
    assert "is the only admin" in admin.post(f"{own}/role/", {"role": "viewer"}, follow=True).text
    assert "is the only admin" in admin.post(f"{own}/remove/", follow=True).text
    assert roles_of(admin.person.email) == {harbour: "admin"}


def test_a_former_admins_links_stop_working(admin, harbour):
    link = shown_once(invite(admin, new_email(), "admin"))
    signed_in("admin", harbour).post(f"{membership_of(harbour, admin.person)}/role/", {"role": "developer"})
    assert admin.get("/admin/people/").status_code == 403
    assert visitor().get(link).status_code == 404


def test_two_admins_cannot_both_step_down_at_once(make_tenant):
    def step_down(tenant, person, together):
        try:
            together.wait()
            with as_tenant(tenant.id):
                set_role(person, "viewer", actor="test")
        except WrongStage:
            return "refused"
        finally:
            connection.close()
        return "done"

    for tenant in [make_tenant() for _ in range(5)]:
        people = [signed_in("admin", tenant).person for _ in range(2)]
        with ThreadPoolExecutor(2) as threads:
            assert sorted(threads.map(step_down, [tenant] * 2, people, [Barrier(2)] * 2)) == [
                "done",
                "refused",
            ]


def test_the_last_operator_stays():
    Person.objects.update(is_operator=False)
    first, second = signed_in("operator"), signed_in("operator")
    first.post(f"/operator/operators/{second.person.id}/remove/")
    assert second.get("/operator/operators/").status_code == 403
    assert "only operator" in first.post(f"/operator/operators/{first.person.id}/remove/", follow=True).text
