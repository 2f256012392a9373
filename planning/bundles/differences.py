"""Tells what a bundle changed. It reads the audit trail, which has every change and no key."""

from collections.abc import Iterator
from dataclasses import dataclass

from django.db.models import Max

from planning.bundles.secrets import hidden
from tenants.models import Audited, AuditEntry, OperatorAuditEntry
from tenants.sites.changes import Change, changes

SHOWN = 70
LEAD_IN = 20


@dataclass(frozen=True)
class Difference:
    headline: str
    #: Empty for something new, which is as the bundle says.
    changes: tuple[Change, ...] = ()

    def __str__(self) -> str:
        return "\n".join((self.headline, *(f"  {_told(change)}" for change in self.changes)))


class Trail:
    """What an actor adds to both audit trails from now on. Use it across tenants."""

    def __init__(self, actor: str) -> None:
        operator, own = (
            trail.objects.aggregate(last=Max("id"))["last"] or 0 for trail in (OperatorAuditEntry, AuditEntry)
        )
        self._operator = OperatorAuditEntry.objects.filter(actor=actor, id__gt=operator).order_by("id")
        self._own = AuditEntry.objects.filter(actor=actor, id__gt=own).select_related("tenant").order_by("id")

    def differences(self) -> Iterator[Difference]:
        # A new tenant is added bare, and then changed.
        new = {each.subject for each in self._operator if each.action == "Added tenant"}
        for each in self._operator:
            if not (each.action == "Changed tenant" and each.subject in new):
                yield _difference(each, each.subject)
        yield from (_difference(each, f"{each.tenant}/{each.subject}") for each in self._own)


def _difference(entry: Audited, subject: str) -> Difference:
    found = changes(entry.before, entry.after) if entry.before else ()
    return Difference(f"{entry.action} {subject}", tuple(found))


def _told(change: Change) -> str:
    before, after = hidden(change.before), hidden(change.after)
    # Of two long texts, show where they part.
    alike = next((at for at, letter in enumerate(before) if letter != after[at : at + 1]), len(before))
    start = max(alike - LEAD_IN, 0) if len(before + after) > 2 * SHOWN else 0
    return f"{_escaped(change.place)}: {_excerpt(before, start)} -> {_excerpt(after, start)}"


def _excerpt(text: str, start: int) -> str:
    shown = _escaped(text[start : start + SHOWN])
    return f"{'…' * (start > 0)}{shown}{'…' * (len(text) > start + SHOWN)}" or "(none)"


def _escaped(text: str) -> str:
    """Tenants write these texts, and a terminal obeys control characters."""
    return "".join(each if each.isprintable() else repr(each)[1:-1] for each in text)
