"""Invitations to a tenant or to the console. Only whoever has the link can accept one."""

import logging
import secrets
from dataclasses import dataclass
from datetime import timedelta
from typing import cast

from allauth.account.adapter import get_adapter
from allauth.core import ratelimit
from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils import timezone

from tenants.access.keys import digest_of
from tenants.audit import actor_of, audit
from tenants.models import Invitation, Membership, OperatorInvitation, Person
from tenants.people.credentials import reclaim
from tenants.people.memberships import set_operator, set_role
from tenants.people.roles import PersonRole
from tenants.problems import Forbidden, NotFound, TooFast, WrongStage
from tenants.scope import across_tenants, as_tenant

logger = logging.getLogger(__name__)

AnyInvitation = Invitation | OperatorInvitation

LIFE = timedelta(days=7)


@dataclass(frozen=True)
class Delivery:
    email: str
    #: For the inviter to pass on, when it was not mailed.
    link: str = ""
    mail_failed: bool = False


def invite(request: HttpRequest, email: str, role: PersonRole, *, by_operator: bool = False) -> Delivery:
    """To the current tenant. It replaces any earlier invitation of that address."""
    if Membership.objects.filter(person__email=email).exists():
        raise WrongStage(f"{email} belongs to this tenant already.")
    return _issue(request, Invitation, email, proves=by_operator, role=role)


def invite_operator(request: HttpRequest, email: str) -> Delivery:
    if Person.objects.filter(email=email, is_operator=True).exists():
        raise WrongStage(f"{email} is an operator already.")
    return _issue(request, OperatorInvitation, email, proves=True)


def find_invitation(token: str) -> AnyInvitation:
    with across_tenants():
        for pending in _pending():
            if found := pending.filter(digest=digest_of(token)).first():
                return found
    raise NotFound("invitation")


def is_invited(email: str) -> bool:
    with across_tenants():
        return any(pending.filter(email=email).exists() for pending in _pending())


def needs_sign_in(invitation: AnyInvitation, owner: Person | None) -> bool:
    """A link alone never opens an account, unless it proves the address and the account does not."""
    return owner is not None and (owner.proven or not invitation.proves)


def needs_password(owner: Person | None) -> bool:
    """An admin of another tenant may have chosen the password of an account that is not proven."""
    return owner is None or not owner.proven


@transaction.atomic
def accept(invitation: AnyInvitation, *, signed_in: Person | None, name: str, password: str | None) -> Person:
    with across_tenants():
        if not type(invitation).objects.filter(digest=invitation.digest).delete()[0]:
            raise NotFound("invitation")
    person, created = Person.objects.select_for_update().get_or_create(email=invitation.email)
    if not created and person != signed_in:
        if needs_sign_in(invitation, person):
            raise Forbidden(f"Sign in as {invitation.email} first.")
        reclaim(person, actor=actor_of(person))
    if password:
        person.set_password(password)
        person.name = name
    person.proven |= invitation.proves
    person.save()
    if isinstance(invitation, OperatorInvitation):
        set_operator(person, True, actor=actor_of(person))
    else:
        with as_tenant(invitation.tenant_id):
            if not Membership.objects.filter(person=person).exists():
                set_role(person, cast(PersonRole, invitation.role), actor=actor_of(person))
    return person


def link_for(request: HttpRequest, path: str) -> str:
    """Only for showing to whoever sent `request`, since without a public address it trusts their Host."""
    return f"{settings.PUBLIC_URL}{path}" if settings.PUBLIC_URL else request.build_absolute_uri(path)


def _issue(
    request: HttpRequest, kind: type[AnyInvitation], email: str, *, proves: bool, **more: str
) -> Delivery:
    if not ratelimit.consume(request, action="invite"):
        raise TooFast("You have sent many invitations in the last hour. Try again later.")
    inviter, token = cast(Person, request.user), secrets.token_urlsafe(32)
    columns = {"digest": digest_of(token), "inviter": inviter, "expires_at": timezone.now() + LIFE}
    with transaction.atomic():
        row, _ = kind.objects.update_or_create(email=email, defaults={**columns, **more, "proves": proves})
        audit(actor=actor_of(inviter), action="Invited", subject=email, after=more or {"role": "operator"})
    path = reverse("invitation", args=[token])
    if settings.SENDS_MAIL:
        facts = {"invitation": row, "link": f"{settings.PUBLIC_URL}{path}", "days": LIFE.days}
        try:
            get_adapter().render_mail("people/invitation", email, facts).send()
        except OSError as error:
            logger.error("An invitation could not be mailed: %r", error)
        else:
            kind.objects.filter(digest=row.digest).update(proves=True)
            return Delivery(email)
    return Delivery(email, link_for(request, path), mail_failed=settings.SENDS_MAIL)


def _pending() -> tuple[QuerySet[Invitation], QuerySet[OperatorInvitation]]:
    now = timezone.now()
    return (
        Invitation.objects.filter(expires_at__gt=now).select_related("tenant", "inviter"),
        OperatorInvitation.objects.filter(expires_at__gt=now).select_related("inviter"),
    )
