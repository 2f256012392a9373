"""Who belongs to which tenant, and who operates the platform. Neither is ever left without an admin."""

from django.db import transaction

from tenants.audit import audit
from tenants.models import Invitation, Membership, OperatorInvitation, Person, Tenant
from tenants.people.roles import PersonRole
from tenants.problems import WrongStage
from tenants.scope import across_tenants, as_tenant, current_tenant


def memberships_of(person: Person) -> list[Membership]:
    with across_tenants():
        return list(
            Membership.objects.filter(person=person).select_related("tenant").order_by("tenant__slug")
        )


def home_of(person: Person) -> str:
    """The address of a page that this person's roles open."""
    if person.is_operator:
        return "/operator/"
    roles = {each.role for each in memberships_of(person)}
    if roles - {"analyst"}:
        return "/admin/"
    return "/workspace/" if roles else "/accounts/"


@transaction.atomic
def set_role(person: Person, role: PersonRole | None, *, actor: str) -> None:
    """In the current tenant. None takes the person out of it."""
    # Or two admins could each demote the other.
    Tenant.objects.select_for_update(no_key=True).get(id=current_tenant())
    theirs = Membership.objects.filter(person=person)
    before = theirs.values_list("role", flat=True).first()
    if before == "admin" and role != "admin":
        if not Membership.objects.filter(role="admin").exclude(person=person).exists():
            raise WrongStage(f"{person.email} is the only admin. Make someone else an admin first.")
        # They may have kept a link, as a way back in.
        _end_invitations(Invitation, person, actor)
    if role:
        Membership.objects.update_or_create(person=person, defaults={"role": role})
    else:
        theirs.delete()
    action = "Removed person" if not role else "Changed role" if before else "Added person"
    audit(actor=actor, action=action, subject=person.email, before={"role": before}, after={"role": role})
    if not (role or person.proven or person.is_operator or memberships_of(person)):
        # Nothing stands behind this account any more, so it must not keep its address taken.
        with across_tenants():
            person.delete()


@transaction.atomic
def set_operator(person: Person, is_operator: bool, *, actor: str) -> None:
    operators = list(Person.objects.select_for_update(no_key=True).filter(is_operator=True).order_by("id"))
    if is_operator == (person in operators):
        return
    if operators == [person]:
        raise WrongStage(f"{person.email} is the only operator. Add another first.")
    person.is_operator = is_operator
    person.save(update_fields=["is_operator"])
    with across_tenants():
        if not is_operator:
            _end_invitations(OperatorInvitation, person, actor)
            _end_invitations(Invitation, person, actor)
        audit(
            actor=actor, action="Added operator" if is_operator else "Removed operator", subject=person.email
        )


@transaction.atomic
def withdraw(invitation: Invitation | OperatorInvitation, *, actor: str) -> None:
    """A tenant's invitation is audited in that tenant's trail, whoever withdraws it."""
    with as_tenant(invitation.tenant_id) if isinstance(invitation, Invitation) else across_tenants():
        audit(actor=actor, action="Withdrew invitation", subject=invitation.email)
        invitation.delete()


def _end_invitations(kind: type[Invitation | OperatorInvitation], inviter: Person, actor: str) -> None:
    for invitation in kind.objects.filter(inviter=inviter):
        withdraw(invitation, actor=actor)
