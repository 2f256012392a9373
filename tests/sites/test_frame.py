"""What every page of the two sites shares: the tenant, refusals and the audit trail."""

from tenants.audit import audit
from tenants.models import AuditEntry, Invitation, Membership, OperatorAuditEntry
from tenants.scope import as_tenant
from tenants.sites.changes import changes
from tests.support.people import signed_in


def test_a_person_in_two_tenants_sees_one_at_a_time(make_tenant):
    first, second = sorted((make_tenant(), make_tenant()), key=lambda each: each.slug)
    for each in (first, second):
        with as_tenant(each.id):
            audit(
                actor="person:a",
                action="Changed",
                subject=f"<b>of {each.slug}",
                before={"x": 1},
                after={"x": 2},
            )
    client = signed_in("admin", first, second)

    page = client.get("/admin/audit/").text
    assert f"&lt;b&gt;of {first.slug}" in page
    assert f"of {second.slug}" not in page

    client.post("/admin/switch/", {"tenant": second.slug})
    assert f"of {second.slug}" in client.get("/admin/audit/").text
    assert client.post("/admin/switch/", {"tenant": make_tenant().slug}).status_code == 404


def test_a_form_opened_before_a_switch_is_not_saved_after_it(make_tenant):
    first, second = make_tenant(), make_tenant()
    client = signed_in("admin", first, second, enforce_csrf_checks=True)
    client.get("/admin/audit/")
    form = {"csrfmiddlewaretoken": client.cookies["planloom_csrf"].value, "tenant": second.slug}

    assert client.post("/admin/switch/", form).status_code == 302
    assert client.post("/admin/switch/", form).status_code == 403


def test_a_form_of_a_tenant_that_was_left_is_not_saved_into_the_next(make_tenant):
    first, second = make_tenant(), make_tenant()
    client = signed_in("admin", first, second)
    client.post("/admin/switch/", {"tenant": second.slug})
    with as_tenant(second.id):
        Membership.objects.all().delete()

    assert client.post("/admin/switch/", {"tenant": first.slug}).status_code == 403


def test_the_trail_keeps_only_what_changed(tenant):
    audit(actor="a", action="Changed", subject="s", before={"x": 1, "y": 1}, after={"x": 1, "y": 2})
    audit(actor="a", action="Changed", subject="s", before={"x": 1}, after={"x": 1})

    assert list(AuditEntry.objects.values_list("before", "after")) == [({"y": 1}, {"y": 2})]


def test_invitations_that_end_with_their_inviters_role_are_audited(tenant):
    leaver, admin = signed_in("admin", tenant), signed_in("admin", tenant)
    leaver.post("/admin/people/", {"email": "friend@example.com", "role": "admin"})

    admin.post(f"/admin/people/{Membership.objects.get(person=leaver.person).id}/remove/")

    entry = AuditEntry.objects.get(action="Withdrew invitation")
    assert (entry.subject, entry.actor) == ("friend@example.com", f"person:{admin.person.email}")


def test_an_invitation_that_an_operator_withdraws_is_in_both_trails(tenant):
    operator = signed_in("operator")
    operator.post(f"/operator/tenants/{tenant.id}/admins/", {"email": "first@example.com"})

    operator.post(f"/operator/tenants/invitations/{Invitation.objects.get().id}/withdraw/")

    assert AuditEntry.objects.filter(action="Withdrew invitation").exists()
    assert OperatorAuditEntry.objects.filter(subject=tenant.slug).last().before == {
        "email": "first@example.com"
    }


def test_removing_an_item_does_not_read_as_a_change_to_those_after_it():
    members = [{"name": "a", "idempotent": True}, {"name": "b"}]

    assert changes({"members": members}, {"members": members[1:]}) == [
        ("members / a / name", "a", ""),
        ("members / a / idempotent", "yes", ""),
    ]
