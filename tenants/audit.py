"""The audit trail: who changed what, from what, to what."""

from collections.abc import Mapping

from tenants.models import AuditEntry, OperatorAuditEntry, Person
from tenants.scope import EVERY_TENANT, current_scope

Values = Mapping[str, object]


def audit(
    *, actor: str, action: str, subject: str, before: Values | None = None, after: Values | None = None
) -> None:
    """Call it in the change's own transaction, and never with a secret or an end user's words.

    It writes to the current tenant's trail or, across tenants, to the operator's.
    """
    if before is not None and after is not None:
        changed = [key for key in {**before, **after} if before.get(key) != after.get(key)]
        if not changed:
            return
        before, after = ({key: values.get(key) for key in changed} for values in (before, after))
    trail = OperatorAuditEntry if current_scope() == EVERY_TENANT else AuditEntry
    trail.objects.create(actor=actor, action=action, subject=subject[:300], before=before, after=after)


def actor_of(person: Person) -> str:
    return f"person:{person.email}"[:200]
