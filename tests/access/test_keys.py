"""The page of API keys."""

import pytest

from tenants.access.callers import identify
from tenants.models import ApiKey, AuditEntry
from tenants.problems import Unauthenticated
from tenants.scope import as_tenant
from tests.support.accounts import shown_once
from tests.support.people import signed_in

KEY = {"name": "Shop", "role": "client", "origins": "https://Shop.example, https://shop.example:8443"}


def test_a_key_is_shown_once_and_works_until_it_is_revoked(admin, harbour, make_tenant):
    secret = shown_once(admin.post("/admin/keys/", KEY))
    assert identify(secret).tenant == harbour.id
    assert "has this name already" in admin.post("/admin/keys/", KEY).text
    assert secret[:-6] not in admin.get("/admin/keys/").text + admin.get("/admin/audit/").text
    with as_tenant(harbour.id):
        key = ApiKey.objects.get()
    assert key.origins == ["https://shop.example", "https://shop.example:8443"]

    assert signed_in("admin", make_tenant()).post(f"/admin/keys/{key.id}/revoke/").status_code == 404
    admin.post(f"/admin/keys/{key.id}/revoke/")
    with pytest.raises(Unauthenticated):
        identify(secret)
    with as_tenant(harbour.id):
        assert [each.actor for each in AuditEntry.objects.all()] == [f"person:{admin.person.email}"] * 2


@pytest.mark.parametrize(
    "change", [{"origins": "shop"}, {"role": "server"}, {"role": "root"}, {"name": "\0"}]
)
def test_bad_input_makes_no_key(admin, harbour, change):
    assert 'role="alert"' in admin.post("/admin/keys/", KEY | change).text
    with as_tenant(harbour.id):
        assert not ApiKey.objects.exists()
