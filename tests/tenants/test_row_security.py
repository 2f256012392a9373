"""PostgreSQL's wall between tenants, tested with SQL that bypasses the ORM's."""

import pytest
from django.apps import apps
from django.db import DatabaseError, connection, transaction

from tenants.models import ApiKey
from tenants.owned import TenantOwned
from tenants.scope import across_tenants, as_tenant

pytestmark = pytest.mark.production

OWNERS = "SELECT tenant_id FROM tenants_apikey"
INSERT = (
    "INSERT INTO tenants_apikey (tenant_id, role, digest, hint, name, origins) "
    "VALUES (%s, 'client', %s, '', '', '[]')"
)


def column(sql, *params):
    with connection.cursor() as cursor:
        cursor.execute(sql, params)
        return [row[0] for row in cursor.fetchall()]


@pytest.fixture
def pair(make_tenant):
    """The ids of two tenants that have one key each."""
    tenants = make_tenant(), make_tenant()
    for tenant in tenants:
        with as_tenant(tenant.id):
            ApiKey.objects.create(role="client", digest=tenant.slug)
    return [tenant.id for tenant in tenants]


def test_every_tenant_owned_table_has_forced_row_security():
    owned = {model._meta.db_table for model in apps.get_models() if issubclass(model, TenantOwned)}
    protected = column(
        "SELECT relname FROM pg_class JOIN pg_policy ON polrelid = pg_class.oid "
        "WHERE relrowsecurity AND relforcerowsecurity"
    )
    assert "tenants_apikey" in owned
    assert owned - set(protected) == set()


def test_raw_sql_sees_only_the_current_tenant(pair):
    assert column(OWNERS) == []
    for tenant in pair:
        with as_tenant(tenant):
            assert column(OWNERS) == [tenant]
    with across_tenants():
        assert set(column(OWNERS)) >= set(pair)


def test_a_pooled_connection_remembers_no_tenant(pair):
    backends = []
    for _ in range(connection.pool.max_size + 1):
        connection.close()
        connection.ensure_connection()
        # The driver's own connection, so that nothing names a tenant first.
        assert connection.connection.execute(OWNERS).fetchall() == []
        with as_tenant(pair[0]):
            assert column(OWNERS) == [pair[0]]
            backends += column("SELECT pg_backend_pid()")
    assert len(set(backends)) < len(backends)


@pytest.mark.parametrize(
    "sql", [OWNERS, f"/* why */ {OWNERS}", f"-- why\n{OWNERS}", f"({OWNERS})", f"VALUES (({OWNERS}))"]
)
def test_the_tenant_can_change_inside_a_transaction(sql, pair):
    with transaction.atomic():
        with as_tenant(pair[0]):
            assert column(OWNERS) == [pair[0]]
        with as_tenant(pair[1]):
            assert column(sql) == [pair[1]]
        assert not any(column(sql))


def test_errors_and_rollbacks_leave_no_tenant_behind(pair):
    def fail_as(tenant):
        with as_tenant(tenant), pytest.raises(DatabaseError, match="division"), transaction.atomic():
            column("SELECT tenant_id / 0 FROM tenants_apikey")

    fail_as(pair[0])
    assert column(OWNERS) == []
    with transaction.atomic():
        with as_tenant(pair[0]):
            assert column(OWNERS) == [pair[0]]
        fail_as(pair[1])
        assert column(OWNERS) == []
        with as_tenant(pair[1]):
            assert column(OWNERS) == [pair[1]]


def test_raw_writes_stay_within_the_tenant(pair):
    mine, theirs = pair
    with as_tenant(mine):
        assert column("UPDATE tenants_apikey SET hint = 'x' RETURNING tenant_id") == [mine]
        with pytest.raises(DatabaseError, match="row-level security"):
            column(INSERT, theirs, "for another")
        with pytest.raises(DatabaseError, match="row-level security"):
            column("UPDATE tenants_apikey SET tenant_id = %s", theirs)
        assert column("DELETE FROM tenants_apikey RETURNING tenant_id") == [mine]
    with pytest.raises(DatabaseError, match="row-level security"):
        column(INSERT, mine, "with no tenant")


def test_executemany_runs_as_the_current_tenant(pair):
    def insert_for(tenant):
        with connection.cursor() as cursor:
            cursor.executemany(INSERT, [(tenant, f"{tenant}-{number}") for number in range(2)])

    def insert_after_a_read_as(tenant):
        with as_tenant(tenant):
            column(OWNERS)
        insert_for(tenant)

    with as_tenant(pair[0]):
        insert_for(pair[0])
        assert column(OWNERS) == [pair[0]] * 3
        with pytest.raises(DatabaseError, match="row-level security"), transaction.atomic():
            insert_after_a_read_as(pair[1])
