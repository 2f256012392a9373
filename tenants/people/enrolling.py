"""Adds people on the word of whoever runs the server."""

from typing import Annotated

from django.contrib.auth.hashers import make_password
from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.db import transaction
from pydantic import AfterValidator, StringConstraints

from tenants.audit import audit
from tenants.fields import Closed, Name
from tenants.models import Membership, Person
from tenants.people.credentials import reclaim
from tenants.people.memberships import set_operator, set_role
from tenants.people.roles import PersonRole
from tenants.scope import across_tenants

DEFAULT_ROLE: PersonRole = "analyst"


def _address(text: str) -> str:
    try:
        validate_email(text)
    except ValidationError:
        raise ValueError("This should be an email address, such as analyst@harbour.example") from None
    return text


Email = Annotated[
    str, StringConstraints(strip_whitespace=True, to_lower=True, max_length=254), AfterValidator(_address)
]


class Newcomer(Closed):
    """What is left out stays as it is, for someone who is already known."""

    email: Email
    name: Name | None = None
    role: PersonRole | None = None


@transaction.atomic
def enrol(newcomer: Newcomer, *, actor: str) -> Membership:
    """Into the current tenant. A person with no usable password afterwards needs to be given one."""
    known = Membership.objects.filter(person__email=newcomer.email).exists()
    person = _person(newcomer, gains_access=not known, actor=actor)
    if newcomer.role or not known:
        set_role(person, newcomer.role or DEFAULT_ROLE, actor=actor)
    return Membership.objects.get(person=person)


@transaction.atomic
def enrol_operator(newcomer: Newcomer, *, actor: str) -> Person:
    person = _person(newcomer, gains_access=True, actor=actor)
    set_operator(person, True, actor=actor)
    return person


def _person(newcomer: Newcomer, *, gains_access: bool, actor: str) -> Person:
    person, created = Person.objects.get_or_create(
        email=newcomer.email, defaults={"proven": True, "password": make_password(None)}
    )
    if gains_access and not person.proven:
        reclaim(person, actor=actor)
    if newcomer.name and newcomer.name != person.name:
        before, person.name = person.name, newcomer.name
        person.save(update_fields=["name"])
        if not created:
            with across_tenants():
                values = {"before": {"name": before}, "after": {"name": person.name}}
                audit(actor=actor, action="Changed name", subject=person.email, **values)
    return person
