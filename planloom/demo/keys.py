"""The demo's API keys. The database holds only digests, so a file lets each start print the same ones."""

import json

from planloom.home import home
from tenants.access.keys import find_key, issue_key
from tenants.models import Tenant
from tenants.scope import as_tenant
from tenants.vocabulary import KeyRole


def demo_key(tenant_slug: str, role: KeyRole) -> str:
    """Return the key from an earlier start if it still works, or else a new one."""
    path = home() / "demo-keys.json"
    saved: dict[str, str] = json.loads(path.read_text()) if path.exists() else {}
    name = f"{tenant_slug}/{role}"
    if name not in saved or find_key(saved[name]) is None:
        with as_tenant(Tenant.objects.get(slug=tenant_slug).id):
            saved[name] = issue_key(role)
        unfinished = path.with_suffix(".new")
        unfinished.touch(mode=0o600)
        unfinished.write_text(json.dumps(saved, indent=2))
        unfinished.rename(path)
    return saved[name]
