"""The demo's keys and logins. The database holds only digests, so a file lets each start print the same."""

import json
from collections.abc import Callable

from planloom.home import home
from tenants.access.keys import find_key, issue_key
from tenants.models import Tenant
from tenants.people.enrolling import Newcomer, enrol, reset_password
from tenants.scope import as_tenant
from tenants.vocabulary import KeyRole


def demo_key(tenant_slug: str, role: KeyRole) -> str:
    with as_tenant(Tenant.objects.get(slug=tenant_slug).id):
        return _kept(f"{tenant_slug}/{role}", works=find_key, make=lambda: issue_key(role))


def demo_login(tenant_slug: str) -> tuple[str, str]:
    """Return an analyst's email address and password."""
    with as_tenant(Tenant.objects.get(slug=tenant_slug).id):
        person = enrol(Newcomer(email=f"analyst@{tenant_slug}.example")).person
    return person.email, _kept(person.email, works=person.check_password, make=lambda: reset_password(person))


def _kept(name: str, *, works: Callable[[str], object], make: Callable[[], str]) -> str:
    """Return the secret from an earlier start if it still works, or else a new one."""
    path = home() / "demo-keys.json"
    saved: dict[str, str] = json.loads(path.read_text()) if path.exists() else {}
    if name not in saved or not works(saved[name]):
        saved[name] = make()
        unfinished = path.with_suffix(".new")
        unfinished.touch(mode=0o600)
        unfinished.write_text(json.dumps(saved, indent=2))
        unfinished.rename(path)
    return saved[name]
