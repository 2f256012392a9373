"""The ORM's wall between tenants, which stands in both modes."""

import asyncio

import pytest
from django.db import IntegrityError

from tenants.models import ApiKey
from tenants.scope import ScopeError, across_tenants, as_tenant, current_tenant
from tenants.threads import in_thread

pytestmark = pytest.mark.both_modes


def key(tenant, **fields):
    return ApiKey(**{"role": "client", "digest": tenant.slug, "hint": "kept", **fields})


@pytest.fixture
def theirs(make_tenant):
    """Another tenant's row, which must be as it was when the test ends."""
    other = make_tenant()
    with as_tenant(other.id):
        row = key(other)
        row.save()
    pk = row.pk
    yield row
    with as_tenant(other.id):
        assert list(ApiKey.objects.values_list("pk", "hint")) == [(pk, "kept")]


@pytest.mark.parametrize(
    "touch",
    [
        lambda row: ApiKey.objects.count(),
        lambda row: ApiKey.objects.update(hint="changed"),
        lambda row: ApiKey.objects.all().delete(),
        lambda row: ApiKey.objects.create(role="client", digest="new"),
        lambda row: ApiKey.objects.bulk_create([ApiKey(tenant_id=row.tenant_id, role="client")]),
        lambda row: row.refresh_from_db(),
        lambda row: row.save(),
        lambda row: row.delete(),
    ],
)
def test_with_no_tenant_reads_and_writes_raise(touch, theirs):
    with pytest.raises(ScopeError, match="No tenant"):
        touch(theirs)


@pytest.mark.parametrize("not_an_id", [None, "*", "1", True])
def test_only_an_id_enters_a_tenant(not_an_id):
    with pytest.raises(ScopeError):
        as_tenant(not_an_id)


def test_other_tenants_rows_are_invisible(tenant, theirs):
    mine = key(tenant)
    mine.save()
    assert (mine.tenant_id, list(ApiKey.objects.all())) == (tenant.id, [mine])
    foreign = ApiKey.objects.filter(pk=theirs.pk)
    assert (foreign.count(), foreign.update(hint="changed"), foreign.delete()[0]) == (0, 0, 0)
    with pytest.raises(ApiKey.DoesNotExist):
        theirs.refresh_from_db()


@pytest.mark.parametrize(
    "write",
    [
        lambda row: row.save(),
        lambda row: row.delete(),
        lambda row: ApiKey(pk=row.pk).delete(),
        lambda row: ApiKey.objects.create(tenant_id=row.tenant_id, role="client", digest="new"),
        lambda row: ApiKey.objects.bulk_create([ApiKey(tenant_id=row.tenant_id, role="client")]),
        lambda row: ApiKey.objects.bulk_update([row], ["hint"]),
        lambda row: ApiKey.objects.bulk_create(
            [ApiKey(role="client", digest=row.digest, hint="changed")],
            update_conflicts=True,
            unique_fields=["digest"],
            update_fields=["hint"],
        ),
        lambda row: ApiKey.objects.update(tenant_id=row.tenant_id),
        lambda row: ApiKey.objects.update(tenant=row.tenant),
    ],
)
def test_writes_across_the_wall_are_refused(write, tenant, theirs):
    key(tenant).save()
    theirs.hint = "changed"
    with pytest.raises(ScopeError):
        write(theirs)


def test_a_row_cannot_be_taken_over_by_its_id(tenant, theirs):
    with pytest.raises(IntegrityError):
        key(tenant, pk=theirs.pk).save()


def test_a_tenant_deletes_its_own_row(tenant):
    mine = key(tenant)
    mine.save()
    assert mine.delete()[0] == 1


def test_across_tenants_sees_all_but_owns_nothing(tenant, theirs):
    with across_tenants():
        assert ApiKey.objects.get(pk=theirs.pk) == theirs
        with pytest.raises(ScopeError, match="one tenant"):
            key(tenant).save()
    assert current_tenant() == tenant.id


async def test_concurrent_tasks_keep_their_own_tenants_on_shared_threads(make_tenant):
    async def owners_seen_by(tenant):
        with as_tenant(tenant.id):
            await in_thread(key(tenant).save)()
            return await in_thread(lambda: list(ApiKey.objects.values_list("tenant", flat=True)))()

    tenants = [make_tenant() for _ in range(12)]
    assert await asyncio.gather(*map(owners_seen_by, tenants)) == [[tenant.id] for tenant in tenants]
