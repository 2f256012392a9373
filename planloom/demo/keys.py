"""The demo's keys and logins. The database holds only digests, so a file lets each start print the same."""

import json
from collections.abc import Callable
from functools import partial

from planloom.home import home, write_secret
from tenants.access.keys import find_key, issue_key
from tenants.models import Membership, Person, Tenant
from tenants.people.credentials import reset_password
from tenants.people.enrolling import Newcomer, enrol, enrol_operator
from tenants.people.roles import PersonRole
from tenants.scope import as_tenant
from tenants.vocabulary import KeyRole

ACTOR = "command:demo"


def demo_key(tenant_slug: str, role: KeyRole) -> str:
    with as_tenant(Tenant.objects.get(slug=tenant_slug).id):
        return _kept(
            f"{tenant_slug}/{role}", works=find_key, make=lambda: issue_key(role, name="Demo", actor=ACTOR)
        )


def demo_login(tenant_slug: str, role: PersonRole) -> tuple[str, str]:
    """Return an email address and its password."""
    with as_tenant(Tenant.objects.get(slug=tenant_slug).id):
        email = f"{role}@{tenant_slug}.example"
        # A role that was changed on the admin site stays changed.
        known = Membership.objects.filter(person__email=email).exists()
        return _login(enrol(Newcomer(email=email, role=None if known else role), actor=ACTOR).person)


def demo_operator() -> tuple[str, str]:
    return _login(enrol_operator(Newcomer(email="operator@planloom.example"), actor=ACTOR))


def _login(person: Person) -> tuple[str, str]:
    make = partial(reset_password, person, actor=ACTOR)
    return person.email, _kept(person.email, works=person.check_password, make=make)


def _kept(name: str, *, works: Callable[[str], object], make: Callable[[], str]) -> str:
    """Return the secret from an earlier start if it still works, or else a new one."""
    path = home() / "demo-keys.json"
    saved: dict[str, str] = json.loads(path.read_text()) if path.exists() else {}
    if name not in saved or not works(saved[name]):
        saved[name] = make()
        write_secret(path, json.dumps(saved, indent=2))
    return saved[name]
